/* survey_mkl PROBLEM: the operations of the survey that MKL has, on one thread and on all. */
#include "mkl_matrix.h"
#include "survey.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    bench_problem p;
    const bench_matrix *given;
    sparse_matrix_t matrix, result;
    sparse_operation_t op;
    double *x, *y;
    float *x_float, *y_float;
} s;

static void measure(const char *name, bench_call *call) {
    if (survey_wants(name)) bench_report("MKL", name, bench_time(call, NULL, NULL));
}

static void multiply(void *user) {
    (void)user;
    must(mkl_sparse_d_mv(s.op, 1, s.matrix, general, s.x, 0, s.y));
}

static void multiply_floats(void *user) {
    (void)user;
    must(mkl_sparse_s_mv(s.op, 1, s.matrix, general, s.x_float, 0, s.y_float));
}

static void multiply_columns(void *user) {
    (void)user;
    MKL_INT n = s.p.csr.rows;
    must(mkl_sparse_d_mm(s.op, 1, s.matrix, general, SPARSE_LAYOUT_COLUMN_MAJOR, s.x, SURVEY_COLUMNS, n, 0, s.y, n));
}

static void optimize(sparse_matrix_t matrix, bool columns) {
    const MKL_INT calls = 1000000;
    must(columns ? mkl_sparse_set_mm_hint(matrix, s.op, general, SPARSE_LAYOUT_COLUMN_MAJOR, SURVEY_COLUMNS, calls)
                 : mkl_sparse_set_mv_hint(matrix, s.op, general, calls));
    must(mkl_sparse_set_memory_hint(matrix, SPARSE_MEMORY_AGGRESSIVE));
    must(mkl_sparse_optimize(matrix));
}

static void survey_product(const char *kind, sparse_matrix_t matrix, bench_call *call) {
    char plain[64], optimized[64];
    snprintf(plain, sizeof plain, "product, %s", kind);
    snprintf(optimized, sizeof optimized, "product, %s, optimised", kind);
    s.matrix = matrix;
    if (survey_wants(plain) || survey_wants(optimized)) {
        bench_report("MKL", plain, bench_time(call, NULL, NULL));
        optimize(matrix, call == multiply_columns);
        measure(optimized, call);
    }
    must(mkl_sparse_destroy(matrix));
}

static sparse_matrix_t make_coo(void) {
    static survey_triplets t;
    sparse_matrix_t coo;
    if (!t.row) t = survey_entries(&s.p.csr);
    must(mkl_sparse_d_create_coo(&coo, SPARSE_INDEX_BASE_ZERO, s.p.csr.rows, s.p.csr.cols, s.p.csr.count, t.row, t.col,
                                 t.values));
    return coo;
}

static sparse_matrix_t make_floats(const bench_matrix *m, float *values) {
    sparse_matrix_t matrix;
    must(m->block == 1 ? mkl_sparse_s_create_csr(&matrix, SPARSE_INDEX_BASE_ZERO, m->rows, m->cols, m->ptr, m->ptr + 1,
                                                 m->col, values)
                       : mkl_sparse_s_create_bsr(&matrix, SPARSE_INDEX_BASE_ZERO, SPARSE_LAYOUT_ROW_MAJOR, m->rows,
                                                 m->cols, m->block, m->ptr, m->ptr + 1, m->col, values));
    return matrix;
}

static void survey_products(const bench_matrix *m) {
    float *narrow = survey_narrow(m->values, (int64_t)m->count * m->block * m->block);
    s.op = SPARSE_OPERATION_TRANSPOSE;
    survey_product("transposed", make_matrix(m), multiply);
    s.op = SPARSE_OPERATION_NON_TRANSPOSE;
    survey_product(m->block == 1 ? "CSR" : "BSR", make_matrix(m), multiply);
    survey_product("float", make_floats(m, narrow), multiply_floats);
    free(narrow);
    if (m->block > 1) return; /* it refuses zero-based BSR by column */
    survey_product("8 columns", make_matrix(m), multiply_columns);

    if (survey_is_banded(m)) survey_product("DIA", make_matrix(m), multiply); /* it has no DIA */
}

static void to_csr(void *user) {
    (void)user;
    must(mkl_sparse_convert_csr(s.matrix, s.op, &s.result));
    must(mkl_sparse_destroy(s.result));
}

static void to_bsr(void *user) {
    (void)user;
    must(mkl_sparse_convert_bsr(s.matrix, s.p.bsr.block ? s.p.bsr.block : SURVEY_BLOCK, SPARSE_LAYOUT_ROW_MAJOR, s.op,
                                &s.result));
    must(mkl_sparse_destroy(s.result));
}

static void copy(void *user) {
    (void)user;
    must(mkl_sparse_copy(s.matrix, general, &s.result));
    must(mkl_sparse_destroy(s.result));
}

static void optimize_anew(void *user) {
    (void)user;
    sparse_matrix_t matrix = make_matrix(s.given);
    optimize(matrix, false);
    must(mkl_sparse_destroy(matrix));
}

/* With sorted rows, like ours. */
static void square(void *user) {
    (void)user;
    must(mkl_sparse_spmm(s.op, s.matrix, s.matrix, &s.result));
    must(mkl_sparse_order(s.result));
    must(mkl_sparse_destroy(s.result));
}

static void square_in_stage(sparse_request_t stage) {
    must(mkl_sparse_sp2m(s.op, general, s.matrix, s.op, general, s.matrix, stage, &s.result));
}

static void square_again(void *user) {
    (void)user;
    square_in_stage(SPARSE_STAGE_FINALIZE_MULT);
}

static void measure_on(const char *name, sparse_matrix_t matrix, bench_call *call) {
    s.matrix = matrix;
    if (call == square_again && survey_wants(name)) {
        s.result = NULL;
        square_in_stage(SPARSE_STAGE_NNZ_COUNT);
        square_in_stage(SPARSE_STAGE_FINALIZE_MULT_NO_VAL);
    }
    measure(name, call);
    if (call == square_again && survey_wants(name)) must(mkl_sparse_destroy(s.result));
    must(mkl_sparse_destroy(matrix));
}

static void survey(void) {
    const bench_matrix *csr = &s.p.csr;
    survey_products(csr);
    if (s.p.bsr.block) survey_products(&s.p.bsr);
    measure_on("product, COO", make_coo(), multiply);
    measure_on("upload", make_matrix(s.given), copy);
    measure("optimise", optimize_anew);
    measure_on("COO to CSR", make_coo(), to_csr);
    if (s.p.bsr.block || csr->rows % SURVEY_BLOCK == 0) measure_on("CSR to BSR", make_matrix(csr), to_bsr);
    if (s.p.bsr.block) measure_on("BSR to CSR", make_matrix(&s.p.bsr), to_csr);
    if (survey_can_square(s.given)) measure_on("A A, first", make_matrix(s.given), square);
    if (survey_can_square(s.given)) measure_on("A A, again", make_matrix(s.given), square_again);
    s.op = SPARSE_OPERATION_TRANSPOSE;
    measure_on("transposition", make_matrix(csr), to_csr);
}

int main(int argc, char **argv) {
    s.p = bench_load(argc > 1 ? argv[1] : NULL);
    s.given = s.p.declares_blocks ? &s.p.bsr : &s.p.csr;
    s.x = bench_random((int64_t)s.p.csr.rows * SURVEY_COLUMNS);
    s.y = bench_random((int64_t)s.p.csr.rows * SURVEY_COLUMNS);
    s.x_float = survey_narrow(s.x, s.p.csr.rows);
    s.y_float = survey_narrow(s.y, s.p.csr.rows);
    survey();
    mkl_set_num_threads(1);
    if (s.p.csr.count < 1000000) survey();
}
