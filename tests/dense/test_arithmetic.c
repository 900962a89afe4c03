/* Arithmetic on views of every layout. */
#include "support/sample.h"

static void element_by_element(void **state) {
    for (uint64_t seed = 0; seed < 400; seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)random_below(2);
        int64_t most = one_in(8) ? 90 : 6, m = random_below(most), n = random_below(most), kind = (int64_t)seed % 10;
        const double *a = random_integers(m * n), *b = random_integers(m * n), *d = random_integers(m + n);
        double *expected = NEW(double, m *n);
        gsp_dense va = random_layout(a, m, n, type), vb = random_layout(b, m, n, type);
        gsp_dense out = kind >= 6 || one_in(2) ? va : random_layout(b, m, n, type);
        for (int64_t k = 0; k < m * n; k++) {
            const double all[] = {a[k] + b[k],     a[k] - b[k], a[k] * b[k], a[k] / b[k],     d[k % m] * a[k],
                                  a[k] * d[k / m], 2.5,         -3 * a[k],   a[k] + 2 * b[k], 0.5 * a[k] - b[k]};
            expected[k] = type == GSP_FLOAT ? (float)all[kind] : all[kind];
        }
        if (kind < 4) OK(gsp_dense_elementwise(context, va, (gsp_elementwise_op)kind, vb, out));
        if (kind == 4) OK(gsp_dense_scale_by_diagonal(context, GSP_LEFT, random_layout(d, m, 1, type), va, out));
        if (kind == 5) OK(gsp_dense_scale_by_diagonal(context, GSP_RIGHT, random_layout(d, 1, n, type), va, out));
        if (kind == 6) OK(gsp_dense_fill(context, 2.5, out));
        if (kind == 7) OK(gsp_dense_scale(context, -3, out));
        if (kind == 8) OK(gsp_dense_axpy(context, 2, vb, out));
        if (kind == 9) OK(gsp_dense_axpby(context, -1, vb, 0.5, out));
        SAME(from_view(out), expected, m * n);
    }
}

static void a_factor_of_zero_reads_nothing(void **state) {
    gsp_dense bad = to_device((double[]){NAN}, 1, GSP_DOUBLE), y = to_device((double[]){3}, 1, GSP_DOUBLE);
    OK(gsp_dense_axpby(context, 0, bad, 2, y));
    OK(gsp_dense_gemm(context, 0, bad, bad, 2, y));
    OK(gsp_dense_axpby(context, 1, y, 0, bad));
    EQUAL(from_view(bad), 12);
    OK(gsp_dense_fill(context, NAN, y));
    OK(gsp_dense_scale(context, 0, y));
    OK(gsp_dense_zero(context, bad));
    EQUAL(from_view(y), 0);
    EQUAL(from_view(bad), 0);
}

static void products(void **state) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)random_below(2);
        int64_t most = seed % 4 ? 5 : 140, m = random_below(most), n = random_below(most), k = random_below(most);
        if (seed % 10 == 1) k = 3000 + random_below(3000); /* which a GPU cuts into parts */
        double *a = random_integers(m * k), *b = random_integers(k * n), *c = random_integers(m * n),
               beta = (double)random_below(3);
        if (beta == 0) memset(c, 0xff, (size_t)(m * n) * sizeof *c);
        gsp_dense result = random_layout(c, m, n, type);
        OK(gsp_dense_gemm(context, -2, random_layout(a, m, k, type), random_layout(b, k, n, type), beta, result));
        SAME(from_view(result), reference_product(m, n, k, -2, a, b, beta, c), m * n);
    }
}

enum {
    SUM = 3,
    DOT
};

static double reduce(int kind, gsp_dense a, gsp_dense b, gsp_summation summation) {
    gsp_dense result = random_layout((double[]){NAN}, 1, 1, a.type);
    OK(kind == SUM   ? gsp_dense_sum(context, a, summation, result)
       : kind == DOT ? gsp_dense_dot(context, a, b, summation, result)
                     : gsp_dense_norm(context, a, (gsp_norm)kind, summation, result));
    return *from_view(result);
}

static void reductions(void **state) {
    for (uint64_t seed = 0; seed < 42; seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)(seed % 2);
        int64_t m = seed >= 40 ? 700 : random_below(seed % 5 ? 7 : 120), n = seed >= 40 ? 400 : random_below(40);
        const double *a = random_integers(m * n), *b = random_integers(m * n);
        double expected[5] = {0};
        for (int64_t k = 0; k < m * n; k++) {
            expected[GSP_NORM_2] += a[k] * a[k];
            expected[GSP_NORM_1] += fabs(a[k]);
            expected[GSP_NORM_MAX] = fmax(expected[GSP_NORM_MAX], fabs(a[k]));
            expected[SUM] += a[k];
            expected[DOT] += a[k] * b[k];
        }
        expected[GSP_NORM_2] = type == GSP_FLOAT ? (float)sqrt(expected[GSP_NORM_2]) : sqrt(expected[GSP_NORM_2]);
        gsp_dense va = random_layout(a, m, n, type), vb = random_layout(b, m, n, type);
        for (int kind = 0; kind <= DOT; kind++)
            CLOSE((double[]){reduce(kind, va, vb, (gsp_summation)random_below(2))}, expected + kind, 1,
                  kind == GSP_NORM_2 ? expected[kind] * EPSILON(type) : 0);
    }
}

static double reduce_three(int kind, gsp_type type, double a, double b, double c, gsp_summation summation) {
    return reduce(kind, to_device((double[]){a, b, c}, 3, type), to_device((double[]){1, 1, 1}, 3, type), summation);
}

static void extreme_values(void **state) {
    static const int exponents[] = {-1070, -700, -451, 0, 449, 700, 1020};
    for (int64_t i = 0; i < COUNT(exponents); i++) {
        double unit = ldexp(1, exponents[i]), small = ldexp(1, exponents[i] / 9);
        assert_true(reduce_three(GSP_NORM_2, GSP_DOUBLE, unit, 2 * unit, -2 * unit, GSP_SUM_FAST) == 3 * unit);
        assert_true(reduce_three(GSP_NORM_2, GSP_DOUBLE, 2 * unit, 3 * unit, 6 * unit, GSP_SUM_COMPENSATED) ==
                    7 * unit);
        assert_true(reduce_three(GSP_NORM_2, GSP_FLOAT, 3 * small, 0, 4 * small, GSP_SUM_FAST) == 5 * small);
    }
    for (int kind = 0; kind <= DOT; kind++) {
        assert_true(isnan(reduce_three(kind, GSP_DOUBLE, 1e300, NAN, 2, (gsp_summation)(kind % 2))));
        assert_true(isinf(reduce_three(kind, GSP_DOUBLE, 1, INFINITY, 2, GSP_SUM_COMPENSATED)));
    }
    double *cycle = NEW(double, 30000);
    for (int k = 0; k < 30000; k++)
        cycle[k] = (double[]){0x1p60, 1, -0x1p60}[k % 3];
    gsp_dense terms = to_device(cycle, 30000, GSP_DOUBLE);
    assert_true(reduce(SUM, terms, terms, GSP_SUM_COMPENSATED) == 10000);
    assert_true(reduce(DOT, to_device((double[]){1 + 0x1p-30, -1}, 2, GSP_DOUBLE),
                       to_device((double[]){1 - 0x1p-30, 1}, 2, GSP_DOUBLE), GSP_SUM_COMPENSATED) == -0x1p-60);
}

static void misfits_change_nothing(void **state) {
    gsp_dense whole = to_device((double[]){1, 2, 3, 4, 5, 6}, 6, GSP_DOUBLE);
    double *data = whole.data;
    gsp_dense a = gsp_device_matrix(data, 2, 2, 0), shifted = gsp_device_matrix(data + 2, 2, 2, 0);
    FAILS(gsp_dense_gemm(context, 1, a, a, 0, a), GSP_ERROR_ARGUMENT, "a and c overlap");
    FAILS(gsp_dense_gemm(context, 1, a, whole, 0, shifted), GSP_ERROR_ARGUMENT, "b is 6 x 1, but must be 2 x 1");
    FAILS(gsp_dense_axpy(context, 1, a, shifted), GSP_ERROR_ARGUMENT, "x and y overlap");
    FAILS(gsp_dense_elementwise(context, a, GSP_ADD, a, gsp_dense_transposed(a)), GSP_ERROR_ARGUMENT, "overlap");
    FAILS(gsp_dense_scale_by_diagonal(context, GSP_LEFT, gsp_device_vector(data, 2), a, a), GSP_ERROR_ARGUMENT,
          "d and c overlap");
    FAILS(gsp_dense_sum(context, a, GSP_SUM_FAST, gsp_host_vector((float[1]){0}, 1)), GSP_ERROR_ARGUMENT,
          "result is float");
    FAILS(gsp_dense_fill(NULL, 1, a), GSP_ERROR_ARGUMENT, "context is NULL");
    EQUAL(from_view(whole), 1, 2, 3, 4, 5, 6);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(element_by_element), cmocka_unit_test(a_factor_of_zero_reads_nothing),
        cmocka_unit_test(products),           cmocka_unit_test(reductions),
        cmocka_unit_test(extreme_values),     cmocka_unit_test(misfits_change_nothing),
    };
    return RUN_TESTS(tests);
}
