#include "cpu/solve.h"

#include "cpu/prelude.h"

typedef double quad __attribute__((vector_size(4 * sizeof(double))));
typedef int64_t quad_bits __attribute__((vector_size(sizeof(quad))));

#define GSP_TEMPLATE "cpu/solve.inc"
#include "common/each_type.h"

#define KERNELS(tag, scalar, LIMIT) [tag] = {run_pass_##scalar, factor_##scalar, sweep_##scalar, measure_rows_##scalar},
const gsp_cpu_solve_kernels GSP_PASTE(gsp_cpu_solve, GSP_SIMD)[GSP_TYPE_COUNT] = {GSP_TYPES(KERNELS)};
