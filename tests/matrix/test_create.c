/* Descriptors, and what a matrix gives back. */
#include "support/sample.h"

#define MAKES_NOTHING(call, status, text)                                                                              \
    do {                                                                                                               \
        gsp_matrix *made = (gsp_matrix *)&made;                                                                        \
        FAILS(call, status, text);                                                                                     \
        assert_null(made);                                                                                             \
    } while (0)

static const double values[8] = {1, 2, 3, 4, 5, 6, 7, 8};
static const int32_t ptr[] = {0, 2, 3}, col[] = {0, 2, 1};
static const gsp_csr good_csr = {
    .rows = 2, .cols = 3, .entries = 3, .row_ptr = ptr, .col_index = col, .values = values};

#define CSR_FAILS(change, status, text)                                                                                \
    do {                                                                                                               \
        gsp_csr csr = good_csr;                                                                                        \
        change;                                                                                                        \
        MAKES_NOTHING(gsp_matrix_upload_csr(context, &csr, &made), status, text);                                      \
    } while (0)

static void bad_patterns_name_their_place(void **state) {
    CSR_FAILS(csr.col_index = ((int32_t[]){0, 2, 3}), GSP_ERROR_PATTERN,
              "col_index[2] is 3, in row 1, outside the range 0 to 2");
    CSR_FAILS(csr.col_index = ((int32_t[]){-1, 9, 1}), GSP_ERROR_PATTERN, "col_index[0] is -1, in row 0");
    CSR_FAILS((csr.col_index = NULL, csr.col_index64 = (int64_t[]){0, ((int64_t)1 << 32) + 1, 1}), GSP_ERROR_PATTERN,
              "is 4294967297");
    CSR_FAILS(csr.row_ptr = ((int32_t[]){1, 2, 3}), GSP_ERROR_PATTERN, "row_ptr[0] is 1, but index_base is 0");
    CSR_FAILS(csr.row_ptr = ((int32_t[]){0, 3, 2}), GSP_ERROR_PATTERN, "row_ptr[2] is 2, less than the 3");
    CSR_FAILS(csr.row_ptr = ((int32_t[]){0, 1, 2}), GSP_ERROR_PATTERN, "3 entries make it end at 3");
    CSR_FAILS(csr.row_ptr = ((int32_t[]){0, 2, 4}), GSP_ERROR_PATTERN, "row_ptr[2] is 4");
    CSR_FAILS(csr.index_base = 1, GSP_ERROR_PATTERN, "row_ptr[0] is 0");
    CSR_FAILS((csr.index_base = 1, csr.row_ptr = (int32_t[]){1, 3, 4}), GSP_ERROR_PATTERN,
              "is 0, in row 1, outside the range 1 to 3");
    CSR_FAILS(csr.cols = 0, GSP_ERROR_PATTERN, "col_index[0]");
    gsp_coo coo = {.rows = 2, .cols = 3, .entries = 3, .row_index = col, .col_index = col, .values = values};
    MAKES_NOTHING(gsp_matrix_upload_coo(context, &coo, &made), GSP_ERROR_PATTERN, "row_index[1] is 2");
    gsp_dia dia = {.rows = 2, .cols = 2, .diagonals = 1, .offsets64 = (int64_t[]){(int64_t)1 << 40}, .values = values};
    MAKES_NOTHING(gsp_matrix_upload_dia(context, &dia, &made), GSP_ERROR_PATTERN, "offsets[0]");
}

static void bad_descriptors_name_their_field(void **state) {
    CSR_FAILS(csr.rows = -1, GSP_ERROR_ARGUMENT, "rows is negative");
    CSR_FAILS(csr.row_ptr = NULL, GSP_ERROR_ARGUMENT, "row_ptr is NULL");
    CSR_FAILS(csr.col_index = NULL, GSP_ERROR_ARGUMENT, "col_index is NULL");
    CSR_FAILS(csr.values = NULL, GSP_ERROR_ARGUMENT, "values is NULL");
    CSR_FAILS(csr.values_float = (float[3]){0}, GSP_ERROR_ARGUMENT, "both values and values_float");
    CSR_FAILS(csr.row_ptr64 = (int64_t[3]){0}, GSP_ERROR_ARGUMENT, "both row_ptr and row_ptr64");
    CSR_FAILS(csr.type = GSP_FLOAT, GSP_ERROR_ARGUMENT, "set values_float");
    CSR_FAILS(csr.type = (gsp_type)9, GSP_ERROR_ARGUMENT, "unknown type");
    CSR_FAILS(csr.memory = (gsp_memory)9, GSP_ERROR_ARGUMENT, "unknown memory");
    CSR_FAILS(csr.index_base = 2, GSP_ERROR_ARGUMENT, "index_base");
    CSR_FAILS(csr.reserved[3] = 1, GSP_ERROR_ARGUMENT, "reserved");
    MAKES_NOTHING(gsp_matrix_upload_csr(NULL, &good_csr, &made), GSP_ERROR_ARGUMENT, "context is NULL");
    MAKES_NOTHING(gsp_matrix_upload_csr(context, NULL, &made), GSP_ERROR_ARGUMENT, "csr is NULL");
    FAILS(gsp_matrix_upload_csr(context, &good_csr, NULL), GSP_ERROR_ARGUMENT, "matrix is NULL");

    gsp_bsr bsr = {.block_rows = 1,
                   .block_cols = 3,
                   .blocks = 2,
                   .block_size = 2,
                   .row_ptr = ptr,
                   .col_index = col,
                   .values = values};
    MAKES_NOTHING(gsp_matrix_upload_bsr(context, &bsr, &made), GSP_ERROR_ARGUMENT, "block_order has no default");
    bsr.block_order = GSP_ROW_MAJOR;
    bsr.cols = 4;
    MAKES_NOTHING(gsp_matrix_upload_bsr(context, &bsr, &made), GSP_ERROR_ARGUMENT, "cols is 4");
    bsr.block_size = 0;
    MAKES_NOTHING(gsp_matrix_upload_bsr(context, &bsr, &made), GSP_ERROR_ARGUMENT, "block_size is 0");

    gsp_dia dia = {.rows = 4, .cols = 4, .diagonals = 1, .offsets = col, .values = values, .stride = 3};
    MAKES_NOTHING(gsp_matrix_upload_dia(context, &dia, &made), GSP_ERROR_ARGUMENT, "stride is 3");
    dia.column_aligned = true;
    dia.row_factor = 2;
    MAKES_NOTHING(gsp_matrix_upload_dia(context, &dia, &made), GSP_ERROR_ARGUMENT, "row_factor");
    MAKES_NOTHING(gsp_matrix_upload_dense(context, gsp_host_matrix(values, 4, 2, 3), &made), GSP_ERROR_ARGUMENT,
                  "ld is 3");
}

static void *refuse_and_note(size_t bytes, void *user) {
    size_t *largest = user;
    if (bytes > *largest) *largest = bytes;
    return bytes > 1 << 24 ? NULL : aligned_alloc(64, (bytes + 63) / 64 * 64);
}

static void release(void *memory, size_t bytes, void *user) {
    free(memory);
}

static void sizes_past_the_limits_are_refused(void **state) {
    CSR_FAILS(csr.entries = (int64_t)1 << 31, GSP_ERROR_LIMIT, "entries is 2147483648");
    CSR_FAILS(csr.cols = (int64_t)1 << 31, GSP_ERROR_LIMIT, "cols is 2147483648");
    gsp_bsr bsr = {.block_rows = 1 << 30, .block_cols = 1, .block_size = 2, .block_order = GSP_ROW_MAJOR};
    MAKES_NOTHING(gsp_matrix_upload_bsr(context, &bsr, &made), GSP_ERROR_LIMIT, "block_rows * block_size");
    MAKES_NOTHING(gsp_matrix_upload_dense(context, gsp_host_matrix(values, INT32_MAX, INT32_MAX, 0), &made),
                  GSP_ERROR_LIMIT, "too large");
}

/* 2097153 blocks of 32 x 32 are just over 2^31 values. */
static void the_size_of_the_values_does_not_wrap_round(void **state) {
    if (on_gpu()) SKIP("its allocator gives host memory");
    enum {
        BLOCKS = 2097153
    };
    size_t largest = 0;
    OK(gsp_context_set_allocator(context,
                                 &(gsp_allocator){.allocate = refuse_and_note, .release = release, .user = &largest}));
    gsp_bsr bsr = {.block_rows = 1,
                   .block_cols = 1,
                   .blocks = BLOCKS,
                   .block_size = 32,
                   .block_order = GSP_ROW_MAJOR,
                   .row_ptr = (int32_t[]){0, BLOCKS},
                   .col_index = NEW(int32_t, BLOCKS),
                   .values = values};
    MAKES_NOTHING(gsp_matrix_upload_bsr(context, &bsr, &made), GSP_ERROR_MEMORY, "no memory");
    assert_int_equal(largest, (size_t)BLOCKS * 1024 * sizeof(double));
}

static void same_indices(const int32_t *actual, const int32_t *expected, int64_t count) {
    assert_int_equal(actual != NULL, expected != NULL);
    if (actual && count) assert_memory_equal(actual, expected, (size_t)count * sizeof *actual);
}

static void download_returns_the_callers_order(void **state) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        seed_random(seed);
        sample s = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), (gsp_type)(seed / 5 % 2));
        gsp_matrix *matrix = make_matrix(&s, random_variant());
        OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_FORCE));
        sample back = download_sample(matrix);
        assert_true(back.format == s.format && back.type == s.type && back.rows == s.rows && back.cols == s.cols);
        assert_true(back.count == s.count && back.block == s.block && back.stride == s.stride);
        same_indices(back.ptr, s.ptr, info_of(matrix).block_rows + 1);
        same_indices(back.row, s.row, s.count);
        same_indices(back.col, s.col, s.count);
        same_indices(back.offsets, s.offsets, s.count);
        SAME(back.values, s.format == GSP_FORMAT_DENSE ? dense_of(&s, GSP_NORMAL) : s.values, s.value_count);
        gsp_matrix_destroy(matrix);
    }
}

static void download_restates_indices(void **state) {
    gsp_matrix *matrix;
    int64_t wide_ptr[3];
    int32_t narrow_col[3];
    OK(gsp_matrix_upload_csr(context, &good_csr, &matrix));
    OK(gsp_matrix_download(matrix, &(gsp_download){.row_ptr64 = wide_ptr, .col_index = narrow_col, .index_base = 1}));
    assert_memory_equal(wide_ptr, ((int64_t[]){1, 3, 4}), sizeof wide_ptr);
    assert_memory_equal(narrow_col, ((int32_t[]){1, 3, 2}), sizeof narrow_col);
    FAILS(gsp_matrix_download(matrix, &(gsp_download){.offsets = narrow_col}), GSP_ERROR_ARGUMENT, "has no offsets");
    FAILS(gsp_matrix_download(matrix, &(gsp_download){.values = to_host(values, 2, GSP_DOUBLE)}), GSP_ERROR_ARGUMENT,
          "stores 3 x 1");
    gsp_matrix_destroy(matrix);
}

static void wrapping_borrows_the_arrays(void **state) {
    gsp_csr csr = good_csr;
    csr.row_ptr = bytes_to_device(ptr, sizeof ptr, 12);
    csr.col_index = bytes_to_device(col, sizeof col, 4);
    csr.values = bytes_to_device(values, 3 * sizeof *values, 40);
    csr.memory = GSP_DEVICE;
    gsp_matrix *matrix;
    gsp_matrix_arrays arrays;
    OK(gsp_matrix_wrap_csr(context, &csr, &matrix));
    OK(gsp_matrix_get_arrays(matrix, &arrays));
    assert_true(arrays.row_ptr == csr.row_ptr && arrays.col_index == csr.col_index && arrays.values.data == csr.values);
    assert_true(info_of(matrix).wrapped && info_of(matrix).total_bytes == 0);

    double y[2];
    OK(gsp_dense_copy(context, gsp_host_vector(values + 3, 3), gsp_device_vector(csr.values, 3)));
    OK(gsp_spmv(matrix, GSP_NORMAL, 1, gsp_host_vector(((double[]){1, 1, 1}), 3), 0, gsp_host_vector(y, 2)));
    EQUAL(y, 9, 6);
    gsp_matrix_destroy(matrix);
    EQUAL(from_view(gsp_device_vector(csr.values, 3)), 4, 5, 6);
    if (on_gpu())
        MAKES_NOTHING(gsp_matrix_wrap_csr(context, &good_csr, &made), GSP_ERROR_ARGUMENT, "only device arrays");
}

static void dense_matrices_may_have_gaps(void **state) {
    gsp_dense views[] = {gsp_host_matrix(values, 2, 2, 5),
                         gsp_device_matrix((double *)to_device(values, 7, GSP_DOUBLE).data, 2, 2, 5)};
    for (int wrap = 0; wrap < 2; wrap++) {
        gsp_matrix *matrix;
        double y[2];
        OK((wrap ? gsp_matrix_wrap_dense : gsp_matrix_upload_dense)(context, views[wrap], &matrix));
        OK(gsp_spmv(matrix, GSP_NORMAL, 1, gsp_host_vector(((double[]){1, 10}), 2), 0, gsp_host_vector(y, 2)));
        EQUAL(y, 61, 72);
        OK(gsp_spmv(matrix, GSP_TRANSPOSE, 1, gsp_host_vector(((double[]){1, 10}), 2), 0, gsp_host_vector(y, 2)));
        EQUAL(y, 21, 76);
        gsp_matrix_destroy(matrix);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_patterns_name_their_place),
        cmocka_unit_test(bad_descriptors_name_their_field),
        cmocka_unit_test(sizes_past_the_limits_are_refused),
        cmocka_unit_test(the_size_of_the_values_does_not_wrap_round),
        cmocka_unit_test(download_returns_the_callers_order),
        cmocka_unit_test(download_restates_indices),
        cmocka_unit_test(wrapping_borrows_the_arrays),
        cmocka_unit_test(dense_matrices_may_have_gaps),
    };
    return RUN_TESTS(tests);
}
