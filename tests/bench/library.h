/* Between the benchmark's matrices and libgpusparse. */
#ifndef TESTS_BENCH_LIBRARY_H
#define TESTS_BENCH_LIBRARY_H

#include "bench.h"

#include <gpusparse/gpusparse.h>

static inline void must(gsp_status status) {
    bench_require(status == GSP_OK, gsp_last_error());
}

static inline double seconds_until_done(gsp_context *context, double start) {
    must(gsp_context_wait(context));
    return bench_now() - start;
}

/* The `user` of a bench_call and a bench_finish, for a program that keeps its operands in a global. */
typedef struct {
    gsp_context *context;
    gsp_status (*run)(void);
} library_call;

static inline void run_call(void *user) {
    must(((const library_call *)user)->run());
}

static inline double finish_call(double start, void *user) {
    return seconds_until_done(((const library_call *)user)->context, start);
}

static inline int64_t value_count(const bench_matrix *m) {
    return (int64_t)m->count * m->block * m->block;
}

static inline gsp_matrix *upload(gsp_context *context, const bench_matrix *m) {
    gsp_matrix *matrix;
    gsp_csr csr = {.rows = m->rows,
                   .cols = m->cols,
                   .entries = m->count,
                   .row_ptr = m->ptr,
                   .col_index = m->col,
                   .values = m->values};
    gsp_bsr bsr = {.block_rows = m->rows,
                   .block_cols = m->cols,
                   .blocks = m->count,
                   .block_size = m->block,
                   .block_order = GSP_ROW_MAJOR,
                   .row_ptr = m->ptr,
                   .col_index = m->col,
                   .values = m->values};
    must(m->block == 1 ? gsp_matrix_upload_csr(context, &csr, &matrix) : gsp_matrix_upload_bsr(context, &bsr, &matrix));
    return matrix;
}

static inline gsp_dense upload_vector(gsp_context *context, const double *values, int64_t length) {
    gsp_dense vector;
    must(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, length, 1, &vector));
    must(gsp_dense_copy(context, gsp_host_vector(values, length), vector));
    return vector;
}

#endif
