/* Extraction and insertion, in every format, against the matrix as a table. */
#include "support/sample.h"

/* An extraction, and the place in the table of each of its values. */
typedef struct {
    gsp_extraction *extraction;
    int64_t count, *place;
} plan;

static void add_block(plan *p, const sample *s, const int32_t *rows, int64_t m, const int32_t *cols, int64_t n) {
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++)
            p->place[p->count++] = rows[i] + cols[j] * s->rows;
}

static int32_t *random_sets(int64_t count, int64_t bound, int32_t *ptr) {
    int32_t *index = NEW(int32_t, 6 * count);
    for (int64_t set = 0; set < count; set++) {
        ptr[set + 1] = ptr[set] + (int32_t)(bound ? random_below(7) : 0);
        for (int32_t k = ptr[set]; k < ptr[set + 1]; k++)
            index[k] = (int32_t)random_below(one_in(2) && bound > 8 ? 8 : bound);
    }
    return index;
}

static const int32_t *restate(const int32_t *indices, int64_t count, const gsp_index_sets *how) {
    int32_t *copy = NEW(int32_t, count);
    for (int64_t k = 0; k < count; k++)
        copy[k] = indices[k] + how->index_base;
    return how->memory == GSP_HOST ? copy : bytes_to_device(copy, (size_t)count * sizeof *copy, 4);
}

static void plan_sets(plan *p, gsp_matrix *matrix, const sample *s) {
    enum {
        SETS = 9
    };
    int32_t row_ptr[SETS + 1] = {0}, col_ptr[SETS + 1] = {0};
    const int32_t *rows = random_sets(SETS, s->rows, row_ptr), *cols = random_sets(SETS, s->cols, col_ptr);
    gsp_index_sets sets = {
        .count = SETS, .index_base = (int32_t)random_below(2), .memory = (gsp_memory)random_below(2)};
    sets.row_ptr = restate(row_ptr, SETS + 1, &sets);
    sets.row_index = restate(rows, row_ptr[SETS], &sets);
    if (s->rows == s->cols) {
        cols = rows;
        memcpy(col_ptr, row_ptr, sizeof col_ptr);
    } else {
        sets.col_ptr = restate(col_ptr, SETS + 1, &sets);
        sets.col_index = restate(cols, col_ptr[SETS], &sets);
    }
    OK(gsp_extraction_create_sets(matrix, &sets, &p->extraction));
    for (int set = 0; set < SETS; set++)
        add_block(p, s, rows + row_ptr[set], row_ptr[set + 1] - row_ptr[set], cols + col_ptr[set],
                  col_ptr[set + 1] - col_ptr[set]);
}

static gsp_window random_window(const sample *s) {
    gsp_window w = {.row = random_below(s->rows / 2 + 1), .col = random_below(s->cols / 2 + 1)};
    w.rows = one_in(3) ? s->rows - w.row : random_below(s->rows - w.row + 1);
    w.cols = one_in(3) ? s->cols - w.col : random_below(s->cols - w.col + 1);
    return w;
}

enum {
    DIAGONAL,
    BLOCKS,
    RAGGED_BLOCKS,
    SETS_OF_INDICES,
    WINDOW,
    KINDS
};

static plan random_plan(gsp_matrix *matrix, const sample *s, int kind) {
    plan p = {.place = NEW(int64_t, s->rows * s->cols + 400)};
    int64_t length = s->rows < s->cols ? s->rows : s->cols, count = 0,
            size = kind == DIAGONAL ? 1 : 1 + random_below(7);
    int32_t *upwards = NEW(int32_t, s->rows + s->cols), *sizes = NEW(int32_t, 20 * length + 20);
    for (int32_t i = 0; i < s->rows + s->cols; i++)
        upwards[i] = i;
    for (int64_t top = 0; kind <= RAGGED_BLOCKS && top < length; top += sizes[count++]) {
        if (kind == RAGGED_BLOCKS) size = random_below(7);
        sizes[count] = (int32_t)(size < length - top ? size : length - top);
        add_block(&p, s, upwards + top, sizes[count], upwards + top, sizes[count]);
    }
    if (kind == DIAGONAL) OK(gsp_extraction_create_diagonal(matrix, &p.extraction));
    if (kind == BLOCKS) OK(gsp_extraction_create_blocks(matrix, (int32_t)size, &p.extraction));
    if (kind == RAGGED_BLOCKS) OK(gsp_extraction_create_ragged_blocks(matrix, count, sizes, &p.extraction));
    if (kind == SETS_OF_INDICES) plan_sets(&p, matrix, s);
    if (kind == WINDOW) {
        gsp_window w = random_window(s);
        OK(gsp_extraction_create_window(matrix, &w, &p.extraction));
        add_block(&p, s, upwards + w.row, w.rows, upwards + w.col, w.cols);
    }
    return p;
}

static bool *stored_places(const sample *s) {
    int64_t count;
    const entry *entries = list_entries(s, GSP_NORMAL, &count);
    bool *stored = NEW(bool, s->rows * s->cols);
    for (int64_t k = 0; k < count; k++)
        stored[entries[k].row + entries[k].col * s->rows] = true;
    return stored;
}

static void there_and_back(void **state) {
    for (uint64_t seed = 0; seed < (on_gpu() ? 150 : 500); seed++) {
        seed_random(seed);
        sample s = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), (gsp_type)random_below(2));
        gsp_matrix *matrix = make_matrix(&s, random_variant());
        plan p = random_plan(matrix, &s, (int)(seed / 5 % KINDS));
        if (one_in(3)) OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
        randomize_values(&s), round_values(&s);
        OK(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)));
        gsp_batch *batch;
        gsp_batch_arrays arrays;
        OK(gsp_batch_create_for_extraction(p.extraction, s.type, &batch));
        OK(gsp_batch_get_arrays(batch, &arrays));
        OK(gsp_extract_batch(p.extraction, matrix, batch));
        double *table = dense_of(&s, GSP_NORMAL), *expected = NEW(double, p.count), *fresh = random_integers(p.count);
        for (int64_t e = 0; e < p.count; e++)
            expected[e] = table[p.place[e]];
        assert_int_equal(arrays.values.rows, p.count);
        SAME(from_view(arrays.values), expected, p.count);

        const bool *stored = stored_places(&s);
        bool add = one_in(2), loses = false;
        for (int64_t e = 0; e < p.count; e++) {
            if (stored[p.place[e]]) table[p.place[e]] = fresh[e] + (add ? table[p.place[e]] : 0);
            loses |= !stored[p.place[e]] && fresh[e] != 0;
        }
        unsigned flags = add ? GSP_INSERT_ADD : GSP_INSERT_SET;
        OK(gsp_dense_copy(context, to_host(fresh, p.count, s.type), arrays.values));
        FAILS(gsp_insert_batch(p.extraction, batch, flags, matrix), loses ? GSP_ERROR_PATTERN : GSP_OK,
              "does not store its entry");
        if (loses)
            OK(gsp_insert_dense(p.extraction, random_layout(fresh, p.count, 1, s.type), flags | GSP_INSERT_DROP,
                                matrix));
        sample now = download_sample(matrix);
        SAME(dense_of(&now, GSP_NORMAL), table, s.rows * s.cols);
        check_product(matrix, &now, GSP_NORMAL, 1, 0);
        gsp_matrix_destroy(matrix);
        gsp_extraction_destroy(p.extraction);
        gsp_batch_destroy(batch);
    }
}

static void windows_as_views_and_as_matrices(void **state) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        seed_random(seed);
        sample s = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), (gsp_type)random_below(2));
        gsp_matrix *matrix = upload(&s), *part;
        gsp_window w = random_window(&s);
        gsp_extraction *dense, *sparse;
        OK(gsp_extraction_create_window(matrix, &w, &dense));
        OK(gsp_extraction_create_sparse_window(matrix, &w, &sparse, &part));
        randomize_values(&s), round_values(&s);
        OK(gsp_matrix_update(matrix, values_view(&s, GSP_HOST)));
        const double *table = dense_of(&s, GSP_NORMAL);
        const bool *stored = stored_places(&s);
        double *expected = NEW(double, w.rows *w.cols);
        gsp_dense view = random_layout(expected, w.rows, w.cols, s.type);
        int64_t entries = 0;
        for (int64_t k = 0; k < w.rows * w.cols; k++) {
            int64_t place = w.row + k % w.rows + (w.col + k / w.rows) * s.rows;
            expected[k] = table[place];
            entries += stored[place];
        }
        OK(gsp_extract_dense(dense, matrix, view));
        OK(gsp_extract_matrix(sparse, matrix, part));
        SAME(from_view(view), expected, w.rows * w.cols);
        SAME(dense_of_matrix(part), expected, w.rows * w.cols);
        assert_int_equal(info_of(part).count, entries);
        gsp_extraction_destroy(dense), gsp_extraction_destroy(sparse);
        gsp_matrix_destroy(matrix), gsp_matrix_destroy(part);
    }
}

static void misfits_are_named(void **state) {
    sample s = sample_from_table(GSP_DOUBLE, 2, 3, (double[]){1, 2, 0, 0, 3, 4});
    gsp_matrix *matrix = upload(&s), *twin = upload(&s);
    gsp_extraction *e;
    gsp_batch *batch;
    gsp_matrix_arrays arrays;
    FAILS(gsp_extraction_create_sets(
              matrix, &(gsp_index_sets){.count = 1, .row_ptr = (int32_t[]){0, 2}, .row_index = (int32_t[]){0, 2}}, &e),
          GSP_ERROR_PATTERN, "row_index[1] is 2, outside the range 0 to 1");
    FAILS(
        gsp_extraction_create_sets(
            matrix, &(gsp_index_sets){.count = 2, .row_ptr = (int32_t[]){0, 2, 1}, .row_index = (int32_t[]){0, 1}}, &e),
        GSP_ERROR_PATTERN, "row_ptr[2] is 1");
    FAILS(gsp_extraction_create_ragged_blocks(matrix, 2, (int32_t[]){1, 2}, &e), GSP_ERROR_ARGUMENT,
          "sizes[1] is 2, but 1 rows");
    FAILS(gsp_extraction_create_blocks(matrix, 0, &e), GSP_ERROR_ARGUMENT, "size is 0");
    FAILS(gsp_extraction_create_window(matrix, &(gsp_window){.row = 1, .rows = 2, .cols = 1}, &e), GSP_ERROR_ARGUMENT,
          "do not lie within 2 x 3");
    assert_null(e);
    OK(gsp_extraction_create_diagonal(matrix, &e));
    OK(gsp_batch_create(context, GSP_DOUBLE, 1, (int32_t[]){1, 2}, &batch));
    OK(gsp_matrix_get_arrays(matrix, &arrays));
    double d[2];
    FAILS(gsp_extract_dense(e, twin, gsp_host_vector(d, 2)), GSP_ERROR_ARGUMENT, "does not share its pattern");
    FAILS(gsp_extract_dense(e, matrix, gsp_device_vector((double *)arrays.values.data, 2)), GSP_ERROR_ARGUMENT,
          "overlaps");
    FAILS(gsp_extract_batch(e, matrix, batch), GSP_ERROR_ARGUMENT, "not shaped like");
    FAILS(gsp_extract_matrix(e, matrix, twin), GSP_ERROR_ARGUMENT, "only a sparse window");
    FAILS(gsp_insert_dense(e, gsp_host_vector(d, 2), GSP_INSERT_DROP, matrix), GSP_ERROR_ARGUMENT, "flags");
    OK(gsp_extract_dense(e, matrix, gsp_host_vector(d, 2)));
    EQUAL(d, 1, 3);
    gsp_batch_destroy(batch), gsp_matrix_destroy(matrix), gsp_matrix_destroy(twin), gsp_extraction_destroy(e);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(there_and_back),
                                       cmocka_unit_test(windows_as_views_and_as_matrices),
                                       cmocka_unit_test(misfits_are_named)};
    return RUN_TESTS(tests);
}
