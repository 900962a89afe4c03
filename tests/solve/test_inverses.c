/* Jacobi, SPAI and FSAI, used alone. Each is recovered as a dense matrix, and checked against its definition. */
#include "support/systems.h"

static double *dense_inverse(gsp_preconditioner *p, const sample *s) {
    int64_t n = s->rows;
    double *m = NEW(double, n *n), *unit = NEW(double, 2 * n);
    gsp_dense z = to_device(unit, n, s->type);
    unit[n - 1] = 1;
    for (int64_t j = 0; j < n; j++) {
        OK(gsp_preconditioner_apply(p, to_host(unit + n - 1 - j, n, s->type), z));
        memcpy(m + j * n, from_view(z), sizeof *m * (size_t)n);
    }
    return m;
}

/* After an update, so that no first values can hide a refresh that does nothing. */
static double *inverse_of(sample *s, gsp_preconditioner_options o) {
    gsp_matrix *matrix = upload(s);
    gsp_preconditioner *p;
    OK(gsp_preconditioner_create(matrix, &o, &p));
    OK(gsp_preconditioner_refresh(p));
    vary_system(s);
    OK(gsp_matrix_update(matrix, values_view(s, GSP_HOST)));
    double *m = dense_inverse(p, s);
    gsp_preconditioner_destroy(p);
    gsp_matrix_destroy(matrix);
    return m;
}

static double *product(int64_t n, const double *a, const double *b) {
    return reference_product(n, n, n, 1, a, b, 0, NEW(double, n *n));
}

/* Whether the sample stores the block of entry (i, j). */
static bool stores(const sample *s, int64_t i, int64_t j) {
    for (int64_t k = s->ptr[i / s->block]; k < s->ptr[i / s->block + 1]; k++)
        if (s->col[k] == j / s->block) return true;
    return false;
}

static void jacobi_inverts_the_diagonal_blocks(void **state) {
    const int32_t sizes[] = {1, 5, 0, 2, 34, 2};
    const gsp_preconditioner_options options[] = {
        {0}, {.block_size = 1}, {.block_size = 7}, {.block_count = COUNT(sizes), .block_sizes = sizes}};
    for (int n = 0; n < 2 * COUNT(options); n++) {
        sample s = grid_system((gsp_type)(n % 2), 3, 5, 3, 1, SYSTEM_RAGGED | SYSTEM_UNTIDY);
        gsp_preconditioner_options o = options[n / 2];
        o.kind = GSP_PRECONDITIONER_JACOBI;
        const double *m = inverse_of(&s, o), *a = dense_of(&s, GSP_NORMAL);
        double *blocks = NEW(double, s.rows *s.rows), *expected = NEW(double, s.rows *s.rows);
        for (int64_t top = 0, b = 0, end; top < s.rows; top = end, b++) {
            end = top + (o.block_sizes ? sizes[b] : o.block_size ? o.block_size : s.block);
            for (int64_t j = top; j < end && j < s.rows; j++) {
                expected[j + j * s.rows] = 1;
                for (int64_t i = top; i < end && i < s.rows; i++)
                    blocks[i + j * s.rows] = a[i + j * s.rows];
            }
        }
        solve_dense(blocks, s.rows, expected, s.rows);
        CLOSE(m, expected, s.rows * s.rows, 100 * EPSILON(s.type));
    }
}

/* Of a left inverse m of a: the gradient (m a - I) a^T, and the squared residual. */
static double *gradient(int64_t n, const double *m, const double *a, double *square) {
    double *residual = product(n, m, a);
    *square = 0;
    for (int64_t k = 0; k < n * n; k++) {
        residual[k] -= k % (n + 1) == 0;
        *square += residual[k] * residual[k];
    }
    return product(n, residual, transposed(a, n, n));
}

/* A least-squares solution is one whose gradient vanishes on its pattern. */
static double check_spai(sample *s, gsp_preconditioner_options o) {
    int64_t n = s->rows;
    bool right = !o.from_left;
    o.kind = GSP_PRECONDITIONER_SPAI;
    const double *m = inverse_of(s, o);
    if (right) m = transposed(m, n, n);
    double square;
    const double *slope = gradient(n, m, dense_of(s, right ? GSP_TRANSPOSE : GSP_NORMAL), &square);
    for (int64_t k = 0; k < n * n; k++) {
        bool in_pattern = right ? stores(s, k / n, k % n) : stores(s, k % n, k / n);
        if (in_pattern || m[k] != 0) CLOSE(slope + k, &(double){0}, 1, 5000 * EPSILON(s->type));
        if (!in_pattern && !o.growth_steps) EQUAL(m + k, 0);
    }
    return square;
}

static void spai_minimises_the_residual(void **state) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        seed_random(seed);
        sample s = grid_system((gsp_type)random_below(2), 1 + (int32_t)(seed % 3), 4, 3, 2,
                               (unsigned)random_below(64) & ~(unsigned)(SYSTEM_SYMMETRIC | SYSTEM_PIVOTS));
        check_spai(&s, (gsp_preconditioner_options){.from_left = seed % 2});
    }
}

static void growing_lowers_the_residual(void **state) {
    for (int n = 0; n < 4; n++) {
        double squares[4];
        for (int steps = 0; steps < 4; steps++) {
            seed_random((uint64_t)n);
            sample s = grid_system(GSP_DOUBLE, 1 + n / 2, 5, 4, 2, SYSTEM_ONE_WAY | SYSTEM_RAGGED);
            squares[steps] = check_spai(&s, (gsp_preconditioner_options){.from_left = n % 2,
                                                                         .growth_steps = steps,
                                                                         .growth_tolerance = steps == 3 ? 1 : 1e-3});
        }
        assert_true(squares[1] < 0.8 * squares[0] && squares[2] < 0.8 * squares[1]);
        CLOSE(squares + 3, squares, 1, 1e-12); /* no row is above that tolerance */
    }
}

/* Block row i of G^T G's sum is y (E^T y)^-1 y^T, where A(J, J) y = E, the columns of the identity for i. */
static void add_fsai_row(const sample *s, const double *a, int64_t top, double *m) {
    int64_t n = s->rows, size = top + s->block <= n ? s->block : n - top, count = 0, *at = NEW(int64_t, n);
    for (int64_t j = 0; j < top + size; j++)
        if (stores(s, top, j)) at[count++] = j;
    double *part = NEW(double, count *count), *y = NEW(double, count *size), *corner = NEW(double, size *size);
    for (int64_t k = 0; k < count * count; k++)
        part[k] = a[at[k % count] + at[k / count] * n];
    for (int64_t j = 0; j < size; j++)
        y[count - size + j + j * count] = 1;
    solve_dense(part, count, y, size);
    for (int64_t k = 0; k < size * size; k++)
        corner[k] = y[count - size + k % size + k / size * count];
    double *scaled = transposed(y, count, size);
    solve_dense(corner, size, scaled, count);
    const double *term = reference_product(count, count, size, 1, y, scaled, 0, part);
    for (int64_t k = 0; k < count * count; k++)
        m[at[k % count] + at[k / count] * n] += term[k];
}

static void fsai_matches_its_definition(void **state) {
    for (int n = 0; n < 8; n++) {
        sample s = grid_system((gsp_type)(n % 2), 1 + n / 2, 4, 3, 2,
                               SYSTEM_SYMMETRIC | SYSTEM_TRIANGLES | (n % 3 ? SYSTEM_RAGGED : 0));
        const double *m = inverse_of(&s, (gsp_preconditioner_options){.kind = GSP_PRECONDITIONER_FSAI}),
                     *a = dense_of(&s, GSP_NORMAL);
        double *expected = NEW(double, s.rows *s.rows);
        for (int64_t top = 0; top < s.rows; top += s.block)
            add_fsai_row(&s, a, top, expected);
        CLOSE(m, expected, s.rows * s.rows, 100 * EPSILON(s.type));
    }
}

static void expect_failure(const sample *s, gsp_preconditioner_options o, gsp_status status, const char *text) {
    gsp_matrix *matrix = upload(s);
    gsp_preconditioner *p;
    gsp_status made = gsp_preconditioner_create(matrix, &o, &p);
    FAILS(made == GSP_OK ? gsp_preconditioner_refresh(p) : made, status, text);
    assert_true((made == GSP_OK) == (p != NULL));
    gsp_preconditioner_destroy(p);
    gsp_matrix_destroy(matrix);
}

static void failures_name_their_cause(void **state) {
    typedef gsp_preconditioner_options options;
    sample s = sample_from_table(GSP_DOUBLE, 3, 3, (double[]){1, 0, 0, 0, 1, 2, 0, 2, 4});
    expect_failure(&s, (options){.kind = GSP_PRECONDITIONER_JACOBI, .block_count = 2, .block_sizes = (int32_t[]){1, 2}},
                   GSP_ERROR_SINGULAR, "jacobi: the block at row 1 ");
    for (int n = 0; n < 3; n++) {
        sample diagonal = sample_from_table(GSP_DOUBLE, 2, 2, (double[]){1, 0, 0, (double[]){0, INFINITY, NAN}[n]});
        expect_failure(&diagonal, (options){.kind = GSP_PRECONDITIONER_JACOBI}, GSP_ERROR_SINGULAR,
                       n ? "row 1 (counted from 0) is not finite" : "row 1 (counted from 0) is singular");
    }
    expect_failure(&s, (options){.kind = GSP_PRECONDITIONER_SPAI, .growth_steps = 1}, GSP_ERROR_SINGULAR,
                   "spai: the block at row 1 ");
    expect_failure(&s, (options){.kind = GSP_PRECONDITIONER_FSAI}, GSP_ERROR_SINGULAR,
                   "row 2 (counted from 0) is not positive definite");
    expect_failure(&s, (options){.kind = GSP_PRECONDITIONER_JACOBI, .block_count = 1, .block_sizes = (int32_t[]){2}},
                   GSP_ERROR_ARGUMENT, "add up to 2");
    expect_failure(&s, (options){.kind = GSP_PRECONDITIONER_JACOBI, .block_size = -1}, GSP_ERROR_ARGUMENT,
                   "at least 1");
    expect_failure(&s, (options){.kind = GSP_PRECONDITIONER_JACOBI, .float_factors = true}, GSP_ERROR_ARGUMENT,
                   "float_factors");
    expect_failure(&s, (options){.block_size = 2}, GSP_ERROR_ARGUMENT, "are for jacobi");
    expect_failure(&s, (options){.growth_steps = 2}, GSP_ERROR_ARGUMENT, "are for spai");
    expect_failure(&s, (options){.kind = GSP_PRECONDITIONER_SPAI, .growth_entries = -1}, GSP_ERROR_ARGUMENT,
                   "growth_entries");
    expect_failure(&s, (options){.kind = 99}, GSP_ERROR_ARGUMENT, "kind 99");
    s = sample_from_table(GSP_DOUBLE, 1, 2, (double[]){1, 1});
    expect_failure(&s, (options){0}, GSP_ERROR_ARGUMENT, "must be square");
    s = (sample){.format = GSP_FORMAT_DENSE,
                 .rows = 1,
                 .cols = 1,
                 .block = 1,
                 .value_count = 1,
                 .order = GSP_COLUMN_MAJOR,
                 .values = (double[]){1}};
    expect_failure(&s, (options){0}, GSP_ERROR_ARGUMENT, "convert it first");
}

/* A full row makes one problem huge, or all of them tall. */
static void a_full_row_is_refused_at_once(void **state) {
    enum {
        N = 20000
    };
    sample s = {.format = GSP_FORMAT_CSR,
                .rows = N,
                .cols = N,
                .block = 1,
                .count = 2 * N - 1,
                .value_count = 2 * N - 1,
                .ptr = NEW(int32_t, N + 1),
                .col = NEW(int32_t, 2 * N),
                .values = random_vector(2 * N)};
    for (int32_t i = 0; i < N; i++)
        s.ptr[i] = s.col[i] = s.col[N - 1 + i] = i;
    s.col[N - 1] = 0;
    s.ptr[N] = 2 * N - 1;
    expect_failure(&s, (gsp_preconditioner_options){.kind = GSP_PRECONDITIONER_SPAI, .from_left = true},
                   GSP_ERROR_LIMIT, "has 20000 entries");
    expect_failure(&s, (gsp_preconditioner_options){.kind = GSP_PRECONDITIONER_FSAI}, GSP_ERROR_LIMIT,
                   "has 20000 entries");
    if (!on_gpu())
        expect_failure(&s, (gsp_preconditioner_options){.kind = GSP_PRECONDITIONER_SPAI, .growth_steps = 1},
                       GSP_ERROR_LIMIT, "too full");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jacobi_inverts_the_diagonal_blocks), cmocka_unit_test(spai_minimises_the_residual),
        cmocka_unit_test(growing_lowers_the_residual),        cmocka_unit_test(fsai_matches_its_definition),
        cmocka_unit_test(failures_name_their_cause),          cmocka_unit_test(a_full_row_is_refused_at_once),
    };
    return RUN_TESTS(tests);
}
