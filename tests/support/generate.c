/* Making samples. */
#include "support/sample.h"

static int64_t blocks_in(int64_t extent, int32_t block) {
    return (extent + block - 1) / block;
}

double *random_vector(int64_t length) {
    double *vector = NEW(double, length);
    for (int64_t i = 0; i < length; i++)
        vector[i] = random_value();
    return vector;
}

static bool dia_slot_is_used(const sample *s, int64_t d, int64_t at) {
    int64_t row = s->column_aligned ? at - s->offsets[d] : at;
    int64_t col = s->column_aligned ? at : at / s->row_factor + s->offsets[d];
    return row >= 0 && row < s->rows && col >= 0 && col < s->cols;
}

void randomize_values(sample *s) {
    s->values = random_vector(s->value_count);
    int64_t elements = (int64_t)s->block * s->block, zero_element = random_below(2 * elements);
    int64_t keep_one_in = one_in(3) ? 12 : 1;
    for (int64_t k = 0; k < s->value_count; k++) {
        if (one_in(16) || (elements > 1 && (k % elements == zero_element || !one_in(keep_one_in)))) s->values[k] = 0;
        if (s->format == GSP_FORMAT_DIA && !dia_slot_is_used(s, k / s->stride, k % s->stride)) s->values[k] = NAN;
    }
    spoil_padding(s);
}

static int compare_indices(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void shuffle(int32_t *a, int32_t *b, int64_t count) {
    for (int64_t i = count - 1; i > 0; i--) {
        int64_t j = random_below(i + 1);
        for (int32_t *array = a; array; array = array == a ? b : NULL) {
            int32_t kept = array[i];
            array[i] = array[j];
            array[j] = kept;
        }
    }
}

enum {
    SHORT_ROW = 12,
    LONG_ROW = 2500,
    LONG_ROWS = 3
};

static int64_t draw_row(int32_t *col, int64_t row, int64_t cols, row_shape shape, bool is_long) {
    static const int stencil[] = {-23, -5, -1, 0, 1, 5, 23};
    int64_t length = 0;
    if (shape == SHAPE_STENCIL) {
        for (int64_t n = 0; n < COUNT(stencil); n++)
            if (row + stencil[n] >= 0 && row + stencil[n] < cols && !one_in(40))
                col[length++] = (int32_t)(row + stencil[n]);
        return length;
    }
    int64_t wanted = is_long ? random_below(cols * 2 < LONG_ROW ? cols * 2 : LONG_ROW) : random_below(SHORT_ROW);
    for (; length < wanted && (is_long || shape != SHAPE_SKEWED || row % 3); length++)
        col[length] = (int32_t)random_below(cols);
    return length;
}

static int64_t tidy_row(int32_t *col, int64_t length) {
    int64_t kept = 0;
    qsort(col, (size_t)length, sizeof *col, compare_indices);
    for (int64_t k = 0; k < length; k++)
        if (kept == 0 || col[k] != col[kept - 1]) col[kept++] = col[k];
    return kept;
}

sample random_indexed(gsp_format format, gsp_type type, int64_t rows, int64_t cols, int32_t block, row_shape shape,
                      bool tidy) {
    int64_t room = rows * SHORT_ROW + (int64_t)LONG_ROWS * LONG_ROW;
    sample s = {.format = format,
                .type = type,
                .rows = rows * block,
                .cols = cols * block,
                .block = block,
                .order = one_in(2) ? GSP_ROW_MAJOR : GSP_COLUMN_MAJOR,
                .ptr = NEW(int32_t, rows + 1),
                .row = NEW(int32_t, room),
                .col = NEW(int32_t, room)};
    for (int64_t i = 0, long_rows = 0; i < rows && cols > 0; i++) {
        bool is_long = shape == SHAPE_SKEWED && random_below(rows - i) < LONG_ROWS - long_rows;
        long_rows += is_long;
        int64_t length = draw_row(s.col + s.count, i, cols, shape, is_long);
        if (tidy)
            length = tidy_row(s.col + s.count, length);
        else
            shuffle(s.col + s.count, NULL, length);
        for (; length > 0; length--)
            s.row[s.count++] = (int32_t)i;
        s.ptr[i + 1] = (int32_t)s.count;
    }
    if (format == GSP_FORMAT_COO && !tidy) shuffle(s.row, s.col, s.count);
    *(format == GSP_FORMAT_COO ? &s.ptr : &s.row) = NULL;
    s.value_count = s.count * block * block;
    randomize_values(&s);
    return s;
}

static sample random_dia(gsp_type type, int64_t rows, int64_t cols) {
    sample s = {.format = GSP_FORMAT_DIA,
                .type = type,
                .rows = rows,
                .cols = cols,
                .block = 1,
                .count = random_below(9),
                .column_aligned = one_in(3),
                .row_factor = 1};
    if (!s.column_aligned && one_in(2)) s.row_factor = (int32_t)(2 + random_below(3));
    s.stride = s.column_aligned ? 1 + random_below(cols + 4) : rows + random_below(3);
    s.offsets = NEW(int32_t, s.count);
    for (int64_t d = 0; d < s.count; d++)
        s.offsets[d] = (int32_t)(one_in(2) ? random_below(7) - 3 : random_below(rows + cols + 9) - rows - 4);
    s.value_count = s.count * s.stride;
    randomize_values(&s);
    return s;
}

sample random_sample(gsp_format format, gsp_type type) {
    int32_t block = format == GSP_FORMAT_BSR ? (int32_t)(1 + random_below(10)) : 1;
    int64_t most = one_in(4) ? 4 : 300 / (block + 1), rows = random_below(most),
            cols = one_in(2) ? rows : random_below(most);
    if (format == GSP_FORMAT_DIA) return random_dia(type, rows, cols);
    if (format == GSP_FORMAT_DENSE) {
        sample s = {.format = format,
                    .type = type,
                    .rows = rows,
                    .cols = cols,
                    .block = 1,
                    .count = rows * cols,
                    .value_count = rows * cols,
                    .order = one_in(2) ? GSP_ROW_MAJOR : GSP_COLUMN_MAJOR};
        randomize_values(&s);
        return s;
    }
    sample s = random_indexed(format, type, rows, cols, block, (row_shape)random_below(SHAPE_COUNT), one_in(2));
    if (rows > 0 && one_in(3)) s.rows -= random_below(block);
    if (cols > 0 && one_in(3)) s.cols -= random_below(block);
    spoil_padding(&s);
    return s;
}

sample sample_from_table(gsp_type type, int64_t rows, int64_t cols, const double *table) {
    sample s = {.format = GSP_FORMAT_CSR,
                .type = type,
                .rows = rows,
                .cols = cols,
                .block = 1,
                .ptr = NEW(int32_t, rows + 1),
                .col = NEW(int32_t, rows * cols),
                .values = NEW(double, rows *cols)};
    for (int64_t i = 0; i < rows; i++) {
        for (int64_t j = 0; j < cols; j++)
            if (table[i * cols + j] != 0) {
                s.col[s.count] = (int32_t)j;
                s.values[s.count++] = table[i * cols + j];
            }
        s.ptr[i + 1] = (int32_t)s.count;
    }
    s.value_count = s.count;
    return s;
}

sample download_sample(gsp_matrix *matrix) {
    gsp_matrix_info info = info_of(matrix);
    sample s = {.format = info.format,
                .type = info.type,
                .rows = info.rows,
                .cols = info.cols,
                .count = info.count,
                .value_count = info.value_count,
                .block = info.block_size,
                .order = info.block_order,
                .stride = info.stride,
                .row_factor = info.row_factor,
                .column_aligned = info.column_aligned,
                .values = NEW(double, info.value_count)};
    if (s.format == GSP_FORMAT_DENSE) s.order = GSP_COLUMN_MAJOR;
    if (s.format == GSP_FORMAT_CSR || s.format == GSP_FORMAT_BSR) s.ptr = NEW(int32_t, info.block_rows + 1);
    if (s.format == GSP_FORMAT_COO) s.row = NEW(int32_t, s.count);
    if (s.format == GSP_FORMAT_DIA) s.offsets = NEW(int32_t, s.count);
    if (s.ptr || s.row) s.col = NEW(int32_t, s.count);
    gsp_dense values = values_view(&s, GSP_HOST);
    OK(gsp_matrix_download(
        matrix, &(gsp_download){
                    .row_ptr = s.ptr, .row_index = s.row, .col_index = s.col, .offsets = s.offsets, .values = values}));
    s.values = from_view(values);
    return s;
}

gsp_dense values_view(const sample *s, gsp_memory memory) {
    gsp_dense view = (memory == GSP_HOST ? to_host : to_device)(s->values, s->value_count, s->type);
    if (s->format != GSP_FORMAT_DENSE) return view;
    view.rows = s->rows;
    view.cols = s->cols;
    view.transposed = s->order == GSP_ROW_MAJOR;
    return view;
}

variant random_variant(void) {
    bool wrap = one_in(3);
    return (variant){one_in(3), one_in(3), wrap || one_in(3), wrap};
}

typedef struct {
    const int32_t *narrow;
    const int64_t *wide;
} indices;

/* Device arrays start one element into their allocation, and end with it. */
static const void *place(const void *array, int64_t count, size_t element_bytes, variant v) {
    return v.on_device ? bytes_to_device(array, (size_t)count * element_bytes, element_bytes) : array;
}

static indices restate(const int32_t *from, int64_t count, int base, variant v) {
    if (!from) return (indices){0};
    int32_t *narrow = NEW(int32_t, count);
    int64_t *wide = NEW(int64_t, count);
    for (int64_t k = 0; k < count; k++)
        wide[k] = narrow[k] = from[k] + base;
    if (v.wide) return (indices){.wide = place(wide, count, sizeof *wide, v)};
    return (indices){.narrow = place(narrow, count, sizeof *narrow, v)};
}

gsp_matrix *make_matrix(const sample *s, variant v) {
    gsp_matrix *matrix = NULL;
    gsp_dense values = values_view(s, GSP_HOST);
    values.data = (void *)place(values.data, s->value_count, s->type == GSP_FLOAT ? sizeof(float) : sizeof(double), v);
    values.memory = v.on_device ? GSP_DEVICE : GSP_HOST;
    int64_t block_rows = blocks_in(s->rows, s->block);
    indices ptr = restate(s->ptr, block_rows + 1, v.one_based, v), row = restate(s->row, s->count, v.one_based, v),
            col = restate(s->col, s->count, v.one_based, v), offsets = restate(s->offsets, s->count, 0, v);
#define COMMON                                                                                                         \
    .rows = s->rows, .cols = s->cols, .type = s->type, .memory = values.memory,                                        \
    .values = s->type == GSP_DOUBLE ? values.data : NULL, .values_float = s->type == GSP_FLOAT ? values.data : NULL
#define COLUMNS .col_index = col.narrow, .col_index64 = col.wide, .index_base = v.one_based
    gsp_csr csr = {COMMON, COLUMNS, .entries = s->count, .row_ptr = ptr.narrow, .row_ptr64 = ptr.wide};
    gsp_bsr bsr = {COMMON,
                   COLUMNS,
                   .block_rows = block_rows,
                   .block_cols = blocks_in(s->cols, s->block),
                   .blocks = s->count,
                   .block_size = s->block,
                   .block_order = s->order,
                   .row_ptr = ptr.narrow,
                   .row_ptr64 = ptr.wide};
    gsp_coo coo = {COMMON, COLUMNS, .entries = s->count, .row_index = row.narrow, .row_index64 = row.wide};
    gsp_dia dia = {COMMON,
                   .diagonals = s->count,
                   .offsets = offsets.narrow,
                   .offsets64 = offsets.wide,
                   .stride = s->stride,
                   .row_factor = s->row_factor,
                   .column_aligned = s->column_aligned};
    if (s->format == GSP_FORMAT_CSR) OK((v.wrap ? gsp_matrix_wrap_csr : gsp_matrix_upload_csr)(context, &csr, &matrix));
    if (s->format == GSP_FORMAT_BSR) OK((v.wrap ? gsp_matrix_wrap_bsr : gsp_matrix_upload_bsr)(context, &bsr, &matrix));
    if (s->format == GSP_FORMAT_COO) OK((v.wrap ? gsp_matrix_wrap_coo : gsp_matrix_upload_coo)(context, &coo, &matrix));
    if (s->format == GSP_FORMAT_DIA) OK((v.wrap ? gsp_matrix_wrap_dia : gsp_matrix_upload_dia)(context, &dia, &matrix));
    if (s->format == GSP_FORMAT_DENSE)
        OK((v.wrap ? gsp_matrix_wrap_dense : gsp_matrix_upload_dense)(context, values, &matrix));
    return matrix;
}

gsp_matrix *upload(const sample *s) {
    return make_matrix(s, (variant){0});
}

double *random_integers(int64_t length) {
    double *vector = NEW(double, length);
    for (int64_t i = 0; i < length; i++)
        vector[i] = (double)(random_below(17) - 8);
    return vector;
}

void round_values(sample *s) {
    for (int64_t k = 0; k < s->value_count; k++)
        s->values[k] = round(s->values[k] * 8);
}
