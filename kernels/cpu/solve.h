/* The solvers' hot loops. solve.c is compiled once per SIMD level, and gives one table for each. */
#ifndef GSP_KERNELS_CPU_SOLVE_H
#define GSP_KERNELS_CPU_SOLVE_H

#include "common/incomplete.h"
#include "common/pass.h"
#include "common/row_sums.h"
#include "cpu/kernels.h"

typedef void gsp_range_task(const void *args, gsp_range range);

typedef struct gsp_cpu_solve_kernels {
    gsp_range_task *run_pass; /* takes a gsp_pass and tiles, and leaves their partial sums */
    gsp_range_task *factor;   /* takes a gsp_factoring and rows */
    gsp_range_task *sweep;    /* takes a gsp_sweep and rows; or slices, for the product */
    gsp_task *measure_rows;   /* takes measure_row_args */
} gsp_cpu_solve_kernels;

extern const gsp_cpu_solve_kernels gsp_cpu_solve_portable[GSP_TYPE_COUNT];
extern const gsp_cpu_solve_kernels gsp_cpu_solve_avx2[GSP_TYPE_COUNT];
extern const gsp_cpu_solve_kernels gsp_cpu_solve_avx512[GSP_TYPE_COUNT];

#endif
