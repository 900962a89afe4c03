/* ILU(0) and DILU, used alone, against a serial factorisation. */
#include "support/systems.h"

static const gsp_preconditioner_options ilu0 = {.kind = GSP_PRECONDITIONER_ILU0};

static double *apply(gsp_preconditioner *p, const sample *s, const double *r) {
    gsp_dense z = random_layout(random_vector(s->rows), s->rows, 1, s->type);
    OK(gsp_preconditioner_apply(p, random_layout(r, s->rows, 1, s->type), z));
    return from_view(z);
}

static void check_applies(gsp_preconditioner *p, const sample *s, gsp_preconditioner_options o) {
    const double *r = random_vector(s->rows), *expected = reference_incomplete(s, o.kind == GSP_PRECONDITIONER_DILU, r);
    double epsilon = EPSILON(o.float_factors ? GSP_FLOAT : s->type);
    CLOSE(apply(p, s, r), expected, s->rows, 200 * epsilon * largest_magnitude(expected, s->rows));
}

static void check_factors(const sample *s, gsp_preconditioner_options o) {
    gsp_matrix *matrix = upload(s);
    gsp_preconditioner *p;
    OK(gsp_preconditioner_create(matrix, &o, &p));
    gsp_matrix_destroy(matrix);
    check_applies(p, s, o);
    gsp_preconditioner_destroy(p);
}

/* Cubes have levels wide enough for packed factors, and the thin shapes do not. */
static void every_kind_of_pattern(void **state) {
    static const int shapes[][3] = {{9, 8, 9}, {12, 12, 12}, {40, 1, 1}, {7, 3, 1}, {1, 1, 1}};
    for (uint64_t seed = 0; seed < 80; seed++) {
        seed_random(seed);
        int32_t block = 1 + (int32_t)(seed % 8);
        const int *shape = shapes[seed / 8 % 5];
        unsigned traits = (unsigned)random_below(64) & ~(unsigned)SYSTEM_SYMMETRIC;
        if (traits & SYSTEM_RAGGED) traits &= ~(unsigned)SYSTEM_PIVOTS;
        sample s = grid_system((gsp_type)random_below(2), block, shape[0], shape[1], shape[2], traits);
        check_factors(
            &s, (gsp_preconditioner_options){.kind = one_in(3) ? GSP_PRECONDITIONER_DILU : GSP_PRECONDITIONER_ILU0,
                                             .float_factors = one_in(4)});
    }
}

static void every_block_size(void **state) {
    for (gsp_type type = GSP_DOUBLE; type <= GSP_FLOAT; type++)
        for (int32_t block = 1; block <= 33; block = block == 17 ? 32 : block + 1) {
            sample s = grid_system(type, block, 2, 2, 1, SYSTEM_PIVOTS | SYSTEM_TRIANGLES);
            check_factors(&s, ilu0);
        }
}

/* Planned for several threads, whatever this machine has, and then run by fewer. A CPU's plans differ in size. */
static void any_number_of_threads(void **state) {
    static const int counts[] = {1, 2, 5, 10};
    sample s = grid_system(GSP_DOUBLE, 4, on_gpu() ? 6 : 20, 13, 14, SYSTEM_TRIANGLES | SYSTEM_ONE_WAY);
    gsp_matrix *matrix = upload(&s);
    const double *r = random_vector(s.rows), *expected = reference_incomplete(&s, false, r);
    int64_t last_bytes = 0, plans = 0;
    for (int64_t n = 0; n < COUNT(counts); n++) {
        gsp_preconditioner *p;
        gsp_preconditioner_info info;
        OK(gsp_context_set_threads(context, counts[n]));
        OK(gsp_preconditioner_create(matrix, &ilu0, &p));
        OK(gsp_preconditioner_get_info(p, &info));
        plans += info.bytes != last_bytes;
        last_bytes = info.bytes;
        const double *z = apply(p, &s, r);
        CLOSE(z, expected, s.rows, 200 * EPSILON(s.type) * largest_magnitude(expected, s.rows));
        for (int fewer = counts[n] / 2; fewer > 0; fewer /= 2) {
            OK(gsp_context_set_threads(context, fewer));
            OK(gsp_preconditioner_refresh(p));
            SAME(apply(p, &s, r), z, s.rows);
        }
        gsp_preconditioner_destroy(p);
    }
    IN_RANGE(plans, on_gpu() ? 1 : 3, on_gpu() ? 1 : COUNT(counts));
    gsp_matrix_destroy(matrix);
}

/* The first and the last row and column are full. */
static void an_arrow(void **state) {
    enum {
        N = 700
    };
    double *table = NEW(double, N *N);
    for (int i = 0; i < N; i++)
        table[i] = table[i * N] = table[(N - 1) * N + i] = table[i * N + N - 1] = (1 + i % 5) / 8.0;
    for (int i = 0; i < N; i++)
        table[i * N + i] = i % (N - 1) ? 4 : N;
    sample s = sample_from_table(GSP_DOUBLE, N, N, table);
    check_factors(&s, ilu0);
}

/* Such a row is too long for the tables of the analysis, in factors that are still packed. */
static void a_first_row_that_meets_many(void **state) {
    sample grid = grid_system(GSP_DOUBLE, 1, 13, 12, 12, SYSTEM_STRIPED);
    double *table = dense_of(&grid, GSP_NORMAL);
    for (int64_t i = 1; i < grid.rows; i += 1 + random_below(16)) {
        table[i] = table[i * grid.rows] = -0.25;
        table[0] += 0.25, table[i * grid.rows + i] += 0.25;
    }
    sample s = sample_from_table(GSP_DOUBLE, grid.rows, grid.rows, table);
    check_factors(&s, ilu0);
}

/* With more columns than a CPU's table of a row has slots, some rows find two entries in one. */
static void scattered_rows_with_many_triangles(void **state) {
    enum {
        LINKS = 50
    };
    const int64_t N = on_gpu() ? 200 : 2600;
    double *table = NEW(double, N *N);
    for (int64_t i = 0; i < N; i++) {
        for (int n = 0; n < LINKS; n++)
            table[i * N + (n % 5 ? random_below(N) : (i + N - 5 + n / 5) % N)] = random_value();
        table[i * N + i] = LINKS;
    }
    for (gsp_type type = GSP_DOUBLE; type <= GSP_FLOAT; type++) {
        sample s = sample_from_table(type, N, N, table);
        check_factors(&s, ilu0);
    }
}

/* Checks the products and a solve in a context of that many threads, and returns M^-1 r. */
static double *run_on_threads(int threads, const sample *s, const double *r) {
    gsp_preconditioner *p;
    OK(gsp_context_set_threads(context, threads));
    gsp_matrix *matrix = upload(s);
    check_product(matrix, s, GSP_NORMAL, 1, 0);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
    check_product(matrix, s, GSP_NORMAL, -0.5, 2);
    gsp_solver_options options = {.preconditioner = ilu0, .tolerance = 1e-3, .max_iterations = 20};
    assert_int_equal(solve_once(matrix, s, options, r).outcome, GSP_OUTCOME_CONVERGED);
    OK(gsp_preconditioner_create(matrix, &ilu0, &p));
    double *z = apply(p, s, r);
    gsp_preconditioner_destroy(p);
    gsp_matrix_destroy(matrix);
    return z;
}

/* Where a thread's part exceeds 16 MiB, a CPU's products and sweeps are kernels of their own. The reference would take
 * too long, so one thread's sweeps are compared with those of four, whose parts are smaller. */
static void systems_beyond_the_cache(void **state) {
    static const int32_t blocks[] = {1, 2, 3, 8}, sides[] = {70, 72, 40, 21};
    SKIP_ON_GPU_UNLESS_LONG();
    for (int64_t n = 0; n < COUNT(blocks); n++) {
        gsp_type type = n == 1 ? GSP_FLOAT : GSP_DOUBLE;
        sample s = grid_system(type, blocks[n], sides[n], sides[n], sides[n], SYSTEM_TRIANGLES);
        const double *r = random_vector(s.rows), *expected = run_on_threads(4, &s, r);
        CLOSE(run_on_threads(1, &s, r), expected, s.rows, 200 * EPSILON(type) * largest_magnitude(expected, s.rows));
        release_leftovers();
    }
}

static void follows_updates_unless_kept(void **state) {
    for (int mode = 0; mode < 4; mode++) {
        bool keep = mode & 1, wrap = mode & 2;
        sample s = grid_system(GSP_DOUBLE, 3, 8, 8, 8, SYSTEM_TRIANGLES), old = s;
        gsp_matrix *matrix = make_matrix(&s, (variant){.on_device = wrap, .wrap = wrap});
        gsp_preconditioner_options o = {.kind = GSP_PRECONDITIONER_ILU0, .keep = keep};
        gsp_preconditioner *p;
        gsp_matrix_arrays arrays;
        OK(gsp_preconditioner_create(matrix, &o, &p));
        check_applies(p, &s, o);
        old.values = from_view(values_view(&s, GSP_HOST));
        vary_system(&s);
        OK(gsp_matrix_get_arrays(matrix, &arrays));
        OK(wrap ? gsp_dense_copy(context, values_view(&s, GSP_HOST), arrays.values)
                : gsp_matrix_update(matrix, values_view(&s, GSP_HOST)));
        check_applies(p, keep ? &old : &s, o);
        OK(gsp_preconditioner_refresh(p));
        check_applies(p, &s, o);
        gsp_matrix_destroy(matrix);
        if (wrap) FAILS(gsp_preconditioner_refresh(p), GSP_ERROR_STATE, "has been destroyed");
        gsp_preconditioner_destroy(p);
    }
}

static void expect_failed_row(gsp_preconditioner *p, int64_t row, const char *text) {
    gsp_preconditioner_info info;
    FAILS(gsp_preconditioner_refresh(p), GSP_ERROR_SINGULAR, text);
    OK(gsp_preconditioner_get_info(p, &info));
    assert_int_equal(info.failed_row, row);
}

static void a_last_pivot_is_checked_and_forgotten(void **state) {
    for (gsp_type type = GSP_DOUBLE; type <= GSP_FLOAT; type++) {
        sample s = sample_from_table(type, 2, 2, (double[]){1, 1, 1, 1});
        gsp_matrix *matrix = upload(&s);
        gsp_preconditioner *p;
        OK(gsp_preconditioner_create(matrix, &ilu0, &p));
        for (int value = 1; value < 60; value++) { /* some leave a rounding error in place of the zero */
            OK(gsp_matrix_update(matrix, to_host((double[]){value, value, value, value}, 4, type)));
            expect_failed_row(p, 1, "row 1 (counted from 0) is singular");
        }
        OK(gsp_matrix_update(matrix, to_host((double[]){NAN, 1, 1, 2}, 4, type)));
        expect_failed_row(p, 0, "is not finite");
        OK(gsp_matrix_update(matrix, to_host((double[]){2, 1, 1, 2}, 4, type)));
        CLOSE(apply(p, &s, (double[]){3, 3}), ((double[]){1, 1}), 2, 4 * EPSILON(type));
        gsp_preconditioner_destroy(p);
        gsp_matrix_destroy(matrix);
    }
}

static void the_first_failure_is_named_in_either_base(void **state) {
    for (int one_based = 0; one_based < 2; one_based++) {
        sample diagonal = sample_from_table(GSP_DOUBLE, 3, 3, (double[]){1, 0, 0, 0, 1, 0, 0, 0, 1});
        sample grid = grid_system(GSP_DOUBLE, 2, 9, 9, 9, 0);
        diagonal.values[1] = 0;
        for (int cell = 300; cell < 700; cell += 101)
            memset(grid.values + 4 * grid.ptr[cell], 0,
                   sizeof(double) * 4 * (size_t)(grid.ptr[cell + 1] - grid.ptr[cell]));
        for (int n = 0; n < 2; n++) {
            gsp_matrix *matrix = make_matrix(n ? &grid : &diagonal, (variant){.one_based = one_based});
            gsp_preconditioner *p;
            OK(gsp_preconditioner_create(matrix, &ilu0, &p));
            expect_failed_row(p, n ? 600 : 1, "is singular");
            gsp_preconditioner_destroy(p);
            gsp_matrix_destroy(matrix);
        }
    }
}

/* Elimination fills the diagonal entry that a saddle point lacks. */
static void a_diagonal_that_is_not_stored(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 3, 3, (double[]){2, 0, 1, 0, 4, 1, 1, 1, 0});
    check_factors(&s, ilu0);
}

static void scaling_makes_no_block_singular(void **state) {
    sample s = grid_system(GSP_DOUBLE, 2, 1, 1, 1, 0);
    memcpy(s.values, (double[]){3e-120, 1, 1, 2e120}, 4 * sizeof(double));
    gsp_matrix *matrix = upload(&s);
    gsp_preconditioner *p;
    OK(gsp_preconditioner_create(matrix, &ilu0, &p));
    CLOSE(apply(p, &s, (double[]){0, 5}), ((double[]){-1, 0}), 2, 1e-14);
    gsp_preconditioner_destroy(p);
    gsp_matrix_destroy(matrix);
}

/* A GPU keeps D^-1 L, which here is beyond the range. */
static void factors_that_overflow_are_refused(void **state) {
    if (!on_gpu()) SKIP("the CPU checks only its pivots");
    sample s = sample_from_table(GSP_DOUBLE, 2, 2, (double[]){1e160, 0, 1e160, 1e-160});
    gsp_matrix *matrix = upload(&s);
    gsp_preconditioner *p;
    OK(gsp_preconditioner_create(matrix, &ilu0, &p));
    expect_failed_row(p, 1, "is not finite");
    gsp_preconditioner_destroy(p);
    gsp_matrix_destroy(matrix);
}

/* A NaN with all its bits set is also what a GPU's sweep waits on. */
static void no_nan_stalls_or_spoils_a_sweep(void **state) {
    sample s = grid_system(GSP_DOUBLE, 2, 9, 9, 9, SYSTEM_STRIPED);
    gsp_matrix *matrix = upload(&s);
    gsp_preconditioner *p;
    OK(gsp_preconditioner_create(matrix, &ilu0, &p));
    for (int sign = 0; sign < 2; sign++) { /* arithmetic may flip it */
        double *r = memset(NEW(double, s.rows), 0xff, sizeof(double) * (size_t)s.rows);
        for (int64_t i = 0; i < s.rows; i++)
            r[i] = copysign(r[i], sign - 0.5);
        const double *z = apply(p, &s, r);
        assert_true(isnan(z[0]) && isnan(z[s.rows - 1]));
    }
    check_applies(p, &s, ilu0);
    gsp_preconditioner_info info;
    OK(gsp_preconditioner_get_info(p, &info));
    assert_true(info.kind == GSP_PRECONDITIONER_ILU0 && info.levels == 2 && info.values == s.value_count &&
                info.failed_row == -1);
    gsp_preconditioner_destroy(p);
    gsp_matrix_destroy(matrix);
}

static void float_factors_take_vectors_of_any_size_and_refuse_huge_values(void **state) {
    sample s = grid_system(GSP_DOUBLE, 2, 4, 3, 2, SYSTEM_ONE_WAY);
    gsp_matrix *matrix = upload(&s);
    gsp_preconditioner *p;
    OK(gsp_preconditioner_create(matrix, &(gsp_preconditioner_options){.float_factors = true}, &p));
    const double *r = random_vector(s.rows), *z = apply(p, &s, r);
    for (int exponent = -600; exponent <= 600; exponent += 1200)
        SAME(apply(p, &s, scaled(r, ldexp(1, exponent), s.rows)), scaled(z, ldexp(1, exponent), s.rows), s.rows);
    s.values[4] = 1e50;
    OK(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)));
    FAILS(gsp_preconditioner_refresh(p), GSP_ERROR_SINGULAR, "leave out float_factors");
    gsp_preconditioner_destroy(p);
    gsp_matrix_destroy(matrix);
}

static void the_default_is_dilu_where_little_else_changes(void **state) {
    enum {
        N = 500,
        ELEMENT = 12 /* unknowns that are all linked, among many that are not */
    };
    double *table = NEW(double, N *N);
    for (int k = 0; k < N * N; k++)
        table[k] = k % (N + 1) == 0 ? ELEMENT : k / N < ELEMENT && k % N < ELEMENT;
    sample samples[] = {grid_system(GSP_DOUBLE, 2, 8, 8, 8, SYSTEM_TRIANGLES),
                        sample_from_table(GSP_DOUBLE, N, N, table)};
    for (int n = 0; n < 2; n++) {
        gsp_matrix *matrix = upload(&samples[n]);
        gsp_preconditioner *p;
        gsp_preconditioner_info info;
        OK(gsp_preconditioner_create(matrix, NULL, &p));
        OK(gsp_preconditioner_get_info(p, &info));
        assert_int_equal(info.kind, n ? GSP_PRECONDITIONER_ILU0 : GSP_PRECONDITIONER_DILU);
        check_applies(p, &samples[n], (gsp_preconditioner_options){.kind = info.kind});
        gsp_preconditioner_destroy(p);
        gsp_matrix_destroy(matrix);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_pattern),
        cmocka_unit_test(every_block_size),
        cmocka_unit_test(any_number_of_threads),
        cmocka_unit_test(an_arrow),
        cmocka_unit_test(float_factors_take_vectors_of_any_size_and_refuse_huge_values),
        cmocka_unit_test(a_first_row_that_meets_many),
        cmocka_unit_test(scattered_rows_with_many_triangles),
        cmocka_unit_test(systems_beyond_the_cache),
        cmocka_unit_test(the_default_is_dilu_where_little_else_changes),
        cmocka_unit_test(follows_updates_unless_kept),
        cmocka_unit_test(a_last_pivot_is_checked_and_forgotten),
        cmocka_unit_test(the_first_failure_is_named_in_either_base),
        cmocka_unit_test(a_diagonal_that_is_not_stored),
        cmocka_unit_test(scaling_makes_no_block_singular),
        cmocka_unit_test(factors_that_overflow_are_refused),
        cmocka_unit_test(no_nan_stalls_or_spoils_a_sweep),
    };
    return RUN_TESTS(tests);
}
