/* DIA tiles, the product into a DIA matrix, and its diagonals. */
#include "support/sample.h"

enum {
    SIZE = GSP_DIA_TILE_SIZE
};

/* Every fourth is a wide band, which crosses a tile with more diagonals than one row holds. */
static sample random_dia(uint64_t seed) {
    seed_random(seed);
    sample s = random_sample(GSP_FORMAT_DIA, (gsp_type)random_below(2));
    if (seed % 4 == 0) {
        s.rows = 200 + random_below(70), s.cols = 200 + random_below(70), s.stride = 270,
        s.count = 5 + random_below(40);
        s.offsets = NEW(int32_t, s.count);
        for (int64_t d = 0; d < s.count; d++)
            s.offsets[d] = (int32_t)(s.count / 2 - d + one_in(20));
        s.value_count = s.count * s.stride;
        randomize_values(&s);
    }
    round_values(&s);
    return s;
}

static bool crosses(const sample *s, int64_t d, int64_t top, int64_t left) {
    for (int64_t i = top; i < top + SIZE && i < s->rows; i++) {
        int64_t j = i / s->row_factor + s->offsets[d];
        if (j >= left && j < left + SIZE && j < s->cols) return true;
    }
    return false;
}

static void tiles_are_exactly_those_crossed(void **state) {
    for (uint64_t seed = 0; seed < 80; seed++) {
        sample s = random_dia(seed);
        gsp_matrix *matrix = upload(&s);
        gsp_dia_tiles *tiles;
        gsp_dia_tile_arrays arrays;
        OK(gsp_dia_tiles_create(matrix, &tiles));
        gsp_matrix_destroy(matrix);
        OK(gsp_dia_tiles_get_arrays(tiles, &arrays));
        gsp_dia_tile *list = NEW(gsp_dia_tile, arrays.count);
        int32_t *diagonals = NEW(int32_t, s.count);
        OK(gsp_dia_tiles_download(tiles, list, diagonals));
        int64_t found = 0;
        for (int64_t top = 0; top < s.rows; top += SIZE)
            for (int64_t left = 0; left < s.cols; left += SIZE) {
                int64_t crossing = 0;
                for (int64_t d = 0; d < s.count; d++)
                    crossing += crosses(&s, d, top, left);
                if (crossing == 0) continue;
                assert_true(found < arrays.count);
                gsp_dia_tile tile = list[found++];
                assert_true(tile.row == top && tile.col == left && tile.count == crossing);
                for (int n = 0; n < tile.count; n++)
                    assert_true(crosses(&s, diagonals[tile.first + n], top, left));
            }
        assert_int_equal(arrays.count, found);
        gsp_dia_tiles_destroy(tiles);
    }
}

static void products_land_on_stored_entries_only(void **state) {
    for (uint64_t seed = 0; seed < (on_gpu() ? 60 : 200); seed++) {
        sample s = random_dia(seed);
        gsp_matrix *model = upload(&s), *c = make_matrix(&s, random_variant());
        gsp_dia_tiles *tiles;
        OK(gsp_dia_tiles_create(model, &tiles));
        int64_t k = random_below(one_in(4) ? 70 : 10), count;
        double *a = random_integers(s.rows * k), *b = random_integers(s.cols * k), beta = (double)random_below(3);
        gsp_dense old;
        OK(gsp_matrix_edit_begin(c, &old));
        if (beta == 0) OK(gsp_dense_fill(context, NAN, old));
        OK(gsp_matrix_edit_end(c));
        OK(gsp_dia_multiply(tiles, -2, random_layout(a, s.rows, k, s.type), random_layout(b, s.cols, k, s.type), beta,
                            c));
        const double *full =
            reference_product(s.rows, s.cols, k, -2, a, transposed(b, s.cols, k), beta, dense_of(&s, GSP_NORMAL));
        const entry *entries = list_entries(&s, GSP_NORMAL, &count);
        double *expected = NEW(double, s.rows *s.cols);
        for (int64_t e = 0; e < count; e++)
            expected[entries[e].row + entries[e].col * s.rows] = full[entries[e].row + entries[e].col * s.rows];
        sample result = download_sample(c);
        SAME(dense_of(&result, GSP_NORMAL), expected, s.rows * s.cols);
        for (int64_t slot = 0; slot < s.value_count; slot++)
            assert_int_equal(isnan(result.values[slot]) != 0, isnan(s.values[slot]) != 0);
        gsp_dia_tiles_destroy(tiles);
        gsp_matrix_destroy(model), gsp_matrix_destroy(c);
    }
}

static void diagonals_and_their_means(void **state) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        sample s = random_dia(seed);
        gsp_matrix *matrix = upload(&s);
        gsp_dense means = random_layout(NEW(double, s.count), s.count, 1, s.type), diagonal;
        OK(gsp_dia_compute_means(matrix, means));
        const double *mean = from_view(means);
        for (int64_t d = 0; d < s.count; d++) {
            int64_t length = 0, first_row;
            double *used = NEW(double, s.stride), sum = 0;
            for (int64_t slot = d * s.stride; slot < (d + 1) * s.stride; slot++)
                if (!isnan(s.values[slot])) sum += used[length++] = s.values[slot];
            OK(gsp_dia_get_diagonal(matrix, d, &diagonal, &first_row));
            assert_int_equal(diagonal.rows, length);
            if (length) assert_int_equal(first_row, s.offsets[d] < 0 ? -s.offsets[d] * s.row_factor : 0);
            SAME(from_view(diagonal), used, length);
            CLOSE(mean + d, (double[]){length ? sum / (double)length : 0}, 1, 8 * EPSILON(s.type));
        }
        FAILS(gsp_dia_get_diagonal(matrix, s.count, &diagonal, NULL), GSP_ERROR_ARGUMENT, "no diagonal");
        gsp_matrix_destroy(matrix);
    }
}

static void another_pattern_is_refused(void **state) {
    sample s = random_dia(0), table = sample_from_table(GSP_DOUBLE, 1, 1, (double[]){1});
    gsp_matrix *matrix = upload(&s), *csr = upload(&table), *others[2];
    gsp_dia_tiles *tiles;
    FAILS(gsp_dia_tiles_create(csr, &tiles), GSP_ERROR_ARGUMENT, "matrix is csr, but must be dia");
    OK(gsp_dia_tiles_create(matrix, &tiles));
    gsp_dense a = to_device(random_vector(s.rows), s.rows, s.type),
              b = to_device(random_vector(s.cols), s.cols, s.type);
    s.offsets[1] = 99;
    others[0] = upload(&s);
    s.rows--;
    others[1] = upload(&s);
    FAILS(gsp_dia_multiply(tiles, 1, a, b, 0, others[0]), GSP_ERROR_ARGUMENT, "offsets[1] is 99");
    FAILS(gsp_dia_multiply(tiles, 1, a, b, 0, others[1]), GSP_ERROR_ARGUMENT, "but the tiles are for");
    b.rows--;
    FAILS(gsp_dia_multiply(tiles, 1, a, b, 0, matrix), GSP_ERROR_ARGUMENT, "b is");
    gsp_dia_tiles_destroy(tiles);
    gsp_matrix_destroy(matrix), gsp_matrix_destroy(csr), gsp_matrix_destroy(others[0]), gsp_matrix_destroy(others[1]);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_are_exactly_those_crossed), cmocka_unit_test(products_land_on_stored_entries_only),
        cmocka_unit_test(diagonals_and_their_means), cmocka_unit_test(another_pattern_is_refused)};
    return RUN_TESTS(tests);
}
