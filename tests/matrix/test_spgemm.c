/* Sparse times sparse. */
#include "support/sample.h"

static sample random_factor(gsp_type type, int64_t rows, int64_t cols, int32_t block, bool blocked) {
    sample s = blocked ? random_indexed(GSP_FORMAT_BSR, type, rows, cols, block, (row_shape)random_below(SHAPE_COUNT),
                                        one_in(2))
                       : random_indexed(one_in(2) ? GSP_FORMAT_CSR : GSP_FORMAT_COO, type, rows * block, cols * block,
                                        1, SHAPE_SCATTERED, one_in(2));
    round_values(&s);
    if (blocked || one_in(2)) return s;
    gsp_matrix *source = upload(&s), *converted;
    OK(gsp_matrix_convert(source,
                          &(gsp_conversion){.format = (gsp_format)(GSP_FORMAT_BSR + random_below(4)),
                                            .block_size = 3,
                                            .block_order = GSP_ROW_MAJOR},
                          &converted));
    s = download_sample(converted);
    gsp_matrix_destroy(source), gsp_matrix_destroy(converted);
    return s;
}

static void products_in_any_formats_are_repeated(void **state) {
    for (uint64_t seed = 0; seed < (on_gpu() ? 50 : 300); seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)random_below(2);
        int32_t block = 1 + (int32_t)random_below(3);
        int64_t m = random_below(20), k = random_below(20), n = random_below(20);
        bool blocked[] = {one_in(2), one_in(2)};
        sample s[] = {random_factor(type, m, k, block, blocked[0]), random_factor(type, k, n, block, blocked[1])};
        gsp_matrix *factors[] = {upload(&s[0]), upload(&s[1])}, *c;
        gsp_spgemm *spgemm;
        OK(gsp_spgemm_create(factors[0], factors[1], &spgemm, &c));
        if (blocked[0] && blocked[1])
            assert_true(info_of(c).format == GSP_FORMAT_BSR && info_of(c).block_size == block);
        OK(gsp_matrix_optimize(c, GSP_OPTIMIZE_FORCE));
        for (int round = 0; round < 3; round++) {
            sample result = download_sample(c);
            SAME(dense_of(&result, GSP_NORMAL),
                 reference_product(s[0].rows, s[1].cols, s[0].cols, 1, dense_of(&s[0], GSP_NORMAL),
                                   dense_of(&s[1], GSP_NORMAL), 0, NULL),
                 s[0].rows * s[1].cols);
            check_product(c, &result, GSP_NORMAL, 1, 0);
            randomize_values(&s[round % 2]), round_values(&s[round % 2]);
            OK(gsp_matrix_update(factors[round % 2], values_view(&s[round % 2], GSP_HOST)));
            OK(gsp_spgemm_run(spgemm, factors[0], factors[1], c));
        }
        gsp_matrix_destroy(factors[0]), gsp_matrix_destroy(factors[1]), gsp_matrix_destroy(c);
        gsp_spgemm_destroy(spgemm);
    }
}

/* Rows of C from a few columns to more than a GPU's tables, windows and shared memory hold, by short and long rows of
 * A. The values are small integers, so C x must equal A (B x) exactly. */
static void wide_and_skewed_products(void **state) {
    enum {
        ROWS = 8,
        LINKS = 300,
        COLS = 150000
    };
    static const int32_t of_a[ROWS] = {0, 1, 2, 5, 20, 40, 120, LINKS};
    for (int32_t longest = 4; longest <= 1600; longest *= 20) {
        sample s[2] = {{.format = GSP_FORMAT_COO, .rows = ROWS, .cols = LINKS, .block = 1},
                       {.format = GSP_FORMAT_COO, .rows = LINKS, .cols = COLS, .block = 1}};
        for (sample *m = s; m < s + 2; m++) {
            int64_t room = (int64_t)LINKS * (ROWS + longest);
            m->row = NEW(int32_t, room), m->col = NEW(int32_t, room), m->values = NEW(double, room);
            for (int32_t i = 0; i < m->rows; i++) {
                int64_t length = m == s ? of_a[i] : i % 30 ? random_below(longest < 30 ? longest : 30) : longest;
                for (int64_t k = 0; k < length; k++, m->count++) {
                    m->row[m->count] = i, m->values[m->count] = (double)(1 + random_below(3));
                    m->col[m->count] = (int32_t)(k * (m->cols / length) + (m == s ? 0 : random_below(3)));
                }
            }
            m->value_count = m->count;
        }
        gsp_matrix *a = upload(s), *b = upload(s + 1), *c;
        OK(gsp_spgemm_create(a, b, NULL, &c));
        sample result = download_sample(c);
        double *x = random_integers(COLS), *middle = NEW(double, LINKS), expected[ROWS] = {0}, y[ROWS] = {0};
        for (int64_t k = 0; k < s[1].count; k++)
            middle[s[1].row[k]] += s[1].values[k] * x[s[1].col[k]];
        for (int64_t k = 0; k < s[0].count; k++)
            expected[s[0].row[k]] += s[0].values[k] * middle[s[0].col[k]];
        for (int i = 0; i < ROWS; i++)
            for (int64_t k = result.ptr[i]; k < result.ptr[i + 1]; k++) {
                assert_true(result.values[k] > 0 && (k == result.ptr[i] || result.col[k - 1] < result.col[k]));
                y[i] += result.values[k] * x[result.col[k]];
            }
        SAME(y, expected, ROWS);
        gsp_matrix_destroy(a), gsp_matrix_destroy(b), gsp_matrix_destroy(c);
    }
}

static void the_pattern_is_exact_and_misfits_are_named(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 3, 3, (double[]){1, 1, 0, 1, -1, 0, 0, 0, 2}),
           wide = sample_from_table(GSP_DOUBLE, 1, 2, (double[]){1, 1});
    gsp_matrix *a = upload(&s), *b = upload(&wide), *c;
    gsp_spgemm *spgemm;
    FAILS(gsp_spgemm_create(a, b, &spgemm, &c), GSP_ERROR_ARGUMENT, "a 3 x 3 matrix cannot multiply a 1 x 2 matrix");
    OK(gsp_spgemm_create(a, a, &spgemm, &c));
    assert_int_equal(info_of(c).count, 5);
    FAILS(gsp_spgemm_run(spgemm, a, a, a), GSP_ERROR_ARGUMENT, "c is not the matrix");
    FAILS(gsp_spgemm_run(spgemm, a, b, c), GSP_ERROR_ARGUMENT, "b is not the matrix");
    EQUAL(download_sample(c).values, 2, 0, 0, 2, 4);
    gsp_spgemm_destroy(spgemm);
    gsp_matrix_destroy(a), gsp_matrix_destroy(b), gsp_matrix_destroy(c);
}

/* `links` columns of A are full, and each meets a part of its own of B's columns: so C is full. */
static void expect_refusal(int32_t n, int32_t links) {
    sample a = {.format = GSP_FORMAT_COO, .rows = n, .cols = links, .block = 1, .count = (int64_t)n * links},
           b = {.format = GSP_FORMAT_COO, .rows = links, .cols = n, .block = 1, .count = n};
    gsp_matrix *factors[2], *c;
    for (sample *s = &a; s; s = s == &a ? &b : NULL) {
        s->row = NEW(int32_t, s->count), s->col = NEW(int32_t, s->count), s->values = NEW(double, s->count);
        s->value_count = s->count;
        for (int32_t k = 0; k < s->count; k++) {
            s->row[k] = s == &a ? k / links : (int32_t)((int64_t)k * links / n);
            s->col[k] = s == &a ? k % links : k;
        }
        factors[s == &b] = upload(s);
    }
    FAILS(gsp_spgemm_create(factors[0], factors[1], NULL, &c), GSP_ERROR_LIMIT, "the product would have more than");
    gsp_matrix_destroy(factors[0]), gsp_matrix_destroy(factors[1]);
}

/* Counting all its entries would outlast the test's time limit. */
static void a_product_far_beyond_the_limit_is_refused_unseen(void **state) {
    expect_refusal(on_gpu() ? 100000 : 3000000, 1);
}

/* The longest rows of B alone promise too few. */
static void one_just_beyond_is_refused_when_counted(void **state) {
    SKIP_ON_GPU_UNLESS_LONG();
    expect_refusal(80000, 4);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(products_in_any_formats_are_repeated),
                                       cmocka_unit_test(wide_and_skewed_products),
                                       cmocka_unit_test(the_pattern_is_exact_and_misfits_are_named),
                                       cmocka_unit_test(a_product_far_beyond_the_limit_is_refused_unseen),
                                       cmocka_unit_test(one_just_beyond_is_refused_when_counted)};
    return RUN_TESTS(tests);
}
