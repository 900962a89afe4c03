/* spmv_mkl PROBLEM: MKL's inspector-executor product, as CSR and BSR, with and without its optimise step, on one thread
 * and on all. */
#include "mkl_matrix.h"

#include <stdio.h>

typedef struct {
    sparse_matrix_t matrix;
    const bench_problem *problem;
} state;

static void multiply(void *user) {
    const state *s = user;
    must(mkl_sparse_d_mv(SPARSE_OPERATION_NON_TRANSPOSE, 1, s->matrix, general, s->problem->x, 0, s->problem->y));
}

static void measure(const bench_problem *p, const bench_matrix *m, int threads, bool optimized) {
    state s = {.problem = p};
    mkl_set_num_threads(threads);
    s.matrix = make_matrix(m);
    if (optimized) {
        must(mkl_sparse_set_mv_hint(s.matrix, SPARSE_OPERATION_NON_TRANSPOSE, general, 1000000));
        must(mkl_sparse_set_memory_hint(s.matrix, SPARSE_MEMORY_AGGRESSIVE));
        must(mkl_sparse_optimize(s.matrix));
    }
    char variant[64];
    snprintf(variant, sizeof variant, "%s%s x%d", m->block == 1 ? "csr" : "bsr", optimized ? " optimised" : "",
             threads);
    bench_report("MKL", variant, bench_time(multiply, NULL, &s));
    bench_check(p, p->y, 0, p->csr.rows);
    must(mkl_sparse_destroy(s.matrix));
}

int main(int argc, char **argv) {
    bench_problem p = bench_load(argc > 1 ? argv[1] : NULL);
    int threads[] = {mkl_get_max_threads(), 1};
    for (int kind = 0; kind < (p.bsr.block ? 8 : 4); kind++)
        measure(&p, kind < 4 ? &p.csr : &p.bsr, threads[kind / 2 % 2], kind % 2);
}
