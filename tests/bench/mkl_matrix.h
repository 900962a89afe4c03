/* The benchmark's matrices as MKL's. */
#ifndef TESTS_BENCH_MKL_MATRIX_H
#define TESTS_BENCH_MKL_MATRIX_H

#include "bench.h"

#include <mkl.h>

static const struct matrix_descr general = {.type = SPARSE_MATRIX_TYPE_GENERAL};

static inline void must(sparse_status_t status) {
    bench_require(status == SPARSE_STATUS_SUCCESS, "MKL");
}

static inline sparse_matrix_t make_matrix(const bench_matrix *m) {
    sparse_matrix_t matrix;
    must(m->block == 1 ? mkl_sparse_d_create_csr(&matrix, SPARSE_INDEX_BASE_ZERO, m->rows, m->cols, m->ptr, m->ptr + 1,
                                                 m->col, m->values)
                       : mkl_sparse_d_create_bsr(&matrix, SPARSE_INDEX_BASE_ZERO, SPARSE_LAYOUT_ROW_MAJOR, m->rows,
                                                 m->cols, m->block, m->ptr, m->ptr + 1, m->col, m->values));
    return matrix;
}

#endif
