/* Updates, edits and shared patterns. */
#include "support/sample.h"

static void an_open_edit_blocks_every_use_of_the_values(void **state) {
    sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 50, 50, 3, SHAPE_STENCIL, true);
    gsp_matrix *matrix = upload(&s), *other;
    gsp_dense values, x = to_device(random_vector(150), 150, GSP_DOUBLE),
                      y = to_device(random_vector(150), 150, GSP_DOUBLE);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE));
    FAILS(gsp_matrix_edit_end(matrix), GSP_ERROR_STATE, "no edit is open");
    OK(gsp_matrix_edit_begin(matrix, &values));
    randomize_values(&s);
    OK(gsp_dense_copy(context, values_view(&s, GSP_HOST), values));
    FAILS(gsp_spmv(matrix, GSP_NORMAL, 1, x, 0, y), GSP_ERROR_STATE, "being edited");
    FAILS(gsp_matrix_edit_begin(matrix, &values), GSP_ERROR_STATE, "being edited");
    FAILS(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)), GSP_ERROR_STATE, "being edited");
    FAILS(gsp_matrix_optimize(matrix, 0), GSP_ERROR_STATE, "being edited");
    FAILS(gsp_matrix_transpose(matrix, &other), GSP_ERROR_STATE, "being edited");
    FAILS(gsp_matrix_write(matrix, scratch_path("edited.mtx")), GSP_ERROR_STATE, "being edited");
    OK(gsp_matrix_edit_end(matrix));
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    check_product(matrix, &s, GSP_TRANSPOSE, 1, 0);
    gsp_matrix_destroy(matrix);
}

static void a_refused_update_keeps_the_old_values(void **state) {
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_DOUBLE, 30, 30, 1, SHAPE_SCATTERED, true);
    gsp_matrix *matrix = upload(&s);
    const double *others = random_vector(s.count + 1);
    FAILS(gsp_matrix_update(matrix, to_host(others, s.count + 1, GSP_DOUBLE)), GSP_ERROR_ARGUMENT, "the matrix stores");
    FAILS(gsp_matrix_update(matrix, to_host(others, s.count, GSP_FLOAT)), GSP_ERROR_ARGUMENT, "values is float");
    FAILS(gsp_matrix_update_async(NULL, to_host(others, s.count, GSP_DOUBLE)), GSP_ERROR_ARGUMENT, "matrix is NULL");
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    gsp_matrix_destroy(matrix);
}

/* A GPU reads pinned memory only when it gets round to the copy, so an update that did not wait would show here. */
static void pinned_values_can_be_reused_at_once(void **state) {
    sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 60, 60, 2, SHAPE_STENCIL, true);
    gsp_matrix *matrix = upload(&s);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
    gsp_dense pinned[2] = {gsp_host_vector(NEW(double, s.value_count), s.value_count)};
    OK(gsp_dense_pin(context, &pinned[0]));
    OK(gsp_dense_create(context, GSP_DOUBLE, GSP_HOST, s.value_count, 1, &pinned[1]));
    for (int round = 0; round < 4; round++) {
        gsp_dense values = pinned[round % 2];
        randomize_values(&s);
        memcpy(values.data, s.values, (size_t)s.value_count * sizeof(double));
        OK((round < 2 ? gsp_matrix_update : gsp_matrix_update_async)(matrix, values));
        if (round >= 2) OK(gsp_context_wait(context));
        memset(values.data, 0xff, (size_t)s.value_count * sizeof(double));
        check_product(matrix, &s, GSP_NORMAL, 1, 0);
    }
    gsp_dense_destroy(&pinned[0]);
    gsp_dense_destroy(&pinned[1]);
    gsp_matrix_destroy(matrix);
}

static void an_update_from_the_own_array_refreshes_the_packed_copy(void **state) {
    sample s = random_indexed(GSP_FORMAT_CSR, GSP_FLOAT, 90, 90, 1, SHAPE_STENCIL, true);
    gsp_matrix *matrix = make_matrix(&s, (variant){.on_device = true, .wrap = true});
    gsp_matrix_arrays arrays;
    OK(gsp_matrix_get_arrays(matrix, &arrays));
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
    gsp_matrix_arrays guarded;
    OK(gsp_matrix_get_arrays(matrix, &guarded));
    FAILS(gsp_dense_zero(context, gsp_dense_transposed(guarded.values)), GSP_ERROR_ARGUMENT, "read-only");
    randomize_values(&s);
    OK(gsp_dense_copy(context, values_view(&s, GSP_HOST), arrays.values));
    OK(gsp_matrix_update(matrix, arrays.values));
    check_product(matrix, &s, GSP_NORMAL, 1, 0);
    gsp_matrix_destroy(matrix);
}

/* A GPU packs the first rows while the last are on their way, and takes pageable memory through pinned buffers. */
static void a_large_update_from_the_host_is_whole(void **state) {
    for (int hidden = 0; hidden < 2; hidden++) {
        sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 17000, 17000, 4, SHAPE_STENCIL, true);
        assert_true(s.value_count > 1 << 20);
        gsp_matrix *blocked = upload(&s), *matrix;
        OK(gsp_matrix_convert(blocked, &(gsp_conversion){.format = hidden ? GSP_FORMAT_CSR : GSP_FORMAT_BSR}, &matrix));
        s = download_sample(matrix);
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
        assert_int_equal(info_of(matrix).packed_block_size[GSP_NORMAL], 4);
        randomize_values(&s);
        gsp_dense values = values_view(&s, GSP_HOST);
        if (hidden) OK(gsp_dense_pin(context, &values));
        OK(gsp_matrix_update(matrix, values));
        memset(values.data, 0xff, (size_t)s.value_count * sizeof(double));
        check_product(matrix, &s, GSP_NORMAL, 1, 0);
        if (hidden) gsp_dense_destroy(&values);
        gsp_matrix_destroy(matrix);
        gsp_matrix_destroy(blocked);
    }
}

static void a_shared_pattern_has_independent_values(void **state) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        seed_random(seed);
        sample s[2];
        s[0] = s[1] = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), GSP_DOUBLE);
        s[1].type = (gsp_type)(seed / 5 % 2);
        randomize_values(&s[1]);
        gsp_matrix *matrix[2] = {upload(&s[0])};
        gsp_matrix_arrays arrays[2];
        OK(gsp_matrix_share_pattern(matrix[0], values_view(&s[1], (gsp_memory)random_below(2)), &matrix[1]));
        for (int i = 0; i < 2; i++) {
            OK(gsp_matrix_optimize(matrix[i], GSP_OPTIMIZE_FORCE));
            OK(gsp_matrix_get_arrays(matrix[i], &arrays[i]));
        }
        assert_true(arrays[0].col_index == arrays[1].col_index && arrays[0].offsets == arrays[1].offsets);
        int64_t first = random_below(2);
        check_product(matrix[first], &s[first], GSP_NORMAL, 1, 0);
        gsp_matrix_destroy(matrix[first]);
        check_product(matrix[!first], &s[!first], GSP_NORMAL, 1, 0);
        check_product(matrix[!first], &s[!first], GSP_TRANSPOSE, 1, 0);
        gsp_matrix_destroy(matrix[!first]);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_edit_blocks_every_use_of_the_values),
        cmocka_unit_test(a_refused_update_keeps_the_old_values),
        cmocka_unit_test(pinned_values_can_be_reused_at_once),
        cmocka_unit_test(an_update_from_the_own_array_refreshes_the_packed_copy),
        cmocka_unit_test(a_large_update_from_the_host_is_whole),
        cmocka_unit_test(a_shared_pattern_has_independent_values),
    };
    return RUN_TESTS(tests);
}
