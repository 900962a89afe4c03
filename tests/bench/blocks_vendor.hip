/* blocks_hip or blocks_cuda, then columns PROBLEM COLUMNS, or band ROWS DIAGONALS TERMS: the vendor's product with
 * several columns, and its SDDMM. A layout's name may come up several times; the least time counts. */
#include "cases.h"
#include "vendor.h"

#include <cstring>
#ifdef GSP_FOR_CUDA
#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>
#else
#include <rocsparse/rocsparse.h>
#endif

static double *random_on_device(int64_t count) {
    return to_device(bench_random(count), count);
}

#ifdef GSP_FOR_CUDA
static cusparseHandle_t make_handle() {
    cusparseHandle_t handle;
    must(cusparseCreate(&handle));
    return handle;
}

static cusparseSpMatDescr_t describe(const bench_matrix &m) {
    const auto index = CUSPARSE_INDEX_32I;
    cusparseSpMatDescr_t a;
    must(m.block == 1 ? cusparseCreateCsr(&a, m.rows, m.cols, m.count, m.ptr, m.col, m.values, index, index,
                                          CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F)
                      : cusparseCreateBsr(&a, m.rows, m.cols, m.count, m.block, m.block, m.ptr, m.col, m.values, index,
                                          index, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_ROW));
    return a;
}

static cusparseDnMatDescr_t random_matrix(int64_t rows, int64_t cols, bool by_row) {
    cusparseDnMatDescr_t m;
    must(cusparseCreateDnMat(&m, rows, cols, by_row ? cols : rows, random_on_device(rows * cols), CUDA_R_64F,
                             by_row ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
    return m;
}

/* Skips what cuSPARSE does not support: not every algorithm takes every layout. */
static void measure_spmm(cusparseHandle_t handle, cusparseSpMatDescr_t a, cusparseSpMMAlg_t algorithm,
                         cusparseDnMatDescr_t x, cusparseDnMatDescr_t y, const char *layout) {
    const auto op = CUSPARSE_OPERATION_NON_TRANSPOSE;
    size_t bytes = 0;
    cusparseStatus_t status =
        cusparseSpMM_bufferSize(handle, op, op, &one, a, x, &zero, y, CUDA_R_64F, algorithm, &bytes);
    void *buffer = to_device<char>(nullptr, bytes);
    auto multiply = [&] { return cusparseSpMM(handle, op, op, &one, a, x, &zero, y, CUDA_R_64F, algorithm, buffer); };
    if (status == CUSPARSE_STATUS_SUCCESS && algorithm != CUSPARSE_SPMM_BSR_ALG1)
        status = cusparseSpMM_preprocess(handle, op, op, &one, a, x, &zero, y, CUDA_R_64F, algorithm, buffer);
    if (status == CUSPARSE_STATUS_SUCCESS) status = multiply();
    if (status == CUSPARSE_STATUS_NOT_SUPPORTED) return;
    must(status);
    measure_call("cuSPARSE", layout, [&] { must(multiply()); });
}

static void measure_columns(cusparseHandle_t handle, const bench_problem &p, int columns) {
    bench_matrix csr = to_device(p.csr), bsr = to_device(p.bsr);
    for (bool by_row : {false, true}) {
        cusparseDnMatDescr_t x = random_matrix(csr.cols, columns, by_row), y = random_matrix(csr.rows, columns, by_row);
        const char *layout = by_row ? "by row" : "by column";
        for (cusparseSpMMAlg_t algorithm : {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3})
            measure_spmm(handle, describe(csr), algorithm, x, y, layout);
        if (bsr.block) measure_spmm(handle, describe(bsr), CUSPARSE_SPMM_BSR_ALG1, x, y, layout);
    }
}

static void measure_band(cusparseHandle_t handle, int rows, int diagonals, int terms) {
    const auto op = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const auto algorithm = CUSPARSE_SDDMM_ALG_DEFAULT;
    bench_matrix m = to_device(bench_make_band(rows, diagonals));
    for (bool by_row : {false, true}) {
        cusparseSpMatDescr_t c = describe(m);
        /* b is B^T, so it has the other order. */
        cusparseDnMatDescr_t a = random_matrix(rows, terms, by_row), b = random_matrix(terms, rows, !by_row);
        size_t bytes;
        must(cusparseSDDMM_bufferSize(handle, op, op, &one, a, b, &zero, c, CUDA_R_64F, algorithm, &bytes));
        void *buffer = to_device<char>(nullptr, bytes);
        must(cusparseSDDMM_preprocess(handle, op, op, &one, a, b, &zero, c, CUDA_R_64F, algorithm, buffer));
        measure_call("cuSPARSE", by_row ? "by row" : "by column",
                     [&] { must(cusparseSDDMM(handle, op, op, &one, a, b, &zero, c, CUDA_R_64F, algorithm, buffer)); });
    }
}
#else
static rocsparse_handle make_handle() {
    rocsparse_handle handle;
    must(rocsparse_create_handle(&handle));
    return handle;
}

/* X by row is X^T by column. These routines write Y by column only. */
static void measure_columns(rocsparse_handle handle, const bench_problem &p, int columns) {
    const auto plain = rocsparse_operation_none;
    bench_matrix m = to_device(p.declares_blocks ? p.bsr : p.csr);
    double *x = random_on_device(int64_t{p.csr.cols} * columns), *y = random_on_device(int64_t{p.csr.rows} * columns);
    rocsparse_mat_descr general;
    must(rocsparse_create_mat_descr(&general));
    for (rocsparse_operation op : {plain, rocsparse_operation_transpose}) {
        int ld = op == plain ? p.csr.cols : columns;
        measure_call("rocSPARSE", op == plain ? "by column" : "by row", [&] {
            must(m.block == 1
                     ? rocsparse_dcsrmm(handle, plain, op, m.rows, columns, m.cols, m.count, &one, general, m.values,
                                        m.ptr, m.col, x, ld, &zero, y, p.csr.rows)
                     : rocsparse_dbsrmm(handle, rocsparse_direction_row, plain, op, m.rows, columns, m.cols, m.count,
                                        &one, general, m.values, m.ptr, m.col, m.block, x, ld, &zero, y, p.csr.rows));
        });
    }
}

static void measure_band(rocsparse_handle handle, int rows, int diagonals, int terms) {
    const auto type = rocsparse_datatype_f64_r;
    const auto plain = rocsparse_operation_none;
    bench_matrix m = to_device(bench_make_band(rows, diagonals));
    rocsparse_spmat_descr c;
    must(rocsparse_create_csr_descr(&c, rows, rows, m.count, m.ptr, m.col, m.values, rocsparse_indextype_i32,
                                    rocsparse_indextype_i32, rocsparse_index_base_zero, type));
    for (bool by_row : {false, true}) {
        rocsparse_dnmat_descr a, b; /* b is B^T, so it has the other order */
        int ld = by_row ? terms : rows;
        size_t bytes;
        must(rocsparse_create_dnmat_descr(&a, rows, terms, ld, random_on_device(int64_t{rows} * terms), type,
                                          by_row ? rocsparse_order_row : rocsparse_order_column));
        must(rocsparse_create_dnmat_descr(&b, terms, rows, ld, random_on_device(int64_t{rows} * terms), type,
                                          by_row ? rocsparse_order_column : rocsparse_order_row));
        must(rocsparse_sddmm_buffer_size(handle, plain, plain, &one, a, b, &zero, c, type, rocsparse_sddmm_alg_default,
                                         &bytes));
        void *buffer = to_device<char>(nullptr, bytes);
        must(rocsparse_sddmm_preprocess(handle, plain, plain, &one, a, b, &zero, c, type, rocsparse_sddmm_alg_default,
                                        buffer));
        measure_call("rocSPARSE", by_row ? "by row" : "by column", [&] {
            must(
                rocsparse_sddmm(handle, plain, plain, &one, a, b, &zero, c, type, rocsparse_sddmm_alg_default, buffer));
        });
    }
}
#endif

int main(int argc, char **argv) {
    int last = bench_number(argc, argv, argc > 3 ? argc - 1 : argc);
    auto *handle = make_handle();
    if (strcmp(argv[1], "columns") == 0)
        measure_columns(handle, bench_load(argv[2]), last);
    else
        measure_band(handle, bench_number(argc, argv, 2), bench_number(argc, argv, 3), last);
}
