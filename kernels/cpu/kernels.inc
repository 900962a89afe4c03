/* All the kernels, for one scalar type. */
#include "cpu/simd.inc"
#include "cpu/slice_sums.inc"

#include "cpu/multiply_columns.inc"
#include "cpu/multiply_dia.inc"
#include "cpu/multiply_packed.inc"
#include "cpu/multiply_stored.inc"
#include "cpu/multiply_tiles.inc"
#include "cpu/repack.inc"

#include "cpu/batch.inc"
