/* Conversion, transposition and surveys. */
#include "support/sample.h"

static void check_sorted(const sample *s) {
    for (int64_t k = 1, row = 0; k < s->count && s->col; k++) {
        while (s->ptr && s->ptr[row + 1] <= k)
            row++;
        int64_t row_step = s->ptr ? s->ptr[row] == k : s->row[k] - s->row[k - 1];
        assert_true(row_step > 0 || (row_step == 0 && s->col[k] > s->col[k - 1]));
    }
    for (int64_t d = 1; d < s->count && s->offsets; d++)
        assert_true(s->offsets[d] > s->offsets[d - 1]);
}

static void every_format_to_every_format(void **state) {
    for (uint64_t seed = 0; seed < (on_gpu() ? 200 : 1000); seed++) {
        seed_random(seed);
        sample s = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), (gsp_type)random_below(2));
        for (int64_t k = 0; k < s.value_count; k++) /* so that sums of duplicates are exact */
            s.values[k] = round(s.values[k] * 64);
        gsp_conversion how = {.format = (gsp_format)(GSP_FORMAT_CSR + seed / 5 % 5),
                              .op = (gsp_op)(seed / 25 % 2),
                              .block_size = one_in(2) ? s.block : (int32_t)(1 + random_below(11)),
                              .block_order = one_in(2) ? GSP_ROW_MAJOR : GSP_COLUMN_MAJOR,
                              .row_factor = (int32_t)random_below(4),
                              .drop_zeros = one_in(3)};
        gsp_matrix *source = make_matrix(&s, random_variant()), *converted;
        OK(gsp_matrix_convert(source, &how, &converted));
        gsp_matrix_destroy(source);
        sample result = download_sample(converted);
        assert_true(result.format == how.format && result.type == s.type);
        assert_int_equal(result.rows, how.op == GSP_NORMAL ? s.rows : s.cols);
        assert_int_equal(result.cols, how.op == GSP_NORMAL ? s.cols : s.rows);
        if (how.format == GSP_FORMAT_BSR)
            assert_true(result.block == how.block_size && result.order == how.block_order);
        if (how.format == GSP_FORMAT_DIA && how.row_factor) assert_int_equal(result.row_factor, how.row_factor);
        check_sorted(&result);
        SAME(dense_of(&result, GSP_NORMAL), dense_of(&s, how.op), s.rows * s.cols);
        check_product(converted, &result, GSP_NORMAL, 1, 0);
        gsp_matrix_destroy(converted);
    }
}

/* Sparse enough that the CPU sorts by several digits. */
static void shuffled_entries_of_a_huge_matrix(void **state) {
    sample s = random_indexed(GSP_FORMAT_COO, GSP_DOUBLE, 3000, INT32_MAX, 1, SHAPE_SCATTERED, true);
    sample shuffled = s;
    shuffled.row = NEW(int32_t, s.count);
    shuffled.col = NEW(int32_t, s.count);
    shuffled.values = NEW(double, s.count);
    for (int64_t k = 0; k < s.count; k++) {
        int64_t to = k * 1000003 % s.count;
        shuffled.row[to] = s.row[k];
        shuffled.col[to] = s.col[k];
        shuffled.values[to] = s.values[k];
    }
    gsp_matrix *source = upload(&shuffled), *once, *twice;
    OK(gsp_matrix_transpose(source, &once));
    OK(gsp_matrix_transpose(once, &twice));
    sample result = download_sample(twice);
    assert_int_equal(result.count, s.count);
    assert_memory_equal(result.row, s.row, (size_t)s.count * sizeof *s.row);
    assert_memory_equal(result.col, s.col, (size_t)s.count * sizeof *s.col);
    SAME(result.values, s.values, s.count);
    gsp_matrix_destroy(source);
    gsp_matrix_destroy(once);
    gsp_matrix_destroy(twice);
}

static sample convert(const sample *s, gsp_conversion how) {
    gsp_matrix *source = upload(s), *converted;
    OK(gsp_matrix_convert(source, &how, &converted));
    sample result = download_sample(converted);
    gsp_matrix_destroy(source);
    gsp_matrix_destroy(converted);
    return result;
}

static const gsp_conversion to_blocks_of_two = {
    .format = GSP_FORMAT_BSR, .block_size = 2, .block_order = GSP_ROW_MAJOR};

static void block_columns_ascend(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 2, 4, (double[]){0, 0, 1, 0, 2, 0, 0, 0});
    sample blocks = convert(&s, to_blocks_of_two);
    assert_memory_equal(blocks.col, ((int32_t[]){0, 1}), 8);
    EQUAL(blocks.values, 0, 0, 2, 0, 1, 0, 0, 0);
}

static void a_ragged_last_block_is_no_zero_pivot(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 3, 3, (double[]){2, 0, 0, 0, 3, 0, 0, 0, 4});
    sample blocks = convert(&s, to_blocks_of_two);
    assert_true(blocks.rows == 3 && blocks.cols == 3);
    EQUAL(blocks.values, 2, 0, 0, 3, 4, 0, 0, 1);
    assert_int_equal(convert(&blocks, (gsp_conversion){.format = GSP_FORMAT_CSR}).count, 5);
    assert_int_equal(convert(&blocks, (gsp_conversion){.format = GSP_FORMAT_CSR, .drop_zeros = true}).count, 3);
}

static void duplicates_are_summed_in_their_stored_order(void **state) {
    sample s = {.format = GSP_FORMAT_COO,
                .rows = 2,
                .cols = 2,
                .block = 1,
                .count = 4,
                .value_count = 4,
                .row = (int32_t[]){1, 0, 1, 1},
                .col = (int32_t[]){1, 0, 1, 1},
                .values = (double[]){1e20, 5, -1e20, 1}};
    EQUAL(convert(&s, (gsp_conversion){.format = GSP_FORMAT_CSR}).values, 5, 1);
}

static void explosions_are_refused_with_their_size(void **state) {
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_DOUBLE, 2000, 100000, 1, SHAPE_SCATTERED, true);
    gsp_matrix *source = upload(&s), *converted;
    FAILS(gsp_matrix_convert(source, &(gsp_conversion){.format = GSP_FORMAT_DENSE}, &converted), GSP_ERROR_LIMIT,
          "1600000000 bytes");
    FAILS(gsp_matrix_convert(source, &(gsp_conversion){.format = GSP_FORMAT_DIA, .op = GSP_TRANSPOSE}, &converted),
          GSP_ERROR_LIMIT, "as dia");
    FAILS(gsp_matrix_convert(
              source, &(gsp_conversion){.format = GSP_FORMAT_BSR, .block_size = 1000, .block_order = GSP_ROW_MAJOR},
              &converted),
          GSP_ERROR_LIMIT, "as bsr");
    FAILS(gsp_matrix_convert(source, &(gsp_conversion){.max_bytes = 100}, &converted), GSP_ERROR_LIMIT,
          "the 100 bytes allowed");
    FAILS(gsp_matrix_convert(source, &(gsp_conversion){.format = GSP_FORMAT_BSR, .block_size = 2}, &converted),
          GSP_ERROR_ARGUMENT, "block_order");
    FAILS(gsp_matrix_convert(source, &(gsp_conversion){.format = (gsp_format)9}, &converted), GSP_ERROR_ARGUMENT,
          "format 9");
    assert_null(converted);
    check_product(source, &s, GSP_NORMAL, 1, 0);
    gsp_matrix_destroy(source);
}

static void a_survey_describes_the_pattern(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 6, 4,
                                 (double[24]){1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0});
    gsp_matrix *matrix = upload(&s);
    gsp_survey survey;
    OK(gsp_matrix_survey(matrix, &survey));
    assert_true(survey.entries == 12 && survey.shortest_row == 0 && survey.longest_row == 4 && survey.empty_rows == 2);
    assert_true(survey.diagonals == 8 && survey.natural_block_size == 2 && survey.natural_blocks == 3);
    for (gsp_format format = GSP_FORMAT_CSR; format <= GSP_FORMAT_DENSE; format++) {
        gsp_matrix *converted;
        OK(gsp_matrix_convert(
            matrix, &(gsp_conversion){.format = format, .block_size = 2, .block_order = GSP_ROW_MAJOR}, &converted));
        assert_int_equal(survey.bytes[format], info_of(converted).descriptor_bytes);
        gsp_matrix_destroy(converted);
    }
    gsp_matrix_destroy(matrix);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_to_every_format),
        cmocka_unit_test(shuffled_entries_of_a_huge_matrix),
        cmocka_unit_test(block_columns_ascend),
        cmocka_unit_test(a_ragged_last_block_is_no_zero_pivot),
        cmocka_unit_test(duplicates_are_summed_in_their_stored_order),
        cmocka_unit_test(explosions_are_refused_with_their_size),
        cmocka_unit_test(a_survey_describes_the_pattern),
    };
    return RUN_TESTS(tests);
}
