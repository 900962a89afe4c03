/* solve_gpusparse PROBLEM DEVICE [ilu0|float]: our solve, with the default settings unless others are named. */
#include "library.h"
#include "systems.h"

#include <string.h>

static struct {
    gsp_context *context;
    gsp_matrix *matrix;
    gsp_solver *solver;
    gsp_dense values, b, x, host_x;
    gsp_solver_options options;
} s;

static void analyse(void *user) {
    (void)user;
    must(gsp_solver_create(s.matrix, &s.options, &s.solver));
}

static int step(double tolerance, void *user) {
    gsp_solve_result result;
    (void)user;
    must(gsp_matrix_update(s.matrix, s.values));

    must(gsp_solver_set_limits(s.solver, tolerance, BENCH_MOST_ITERATIONS));
    gsp_status status = gsp_solve(s.solver, s.b, s.x, &result);
    if (status == GSP_ERROR_NOT_CONVERGED) return -1;
    must(status);
    return result.iterations;
}

static const double *solution(void *user) {
    (void)user;
    must(gsp_dense_copy(s.context, s.x, s.host_x));
    return s.host_x.data;
}

static double finish(double start, void *user) {
    (void)user;
    return seconds_until_done(s.context, start);
}

int main(int argc, char **argv) {
    bench_require(argc >= 3, "see the top of solve_gpusparse.c for its arguments");
    bench_problem p = bench_load(argv[1]);
    const bench_matrix *m = p.declares_blocks ? &p.bsr : &p.csr;
    const char *variant = argc > 3 ? argv[3] : "gpusparse";
    s.options = (gsp_solver_options){
        .from_zero = true,
        .preconditioner = {.kind = strcmp(variant, "ilu0") == 0 ? GSP_PRECONDITIONER_ILU0 : GSP_PRECONDITIONER_DEFAULT,
                           .float_factors = strcmp(variant, "float") == 0}};
    gsp_matrix_info matrix;
    gsp_solver_info solver;
    must(gsp_context_create(argv[2], &s.context));
    s.matrix = upload(s.context, m);
    s.values = gsp_host_vector(m->values, value_count(m));
    s.host_x = gsp_host_vector(p.y, p.csr.rows);
    s.b = upload_vector(s.context, p.rhs, p.csr.rows);
    s.x = upload_vector(s.context, p.y, p.csr.rows);
    must(gsp_dense_pin(s.context, &s.values));
    bench_report(variant, "analysis", bench_time_once(analyse, finish, NULL));
    bench_measure_solver(&p, &(bench_solver){variant, step, solution, finish, NULL});
    must(gsp_matrix_get_info(s.matrix, &matrix));
    must(gsp_solver_get_info(s.solver, &solver));
    bench_report(variant, "memory", (double)(matrix.total_bytes + solver.bytes) / (double)matrix.descriptor_bytes);
}
