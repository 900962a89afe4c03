/* Ragged batches, against LAPACK. */
#include "support/lapack.h"
#include "support/sample.h"

enum {
    ITEMS = 45,
    ROOM = 1 << 14
};
static const int room = ROOM;

typedef struct {
    gsp_batch *batch;
    int32_t shapes[ITEMS][2];
    double *given[ITEMS];
} items;

/* Every size class, empty items, runs of one shape, and an item too large for shared memory. */
static int32_t size_of(int i) {
    static const int32_t first[] = {0, 1, 2, 4, 5, 8, 9, 16, 17, 31, 32, 33, 95};
    return i < COUNT(first) ? first[i] : 3 + i % 3 * 2;
}

static gsp_dense item_view(const items *set, int i) {
    gsp_dense view;
    OK(gsp_batch_get_item(set->batch, i, &view));
    return view;
}

static void set_item(items *set, int i, const double *values) {
    gsp_dense view = item_view(set, i), host = to_host(values, view.rows * view.cols, view.type);
    OK(gsp_dense_copy(context, gsp_dense_view(host.data, view.type, GSP_HOST, view.rows, view.cols, 0), view));
    set->given[i] = from_view(view);
}

static void fill(items *set, gsp_type type, double *(*random)(int64_t)) {
    OK(gsp_batch_create(context, type, ITEMS, set->shapes[0], &set->batch));
    for (int i = 0; i < ITEMS; i++)
        set_item(set, i, random((int64_t)set->shapes[i][0] * set->shapes[i][1]));
}

/* Well conditioned, but with the large elements off the diagonal unless it is to be positive definite. */
static items square_items(gsp_type type, bool definite, int extra_rows) {
    items set;
    for (int i = 0; i < ITEMS; i++) {
        set.shapes[i][1] = size_of(i) - (size_of(i) % 2 == 0 && size_of(i) > 8 ? extra_rows : 0);
        set.shapes[i][0] = set.shapes[i][1] + extra_rows;
    }
    fill(&set, type, random_vector);
    for (int i = 0; i < ITEMS; i++) {
        int m = set.shapes[i][0], n = set.shapes[i][1];
        for (int j = 0; j < n; j++)
            set.given[i][(definite ? j : (j + i) % n) + j * m] = n + 1;
        set_item(&set, i, set.given[i]);
    }
    return set;
}

static int32_t *statuses_of(const items *set) {
    int32_t *statuses = NEW(int32_t, ITEMS);
    OK(gsp_batch_download_statuses(set->batch, statuses));
    return statuses;
}

static void factors_match_lapack(void **state) {
    for (int kind = 0; kind < 8; kind++) {
        gsp_type type = (gsp_type)(kind % 2);
        gsp_factorization factorization = (gsp_factorization)(kind / 2); /* 0 stands for the inverse */
        items a = square_items(type, factorization == GSP_CHOLESKY, factorization == GSP_QR ? 2 : 0);
        OK(factorization ? gsp_batch_factor(a.batch, factorization, NULL) : gsp_batch_invert(a.batch, NULL));
        gsp_batch_arrays arrays;
        OK(gsp_batch_get_arrays(a.batch, &arrays));
        const double *factors = from_view(arrays.pivots);
        const int32_t *statuses = statuses_of(&a);
        for (int i = 0; i < ITEMS; factors += a.shapes[i++][1]) {
            int m = a.shapes[i][0], n = a.shapes[i][1], *pivots = NEW(int, n), info = 0;
            double *expected = NEW(double, n), *work = NEW(double, ROOM);
            assert_int_equal(statuses[i], GSP_ITEM_OK);
            if (n == 0) continue;
            if (factorization <= GSP_LU) dgetrf_(&m, &n, a.given[i], &m, pivots, &info);
            if (factorization == 0) dgetri_(&n, a.given[i], &n, pivots, work, &room, &info);
            if (factorization == GSP_CHOLESKY) dpotrf_("L", &n, a.given[i], &n, &info, 1);
            if (factorization == GSP_QR) dgeqrf_(&m, &n, a.given[i], &m, expected, work, &room, &info);
            for (int j = 0; j < n && factorization <= GSP_LU; j++)
                expected[j] = pivots[j] - 1;
            double tolerance = (factorization ? 20.0 * n : 20) * EPSILON(type);
            CLOSE(from_view(item_view(&a, i)), a.given[i], m * n, tolerance);
            CLOSE(factors, expected, n, tolerance);
        }
        gsp_batch_destroy(a.batch);
    }
}

static void solves_match_lapack(void **state) {
    for (int kind = 2; kind < 8; kind++) {
        gsp_type type = (gsp_type)(kind % 2);
        gsp_factorization factorization = (gsp_factorization)(kind / 2);
        items a = square_items(type, factorization == GSP_CHOLESKY, factorization == GSP_QR ? 3 : 0), b = a;
        for (int i = 0; i < ITEMS; i++)
            b.shapes[i][1] = (i + 1) % 4;
        fill(&b, type, random_vector);
        if (factorization != GSP_QR) OK(gsp_batch_factor(a.batch, factorization, NULL));
        OK((factorization == GSP_QR ? gsp_batch_least_squares : gsp_batch_solve)(a.batch, b.batch, NULL));
        for (int i = 0; i < ITEMS; i++) {
            int m = a.shapes[i][0], n = a.shapes[i][1], columns = b.shapes[i][1], info;
            for (int k = 0; k < n * n && factorization == GSP_CHOLESKY; k++)
                if (k % n < k / n) a.given[i][k] = a.given[i][k / n + k % n * n];
            if (n > 0)
                dgels_("N", &m, &n, &columns, a.given[i], &m, b.given[i], &m, NEW(double, ROOM), &room, &info, 1);
            CLOSE(from_view(item_view(&b, i)), b.given[i], m * columns, 40 * EPSILON(type));
        }
        gsp_batch_destroy(a.batch);
        gsp_batch_destroy(b.batch);
    }
}

static gsp_mask random_mask(uint8_t flags[ITEMS + 3]) {
    for (int i = 0; i < ITEMS + 3; i++)
        flags[i] = !one_in(4);
    bool on_device = one_in(2);
    return (gsp_mask){.flags = on_device ? bytes_to_device(flags, ITEMS + 3, 0) : flags,
                      .count = ITEMS,
                      .memory = on_device ? GSP_DEVICE : GSP_HOST};
}

static void products_under_a_mask(void **state) {
    for (int kind = 0; kind < 8; kind++) {
        gsp_type type = (gsp_type)random_below(2);
        gsp_op op_a = (gsp_op)(kind % 2), op_b = (gsp_op)(kind / 2 % 2);
        double beta = kind < 4 ? 0 : -1;
        items a, b, c;
        int64_t all_m = 0, all_k = 0;
        for (int i = 0; i < ITEMS; i++) {
            all_m += a.shapes[i][op_a] = c.shapes[i][0] = size_of(i);
            all_k += a.shapes[i][!op_a] = b.shapes[i][op_b] = (int32_t)random_below(one_in(8) ? 40 : 7);
            b.shapes[i][!op_b] = c.shapes[i][1] = (int32_t)random_below(10);
        }
        fill(&a, type, random_integers), fill(&b, type, random_integers), fill(&c, type, random_integers);
        uint8_t flags[ITEMS + 3];
        gsp_mask mask = random_mask(flags);
        const double *x = random_integers(all_k), *old_y = random_integers(all_m);
        gsp_dense y = random_layout(old_y, all_m, 1, type);
        OK(gsp_batch_gemm(a.batch, op_a, 2, b.batch, op_b, beta, c.batch, &mask));
        OK(gsp_batch_gemv(a.batch, op_a, 2, random_layout(x, all_k, 1, type), beta, y, &mask));
        const double *new_y = from_view(y);
        for (int i = 0; i < ITEMS; i++) {
            int m = c.shapes[i][0], n = c.shapes[i][1], k = a.shapes[i][!op_a];
            const double *left = op_a ? transposed(a.given[i], k, m) : a.given[i],
                         *right = op_b ? transposed(b.given[i], n, k) : b.given[i];
            SAME(from_view(item_view(&c, i)),
                 flags[i] ? reference_product(m, n, k, 2, left, right, beta, c.given[i]) : c.given[i], m * n);
            SAME(new_y, flags[i] ? reference_product(m, 1, k, 2, left, x, beta, old_y) : old_y, m);
            x += k, old_y += m, new_y += m;
        }
        gsp_batch_destroy(a.batch), gsp_batch_destroy(b.batch), gsp_batch_destroy(c.batch);
    }
}

static void a_bad_item_spoils_no_other(void **state) {
    enum {
        DEPENDENT = 15,
        ZERO = 18,
        INFINITE = 21,
        SCALED = 24,
        LARGE = 11
    }; /* all 3 x 3 but the last */
    static const gsp_item_status failures[] = {0, GSP_ITEM_SINGULAR, GSP_ITEM_NOT_POSITIVE, GSP_ITEM_RANK_DEFICIENT};
    for (int kind = 2; kind < 8; kind++) {
        gsp_type type = (gsp_type)(kind % 2);
        gsp_factorization factorization = (gsp_factorization)(kind / 2);
        items a = square_items(type, true, 0), b = a;
        set_item(&a, DEPENDENT, (double[]){.1, .2, .3, .2, .5, .8, .3, .8, 1.3});
        set_item(&a, ZERO, (double[9]){0});
        set_item(&a, INFINITE, (double[]){1, 0, NAN, 0, 1, 0, NAN, 0, 1});
        set_item(&a, SCALED, (double[]){1e-15, 0, 0, 0, 1e15, 1, 0, 1, 1});
        set_item(&a, LARGE, NEW(double, 33 * 33));
        fill(&b, type, random_vector);
        uint8_t flags[ITEMS + 3];
        random_mask(flags);
        gsp_mask mask = {.flags = flags, .count = ITEMS};
        flags[DEPENDENT] = flags[ZERO] = flags[INFINITE] = flags[SCALED] = flags[LARGE] = 1;
        OK(gsp_batch_factor(a.batch, factorization, &mask));
        OK(gsp_batch_solve(a.batch, b.batch, NULL));
        const int32_t *statuses = statuses_of(&a);
        for (int i = 0; i < ITEMS; i++) {
            int n = a.shapes[i][0];
            gsp_item_status expected = i == DEPENDENT || i == ZERO || i == LARGE ? failures[factorization]
                                       : i == INFINITE                           ? GSP_ITEM_NOT_FINITE
                                                                                 : GSP_ITEM_OK;
            assert_int_equal(statuses[i], flags[i] ? expected : GSP_ITEM_NOT_FACTORED);
            if (!flags[i]) SAME(from_view(item_view(&a, i)), a.given[i], n * n);
            const double *x = from_view(item_view(&b, i));
            if (statuses[i] != GSP_ITEM_OK)
                SAME(x, memset(NEW(double, n *n), 0xff, sizeof(double) * n * n), n * n);
            else if (i != SCALED && factorization != GSP_CHOLESKY)
                CLOSE(reference_product(n, n, n, 1, a.given[i], x, 0, NULL), b.given[i], n * n, 40 * EPSILON(type));
        }
        gsp_batch_destroy(a.batch), gsp_batch_destroy(b.batch);
    }
}

static gsp_item_status status_alone(gsp_type type, int32_t rows, int32_t cols, const double *values,
                                    gsp_factorization factorization) {
    gsp_batch *batch;
    gsp_batch_arrays arrays;
    int32_t status;
    OK(gsp_batch_create(context, type, 1, (int32_t[]){rows, cols}, &batch));
    OK(gsp_batch_get_arrays(batch, &arrays));
    OK(gsp_dense_copy(context, to_host(values, rows * cols, type), arrays.values));
    OK(factorization ? gsp_batch_factor(batch, factorization, NULL) : gsp_batch_invert(batch, NULL));
    OK(gsp_batch_download_statuses(batch, &status));
    gsp_batch_destroy(batch);
    return (gsp_item_status)status;
}

static void verdicts_on_hard_items(void **state) {
    enum {
        N = 6,
        TALL = 4000
    };
    assert_int_equal(status_alone(GSP_DOUBLE, 3, 3, (double[]){49, 49, 0, 1, 1, 1, 0, 0, 1}, 0), GSP_ITEM_SINGULAR);
    assert_int_equal(status_alone(GSP_DOUBLE, 2, 2, (double[]){1e-200, 0, 1, 1e-200}, 0), GSP_ITEM_NOT_FINITE);
    for (uint64_t seed = 0; seed < 200; seed++) { /* half empty, with a repeated row */
        seed_random(seed);
        double *a = random_vector(N * N);
        for (int k = 0; k < N * N; k++)
            a[k] = k % N == 4 ? a[k - 3] : a[k] * (double)random_below(2);
        assert_int_equal(status_alone((gsp_type)(seed % 2), N, N, a, GSP_LU), GSP_ITEM_SINGULAR);
    }
    double *line_fit = NEW(double, 2 * TALL);
    for (int i = 0; i < TALL; i++)
        line_fit[i] = 1, line_fit[TALL + i] = 2000 + i % 8;
    assert_int_equal(status_alone(GSP_FLOAT, TALL, 2, line_fit, GSP_QR), GSP_ITEM_OK);
}

static void items_may_hold_different_factors(void **state) {
    gsp_batch *a, *b;
    gsp_batch_arrays left, right;
    OK(gsp_batch_create(context, GSP_DOUBLE, 3, (int32_t[]){1, 1, 1, 1, 1, 1}, &a));
    OK(gsp_batch_create(context, GSP_DOUBLE, 3, (int32_t[]){1, 1, 1, 1, 1, 1}, &b));
    OK(gsp_batch_get_arrays(a, &left));
    OK(gsp_batch_get_arrays(b, &right));
    OK(gsp_dense_fill(context, 4, left.values));
    OK(gsp_dense_fill(context, 8, right.values));
    OK(gsp_batch_factor(a, GSP_CHOLESKY, &(gsp_mask){.flags = (uint8_t[]){1, 0, 0}, .count = 3}));
    OK(gsp_batch_factor(a, GSP_LU, &(gsp_mask){.flags = (uint8_t[]){0, 1, 1}, .count = 3}));
    OK(gsp_batch_gemm(b, GSP_NORMAL, 1, b, GSP_NORMAL, 0, a, &(gsp_mask){.flags = (uint8_t[]){0, 0, 1}, .count = 3}));
    OK(gsp_batch_solve(a, b, NULL));
    EQUAL(from_view(right.values), 2, 2, NAN);
    OK(gsp_batch_update(a, gsp_host_vector(((double[]){2, 0, 4}), 3)));
    FAILS(gsp_batch_solve(a, b, NULL), GSP_ERROR_STATE, "holds no factors");
    OK(gsp_batch_invert(a, NULL));
    EQUAL(from_view(left.values), 0.5, NAN, 0.25);
    FAILS(gsp_batch_solve(a, b, NULL), GSP_ERROR_STATE, "holds no factors");
    gsp_batch_destroy(a), gsp_batch_destroy(b);
}

static void misfits_are_named(void **state) {
    gsp_batch *a, *b;
    gsp_dense item;
    int32_t statuses[2];
    FAILS(gsp_batch_create(context, GSP_DOUBLE, 1, (int32_t[]){2, -1}, &a), GSP_ERROR_ARGUMENT,
          "item 0 has the negative shape");
    FAILS(gsp_batch_create(context, GSP_DOUBLE, 1, (int32_t[]){70000, 70000}, &a), GSP_ERROR_LIMIT,
          "4900000000 values");
    OK(gsp_batch_create(context, GSP_DOUBLE, 0, NULL, &a));
    OK(gsp_batch_invert(a, NULL));
    gsp_batch_destroy(a);
    OK(gsp_batch_create(context, GSP_DOUBLE, 2, (int32_t[]){2, 2, 1, 2}, &a));
    OK(gsp_batch_create(context, GSP_DOUBLE, 2, (int32_t[]){2, 1, 1, 1}, &b));
    FAILS(gsp_batch_invert(a, NULL), GSP_ERROR_ARGUMENT, "item 1 is 1 x 2, but must be square");
    FAILS(gsp_batch_solve(a, b, NULL), GSP_ERROR_STATE, "holds no factors");
    FAILS(gsp_batch_gemm(a, GSP_NORMAL, 1, a, GSP_NORMAL, 0, a, NULL), GSP_ERROR_ARGUMENT, "overlaps");
    FAILS(gsp_batch_gemm(a, GSP_NORMAL, 1, a, GSP_NORMAL, 0, b, NULL), GSP_ERROR_ARGUMENT,
          "item 0: 2 x 2 times 2 x 2 does not give 2 x 1");
    FAILS(gsp_batch_factor(a, GSP_QR, &(gsp_mask){.flags = (uint8_t[]){1}, .count = 1}), GSP_ERROR_ARGUMENT,
          "1 flags for 2 items");
    FAILS(gsp_batch_get_item(a, 2, &item), GSP_ERROR_ARGUMENT, "no item 2");
    OK(gsp_batch_get_item(a, 1, &item));
    OK(gsp_dense_fill(context, 1, item));
    OK(gsp_batch_least_squares(a, b, NULL));
    OK(gsp_batch_download_statuses(a, statuses));
    assert_int_equal(statuses[1], GSP_ITEM_RANK_DEFICIENT); /* fewer rows than columns */
    gsp_batch_destroy(a), gsp_batch_destroy(b);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(factors_match_lapack),   cmocka_unit_test(solves_match_lapack),
        cmocka_unit_test(products_under_a_mask),  cmocka_unit_test(a_bad_item_spoils_no_other),
        cmocka_unit_test(verdicts_on_hard_items), cmocka_unit_test(items_may_hold_different_factors),
        cmocka_unit_test(misfits_are_named),
    };
    return RUN_TESTS(tests);
}
