/* All the kernels, for one scalar type. */
#include "cpu/simd.inc"

#include "cpu/multiply_dia.inc"
#include "cpu/multiply_packed.inc"
#include "cpu/multiply_stored.inc"
#include "cpu/repack.inc"
