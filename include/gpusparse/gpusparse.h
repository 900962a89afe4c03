/* libgpusparse: sparse and blocked matrices on AMD and NVIDIA GPUs and on the CPU. Include this header only.
 *
 * Throughout the API:
 *  - A call that can fail returns a gsp_status, and gsp_last_error() says why. Its objects stay usable.
 *  - Zero is the common case in every struct field, so use designated initialisers. `reserved` must be zero:
 *    it is where later releases add fields.
 *  - Work is queued on the context's stream. "Waits" means that the call returns after that work has finished. */
#ifndef GPUSPARSE_H
#define GPUSPARSE_H

#include "arithmetic.h"
#include "assembly.h"
#include "batch.h"
#include "core.h"
#include "dense.h"
#include "extraction.h"
#include "formats.h"
#include "io.h"
#include "matrix.h"
#include "preconditioner.h"
#include "products.h"
#include "solver.h"
#include "wells.h"

#endif
