/* The CPU's loops that build patterns, and its sparse times sparse. patterns.c is compiled once per SIMD level. */
#ifndef GSP_KERNELS_CPU_PATTERNS_H
#define GSP_KERNELS_CPU_PATTERNS_H

#include "common/spgemm.h"
#include "cpu/kernels.h"

typedef struct gsp_runs_task {
    const int32_t *major;
    int32_t *minor, *payload;
    int64_t count;
} gsp_runs_task;

typedef struct gsp_cpu_pattern_kernels {
    gsp_task *sort_short_runs;   /* takes a gsp_runs_task */
    gsp_task *find_product_rows; /* these take a gsp_sparse_product */
    gsp_task *multiply_sparse[GSP_TYPE_COUNT];
} gsp_cpu_pattern_kernels;

extern const gsp_cpu_pattern_kernels gsp_cpu_patterns_portable, gsp_cpu_patterns_avx2, gsp_cpu_patterns_avx512;

#endif
