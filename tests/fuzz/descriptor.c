/* Any descriptor whose arrays are as long as it says is refused, or is a matrix that multiplies the same before and
 * after optimising and converting. The values are small whole numbers, so sums are exact. */
#include "fuzz.h"

enum {
    MOST = 4096
};

typedef struct {
    const uint8_t *next, *end;
    void *arrays[3];
    int array_count;
} source;

static uint8_t take_byte(source *s) {
    return s->next < s->end ? *s->next++ : 0;
}

static int64_t take_number(source *s) {
    static const int64_t extremes[] = {-1,        -2,        -40,      1000, INT32_MAX, (int64_t)INT32_MAX + 1,
                                       INT32_MIN, INT64_MAX, INT64_MIN};
    uint8_t byte = take_byte(s), first_extreme = 256 - sizeof extremes / sizeof *extremes;
    return byte < first_extreme ? byte % 48 : extremes[byte - first_extreme];
}

/* A length that no memory backs gets no array, which must be refused. */
static void *allocate(source *s, double length, size_t element) {
    return s->arrays[s->array_count++] = length > 0 && length <= MOST ? calloc((size_t)length, element) : NULL;
}

/* Row pointers mostly ascend, or little would get past them. */
static void take_indices(source *s, double length, bool ascends, const int32_t **narrow, const int64_t **wide) {
    bool is_wide = take_byte(s) % 2;
    void *array = allocate(s, length, is_wide ? sizeof **wide : sizeof **narrow);
    for (int64_t k = 0, index = 0; array && k < (int64_t)length; k++) {
        index = (int64_t)((ascends ? (uint64_t)index : 0) + (uint64_t)take_number(s));
        if (is_wide)
            ((int64_t *)array)[k] = index;
        else
            ((int32_t *)array)[k] = (int32_t)index;
    }
    if (is_wide)
        *wide = array;
    else
        *narrow = array;
}

static double *make_values(source *s, double length) {
    double *values = allocate(s, length, sizeof *values);
    for (int64_t k = 0; values && k < (int64_t)length; k++)
        values[k] = (double)(k % 5 - 1);
    return values;
}

static gsp_status make_matrix(source *s, gsp_matrix **matrix) {
    gsp_context *context = fuzzing_context();
    int kind = take_byte(s), base = kind / 4 % 2;
    int64_t rows = take_number(s), cols = take_number(s), count = take_number(s);
    bool wraps = kind / 8 % 2;
    if (kind % 4 == 0) {
        gsp_csr csr = {rows, cols, count, .values = make_values(s, (double)count), .index_base = base, .memory = wraps};
        take_indices(s, (double)rows + 1, true, &csr.row_ptr, &csr.row_ptr64);
        take_indices(s, (double)count, false, &csr.col_index, &csr.col_index64);
        if (!csr.row_ptr && !csr.row_ptr64) csr.rows = rows > MOST ? -1 : rows; /* an empty matrix needs none */
        return (wraps ? gsp_matrix_wrap_csr : gsp_matrix_upload_csr)(context, &csr, matrix);
    }
    if (kind % 4 == 1) {
        gsp_bsr bsr = {rows,           cols, count, (int32_t)take_number(s), take_byte(s) % 4, .index_base = base,
                       .memory = wraps};
        bsr.rows = take_number(s), bsr.cols = take_number(s);
        bsr.values = make_values(s, (double)count * bsr.block_size * bsr.block_size);
        take_indices(s, (double)rows + 1, true, &bsr.row_ptr, &bsr.row_ptr64);
        take_indices(s, (double)count, false, &bsr.col_index, &bsr.col_index64);
        if (!bsr.row_ptr && !bsr.row_ptr64) bsr.block_rows = rows > MOST ? -1 : rows;
        return (wraps ? gsp_matrix_wrap_bsr : gsp_matrix_upload_bsr)(context, &bsr, matrix);
    }
    if (kind % 4 == 2) {
        gsp_coo coo = {rows, cols, count, .values = make_values(s, (double)count), .index_base = base, .memory = wraps};
        take_indices(s, (double)count, false, &coo.row_index, &coo.row_index64);
        take_indices(s, (double)count, false, &coo.col_index, &coo.col_index64);
        return (wraps ? gsp_matrix_wrap_coo : gsp_matrix_upload_coo)(context, &coo, matrix);
    }
    gsp_dia dia = {rows, cols, count, .stride = take_number(s), .column_aligned = base, .memory = wraps};
    dia.row_factor = (int32_t)take_number(s);
    dia.values = make_values(s, (double)count * (double)(dia.stride ? dia.stride : base ? cols : rows));
    take_indices(s, (double)count, false, &dia.offsets, &dia.offsets64);
    return (wraps ? gsp_matrix_wrap_dia : gsp_matrix_upload_dia)(context, &dia, matrix);
}

static void multiply(gsp_matrix *matrix, gsp_op op, const gsp_matrix_info *info, double *y) {
    double x[MOST];
    for (int j = 0; j < info->cols; j++)
        x[j] = j % 7 - 2;
    MUST(gsp_spmv(matrix, op, 1, gsp_host_vector(x, info->cols), 0, gsp_host_vector(y, info->rows)));
}

static void expect_product(gsp_matrix *matrix, gsp_op op, const gsp_matrix_info *info, const double *expected) {
    double y[MOST];
    multiply(matrix, op, info, y);
    for (int i = 0; i < info->rows; i++)
        require(y[i] == expected[i], "the same product");
}

static void check_matrix(gsp_matrix *matrix, int choice) {
    gsp_matrix_info info;
    gsp_matrix *converted;
    gsp_conversion how = {choice % 6, choice / 6 % 2, 1 + choice / 12 % 9, GSP_COLUMN_MAJOR, .max_bytes = 1 << 20};
    double expected[MOST];
    MUST(gsp_matrix_get_info(matrix, &info));
    if (info.rows > MOST || info.cols > MOST) how = (gsp_conversion){.format = GSP_FORMAT_COO, .op = how.op};
    gsp_status status = gsp_matrix_convert(matrix, &how, &converted);
    require(status == GSP_OK || status == GSP_ERROR_LIMIT, "a conversion");
    if (info.rows <= MOST && info.cols <= MOST) {
        multiply(matrix, GSP_NORMAL, &info, expected);
        MUST(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE | (choice % 5 ? 0 : GSP_OPTIMIZE_FLOAT_VALUES)));
        expect_product(matrix, GSP_NORMAL, &info, expected);
        if (converted) expect_product(converted, how.op, &info, expected);
    }
    gsp_matrix_destroy(converted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    source s = {.next = data, .end = data + size};
    int choice = take_byte(&s);
    gsp_matrix *matrix;
    gsp_status status = make_matrix(&s, &matrix);
    require(status <= GSP_ERROR_LIMIT && !matrix == (status != GSP_OK), "a matrix or a refusal");
    if (matrix) check_matrix(matrix, choice);
    gsp_matrix_destroy(matrix);
    for (int i = 0; i < s.array_count; i++)
        free(s.arrays[i]);
    return 0;
}
