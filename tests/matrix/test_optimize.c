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
        IN_RANGE(info_of(matrix).total_bytes, descriptor, descriptor * 23 / 10);
        packed += info_of(matrix).path[GSP_NORMAL] == GSP_PATH_PACKED;
        check_product(matrix, &s, GSP_NORMAL, 1, 0);
        gsp_matrix_destroy(matrix);
    }
    IN_RANGE(packed, 40, 59);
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

/* Moves each value by less than rounding to float undoes. */
static sample finer_than_float(const sample *s) {
    sample finer = *s;
    finer.values = NEW(double, s->value_count);
    for (int64_t k = 0; k < s->value_count; k++)
        finer.values[k] = s->values[k] * (1 + 0x1p-30);
    return finer;
}

static void float_values_are_rounded_once_and_summed_in_double(void **state) {
    const unsigned both = GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE;
    for (uint64_t seed = 0; seed < 30; seed++) {
        seed_random(seed);
        int32_t block = seed < 24 ? 1 + (int32_t)seed % 8 : 1 + (int32_t)seed % 2;
        sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 70, seed < 24 ? 80 : 70000, block,
                                  (row_shape)(seed % SHAPE_COUNT), seed % 5 != 0),
               finer = finer_than_float(&s);
        gsp_matrix *matrix = upload(&finer);
        OK(gsp_matrix_optimize(matrix, both | GSP_OPTIMIZE_FLOAT_VALUES));
        assert_true(info_of(matrix).rounded[GSP_NORMAL] && info_of(matrix).rounded[GSP_TRANSPOSE]);
        check_product(matrix, &s, GSP_NORMAL, 1, 0);
        randomize_values(&s);
        finer = finer_than_float(&s);
        OK(gsp_matrix_update(matrix, values_view(&finer, GSP_HOST)));
        check_product(matrix, &s, GSP_NORMAL, 2, -1);
        check_product(matrix, &s, GSP_TRANSPOSE, 2, -1);
        SAME(download_sample(matrix).values, finer.values, s.value_count);
        OK(gsp_matrix_optimize(matrix, both));
        assert_false(info_of(matrix).rounded[GSP_NORMAL]);
        check_product(matrix, &finer, GSP_NORMAL, 1, 0);
        gsp_matrix_destroy(matrix);
    }
}

static void values_beyond_float_stay_exact(void **state) {
    static const double extremes[] = {1e50, -1e-50, 3.5e38, 1e-39, 1e300};
    for (uint64_t seed = 0; seed < 12; seed++) {
        seed_random(seed);
        gsp_format format = (gsp_format)(GSP_FORMAT_CSR + seed % 3);
        sample s =
            random_indexed(format, GSP_DOUBLE, 70, 80, format == GSP_FORMAT_BSR ? 3 : 1, SHAPE_SCATTERED, one_in(2));
        gsp_matrix *matrix = upload(&s);
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_NORMAL | GSP_OPTIMIZE_TRANSPOSE | GSP_OPTIMIZE_FORCE |
                                           GSP_OPTIMIZE_FLOAT_VALUES));
        for (int64_t n = 0; n <= COUNT(extremes); n++) { /* all values are such, or a few; and at last none */
            randomize_values(&s);
            for (int64_t k = 0; k < s.value_count && n < COUNT(extremes); k += seed % 2 ? 1 : 1 + random_below(40))
                s.values[k] *= extremes[n];
            for (int64_t k = 0; k < s.value_count; k++)
                if (isnormal((float)s.values[k])) s.values[k] = (float)s.values[k];
            OK(gsp_matrix_update_async(matrix, values_view(&s, GSP_DEVICE)));
            check_product(matrix, &s, GSP_NORMAL, 1, 0);
            check_product(matrix, &s, GSP_TRANSPOSE, -2, n % 2 ? 0 : 3);
        }
        gsp_matrix_destroy(matrix);
    }
}

static void float_values_keep_an_infinity_from_rows_that_do_not_meet_it(void **state) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        seed_random(seed);
        sample s = random_indexed(GSP_FORMAT_BSR, GSP_DOUBLE, 90, 400, 1 + (int32_t)seed % 2,
                                  (row_shape)(seed % SHAPE_COUNT), true);
        round_values(&s);
        gsp_matrix *matrix = upload(&s);
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE | GSP_OPTIMIZE_FLOAT_VALUES));
        double *x = random_integers(s.cols), *old_y = random_integers(s.rows), *dense = dense_of(&s, GSP_NORMAL);
        double *expected = reference_product(s.rows, 1, s.cols, 1, dense, x, 1, old_y);
        int64_t col = (int64_t)s.col[s.count / 2] * s.block;
        x[col] = INFINITY;
        gsp_dense y = to_device(old_y, s.rows, GSP_DOUBLE);
        OK(gsp_spmv(matrix, GSP_NORMAL, 1, to_device(x, s.cols, GSP_DOUBLE), 1, y));
        for (int64_t i = 0; i < s.rows; i++)
            if (dense[i + col * s.rows] != 0) expected[i] = dense[i + col * s.rows] * INFINITY;
        SAME(from_view(y), expected, s.rows);
        gsp_matrix_destroy(matrix);
    }
}

static void a_solve_does_not_use_float_values(void **state) {
    enum {
        ROWS = 3000
    };
    int32_t *ptr = NEW(int32_t, ROWS + 1);
    double *values = NEW(double, ROWS);
    for (int32_t i = 0; i < ROWS; i++)
        ptr[i + 1] = i + 1, values[i] = 1 + 0x1p-30;
    sample s = {GSP_FORMAT_CSR, GSP_DOUBLE, ROWS, ROWS, ROWS, ROWS, 1, .ptr = ptr, .col = ptr, .values = values};
    gsp_matrix *matrix = upload(&s);
    gsp_solver *solver;
    gsp_dense x = to_device(NEW(double, ROWS), ROWS, GSP_DOUBLE);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE | GSP_OPTIMIZE_FLOAT_VALUES));
    OK(gsp_solver_create(
        matrix, &(gsp_solver_options){.tolerance = 1e-14, .preconditioner.kind = GSP_PRECONDITIONER_NONE}, &solver));
    OK(gsp_solve(solver, to_device(values, ROWS, GSP_DOUBLE), x, NULL));
    CLOSE(from_view(x), (double[]){1}, 1, 1e-13);
    gsp_solver_destroy(solver);
    gsp_matrix_destroy(matrix);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_reported),
        cmocka_unit_test(memory_stays_within_its_bounds),
        cmocka_unit_test(the_transposed_map_is_built_once_and_reported),
        cmocka_unit_test(blocks_hidden_in_scalars_are_found),
        cmocka_unit_test(float_values_are_rounded_once_and_summed_in_double),
        cmocka_unit_test(float_values_keep_an_infinity_from_rows_that_do_not_meet_it),
        cmocka_unit_test(values_beyond_float_stay_exact),
        cmocka_unit_test(a_solve_does_not_use_float_values),
    };
    return RUN_TESTS(tests);
}
