/* What gsp_matrix_optimize chooses, and the memory that it takes. */
#include "support/sample.h"

static void paths_are_reported(void **state) {
    gsp_path unpacked = on_gpu() ? GSP_PATH_VENDOR : GSP_PATH_PLAIN;
    static const gsp_format formats[] = {GSP_FORMAT_CSR, GSP_FORMAT_BSR, GSP_FORMAT_COO};
    for (int64_t f = 0; f < COUNT(formats); f++) {
        sample s =
            random_indexed(formats[f], GSP_DOUBLE, 900, 900, formats[f] == GSP_FORMAT_BSR ? 3 : 1, SHAPE_STENCIL, true);
        gsp_matrix *matrix = upload(&s);
        assert_true(info_of(matrix).sorted);
        assert_true(info_of(matrix).path[GSP_NORMAL] == unpacked &&
                    info_of(matrix).path[GSP_TRANSPOSE] == GSP_PATH_MAPPED);
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_TRANSPOSE));
        assert_true(info_of(matrix).path[GSP_NORMAL] == unpacked &&
                    info_of(matrix).path[GSP_TRANSPOSE] == GSP_PATH_PACKED);
        OK(gsp_matrix_optimize(matrix, 0));
        assert_true(info_of(matrix).path[GSP_NORMAL] == GSP_PATH_PACKED &&
                    info_of(matrix).packed_block_size[GSP_NORMAL] == s.block);
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_VENDOR));
        assert_true(info_of(matrix).path[GSP_NORMAL] == unpacked && info_of(matrix).packed_bytes == 0);
        check_product(matrix, &s, GSP_NORMAL, 1, 0);
        FAILS(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_VENDOR | GSP_OPTIMIZE_FORCE), GSP_ERROR_ARGUMENT, "flags");
        FAILS(gsp_matrix_optimize(matrix, 64), GSP_ERROR_ARGUMENT, "flags");
        gsp_matrix_destroy(matrix);
    }
}

static void memory_stays_within_its_bounds(void **state) {
    int packed = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        seed_random(seed);
        gsp_format format = (gsp_format)(GSP_FORMAT_CSR + seed % 3);
        int64_t size = seed % 4 ? 1500 : 1 + random_below(40);
        sample s = random_indexed(format, (gsp_type)random_below(2), size, size,
                                  format == GSP_FORMAT_BSR ? 2 + (int32_t)random_below(3) : 1,
                                  (row_shape)random_below(SHAPE_COUNT), true);
        gsp_matrix *matrix = upload(&s);
        int64_t indices = s.count + (s.ptr ? size + 1 : s.count);
        int64_t descriptor = 4 * indices + s.value_count * (s.type == GSP_FLOAT ? 4 : 8);
        assert_int_equal(info_of(matrix).descriptor_bytes, descriptor);
        assert_int_equal(info_of(matrix).total_bytes, descriptor);
        OK(gsp_matrix_optimize(matrix, 0));
        assert_in_range(info_of(matrix).total_bytes, descriptor, descriptor * 23 / 10);
        packed += info_of(matrix).path[GSP_NORMAL] == GSP_PATH_PACKED;
        check_product(matrix, &s, GSP_NORMAL, 1, 0);
        gsp_matrix_destroy(matrix);
    }
    assert_in_range(packed, 40, 59);
}

static void the_transposed_map_is_built_once_and_reported(void **state) {
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_DOUBLE, 100, 80, 1, SHAPE_SCATTERED, true);
    gsp_matrix *matrix = upload(&s);
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    assert_int_equal(info_of(matrix).map_bytes, 0);
    for (int round = 0; round < 2; round++) {
        check_product(matrix, &s, GSP_TRANSPOSE, 1, 0);
        assert_int_equal(info_of(matrix).map_bytes, 4 * (2 * s.count + 81));
    }
    gsp_matrix_destroy(matrix);
}

/* The scalars of a blocked matrix in COO, a few of them left out, last to first or not. */
static sample hide_blocks(const sample *blocked, bool reversed) {
    int64_t count;
    const entry *entries = list_entries(blocked, GSP_NORMAL, &count);
    sample s = {.format = GSP_FORMAT_COO,
                .type = blocked->type,
                .rows = blocked->rows,
                .cols = blocked->cols,
                .block = 1,
                .row = NEW(int32_t, count),
                .col = NEW(int32_t, count)};
    for (int64_t k = 0; k < count; k++) {
        if (one_in(50)) continue;
        s.row[s.count] = (int32_t)entries[reversed ? count - 1 - k : k].row;
        s.col[s.count++] = (int32_t)entries[reversed ? count - 1 - k : k].col;
    }
    s.value_count = s.count;
    randomize_values(&s);
    return s;
}

static void blocks_hidden_in_scalars_are_found(void **state) {
    for (int32_t block = 2; block <= 8; block++) {
        seed_random((uint64_t)block);
        sample blocked = random_indexed(GSP_FORMAT_BSR, (gsp_type)(block % 2), 130, 130, block,
                                        block % 3 ? SHAPE_SCATTERED : SHAPE_SKEWED, true);
        sample s = hide_blocks(&blocked, block > 4);
        gsp_matrix *coo = upload(&s), *csr;
        OK(gsp_matrix_convert(coo, &(gsp_conversion){.format = GSP_FORMAT_CSR}, &csr));
        gsp_matrix *matrices[] = {coo, csr};
        for (int i = 0; i < 2; i++) {
            OK(gsp_matrix_optimize(matrices[i], GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE));
            assert_int_equal(info_of(matrices[i]).packed_block_size[GSP_NORMAL], block);
            assert_int_equal(info_of(matrices[i]).packed_block_size[GSP_TRANSPOSE], block);
            check_product(matrices[i], &s, GSP_NORMAL, 1, 0);
        }
        randomize_values(&s);
        OK(gsp_matrix_update(coo, values_view(&s, GSP_HOST)));
        check_product(coo, &s, GSP_NORMAL, 2, 1);
        check_product(coo, &s, GSP_TRANSPOSE, 2, 1);
        gsp_matrix_destroy(csr);
        gsp_matrix_destroy(coo);

        s.row[s.count - 1] = s.row[0];
        s.col[s.count - 1] = s.col[0];
        coo = upload(&s);
        OK(gsp_matrix_optimize(coo, GSP_OPTIMIZE_FORCE));
        check_product(coo, &s, GSP_NORMAL, 1, 0);
        gsp_matrix_destroy(coo);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_reported),
        cmocka_unit_test(memory_stays_within_its_bounds),
        cmocka_unit_test(the_transposed_map_is_built_once_and_reported),
        cmocka_unit_test(blocks_hidden_in_scalars_are_found),
    };
    return RUN_TESTS(tests);
}
