/* The Krylov methods, and what a solve reports. */
#include "support/systems.h"

typedef gsp_solver_options options;

static void every_method_with_every_preconditioner(void **state) {
    for (uint64_t seed = 0; seed < 36; seed++) {
        seed_random(seed);
        gsp_method method = (gsp_method)(seed % 3);
        gsp_preconditioner_kind kind = (gsp_preconditioner_kind)(GSP_PRECONDITIONER_NONE + seed / 3 % 6);
        if (method == GSP_CG && kind == GSP_PRECONDITIONER_SPAI) continue;
        bool symmetric = method == GSP_CG || kind == GSP_PRECONDITIONER_FSAI,
             factors = kind == GSP_PRECONDITIONER_ILU0 || kind == GSP_PRECONDITIONER_DILU;
        int side = factors ? 9 : 4;
        sample s = grid_system((gsp_type)(seed / 18), 1 + (int32_t)random_below(3), side, side, side,
                               SYSTEM_TRIANGLES | (symmetric ? SYSTEM_SYMMETRIC : SYSTEM_ONE_WAY));
        gsp_matrix *matrix = upload(&s);
        options o = {.method = method,
                     .restart = 9,
                     .tolerance = s.type == GSP_FLOAT ? 1e-4 : 1e-10,
                     .preconditioner = {.kind = kind}};
        assert_int_equal(solve_once(matrix, &s, o, random_vector(s.rows)).outcome, GSP_OUTCOME_CONVERGED);
        gsp_matrix_destroy(matrix);
    }
}

static double dot(const double *a, const double *b, int64_t n) {
    return *reference_product(1, 1, n, 1, a, b, 0, &(double){0});
}

static double *plus(const double *a, double factor, const double *b, int64_t n) {
    return reference_product(n, 1, 1, factor, b, &(double){1}, 1, a);
}

/* The textbook's loop. Returns its best iterate. */
static double *reference_bicgstab(const sample *s, const double *b, int iterations) {
    int64_t n = s->rows;
    const double *r = b, *p = b;
    double *x = NEW(double, n), *best = x;
    for (; iterations > 0; iterations--) {
        const double *y = reference_incomplete(s, false, p), *v = times(s, y);
        double rho = dot(b, r, n), alpha = rho / dot(b, v, n);
        const double *half = plus(r, -alpha, v, n), *z = reference_incomplete(s, false, half), *t = times(s, z);
        double omega = dot(t, half, n) / dot(t, t, n);
        x = plus(plus(x, alpha, y, n), omega, z, n);
        r = plus(half, -omega, t, n);
        p = plus(r, dot(b, r, n) / rho * alpha / omega, plus(p, -omega, v, n), n);
        if (relative_residual(s, b, x) < relative_residual(s, b, best)) best = x;
    }
    return best;
}

/* Convergence alone would not show a wrong product inside a cycle, since the restarts mend it. */
static void check_first_iterates(const sample *s, bool keep) {
    gsp_matrix *matrix = upload(s);
    gsp_solver *solver;
    options o = {
        .tolerance = 1e-300, .max_iterations = 2, .preconditioner = {.kind = GSP_PRECONDITIONER_ILU0, .keep = keep}};
    OK(gsp_solver_create(matrix, &o, &solver));
    double *b = random_vector(s->rows), *x = NEW(double, s->rows), *expected = reference_bicgstab(s, b, 2);
    gsp_solve_result result = solve_and_check(solver, s, b, x);
    assert_true(result.outcome == GSP_OUTCOME_ITERATION_LIMIT && result.iterations == 2 && result.residual < 1);
    CLOSE(x, expected, s->rows, (s->type == GSP_FLOAT ? 1e-4 : 1e-10) * largest_magnitude(expected, s->rows));
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
}

static void iterates_are_those_of_the_textbook(void **state) {
    for (uint64_t seed = 0; seed < 18; seed++) {
        seed_random(seed);
        int32_t block = 1 + (int32_t)(seed % 9), side = block == 1 ? 11 : 7;
        sample s = grid_system((gsp_type)(seed / 9), block, side, side, side,
                               SYSTEM_STRIPED | SYSTEM_TRIANGLES | SYSTEM_PIVOTS);
        check_first_iterates(&s, false);
    }
}

/* These cannot share their factors with the product. */
static void so_are_those_of_kept_thin_and_untidy_systems(void **state) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        seed_random(seed);
        int side = seed % 3 == 1 ? 3 : 8;
        sample s = grid_system(GSP_DOUBLE, 1 + (int32_t)seed, side, side, side,
                               SYSTEM_TRIANGLES | SYSTEM_ONE_WAY | (seed % 3 == 2 ? SYSTEM_UNTIDY | SYSTEM_RAGGED : 0));
        check_first_iterates(&s, seed % 3 == 0);
    }
}

/* In exact arithmetic, a method ends after as many iterations as the matrix has distinct eigenvalues. */
static void five_eigenvalues_take_five_iterations(void **state) {
    enum {
        N = 50
    };
    double *table = NEW(double, N *N);
    for (int i = 0; i < N; i++)
        table[i * N + i] = 1 + i % 5;
    sample s = sample_from_table(GSP_DOUBLE, N, N, table);
    gsp_matrix *matrix = upload(&s);
    for (gsp_method method = GSP_BICGSTAB; method <= GSP_GMRES; method++) {
        options o = {.method = method, .tolerance = 1e-10, .preconditioner = {.kind = GSP_PRECONDITIONER_NONE}};
        assert_int_equal(solve_once(matrix, &s, o, random_vector(N)).iterations, 5);
        o.preconditioner.kind = GSP_PRECONDITIONER_ILU0;
        gsp_solve_result exact = solve_once(matrix, &s, o, random_vector(N));
        assert_true(exact.outcome == GSP_OUTCOME_CONVERGED && exact.iterations == 1);
    }
    gsp_matrix_destroy(matrix);
}

static void *refuse(size_t bytes, void *user) {
    return NULL;
}

static void release_nothing(void *memory, size_t bytes, void *user) {}

static void later_solves_refactor_and_do_not_allocate(void **state) {
    for (gsp_preconditioner_kind kind = GSP_PRECONDITIONER_JACOBI; kind <= GSP_PRECONDITIONER_FSAI; kind++) {
        int side = kind == GSP_PRECONDITIONER_SPAI ? 4 : 8;
        sample s = grid_system(GSP_DOUBLE, 2, side, side, side,
                               SYSTEM_SYMMETRIC | SYSTEM_TRIANGLES | (kind % 2 ? 0 : SYSTEM_RAGGED));
        gsp_matrix *matrix = upload(&s);
        gsp_solver *solver;
        gsp_solve_result result;
        OK(gsp_solver_create(matrix, &(options){.from_zero = true, .preconditioner = {.kind = kind}}, &solver));
        const double *b = random_vector(s.rows), *first = NULL;
        for (int step = 0; step < 3; step++) {
            gsp_dense x = to_host(plus(b, NAN, b, s.rows), s.rows, s.type);
            if (step == 2) vary_system(&s), OK(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)));
            if (step > 0)
                OK(gsp_context_set_allocator(context,
                                             &(gsp_allocator){.allocate = refuse, .release = release_nothing}));
            OK(gsp_solve(solver, to_host(b, s.rows, s.type), x, &result));
            OK(gsp_context_set_allocator(context, NULL));
            assert_true(result.refactored == (step != 1) && (result.analysis_seconds > 0) == (step == 0) &&
                        result.iteration_seconds > 0);
            assert_true(relative_residual(&s, b, x.data) <= 1e-6 && result.initial_residual == 1);
            if (step == 0) first = x.data;
            if (step == 1) SAME(x.data, first, s.rows);
        }
        gsp_matrix_destroy(matrix);
        gsp_solver_destroy(solver);
    }
}

static void an_old_or_another_matrix_preconditions(void **state) {
    for (int mode = 0; mode < 4; mode++) {
        sample s = grid_system(GSP_DOUBLE, 3, 8, 8, 8, SYSTEM_TRIANGLES),
               coarse = grid_system(GSP_DOUBLE, 1, 8, 8, 24, 0);
        gsp_matrix *matrix = upload(&s), *other = mode == 2 ? upload(&coarse) : NULL;
        if (mode == 1) OK(gsp_matrix_share_pattern(matrix, values_view(&s, GSP_HOST), &other));
        options o = {.tolerance = 1e-12,
                     .preconditioner = {.keep = mode == 0, .float_factors = mode == 3},
                     .preconditioner_matrix = other};
        gsp_solver *solver;
        OK(gsp_solver_create(matrix, &o, &solver));
        gsp_matrix_destroy(other);
        for (int step = 0; step < 3; step++) {
            if (step == 2) OK(gsp_solver_discard_factors(solver));
            gsp_solve_result result = solve_and_check(solver, &s, random_vector(s.rows), NEW(double, s.rows));
            assert_true(result.outcome == GSP_OUTCOME_CONVERGED && result.refactored == (step != 1 || mode == 3));
            IN_RANGE(result.iterations, 2, mode == 2 ? 200 : 25);
            vary_system(&s);
            OK(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)));
        }
        gsp_solver_destroy(solver);
        gsp_matrix_destroy(matrix);
    }
}

static void a_wrapped_matrix_always_counts_as_changed(void **state) {
    for (int keep = 0; keep < 2; keep++) {
        sample s = grid_system(GSP_DOUBLE, 2, 8, 8, 8, 0);
        gsp_matrix *matrix = make_matrix(&s, (variant){.on_device = true, .wrap = true});
        gsp_solver *solver;
        gsp_matrix_arrays arrays;
        OK(gsp_matrix_get_arrays(matrix, &arrays));
        OK(gsp_solver_create(matrix, &(options){.preconditioner = {.keep = keep}}, &solver));
        for (int step = 0; step < 2; step++) {
            gsp_solve_result result = solve_and_check(solver, &s, random_vector(s.rows), NEW(double, s.rows));
            assert_true(result.outcome == GSP_OUTCOME_CONVERGED && result.refactored == (!keep || step == 0) &&
                        result.iterations < 15);
            vary_system(&s);
            OK(gsp_dense_copy(context, values_view(&s, GSP_HOST), arrays.values));
        }
        gsp_solver_destroy(solver);
        gsp_matrix_destroy(matrix);
    }
}

static void nothing_to_do_returns_at_once(void **state) {
    sample s = grid_system(GSP_DOUBLE, 2, 3, 3, 3, 0), empty = sample_from_table(GSP_DOUBLE, 0, 0, NULL);
    gsp_matrix *matrix = upload(&s), *none = upload(&empty);
    gsp_solver *solver;
    OK(gsp_solver_create(matrix, NULL, &solver));
    double *x = random_vector(s.rows), *b = times(&s, x), *guess = plus(x, 0, x, s.rows), *zeros = NEW(double, s.rows);
    gsp_solve_result right = solve_and_check(solver, &s, b, guess);
    SAME(guess, x, s.rows);
    guess[0] = NAN;
    gsp_solve_result zero = solve_and_check(solver, &s, zeros, guess);
    SAME(guess, zeros, s.rows);
    assert_true(right.outcome == GSP_OUTCOME_CONVERGED && right.iterations == 0 && !right.refactored);
    assert_true(zero.outcome == GSP_OUTCOME_CONVERGED && zero.iterations == 0 && zero.residual == 0);
    assert_int_equal(solve_once(none, &empty, (options){0}, zeros).outcome, GSP_OUTCOME_CONVERGED);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
    gsp_matrix_destroy(none);
}

static void any_size_of_b_takes_the_same_steps(void **state) {
    for (gsp_type type = GSP_DOUBLE; type <= GSP_FLOAT; type++) {
        sample s = grid_system(type, 2, 4, 4, 4, 0);
        gsp_matrix *matrix = upload(&s);
        const double *b = random_vector(s.rows), *zeros = NEW(double, s.rows);
        gsp_solve_result plain = solve_once(matrix, &s, (options){0}, b);
        for (int sign = -1; sign <= 1; sign += 2) {
            gsp_solve_result scaled = solve_once(
                matrix, &s, (options){0}, plus(zeros, ldexp(1, sign * (type == GSP_FLOAT ? 80 : 900)), b, s.rows));
            assert_true(scaled.outcome == GSP_OUTCOME_CONVERGED && scaled.iterations == plain.iterations);
            SAME(&scaled.residual, &plain.residual, 1);
        }
        gsp_matrix_destroy(matrix);
    }
}

/* Like a pressure equation, these are nearly singular, so b - A x in working precision is often exactly 0. */
static void rounding_does_not_pass_for_convergence(void **state) {
    static const gsp_format formats[] = {GSP_FORMAT_CSR, GSP_FORMAT_DIA, GSP_FORMAT_DENSE};
    for (uint64_t seed = 0; seed < 60; seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)(seed % 2);
        double link = (float)(2 + random_value()), diagonal = link * (1 + (type == GSP_FLOAT ? 0x1p-17 : 0x1p-42));
        if (type == GSP_FLOAT) diagonal = (float)diagonal;
        sample s = sample_from_table(type, 2, 2, (double[]){diagonal, -link, -link, diagonal});
        gsp_matrix *rows = upload(&s), *matrix;
        OK(gsp_matrix_convert(rows, &(gsp_conversion){.format = formats[seed % 3]}, &matrix));
        options o = {.method = GSP_GMRES, .tolerance = 1e-4, .preconditioner = {.kind = GSP_PRECONDITIONER_NONE}};
        gsp_solve_result result = solve_once(matrix, &s, o, (double[]){1, random_value()}); /* it checks the residual */
        assert_true(result.outcome == GSP_OUTCOME_CONVERGED || result.residual > 1e-4);
        gsp_matrix_destroy(rows);
        gsp_matrix_destroy(matrix);
    }
}

static gsp_outcome outcome_for(const double table[4], gsp_method method, const double b[2]) {
    sample s = sample_from_table(GSP_DOUBLE, 2, 2, table);
    gsp_matrix *matrix = upload(&s);
    options o = {.method = method, .preconditioner = {.kind = GSP_PRECONDITIONER_NONE}};
    gsp_outcome outcome = solve_once(matrix, &s, o, b).outcome;
    gsp_matrix_destroy(matrix);
    return outcome;
}

static void breakdowns_are_named(void **state) {
    const double rotation[] = {0, 1, -1, 0}, indefinite[] = {1, 0, 0, -1}, singular[] = {1, 0, 0, 0}, ones[] = {1, 1};
    assert_int_equal(outcome_for(rotation, GSP_BICGSTAB, ones), GSP_OUTCOME_BREAKDOWN);
    assert_int_equal(outcome_for(rotation, GSP_GMRES, ones), GSP_OUTCOME_CONVERGED);
    assert_int_equal(outcome_for(indefinite, GSP_CG, ones), GSP_OUTCOME_BREAKDOWN);
    assert_int_equal(outcome_for((double[]){-2, 1, 1, -3}, GSP_CG, ones), GSP_OUTCOME_CONVERGED);
    for (gsp_method method = GSP_BICGSTAB; method <= GSP_GMRES; method++)
        assert_int_equal(outcome_for(singular, method, (double[]){0, 1}), GSP_OUTCOME_BREAKDOWN);
}

/* As a simulator does when it cuts its time step. */
static void every_failure_leaves_the_solver_usable(void **state) {
    for (int n = 0; n < 6; n++) {
        bool jacobi = n >= 3;
        sample s = grid_system(GSP_DOUBLE, 2, 8, 8, 8, SYSTEM_SYMMETRIC);
        gsp_matrix *matrix = upload(&s);
        gsp_solver *solver;
        OK(gsp_solver_create(matrix,
                             &(options){.method = (gsp_method)(n % 3),
                                        .preconditioner = {.kind = jacobi ? GSP_PRECONDITIONER_JACOBI : 0}},
                             &solver));
        double *b = random_vector(s.rows), *x = NEW(double, s.rows), *zeros = NEW(double, s.rows);
        gsp_solve_result usual = solve_and_check(solver, &s, b, NEW(double, s.rows)), result;

        for (int fault = 0; fault < 2; fault++) {
            sample bad = s;
            bad.values = plus(s.values, 0, s.values, s.value_count);
            memset(bad.values + 4 * s.ptr[100], 0, fault ? 0 : sizeof(double) * 4 * (size_t)(s.ptr[101] - s.ptr[100]));
            if (fault) bad.values[4 * s.ptr[100]] = INFINITY;
            OK(gsp_matrix_update(matrix, values_view(&bad, GSP_HOST)));
            FAILS(gsp_solve(solver, to_host(b, s.rows, s.type), gsp_host_vector(x, s.rows), &result),
                  GSP_ERROR_NOT_CONVERGED, fault ? "not finite" : "row 200");
            assert_int_equal(result.outcome, fault ? GSP_OUTCOME_NOT_FINITE : GSP_OUTCOME_SINGULAR_BLOCK);
            assert_int_equal(result.failed_row, fault && jacobi ? -1 : 200);
            SAME(x, zeros, s.rows);
        }
        OK(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)));
        assert_int_equal(solve_and_check(solver, &s, plus(b, NAN, b, s.rows), x).outcome, GSP_OUTCOME_NOT_FINITE);
        assert_int_equal(solve_and_check(solver, &s, b, plus(b, INFINITY, b, s.rows)).outcome, GSP_OUTCOME_NOT_FINITE);
        OK(gsp_solver_set_limits(solver, 0, 1));
        assert_int_equal(solve_and_check(solver, &s, b, x).outcome, GSP_OUTCOME_ITERATION_LIMIT);
        OK(gsp_solver_set_limits(solver, 1e-18, 0));
        if (!jacobi) assert_int_equal(solve_and_check(solver, &s, b, x).outcome, GSP_OUTCOME_STAGNATED);
        OK(gsp_solver_set_limits(solver, 0, 0));
        result = solve_and_check(solver, &s, b, zeros);
        assert_true(result.outcome == GSP_OUTCOME_CONVERGED && result.residual == usual.residual);
        gsp_solver_destroy(solver);
        gsp_matrix_destroy(matrix);
    }
}

static void wrong_arguments_are_named(void **state) {
    sample s = grid_system(GSP_DOUBLE, 2, 2, 1, 1, 0), larger = grid_system(GSP_DOUBLE, 2, 3, 1, 1, 0);
    gsp_matrix *matrix = upload(&s), *other = upload(&larger);
    gsp_solver *solver;
    const struct {
        options options;
        const char *text;
    } cases[] = {{{.method = 3}, "method 3"},
                 {{.tolerance = -1}, "tolerance"},
                 {{.tolerance = NAN}, "tolerance"},
                 {{.max_iterations = -1}, "max_iterations"},
                 {{.restart = 1001}, "restart"},
                 {{.ghost_rows = 5}, "ghost_rows"},
                 {{.preconditioner_matrix = other}, "has 6 rows"},
                 {{.ghost_rows = 1}, "halo"},
                 {{.reserved = {1}}, "reserved"}};
    for (int64_t n = 0; n < COUNT(cases); n++) {
        FAILS(gsp_solver_create(matrix, &cases[n].options, &solver), GSP_ERROR_ARGUMENT, cases[n].text);
        assert_null(solver);
    }
    FAILS(gsp_solver_create_matrix_free(context, GSP_DOUBLE, 4, NULL, &solver), GSP_ERROR_ARGUMENT, "apply_operator");
    OK(gsp_solver_create(matrix, NULL, &solver));
    gsp_dense b = to_device(random_vector(4), 4, GSP_DOUBLE), x = random_layout(random_vector(4), 4, 1, GSP_DOUBLE),
              values;
    gsp_solve_result result;
    FAILS(gsp_solve(NULL, b, x, NULL), GSP_ERROR_ARGUMENT, "solver is NULL");
    FAILS(gsp_solve(solver, b, b, &result), GSP_ERROR_ARGUMENT, "b and x overlap");
    assert_int_equal(result.outcome, GSP_OUTCOME_FAILED);
    FAILS(gsp_solve(solver, to_device(random_vector(4), 4, GSP_FLOAT), x, NULL), GSP_ERROR_ARGUMENT, "b is float");
    FAILS(gsp_solve(solver, b, to_device(random_vector(3), 3, GSP_DOUBLE), NULL), GSP_ERROR_ARGUMENT, "x is 3 x 1");
    OK(gsp_matrix_edit_begin(matrix, &values));
    FAILS(gsp_solve(solver, b, x, NULL), GSP_ERROR_STATE, "being edited");
    OK(gsp_matrix_edit_end(matrix));
    OK(gsp_solve(solver, b, x, NULL));
    assert_true(relative_residual(&s, from_view(b), from_view(x)) <= 1e-6);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
    gsp_matrix_destroy(other);
}

static void a_packed_copy_of_borrowed_values_is_never_stale_in_a_solve(void **state) {
    sample s = grid_system(GSP_DOUBLE, 2, 7, 6, 5, 0);
    gsp_matrix *matrix = make_matrix(&s, (variant){.on_device = true, .wrap = true});
    gsp_matrix_arrays arrays;
    OK(gsp_matrix_get_arrays(matrix, &arrays));
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
    vary_system(&s);
    OK(gsp_dense_copy(context, values_view(&s, GSP_HOST), arrays.values));
    gsp_solver_options jacobi = {.preconditioner.kind = GSP_PRECONDITIONER_JACOBI};
    assert_int_equal(solve_once(matrix, &s, jacobi, random_vector(s.rows)).outcome, GSP_OUTCOME_CONVERGED);
    gsp_matrix_destroy(matrix);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_packed_copy_of_borrowed_values_is_never_stale_in_a_solve),
        cmocka_unit_test(every_method_with_every_preconditioner),
        cmocka_unit_test(iterates_are_those_of_the_textbook),
        cmocka_unit_test(so_are_those_of_kept_thin_and_untidy_systems),
        cmocka_unit_test(five_eigenvalues_take_five_iterations),
        cmocka_unit_test(later_solves_refactor_and_do_not_allocate),
        cmocka_unit_test(an_old_or_another_matrix_preconditions),
        cmocka_unit_test(a_wrapped_matrix_always_counts_as_changed),
        cmocka_unit_test(nothing_to_do_returns_at_once),
        cmocka_unit_test(any_size_of_b_takes_the_same_steps),
        cmocka_unit_test(rounding_does_not_pass_for_convergence),
        cmocka_unit_test(breakdowns_are_named),
        cmocka_unit_test(every_failure_leaves_the_solver_usable),
        cmocka_unit_test(wrong_arguments_are_named),
    };
    return RUN_TESTS(tests);
}
