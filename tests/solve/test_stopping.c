/* When a solve may claim to have converged, and what it returns when it cannot. */
#include "support/systems.h"

typedef gsp_solver_options options;

enum {
    SIDE = 12,
    N = SIDE * SIDE
};

/* The Laplacian of a closed box, by row. */
static double *closed_box(double coefficient) {
    double *table = NEW(double, N *N);
    for (int i = 0; i < N; i++)
        for (int step = 1; step <= SIDE; step *= SIDE) {
            int j = i + step;
            if (j >= N || (step == 1 && j % SIDE == 0)) continue;
            table[i * N + j] = table[j * N + i] = -coefficient;
            table[i * N + i] += coefficient, table[j * N + j] += coefficient;
        }
    return table;
}

static sample rounded_sample(gsp_type type, double *table) {
    for (int k = 0; k < N * N && type == GSP_FLOAT; k++)
        table[k] = (float)table[k];
    return sample_from_table(type, N, N, table);
}

typedef enum {
    PENALTY,
    IDENTITY_ROWS,
    COUPLED_PENALTY, /* with a boundary's mass matrix, so that no such row is nearly diagonal */
} boundary;

typedef struct {
    sample s;
    double *b, *answer;
} system_with_answer;

/* The left side is held at 2 and the right at 1, by rows `contrast` times the others. */
static system_with_answer held_box(gsp_type type, boundary kind, double contrast) {
    double *table = closed_box(kind == IDENTITY_ROWS ? 1 / contrast : 1), *b = NEW(double, N);
    for (int i = 0; i < N; i++) {
        if (i % SIDE % (SIDE - 1) != 0) continue;
        double *row = table + i * N, value = i % SIDE ? 1 : 2, weight = kind == IDENTITY_ROWS ? 1 : contrast;
        if (kind == IDENTITY_ROWS) memset(row, 0, N * sizeof *row);
        row[i] += weight, b[i] = weight * value;
        for (int j = i - SIDE; j <= i + SIDE && kind == COUPLED_PENALTY; j += 2 * SIDE)
            if (j >= 0 && j < N) row[j] += weight / 4, b[i] += weight / 4 * value;
    }
    system_with_answer held = {rounded_sample(type, table), b, scaled(b, 1, N)};
    for (int i = 0; i < N; i++) { /* elimination needs the rows scaled too */
        double size = table[i * N + i];
        held.answer[i] /= size;
        for (int j = 0; j < N; j++)
            table[i * N + j] /= size;
    }
    solve_dense(transposed(table, N, N), N, held.answer, 1);
    return held;
}

static int multiply(gsp_dense x, gsp_dense y, void *stream, void *matrix) {
    return gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, y);
}

typedef enum {
    BY_MATRIX,
    BY_CALLBACK,
    MATRIX_FREE,
    WAYS
} way;

static gsp_solve_result solve_by(way how, const sample *s, options o, const double *b, double *x) {
    gsp_matrix *matrix = upload(s);
    gsp_solver *solver;
    o.user = matrix;
    if (how != BY_MATRIX && !o.apply_operator) o.apply_operator = multiply;
    if (how == MATRIX_FREE) o.preconditioner_matrix = matrix;
    OK(how == MATRIX_FREE ? gsp_solver_create_matrix_free(context, s->type, s->rows, &o, &solver)
                          : gsp_solver_create(matrix, &o, &solver));
    gsp_solve_result result;
    if (how == BY_MATRIX) {
        result = solve_and_check(solver, s, b, x);
    } else { /* the residual that is reported has the callback's rounding errors */
        gsp_dense device_x = to_device(x, s->rows, s->type);
        gsp_solve(solver, to_device(b, s->rows, s->type), device_x, &result);
        memcpy(x, from_view(device_x), sizeof *x * (size_t)s->rows);
    }
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
    return result;
}

static void boundary_rows_hide_no_others(void **state) {
    static const gsp_preconditioner_kind kinds[] = {GSP_PRECONDITIONER_DEFAULT, GSP_PRECONDITIONER_ILU0,
                                                    GSP_PRECONDITIONER_JACOBI, GSP_PRECONDITIONER_NONE};
    static const double contrasts[] = {1e2, 1e3, 1e6, 1e16, 1e30};
    for (uint64_t seed = 0; seed < (on_gpu() ? 45 : 450); seed++) {
        seed_random(seed);
        boundary kind = (boundary)(seed % 3);
        gsp_type type = one_in(4) ? GSP_FLOAT : GSP_DOUBLE;
        double contrast = fmax(contrasts[seed / 3 % 5], kind == COUPLED_PENALTY ? 1e7 : 0), *x = NEW(double, N);
        system_with_answer held = held_box(type, kind, contrast);
        options o = {.method = (gsp_method)(seed / 15 % 3),
                     .preconditioner.kind = kinds[random_below(on_gpu() ? 2 : 4)]};
        if (o.method == GSP_CG && kind == IDENTITY_ROWS) o.method = GSP_BICGSTAB; /* they are not symmetric */
        /* CG minimises the energy, which the rounding errors of such rows drown, unless it is preconditioned. */
        if (o.method == GSP_CG && kind == COUPLED_PENALTY && type == GSP_FLOAT)
            o.preconditioner.kind = GSP_PRECONDITIONER_DEFAULT;
        bool starts_with_boundary_values = one_in(3);
        for (int i = 0; i < N && starts_with_boundary_values; i++)
            x[i] = i % SIDE == 0 ? 2 : i % SIDE == SIDE - 1;
        gsp_solve_result result = solve_by((way)random_below(WAYS), &held.s, o, held.b, x);
        CLOSE(x, held.answer, N, type == GSP_FLOAT ? 4e-3 : 4e-5);
        assert_true(result.outcome == GSP_OUTCOME_CONVERGED && result.iterations < 150);
        release_leftovers();
    }
}

static void the_plain_test_can_be_asked_for(void **state) {
    system_with_answer held = held_box(GSP_DOUBLE, PENALTY, 1e30);
    gsp_solve_result plain = solve_by(BY_MATRIX, &held.s, (options){.plain_residual = true}, held.b, NEW(double, N));
    assert_true(plain.outcome == GSP_OUTCOME_CONVERGED && plain.iterations == 1 && !plain.weighted);
    gsp_solve_result cut = solve_by(BY_MATRIX, &held.s, (options){.max_iterations = 2}, held.b, NEW(double, N));
    assert_true(cut.outcome == GSP_OUTCOME_ITERATION_LIMIT && cut.weighted);
    assert_non_null(strstr(gsp_last_error(), "ask for the plain residual"));
}

static void blocks_in_any_order_are_weighted_too(void **state) {
    for (int32_t block = 1; block <= 5; block++) {
        sample s = grid_system(GSP_DOUBLE, block, 9, 9, 5, block == 5 ? SYSTEM_RAGGED : SYSTEM_STRIPED);
        double *answer = random_vector(s.rows), *x = NEW(double, s.rows);
        for (int64_t k = 0; k < (int64_t)s.ptr[9] * block * block; k++)
            s.values[k] *= 1e12;
        assert_true(solve_by(BY_MATRIX, &s, (options){0}, times(&s, answer), x).weighted);
        CLOSE(x, answer, s.rows, 1e-4);
    }
}

/* Its rounding errors are a hundred times the tolerance, and now and then they cancel. */
static void a_stiff_link_gives_no_false_claim(void **state) {
    int refused = 0;
    for (int n = 0; n < (on_gpu() ? 6 : 117); n++) {
        double *table = closed_box(1), *b = NEW(double, N), *x = NEW(double, N);
        int i = SIDE + n, j = i + SIDE;
        table[i * N + i] += 1e12, table[j * N + j] += 1e12, table[i * N + j] = table[j * N + i] -= 1e12;
        for (int k = 0; k < N; k++)
            table[k * N + k] += 0.125, b[k] = 1 + k % 3;
        sample s = sample_from_table(GSP_DOUBLE, N, N, table);
        gsp_solve_result result = solve_by((way)(n % WAYS), &s, (options){.method = (gsp_method)(n / 3 % 3)}, b, x);
        assert_true(result.outcome != GSP_OUTCOME_CONVERGED || relative_residual(&s, b, x) <= 1e-6);
        if (result.outcome == GSP_OUTCOME_CONVERGED) continue;
        refused++;
        assert_true(result.outcome == GSP_OUTCOME_STAGNATED && result.iterations < 200 && result.residual < 1e-3);
        assert_non_null(strstr(gsp_last_error(), "below the rounding floor"));
        assert_true(n % WAYS == MATRIX_FREE || (result.rounding_floor > 1e-5 && result.rounding_floor < 1e-3));
    }
    assert_true(refused > 3);
}

static int multiply_accurately(gsp_dense x, gsp_dense y, void *stream, void *matrix) {
    return gsp_spmv_compensated(matrix, GSP_NORMAL, 1, x, 0, y);
}

static void an_exact_guess_passes_whatever_the_floor(void **state) {
    double *table = closed_box(1), *b = NEW(double, N), *x = NEW(double, N);
    table[0] += 1e12, table[N + 1] += 1e12, table[1] = table[N] -= 1e12;
    for (int k = 0; k < N; k++)
        table[k * N + k] += 1, b[k] = x[k] = 1;
    sample s = sample_from_table(GSP_DOUBLE, N, N, table);
    for (way how = BY_MATRIX; how < WAYS; how++) {
        gsp_solve_result result =
            solve_by(how, &s, (options){.apply_operator = how ? multiply_accurately : NULL}, b, x);
        assert_true(result.outcome == GSP_OUTCOME_CONVERGED && result.iterations == 0 && result.rounding_floor > 1e-6);
    }
}

/* The source and the sink differ, so no residual is below 5.9e-5, and the iterates leave again once they have come
 * near. */
static void a_failure_returns_the_best_iterate(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, N, N, closed_box(1));
    gsp_matrix *matrix = upload(&s);
    double *b = NEW(double, N);
    b[0] = 1, b[N - 1] = -1.001;
    for (gsp_method method = GSP_BICGSTAB; method <= GSP_GMRES; method++) {
        options o = {.method = method, .max_iterations = method == GSP_CG ? 0 : 100};
        gsp_solve_result result = solve_once(matrix, &s, o, b);
        /* No x gets below 6e-5. BiCGStab's estimate drifts there, so the iterate that it offers for checking varies. */
        assert_true(result.outcome > GSP_OUTCOME_CONVERGED && result.residual < (method == GSP_BICGSTAB ? 0.1 : 2e-4));
        if (method != GSP_CG) continue;
        /* Rounding decides whether the null space first shows as growth or as a curvature of the wrong sign. */
        assert_true(result.outcome == GSP_OUTCOME_DIVERGED || result.outcome == GSP_OUTCOME_BREAKDOWN);
        IN_RANGE(result.iterations, 1, 300);
    }
    gsp_matrix_destroy(matrix);
}

/* The factors of this well-conditioned matrix grow by half from row to row, at last beyond the range of doubles. */
static void unstable_factors_diverge_at_once(void **state) {
    enum {
        ROWS = 4000,
        ENTRIES = 2 * ROWS
    };
    sample s = {.format = GSP_FORMAT_COO,
                .rows = ROWS,
                .cols = ROWS,
                .block = 1,
                .count = ENTRIES,
                .value_count = ENTRIES,
                .row = NEW(int32_t, ENTRIES),
                .col = NEW(int32_t, ENTRIES),
                .values = NEW(double, ENTRIES)};
    for (int32_t k = 0; k < ENTRIES; k++)
        s.row[k] = k / 2, s.col[k] = (k / 2 + ROWS - k % 2) % ROWS, s.values[k] = k % 2 ? -1.5 : 1;
    const double *guess = random_vector(ROWS);
    double *x = scaled(guess, 1, ROWS);
    gsp_solve_result result = solve_by(BY_MATRIX, &s, (options){0}, random_vector(ROWS), x);
    assert_true(result.outcome == GSP_OUTCOME_DIVERGED && result.iterations == 1);
    SAME(x, guess, ROWS);
}

static void any_finite_scale_is_solved(void **state) {
    for (uint64_t seed = 0; seed < (on_gpu() ? 36 : 360); seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)(seed % 2);
        int widest = type == GSP_FLOAT ? 110 : 1000, of_a = (int)random_below(5) * widest / 2 - widest, of_x;
        do
            of_x = (int)random_below(5) * widest / 2 - widest;
        while (abs(of_a + of_x) > widest);
        sample s = grid_system(type, 1, 3, 2, 2, SYSTEM_SYMMETRIC);
        s.values = scaled(s.values, ldexp(1, of_a), s.value_count);
        const double *b = times(&s, scaled(random_vector(s.rows), ldexp(1, of_x), s.rows));
        double *guess = scaled(random_vector(s.rows), one_in(2) ? 0 : one_in(2) ? 1 : ldexp(1, widest), s.rows);
        options o = {.method = (gsp_method)(seed / 2 % 3),
                     .preconditioner.kind = (gsp_preconditioner_kind)(GSP_PRECONDITIONER_NONE + seed / 6 % 3)};
        IN_RANGE(solve_by(BY_MATRIX, &s, o, b, guess).outcome, GSP_OUTCOME_CONVERGED, GSP_OUTCOME_CONVERGED);
    }
    sample two = sample_from_table(GSP_DOUBLE, 2, 2, (double[]){4, 0, 0, 2});
    double x[2] = {0};
    assert_int_equal(solve_by(BY_MATRIX, &two, (options){0}, (double[]){0x1p1023, 0x1p1023}, x).outcome,
                     GSP_OUTCOME_CONVERGED);
    EQUAL(x, 0x1p1021, 0x1p1022);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boundary_rows_hide_no_others),
        cmocka_unit_test(the_plain_test_can_be_asked_for),
        cmocka_unit_test(blocks_in_any_order_are_weighted_too),
        cmocka_unit_test(a_stiff_link_gives_no_false_claim),
        cmocka_unit_test(a_failure_returns_the_best_iterate),
        cmocka_unit_test(unstable_factors_diverge_at_once),
        cmocka_unit_test(any_finite_scale_is_solved),
        cmocka_unit_test(an_exact_guess_passes_whatever_the_floor),
    };
    return RUN_TESTS(tests);
}
