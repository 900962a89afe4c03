/* cuSPARSE's product in each of its formats, prepared as far as this release of CUDA allows. */
#ifndef TESTS_BENCH_CUSPARSE_PRODUCT_H
#define TESTS_BENCH_CUSPARSE_PRODUCT_H

#include "vendor.h"

#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

using vendor_product = std::function<void(const double *x, double *y)>;

inline vendor_product generic_product(cusparseHandle_t handle, cusparseSpMatDescr_t a, int64_t rows, int64_t cols,
                                      cusparseSpMVAlg_t algorithm) {
    const auto op = CUSPARSE_OPERATION_NON_TRANSPOSE;
    cusparseDnVecDescr_t from, to;
    size_t bytes;
    must(cusparseCreateDnVec(&from, cols, to_device<double>(nullptr, cols), CUDA_R_64F));
    must(cusparseCreateDnVec(&to, rows, to_device<double>(nullptr, rows), CUDA_R_64F));
    must(cusparseSpMV_bufferSize(handle, op, &one, a, from, &zero, to, CUDA_R_64F, algorithm, &bytes));
    void *buffer = to_device<char>(nullptr, bytes);
#if CUSPARSE_VERSION >= 12300
    if (algorithm == CUSPARSE_SPMV_CSR_ALG1 || algorithm == CUSPARSE_SPMV_CSR_ALG2)
        must(cusparseSpMV_preprocess(handle, op, &one, a, from, &zero, to, CUDA_R_64F, algorithm, buffer));
#endif
    return [=](const double *x, double *y) {
        must(cusparseDnVecSetValues(from, const_cast<double *>(x)));
        must(cusparseDnVecSetValues(to, y));
        must(cusparseSpMV(handle, op, &one, a, from, &zero, to, CUDA_R_64F, algorithm, buffer));
    };
}

inline vendor_product csr_product(cusparseHandle_t handle, const bench_matrix &m, cusparseSpMVAlg_t algorithm) {
    cusparseSpMatDescr_t a;
    must(cusparseCreateCsr(&a, m.rows, m.cols, m.count, m.ptr, m.col, m.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    return generic_product(handle, a, m.rows, m.cols, algorithm);
}

inline vendor_product legacy_bsr_product(cusparseHandle_t handle, const bench_matrix &m) {
    cusparseMatDescr_t general;
    must(cusparseCreateMatDescr(&general));
    return [=](const double *x, double *y) {
        must(cusparseDbsrmv(handle, CUSPARSE_DIRECTION_ROW, CUSPARSE_OPERATION_NON_TRANSPOSE, m.rows, m.cols, m.count,
                            &one, general, m.values, m.ptr, m.col, m.block, x, &zero, y));
    };
}

inline vendor_product bsr_product(cusparseHandle_t handle, const bench_matrix &m) {
#if CUSPARSE_VERSION >= 12603
    cusparseSpMatDescr_t a;
    must(cusparseCreateBsr(&a, m.rows, m.cols, m.count, m.block, m.block, m.ptr, m.col, m.values, CUSPARSE_INDEX_32I,
                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F, CUSPARSE_ORDER_ROW));
    return generic_product(handle, a, int64_t{m.rows} * m.block, int64_t{m.cols} * m.block, CUSPARSE_SPMV_BSR_ALG1);
#else
    return legacy_bsr_product(handle, m);
#endif
}

#endif
