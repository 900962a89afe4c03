/* The vendor's ILU(0), its two sweeps and its product, for a matrix on the device. */
#ifndef TESTS_BENCH_VENDOR_INCOMPLETE_H
#define TESTS_BENCH_VENDOR_INCOMPLETE_H

#include "vendor.h"

#include <algorithm>
#ifdef GSP_FOR_CUDA
#include "cusparse_product.h"
#else
#include <rocsparse/rocsparse.h>
#endif

#ifdef GSP_FOR_CUDA
struct vendor_calls {
    static constexpr const char *NAME = "cuSPARSE";
    static constexpr auto ROW = CUSPARSE_DIRECTION_ROW;
    static constexpr auto PLAIN = CUSPARSE_OPERATION_NON_TRANSPOSE;
    static constexpr auto POLICY = CUSPARSE_SOLVE_POLICY_USE_LEVEL;
    bench_matrix m;
    double *factors;
    cusparseHandle_t handle = nullptr;
    cusparseMatDescr_t general = nullptr, side[2] = {};
    bsrilu02Info_t factoring = nullptr;
    bsrsv2Info_t solving[2] = {};
    void *buffer = nullptr;
    vendor_product multiply = nullptr;

    /* These routines refuse scalars. */
    static bool takes(const bench_matrix &matrix) {
        return matrix.block > 1;
    }

    void start() {
        must(cusparseCreate(&handle));
        must(cusparseCreateMatDescr(&general));
        multiply = bsr_product(handle, m);
    }

    void analyse() {
        int bytes[3];
        must(cusparseCreateBsrilu02Info(&factoring));
        must(cusparseDbsrilu02_bufferSize(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col, m.block,
                                          factoring, &bytes[2]));
        for (int upper = 0; upper < 2; upper++) {
            must(cusparseCreateMatDescr(&side[upper]));
            must(cusparseSetMatFillMode(side[upper], upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER));
            must(cusparseSetMatDiagType(side[upper], upper ? CUSPARSE_DIAG_TYPE_NON_UNIT : CUSPARSE_DIAG_TYPE_UNIT));
            must(cusparseCreateBsrsv2Info(&solving[upper]));
            must(cusparseDbsrsv2_bufferSize(handle, ROW, PLAIN, m.rows, m.count, side[upper], factors, m.ptr, m.col,
                                            m.block, solving[upper], &bytes[upper]));
        }
        if (!buffer) buffer = to_device<char>(nullptr, *std::max_element(bytes, bytes + 3));
        must(cusparseDbsrilu02_analysis(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col, m.block,
                                        factoring, POLICY, buffer));
        for (int upper = 0; upper < 2; upper++)
            must(cusparseDbsrsv2_analysis(handle, ROW, PLAIN, m.rows, m.count, side[upper], factors, m.ptr, m.col,
                                          m.block, solving[upper], POLICY, buffer));
    }

    bool factor() const {
        int row;
        must(cusparseDbsrilu02(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col, m.block, factoring, POLICY,
                               buffer));
        return cusparseXbsrilu02_zeroPivot(handle, factoring, &row) == CUSPARSE_STATUS_SUCCESS;
    }

    void sweep(int upper, const double *x, double *y) const {
        must(cusparseDbsrsv2_solve(handle, ROW, PLAIN, m.rows, m.count, &one, side[upper], factors, m.ptr, m.col,
                                   m.block, solving[upper], x, y, POLICY, buffer));
    }
};
#else
struct vendor_calls {
    static constexpr const char *NAME = "rocSPARSE";
    static constexpr auto ROW = rocsparse_direction_row;
    static constexpr auto PLAIN = rocsparse_operation_none;
    static constexpr auto POLICY = rocsparse_solve_policy_auto;
    static constexpr auto REUSE = rocsparse_analysis_policy_reuse;
    bench_matrix m;
    double *factors;
    rocsparse_handle handle = nullptr;
    rocsparse_mat_descr general = nullptr, side[2] = {};
    rocsparse_mat_info info = nullptr;
    void *buffer = nullptr;

    static bool takes(const bench_matrix & /*matrix*/) {
        return true;
    }

    void start() {
        size_t bytes[3];
        must(rocsparse_create_handle(&handle));
        must(rocsparse_create_mat_descr(&general));
        must(rocsparse_create_mat_info(&info));
        must(m.block == 1 ? rocsparse_dcsrilu0_buffer_size(handle, m.rows, m.count, general, factors, m.ptr, m.col,
                                                           info, &bytes[2])
                          : rocsparse_dbsrilu0_buffer_size(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col,
                                                           m.block, info, &bytes[2]));
        for (int upper = 0; upper < 2; upper++) {
            must(rocsparse_create_mat_descr(&side[upper]));
            must(rocsparse_set_mat_fill_mode(side[upper],
                                             upper ? rocsparse_fill_mode_upper : rocsparse_fill_mode_lower));
            must(rocsparse_set_mat_diag_type(side[upper],
                                             upper ? rocsparse_diag_type_non_unit : rocsparse_diag_type_unit));
            must(m.block == 1 ? rocsparse_dcsrsv_buffer_size(handle, PLAIN, m.rows, m.count, side[upper], factors,
                                                             m.ptr, m.col, info, &bytes[upper])
                              : rocsparse_dbsrsv_buffer_size(handle, ROW, PLAIN, m.rows, m.count, side[upper], factors,
                                                             m.ptr, m.col, m.block, info, &bytes[upper]));
        }
        buffer = to_device<char>(nullptr, *std::max_element(bytes, bytes + 3));
    }

    void analyse() {
        must(rocsparse_create_mat_info(&info));
        must(m.block == 1 ? rocsparse_dcsrilu0_analysis(handle, m.rows, m.count, general, factors, m.ptr, m.col, info,
                                                        REUSE, POLICY, buffer)
                          : rocsparse_dbsrilu0_analysis(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col,
                                                        m.block, info, REUSE, POLICY, buffer));
        for (rocsparse_mat_descr triangle : side)
            must(m.block == 1 ? rocsparse_dcsrsv_analysis(handle, PLAIN, m.rows, m.count, triangle, factors, m.ptr,
                                                          m.col, info, REUSE, POLICY, buffer)
                              : rocsparse_dbsrsv_analysis(handle, ROW, PLAIN, m.rows, m.count, triangle, factors, m.ptr,
                                                          m.col, m.block, info, REUSE, POLICY, buffer));
    }

    bool factor() const {
        int row;
        must(m.block == 1
                 ? rocsparse_dcsrilu0(handle, m.rows, m.count, general, factors, m.ptr, m.col, info, POLICY, buffer)
                 : rocsparse_dbsrilu0(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col, m.block, info,
                                      POLICY, buffer));
        return (m.block == 1 ? rocsparse_csrilu0_zero_pivot : rocsparse_bsrilu0_zero_pivot)(handle, info, &row) ==
               rocsparse_status_success;
    }

    void sweep(int upper, const double *x, double *y) const {
        must(m.block == 1 ? rocsparse_dcsrsv_solve(handle, PLAIN, m.rows, m.count, &one, side[upper], factors, m.ptr,
                                                   m.col, info, x, y, POLICY, buffer)
                          : rocsparse_dbsrsv_solve(handle, ROW, PLAIN, m.rows, m.count, &one, side[upper], factors,
                                                   m.ptr, m.col, m.block, info, x, y, POLICY, buffer));
    }

    void multiply(const double *x, double *y) const {
        must(m.block == 1 ? rocsparse_dcsrmv(handle, PLAIN, m.rows, m.cols, m.count, &one, general, m.values, m.ptr,
                                             m.col, nullptr, x, &zero, y)
                          : rocsparse_dbsrmv(handle, ROW, PLAIN, m.rows, m.cols, m.count, &one, general, m.values,
                                             m.ptr, m.col, m.block,
#if ROCSPARSE_VERSION_MAJOR >= 3
                                             nullptr,
#endif
                                             x, &zero, y));
    }
};
#endif

#endif
