/* Products against the reference, over seeded random matrices of every kind. */
#include "support/sample.h"

enum {
    PACK_BOTH = GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE
};

static void check_both_ways(gsp_matrix *matrix, const sample *s) {
    static const double factors[][2] = {{1, 0}, {-1.5, 0}, {1, 1}, {0.75, -2}, {0, 3}};
    for (gsp_op op = GSP_NORMAL; op <= GSP_TRANSPOSE; op++) {
        check_product(matrix, s, op, 1, 0);
        const double *pair = factors[1 + random_below(COUNT(factors) - 1)];
        check_product(matrix, s, op, pair[0], pair[1]);
    }
}

/* As made, packed, and packed with new values. */
static void check_life(sample *s, variant v) {
    gsp_matrix *matrix = make_matrix(s, v);
    check_both_ways(matrix, s);
    OK(gsp_matrix_optimize(matrix, PACK_BOTH));
    bool packable = s->col && s->count > 0 && s->block <= 8;
    assert_int_equal(info_of(matrix).path[GSP_NORMAL] == GSP_PATH_PACKED, packable);
    assert_int_equal(info_of(matrix).path[GSP_TRANSPOSE] == GSP_PATH_PACKED, packable);
    check_both_ways(matrix, s);
    randomize_values(s);
    OK(gsp_matrix_update(matrix, values_view(s, one_in(2) ? GSP_HOST : GSP_DEVICE)));
    check_both_ways(matrix, s);
    gsp_matrix_destroy(matrix);
}

static void random_matrices_in_every_format(void **state) {
    for (uint64_t seed = 0; seed < (on_gpu() ? 200 : 1000); seed++) {
        seed_random(seed);
        sample s = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), (gsp_type)(seed / 5 % 2));
        check_life(&s, random_variant());
    }
}

static void every_block_size_in_both_orders(void **state) {
    for (int32_t block = 1; block <= 33; block = block == 17 ? 32 : block + 1)
        for (int kind = 0; kind < 4; kind++) {
            seed_random((uint64_t)block * 4 + (uint64_t)kind);
            int64_t size = block > 8 ? 4 : 70;
            sample s = random_indexed(GSP_FORMAT_BSR, (gsp_type)(kind / 2), size, size + 3, block,
                                      block > 8 ? SHAPE_SCATTERED : (row_shape)((block + kind) % SHAPE_COUNT), true);
            s.order = kind % 2 ? GSP_ROW_MAJOR : GSP_COLUMN_MAJOR;
            check_life(&s, (variant){0});
        }
}

/* Enough rows for several threads and sorting windows, columns too far apart for 16 bits, and rows in several pieces.
 */
static void large_matrices(void **state) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        seed_random(seed);
        static const gsp_format formats[] = {GSP_FORMAT_CSR, GSP_FORMAT_BSR, GSP_FORMAT_COO};
        gsp_format format = formats[seed / 4];
        row_shape shape = seed % 4 == 0 ? SHAPE_STENCIL : seed % 4 == 1 ? SHAPE_SCATTERED : SHAPE_SKEWED;
        sample s = random_indexed(format, (gsp_type)((seed + seed / 4) % 2), 4500, seed % 2 ? 70000 : 4400,
                                  format == GSP_FORMAT_BSR ? 2 : 1, shape, seed % 4 != 3);
        check_life(&s, (variant){0});
    }
}

static void long_diagonals_and_dense_strips(void **state) {
    for (int kind = 0; kind < 4; kind++) {
        sample dia = {.format = GSP_FORMAT_DIA,
                      .type = (gsp_type)(kind % 2),
                      .rows = 9000,
                      .cols = 8000,
                      .block = 1,
                      .count = 5,
                      .offsets = (int32_t[]){700, -8999, 0, -1, 7999},
                      .row_factor = 1,
                      .column_aligned = kind / 2,
                      .stride = 9001,
                      .value_count = (int64_t)5 * 9001};
        sample dense = {.format = GSP_FORMAT_DENSE,
                        .type = dia.type,
                        .rows = 3,
                        .cols = 5000,
                        .block = 1,
                        .value_count = 15000,
                        .order = kind / 2 ? GSP_ROW_MAJOR : GSP_COLUMN_MAJOR};
        randomize_values(&dia);
        randomize_values(&dense);
        check_life(&dia, (variant){0});
        check_life(&dense, (variant){0});
    }
}

static void check_columns(gsp_matrix *matrix, const sample *s) {
    gsp_op op = (gsp_op)random_below(2);
    int64_t columns = 1 + random_below(11), n = op == GSP_NORMAL ? s->cols : s->rows, m = s->rows + s->cols - n;
    double *x = random_vector(n * columns), *old_y = random_vector(m * columns), beta = one_in(2) ? 0 : 0.5;
    if (beta == 0) memset(old_y, 0xff, (size_t)(m * columns) * sizeof *old_y);
    gsp_dense y = random_layout(old_y, m, columns, s->type);
    bool compensated = s->col && one_in(6);
    OK((compensated ? gsp_spmv_compensated : gsp_spmv)(matrix, op, 2, random_layout(x, n, columns, s->type), beta, y));
    const double *result = from_view(y);
    for (int64_t j = 0; j < columns; j++)
        check_result(s, op, 2, x + j * n, beta, old_y + j * m, result + j * m);
}

static void several_columns_in_any_layout(void **state) {
    for (uint64_t seed = 0; seed < (on_gpu() ? 100 : 300); seed++) {
        seed_random(seed);
        gsp_type type = (gsp_type)(seed / 5 % 2);
        sample s = seed % 50 == 1 ? random_indexed(GSP_FORMAT_BSR, type, 30, 3000, 1 + (int32_t)(seed / 50 % 2),
                                                   SHAPE_SKEWED, true)
                                  : random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), type);
        gsp_matrix *matrix = upload(&s);
        for (int round = 0; round < 8; round++) {
            if (round == 2) OK(gsp_matrix_optimize(matrix, PACK_BOTH));
            check_columns(matrix, &s);
        }
        gsp_matrix_destroy(matrix);
    }
}

static void compensated_sums_keep_what_cancels(void **state) {
    for (gsp_type type = GSP_DOUBLE; type <= GSP_FLOAT; type++) {
        double e = type == GSP_FLOAT ? 0x1p-15 : 0x1p-30;
        sample s = sample_from_table(type, 2, 3, (double[]){0x1p80, 1, -0x1p80, 0, 1 + e, 0});
        gsp_matrix *matrix = upload(&s);
        gsp_dense y = to_device((double[]){0, 1}, 2, type);
        OK(gsp_spmv_compensated(matrix, GSP_NORMAL, -1, to_device((double[]){1, 1 - e, 1}, 3, type), 1, y));
        EQUAL(from_view(y), e - 1, e * e);
        gsp_matrix_destroy(matrix);
    }
}

/* The packed form pads rows with zeros, which meet elements of x that the row does not store. */
static void padding_passes_on_no_nan(void **state) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        seed_random(seed);
        int32_t block = 1 + (int32_t)(seed / 6);
        sample s = random_indexed(GSP_FORMAT_BSR, (gsp_type)(seed % 2), 200, 200, block,
                                  (row_shape)(seed / 2 % SHAPE_COUNT), true);
        s.values = random_vector(s.value_count);
        double *x = random_vector(s.cols), *finite_x = NEW(double, s.cols);
        for (int64_t j = 0; j < s.cols; j++)
            if (j == 0 || one_in(30))
                x[j] = j % 2 ? NAN : INFINITY;
            else
                finite_x[j] = x[j];
        gsp_matrix *matrix = upload(&s);
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
        double *y = NEW(double, s.rows);
        gsp_dense results[] = {to_device(y, s.rows, s.type), to_device(y, s.rows, s.type)};
        OK(gsp_spmv(matrix, GSP_NORMAL, 1, to_device(x, s.cols, s.type), 0, results[0]));
        OK(gsp_spmv(matrix, GSP_NORMAL, 1, to_device(finite_x, s.cols, s.type), 0, results[1]));
        y = from_view(results[0]);
        const double *finite_y = from_view(results[1]);
        int64_t count;
        const entry *entries = list_entries(&s, GSP_NORMAL, &count);
        double *poison = NEW(double, s.rows);
        for (int64_t k = 0; k < count; k++)
            poison[entries[k].row] += isfinite(x[entries[k].col]) ? 0 : entries[k].value * x[entries[k].col];
        for (int64_t i = 0; i < s.rows; i++)
            if (poison[i] != 0) {
                SAME(y + i, poison + i, 1);
                y[i] = finite_y[i];
            }
        check_result(&s, GSP_NORMAL, 1, finite_x, 0, NULL, y);
        gsp_matrix_destroy(matrix);
    }
}

/* Four and eight columns have kernels of their own, in either layout. Every other column of x starts with an infinity,
 * which must reach only the rows that store an entry there. */
static void columns_in_fours_pass_on_no_nan(void **state) {
    for (uint64_t seed = 0; seed < 8 * (uint64_t)SHAPE_COUNT; seed++) {
        seed_random(seed);
        bool by_row = seed % 2, far = seed / 8 == SHAPE_SCATTERED && seed / 2 % 2;
        sample s = random_indexed(GSP_FORMAT_BSR, (gsp_type)(seed / 4 % 2), 200, far ? 70000 : 200,
                                  !far && one_in(3) ? 3 : 1, (row_shape)(seed / 8), true);
        s.values = random_vector(s.value_count);
        int64_t columns = one_in(2) ? 4 : 8, count;
        double *given = NEW(double, s.cols *columns), *x = random_vector(s.cols * columns);
        for (int64_t c = 0; c < columns; c++)
            for (int64_t j = 0; j < s.cols; j++)
                given[by_row ? j * columns + c : j + c * s.cols] = j == 0 && c % 2 ? INFINITY : x[j + c * s.cols];
        gsp_dense views[] = {to_device(given, s.cols * columns, s.type),
                             to_device(NEW(double, s.rows *columns), s.rows * columns, s.type)};
        for (int v = 0; v < 2; v++) {
            views[v] = gsp_dense_view(views[v].data, s.type, GSP_DEVICE, by_row ? columns : views[v].rows / columns,
                                      by_row ? views[v].rows / columns : columns, 0);
            if (by_row) views[v] = gsp_dense_transposed(views[v]);
        }
        gsp_matrix *matrix = upload(&s);
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
        OK(gsp_spmv(matrix, GSP_NORMAL, 1, views[0], 0, views[1]));
        const entry *entries = list_entries(&s, GSP_NORMAL, &count);
        bool *meets_infinity = NEW(bool, s.rows);
        for (int64_t k = 0; k < count; k++)
            meets_infinity[entries[k].row] |= entries[k].col == 0 && entries[k].value != 0;
        const double *y = from_view(views[1]);
        for (int64_t c = 0; c < columns; c += 2) {
            check_result(&s, GSP_NORMAL, 1, x + c * s.cols, 0, NULL, y + c * s.rows);
            for (int64_t i = 0; i < s.rows; i++)
                assert_int_equal(!isfinite(y[(c + 1) * s.rows + i]), meets_infinity[i]);
        }
        gsp_matrix_destroy(matrix);
    }
}

static void alpha_zero_reads_neither_x_nor_the_matrix(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 2, 2, (double[]){NAN, 0, 0, 1});
    gsp_matrix *matrix = upload(&s);
    double y[] = {3, 4};
    OK(gsp_spmv(matrix, GSP_NORMAL, 0, gsp_host_vector(((double[]){1, NAN}), 2), 2, gsp_host_vector(y, 2)));
    EQUAL(y, 6, 8);
    gsp_matrix_destroy(matrix);
}

static void wrong_operands_are_named(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 2, 3, (double[]){1, 2, 0, 0, 3, 4});
    gsp_matrix *matrix = upload(&s);
    double v[6] = {1, 1, 1, 7, 7, 7};
    gsp_dense x = gsp_host_vector(v, 3), y = gsp_host_vector(v + 3, 2);
    gsp_matrix_arrays arrays;
    OK(gsp_matrix_get_arrays(matrix, &arrays));
    FAILS(gsp_spmv(NULL, GSP_NORMAL, 1, x, 0, y), GSP_ERROR_ARGUMENT, "matrix is NULL");
    FAILS(gsp_spmv(matrix, (gsp_op)7, 1, x, 0, y), GSP_ERROR_ARGUMENT, "op is 7");
    FAILS(gsp_spmv(matrix, GSP_TRANSPOSE, 1, x, 0, y), GSP_ERROR_ARGUMENT, "x is 3 x 1");
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, gsp_host_vector(v + 3, 3)), GSP_ERROR_ARGUMENT, "y is 3 x 1");
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, to_host(v, 3, GSP_FLOAT), 0, y), GSP_ERROR_ARGUMENT, "x is float");
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, gsp_host_vector(v + 2, 2)), GSP_ERROR_ARGUMENT, "overlap");
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, gsp_device_vector((double *)arrays.values.data, 2)), GSP_ERROR_ARGUMENT,
          "overlaps the matrix");
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, gsp_host_vector((double *)NULL, 3), 0, y), GSP_ERROR_ARGUMENT, "x is NULL");
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, gsp_host_matrix(v, 3, 2, 0), 0, y), GSP_ERROR_ARGUMENT, "must be 2 x 2");
    EQUAL(v, 1, 1, 1, 7, 7, 7);
    OK(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, y));
    EQUAL(v, 1, 1, 1, 3, 7, 7);
    gsp_matrix_destroy(matrix);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_matrices_in_every_format),
        cmocka_unit_test(every_block_size_in_both_orders),
        cmocka_unit_test(large_matrices),
        cmocka_unit_test(long_diagonals_and_dense_strips),
        cmocka_unit_test(several_columns_in_any_layout),
        cmocka_unit_test(compensated_sums_keep_what_cancels),
        cmocka_unit_test(padding_passes_on_no_nan),
        cmocka_unit_test(columns_in_fours_pass_on_no_nan),
        cmocka_unit_test(alpha_zero_reads_neither_x_nor_the_matrix),
        cmocka_unit_test(wrong_operands_are_named),
    };
    return RUN_TESTS(tests);
}
