/* Small inputs of the kinds that have broken other sparse libraries. Most run in every format, plain and packed. */
#include "support/sample.h"

#include <omp.h>

enum {
    FORMS = 10
};

/* The matrix in form 0 to FORMS - 1: five formats, each as converted and packed. */
static gsp_matrix *in_form(const sample *s, int form, int32_t block) {
    gsp_matrix *csr = upload(s), *matrix;
    OK(gsp_matrix_convert(csr,
                          &(gsp_conversion){.format = (gsp_format)(GSP_FORMAT_CSR + form / 2),
                                            .block_size = block,
                                            .block_order = GSP_ROW_MAJOR},
                          &matrix));
    gsp_matrix_destroy(csr);
    if (form % 2) OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE));
    return matrix;
}

static double *product(gsp_matrix *matrix, gsp_op op, const double *x, double beta, const double *old_y) {
    gsp_matrix_info info = info_of(matrix);
    gsp_dense y = to_device(old_y, op == GSP_NORMAL ? info.rows : info.cols, info.type);
    OK(gsp_spmv(matrix, op, 1, to_device(x, op == GSP_NORMAL ? info.cols : info.rows, info.type), beta, y));
    return from_view(y);
}

static double *filled(int64_t count, double value) {
    double *values = NEW(double, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

static void beta_zero_overwrites_y(void **state) {
    for (int32_t block = 1; block <= 9; block++)
        for (int kind = 0; kind < 4 * FORMS; kind++) {
            int64_t n = 2 * (int64_t)block;
            double *identity = NEW(double, n *n), *x = random_vector(n), *y = filled(n, NAN);
            for (int64_t i = 0; i < n; i++)
                identity[i * (n + 1)] = 1;
            y[1] = INFINITY;
            sample s = sample_from_table((gsp_type)(kind % 2), n, n, identity);
            gsp_matrix *matrix = in_form(&s, kind / 4, block);
            SAME(product(matrix, (gsp_op)(kind / 2 % 2), x, 0, y), x, n);
            gsp_matrix_destroy(matrix);
        }
}

static void beta_zero_overwrites_y_with_a_long_row(void **state) {
    const double *ones = filled(4000, 1), *stale = filled(4000, NAN);
    sample s = sample_from_table(GSP_DOUBLE, 1, 4000, ones);
    for (int form = 0; form < FORMS; form++) {
        gsp_matrix *matrix = in_form(&s, form, 2);
        EQUAL(product(matrix, GSP_NORMAL, ones, 0, stale), 4000);
        SAME(product(matrix, GSP_TRANSPOSE, ones, 0, stale), ones, 4000);
        gsp_matrix_destroy(matrix);
    }
}

static void empty_matrices_still_scale_y(void **state) {
    for (int kind = 0; kind < 2 * FORMS; kind++) {
        sample s = sample_from_table(GSP_DOUBLE, 2, kind % 2 ? 2 : 0, (double[4]){0});
        gsp_matrix *matrix = in_form(&s, kind / 2, 2);
        EQUAL(product(matrix, GSP_NORMAL, (double[]){1, 1}, 0, (double[]){7, 7}), 0, 0);
        EQUAL(product(matrix, GSP_NORMAL, (double[]){1, 1}, 2, (double[]){7, 7}), 14, 14);
        gsp_matrix_destroy(matrix);
    }
}

static void arrays_of_an_empty_matrix_may_be_null(void **state) {
    const gsp_csr descriptors[] = {
        {.rows = 2, .cols = 2},
        {.rows = 2, .cols = 2, .row_ptr = (int32_t[]){0, 0, 0}},
        {.rows = 2, .cols = 2, .row_ptr = (int32_t[]){0, 0, 0}, .col_index = (int32_t[]){9}, .values = (double[]){NAN}},
    };
    for (int64_t i = 0; i < COUNT(descriptors); i++) {
        gsp_matrix *matrix;
        OK(gsp_matrix_upload_csr(context, &descriptors[i], &matrix));
        EQUAL(product(matrix, GSP_NORMAL, (double[]){1, 1}, 3, (double[]){1, 2}), 3, 6);
        gsp_matrix_destroy(matrix);
    }
}

static void y_needs_no_extra_alignment(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 3, 3, (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9});
    for (int form = 0; form < FORMS; form++) {
        gsp_matrix *matrix = in_form(&s, form, 3);
        gsp_dense both = to_device(filled(6, 1), 6, GSP_DOUBLE);
        double *data = both.data;
        OK(gsp_spmv(matrix, GSP_NORMAL, 1, gsp_device_vector(data, 3), 0, gsp_device_vector(data + 3, 3)));
        EQUAL(from_view(both), 1, 1, 1, 6, 15, 24);
        gsp_matrix_destroy(matrix);
    }
}

static void coo_may_be_ordered_by_column(void **state) {
    gsp_matrix *matrix;
    OK(gsp_matrix_upload_coo(context,
                             &(gsp_coo){.rows = 2,
                                        .cols = 2,
                                        .entries = 4,
                                        .row_index = (int32_t[]){0, 1, 0, 1},
                                        .col_index = (int32_t[]){0, 0, 1, 1},
                                        .values = (double[]){1, 2, 3, 4}},
                             &matrix));
    EQUAL(product(matrix, GSP_NORMAL, (double[]){1, 1}, 0, (double[2]){0}), 4, 6);
    gsp_matrix_destroy(matrix);
}

static void matrices_share_a_context(void **state) {
    sample identity = sample_from_table(GSP_DOUBLE, 3, 3, (double[]){1, 0, 0, 0, 1, 0, 0, 0, 1});
    sample full = sample_from_table(GSP_DOUBLE, 3, 3, (double[]){1, 2, 3, 4, 5, 6, 7, 8, 9});
    for (int form = 0; form < FORMS; form++) {
        gsp_matrix *a = in_form(&identity, form, 2), *b = in_form(&full, form, 2);
        for (int round = 0; round < 10; round++) {
            EQUAL(product(a, GSP_NORMAL, (double[]){1, 2, 3}, 0, (double[3]){0}), 1, 2, 3);
            EQUAL(product(b, GSP_NORMAL, (double[]){1, 2, 3}, 0, (double[3]){0}), 14, 32, 50);
        }
        gsp_matrix_destroy(a);
        gsp_matrix_destroy(b);
    }
}

static void plain_and_transposed_alternate(void **state) {
    sample wide = sample_from_table(GSP_DOUBLE, 2, 3, (double[]){1, 2, 0, 0, 3, 4});
    sample corner = sample_from_table(GSP_DOUBLE, 2, 2, (double[]){0, 1, 0, 0});
    const double ones[] = {1, 1, 1};
    for (int form = 0; form < FORMS; form++) {
        gsp_matrix *a = in_form(&wide, form, 2), *b = in_form(&corner, form, 2);
        EQUAL(product(a, GSP_NORMAL, ones, 0, ones), 3, 7);
        EQUAL(product(a, GSP_TRANSPOSE, ones, 0, ones), 1, 5, 4);
        EQUAL(product(a, GSP_NORMAL, ones, 0, ones), 3, 7);
        EQUAL(product(b, GSP_TRANSPOSE, (double[]){1, 0}, 0, ones), 0, 1);
        gsp_matrix_destroy(a);
        gsp_matrix_destroy(b);
    }
}

static void bits_repeat_where_the_order_of_a_sum_shows(void **state) {
    enum {
        LENGTH = 10000
    };
    double *cycle = NEW(double, LENGTH), *ones = filled(LENGTH, 1);
    for (int64_t k = 0; k < LENGTH; k++)
        cycle[k] = (double[]){1e8, 1, -1e8}[k % 3];
    for (int kind = 0; kind < 2 * FORMS; kind++) {
        gsp_op op = (gsp_op)(kind % 2);
        sample s = sample_from_table(GSP_FLOAT, op == GSP_NORMAL ? 1 : LENGTH, op == GSP_NORMAL ? LENGTH : 1, cycle);
        if (kind / 4 == GSP_FORMAT_DIA - GSP_FORMAT_CSR && op == GSP_TRANSPOSE) continue; /* 10^8 slots */
        gsp_matrix *matrix = in_form(&s, kind / 2, 2);
        const double *first = product(matrix, op, ones, 0, ones);
        for (int run = 0; run < (on_gpu() ? 10 : 100); run++)
            SAME(product(matrix, op, ones, 0, ones), first, 1);
        gsp_matrix_destroy(matrix);
    }
}

static void bits_do_not_depend_on_the_number_of_threads(void **state) {
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_FLOAT, 9000, 9000, 1, SHAPE_SKEWED, true);
    const double *x = random_vector(9000);
    int usual = omp_get_max_threads();
    for (int form = 0; form < 6; form++) {
        const double *first = NULL;
        for (int threads = 1; threads <= (on_gpu() ? 1 : 7); threads += 3) {
            omp_set_num_threads(threads);
            gsp_matrix *matrix = in_form(&s, form, 2);
            const double *y = product(matrix, GSP_NORMAL, x, 0, x);
            check_result(&s, GSP_NORMAL, 1, x, 0, NULL, y);
            if (first) SAME(y, first, 9000);
            first = y;
            gsp_matrix_destroy(matrix);
        }
    }
    omp_set_num_threads(usual);
}

static void blocks_of_one(void **state) {
    gsp_matrix *matrix;
    OK(gsp_matrix_upload_bsr(context,
                             &(gsp_bsr){.block_rows = 1,
                                        .block_cols = 1,
                                        .blocks = 1,
                                        .block_size = 1,
                                        .block_order = GSP_COLUMN_MAJOR,
                                        .row_ptr = (int32_t[]){0, 1},
                                        .col_index = (int32_t[]){0},
                                        .values = (double[]){2}},
                             &matrix));
    EQUAL(product(matrix, GSP_NORMAL, (double[]){3}, 0, (double[]){0}), 6);
    gsp_matrix_destroy(matrix);
}

static void diagonals_that_leave_a_rectangle(void **state) {
    for (int tall = 0; tall < 2; tall++) {
        sample s = {.format = GSP_FORMAT_DIA,
                    .rows = tall ? 4 : 2,
                    .cols = tall ? 2 : 4,
                    .block = 1,
                    .count = 7,
                    .offsets = (int32_t[]){-3, -1, 0, 3, 5, INT32_MAX, -INT32_MAX},
                    .row_factor = 1};
        s.stride = s.rows;
        s.value_count = s.count * s.stride;
        randomize_values(&s);
        gsp_matrix *matrix = upload(&s);
        check_product(matrix, &s, GSP_NORMAL, 1, 0);
        check_product(matrix, &s, GSP_TRANSPOSE, 1, 0);
        gsp_matrix_destroy(matrix);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(beta_zero_overwrites_y),
        cmocka_unit_test(beta_zero_overwrites_y_with_a_long_row),
        cmocka_unit_test(empty_matrices_still_scale_y),
        cmocka_unit_test(arrays_of_an_empty_matrix_may_be_null),
        cmocka_unit_test(y_needs_no_extra_alignment),
        cmocka_unit_test(coo_may_be_ordered_by_column),
        cmocka_unit_test(matrices_share_a_context),
        cmocka_unit_test(plain_and_transposed_alternate),
        cmocka_unit_test(bits_repeat_where_the_order_of_a_sum_shows),
        cmocka_unit_test(bits_do_not_depend_on_the_number_of_threads),
        cmocka_unit_test(blocks_of_one),
        cmocka_unit_test(diagonals_that_leave_a_rectangle),
    };
    return RUN_TESTS(tests);
}
