/* The entries of the cpu back end's table that live outside backend.c. */
#ifndef GSP_BACKENDS_CPU_CPU_H
#define GSP_BACKENDS_CPU_CPU_H

#include "backends/cpu/threads.h"
#include "cpu/patterns.h"
#include "cpu/solve.h"

/* A SIMD level, which is a context's `state`. Its tables go by gsp_type. */
typedef struct gsp_cpu_level {
    const char *name;
    const gsp_cpu_kernels *kernels;
    const gsp_cpu_solve_kernels *solve;
    const gsp_cpu_pattern_kernels *patterns;
} gsp_cpu_level;

static inline const gsp_cpu_level *gsp_cpu_level_of(const gsp_context *context) {
    return context->state;
}

gsp_status gsp_cpu_run(gsp_context *context, gsp_item item, gsp_type type, int64_t count, const void *args);

gsp_status gsp_cpu_scan(gsp_context *context, int32_t *data, int64_t count);
gsp_status gsp_cpu_sort(gsp_context *context, const int32_t *keys, const int32_t *payload, int32_t count,
                        uint32_t largest, int32_t *sorted_keys, int32_t *sorted_payload);

gsp_status gsp_cpu_multiply_dense(gsp_context *context, const gsp_strided *a, const gsp_product *product);
gsp_status gsp_cpu_reduce(gsp_context *context, reduce_values_args args, gsp_type type, void *result);
gsp_status gsp_cpu_average_diagonals(gsp_context *context, average_diagonal_args args, gsp_type type);
gsp_status gsp_cpu_gemm(gsp_context *context, const gsp_gemm *g);

gsp_status gsp_cpu_run_pass(gsp_context *context, const gsp_schedule *schedule, const gsp_pass *pass);
gsp_status gsp_cpu_factor(gsp_context *context, const gsp_schedule *schedule, const gsp_factoring *factoring);
gsp_status gsp_cpu_sweep(gsp_context *context, const gsp_schedule *schedule, const gsp_sweep *sweep);

gsp_status gsp_cpu_allocate(gsp_context *context, gsp_memory memory, size_t bytes, void **data);
void gsp_cpu_release(gsp_context *context, gsp_memory memory, void *data);
gsp_status gsp_cpu_copy(gsp_context *context, const gsp_transfer *transfer);
gsp_status gsp_cpu_fill(gsp_context *context, void *data, int byte, size_t bytes);

#endif
