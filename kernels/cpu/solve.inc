/* The solvers' kernels, for one scalar type. */
#include "cpu/simd.inc"
#include "cpu/slice_sums.inc"

#include "cpu/incomplete_scalars.inc"

#include "cpu/incomplete.inc"
#include "cpu/measure_rows.inc"
#include "cpu/pass.inc"
