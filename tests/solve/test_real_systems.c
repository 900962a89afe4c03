/* The systems of the optional data folder. The iteration counts are serial PETSc's, with the same method. */
#include "support/systems.h"

static const gsp_solver_options ilu0 = {.preconditioner = {.kind = GSP_PRECONDITIONER_ILU0}};

static void check_like_petsc(gsp_solver *solver, gsp_matrix *matrix, const sample *s, const double *b, int iterations) {
    gsp_solver_info info;
    gsp_solve_result result = solve_and_check(solver, s, b, NEW(double, s->rows));
    assert_true(result.outcome == GSP_OUTCOME_CONVERGED && result.refactored && !result.weighted);
    IN_RANGE(result.iterations, iterations - iterations / 5, iterations + iterations / 5);
    OK(gsp_solver_get_info(solver, &info));
    assert_true(info.bytes + info_of(matrix).total_bytes <= 4 * info_of(matrix).descriptor_bytes);
}

static void two_newton_steps(void **state) {
    sample s = read_sample(data_path("reservoir/spe9.mtx.gz")),
           next = read_sample(data_path("reservoir/spe9_next.mtx.gz"));
    gsp_matrix *matrix = upload(&s);
    gsp_solver *solver;
    OK(gsp_solver_create(matrix, &ilu0, &solver));
    check_like_petsc(solver, matrix, &s, read_vector(data_path("reservoir/spe9_b.mtx.gz")), 13);
    OK(gsp_matrix_update(matrix, values_view(&next, GSP_HOST)));
    check_like_petsc(solver, matrix, &next, read_vector(data_path("reservoir/spe9_next_b.mtx.gz")), 9);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
}

static void check_reservoir(const char *name, const char *side, int iterations) {
    sample s = read_sample(data_path(name));
    gsp_matrix *matrix = upload(&s);
    gsp_solver *solver;
    OK(gsp_solver_create(matrix, &ilu0, &solver));
    const double *b = read_vector(data_path(side));
    check_like_petsc(solver, matrix, &s, b, iterations);
    assert_int_equal(solve_once(matrix, &s, (gsp_solver_options){.max_iterations = iterations * 3 / 2}, b).outcome,
                     GSP_OUTCOME_CONVERGED);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
}

static void oil_and_water(void **state) {
    check_reservoir("reservoir/spe9_ow.mtx.gz", "reservoir/spe9_ow_b.mtx.gz", 25);
}

static void drogon(void **state) {
    SKIP_ON_GPU_UNLESS_LONG();
    check_reservoir("reservoir/drogon.mtx.gz", "reservoir/drogon_b.mtx.gz", 88);
}

/* Block ILU(0) is exact on it, and its condition number is 1e10. */
static void a_known_solution(void **state) {
    static const double expected[] = {-1.6249256,     -1.76434758e-6, 1.86990628e-10, -458.542273,   2.28308315e-6,
                                      -2.45341065e-7, -1.48005079,    -5.02264218e-7, -1.04899834e-5};
    sample s = read_sample(data_path("format/istl/matr33.txt"));
    gsp_matrix *matrix = upload(&s);
    const double *b = read_vector(data_path("format/istl/rhs3.txt"));
    for (gsp_method method = GSP_BICGSTAB; method <= GSP_GMRES; method += 2) {
        gsp_solver *solver;
        double x[COUNT(expected)] = {0};
        OK(gsp_solver_create(matrix, &(gsp_solver_options){.method = method}, &solver));
        assert_int_equal(solve_and_check(solver, &s, b, x).iterations, 1);
        for (int i = 0; i < COUNT(expected); i++)
            CLOSE(x + i, expected + i, 1, 1e-7 * fabs(expected[i]));
        gsp_solver_destroy(solver);
    }
    gsp_matrix_destroy(matrix);
}

static void check_solves(const char *name, gsp_method method, gsp_preconditioner_kind kind) {
    sample s = read_sample(data_path(name));
    gsp_matrix *matrix = upload(&s);
    gsp_solver_options o = {.method = method, .preconditioner = {.kind = kind}};
    gsp_outcome outcome = solve_once(matrix, &s, o, times(&s, random_vector(s.rows))).outcome;
    if (outcome != GSP_OUTCOME_CONVERGED) fail_msg("%s: %s", name, gsp_last_error());
    gsp_matrix_destroy(matrix);
}

static void the_small_ones_of_the_collection(void **state) {
    check_solves("collection/steam2.mtx.gz", GSP_GMRES, GSP_PRECONDITIONER_ILU0);
    check_solves("collection/orsirr_1.mtx", GSP_BICGSTAB, GSP_PRECONDITIONER_DILU);
    check_solves("collection/sherman5.mtx.gz", GSP_BICGSTAB, GSP_PRECONDITIONER_ILU0);
}

static void the_large_ones_of_the_collection(void **state) {
    SKIP_ON_GPU_UNLESS_LONG();
    check_solves("collection/sherman3.mtx.gz", GSP_BICGSTAB, GSP_PRECONDITIONER_ILU0);
    check_solves("collection/bcsstk16.mtx.gz", GSP_CG, GSP_PRECONDITIONER_FSAI);
    check_solves("collection/bcsstk16.mtx.gz", GSP_CG, GSP_PRECONDITIONER_ILU0);
    check_solves("collection/wang4.mtx.gz", GSP_BICGSTAB, GSP_PRECONDITIONER_SPAI);
    check_solves("collection/epb1.mtx.gz", GSP_BICGSTAB, GSP_PRECONDITIONER_ILU0);
    check_solves("collection/raefsky1.mtx.gz", GSP_GMRES, GSP_PRECONDITIONER_ILU0);
    check_solves("collection/memplus.mtx.gz", GSP_BICGSTAB, GSP_PRECONDITIONER_ILU0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_newton_steps),
        cmocka_unit_test(oil_and_water),
        cmocka_unit_test(drogon),
        cmocka_unit_test(a_known_solution),
        cmocka_unit_test(the_small_ones_of_the_collection),
        cmocka_unit_test(the_large_ones_of_the_collection),
    };
    return RUN_TESTS(tests);
}
