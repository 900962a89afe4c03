/* Assembly, scaling and boundary conditions. */
#include "support/sample.h"

static void contributions_are_summed(void **state) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        seed_random(seed);
        int32_t block = 1 + (int32_t)(seed % 4);
        int64_t rows = random_below(40), cols = random_below(40);
        sample s = random_indexed(GSP_FORMAT_COO, (gsp_type)random_below(2), rows, cols, block,
                                  (row_shape)random_below(SHAPE_COUNT), one_in(3));
        gsp_contributions from = {.block_rows = rows,
                                  .block_cols = cols,
                                  .count = s.count,
                                  .row_index = s.row,
                                  .col_index = s.col,
                                  .block_size = block == 1 ? 0 : block,
                                  .block_order = s.order,
                                  .type = s.type};
        if (one_in(2)) {
            from.row_index = bytes_to_device(s.row, (size_t)s.count * 4, 0);
            from.col_index = bytes_to_device(s.col, (size_t)s.count * 4, 0);
            from.memory = GSP_DEVICE;
        }
        gsp_assembly *assembly;
        gsp_matrix *matrix;
        OK(gsp_assembly_create(context, &from, &assembly, &matrix));
        assert_int_equal(info_of(matrix).format, block == 1 ? GSP_FORMAT_CSR : GSP_FORMAT_BSR);
        SAME(dense_of_matrix(matrix), NEW(double, s.rows *s.cols), s.rows * s.cols);
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
        for (int step = 0; step < 2; step++) {
            s.values = random_integers(s.value_count);
            OK(gsp_assemble(assembly, values_view(&s, (gsp_memory)step), matrix));
            SAME(dense_of_matrix(matrix), dense_of(&s, GSP_NORMAL), s.rows * s.cols);
            check_product(matrix, &s, GSP_NORMAL, 1, 0);
        }
        gsp_matrix_destroy(matrix);
        gsp_assembly_destroy(assembly);
    }
}

static void the_order_of_a_sum_is_the_callers(void **state) {
    gsp_contributions from = {.block_rows = 2,
                              .block_cols = 2,
                              .count = 4,
                              .row_index64 = (int64_t[]){2, 1, 2, 2},
                              .col_index64 = (int64_t[]){2, 1, 2, 3},
                              .index_base = 1};
    gsp_assembly *assembly;
    gsp_matrix *matrix;
    FAILS(gsp_assembly_create(context, &from, &assembly, &matrix), GSP_ERROR_PATTERN, "col_index[3] is 3");
    from.col_index64 = from.row_index64;
    OK(gsp_assembly_create(context, &from, &assembly, &matrix));
    OK(gsp_assemble(assembly, to_host((double[]){1e20, 5, -1e20, 1}, 4, GSP_DOUBLE), matrix));
    FAILS(gsp_assemble(assembly, to_host((double[3]){0}, 3, GSP_DOUBLE), matrix), GSP_ERROR_ARGUMENT, "must be 4 x 1");
    EQUAL(dense_of_matrix(matrix), 5, 0, 0, 1);
    gsp_assembly_destroy(assembly);
    gsp_matrix_destroy(matrix);
}

/* Sets some rows of the matrix and of its table to the identity's. A row without a diagonal entry is refused. */
static void set_boundary(gsp_matrix *matrix, const sample *s, double *table) {
    int64_t count, listed = 0, unlisted = -1;
    const entry *entries = list_entries(s, GSP_NORMAL, &count);
    bool *has_diagonal = NEW(bool, s->rows);
    int32_t *rows = NEW(int32_t, 2 * s->rows + 1);
    for (int64_t k = 0; k < count; k++)
        has_diagonal[entries[k].row] |= entries[k].row == entries[k].col;
    for (int64_t i = s->rows - 1; i >= 0; i--) {
        if (!has_diagonal[i]) unlisted = i;
        for (int again = 0; again < 2 && has_diagonal[i] && one_in(2); again++) {
            rows[listed++] = (int32_t)i + 1;
            for (int64_t j = 0; j < s->cols; j++)
                table[i + j * s->rows] = i == j;
        }
    }
    rows[listed] = (int32_t)unlisted + 1;
    FAILS(
        gsp_matrix_set_identity_rows(matrix, &(gsp_row_list){.count = listed + 1, .row_index = rows, .index_base = 1}),
        GSP_ERROR_PATTERN, unlisted < 0 ? "outside the range" : "has no stored diagonal entry");
    OK(gsp_matrix_set_identity_rows(matrix, &(gsp_row_list){.count = listed, .row_index = rows, .index_base = 1}));
}

static void scaling_and_identity_rows(void **state) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        seed_random(seed);
        sample s = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), (gsp_type)random_below(2));
        round_values(&s);
        gsp_matrix *matrix = make_matrix(&s, random_variant());
        if (one_in(2)) OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
        double *table = dense_of(&s, GSP_NORMAL), *left = random_integers(s.rows), *right = random_integers(s.cols);
        OK(gsp_matrix_scale_rows(matrix, random_layout(left, s.rows, 1, s.type)));
        OK(gsp_matrix_scale_cols(matrix, random_layout(right, s.cols, 1, s.type)));
        for (int64_t k = 0; k < s.rows * s.cols; k++)
            table[k] *= left[k % s.rows] * right[k / s.rows];
        set_boundary(matrix, &s, table);
        sample now = download_sample(matrix);
        SAME(dense_of(&now, GSP_NORMAL), table, s.rows * s.cols);
        check_product(matrix, &now, GSP_NORMAL, 1, 0);
        gsp_matrix_destroy(matrix);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(contributions_are_summed),
                                       cmocka_unit_test(the_order_of_a_sum_is_the_callers),
                                       cmocka_unit_test(scaling_and_identity_rows)};
    return RUN_TESTS(tests);
}
