/* spmv_hip PROBLEM, spmv_cuda PROBLEM: the vendor's library called directly, in each of its formats and with its own
 * analysis, and the device's copy bandwidth. */
#include "vendor.h"

#include <algorithm>
#include <vector>
#ifdef GSP_FOR_CUDA
#include "cusparse_product.h"
#else
#include <rocsparse/rocsparse.h>
#endif

namespace {

struct session {
    bench_problem host, device;

    void measure(const char *library, const char *variant, const std::function<void()> &call) const {
        measure_call(library, variant, call);
        must(GPU(Memcpy)(host.y, device.y, host.csr.rows * sizeof(double), GPU(MemcpyDeviceToHost)));
        bench_check(&host, host.y, 0, host.csr.rows);
    }
};

#ifdef GSP_FOR_CUDA
void measure_product(const session &s, const char *variant, const vendor_product &product) {
    s.measure("cuSPARSE", variant, [&] { product(s.device.x, s.device.y); });
}

#if CUSPARSE_VERSION >= 12100
/* Slices of 32 rows, each stored by column and padded with the column -1. */
void measure_sliced_ell(const session &s, cusparseHandle_t handle) {
    constexpr int HEIGHT = 32;
    const bench_matrix &m = s.host.csr;
    std::vector<int32_t> starts = {0}, col;
    std::vector<double> values;
    for (int top = 0; top < m.rows; top += HEIGHT) {
        for (int i = top; i < std::min(top + HEIGHT, m.rows); i++) {
            col.resize(std::max(col.size(), size_t(starts.back()) + size_t(m.ptr[i + 1] - m.ptr[i]) * HEIGHT), -1);
            values.resize(col.size());
            for (int k = m.ptr[i], at = starts.back() + i - top; k < m.ptr[i + 1]; k++, at += HEIGHT)
                col[at] = m.col[k], values[at] = m.values[k];
        }
        starts.push_back(int32_t(col.size()));
    }
    cusparseSpMatDescr_t a;
    must(cusparseCreateSlicedEll(&a, m.rows, m.cols, m.count, starts.back(), HEIGHT,
                                 to_device(starts.data(), starts.size()), to_device(col.data(), col.size()),
                                 to_device(values.data(), values.size()), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    measure_product(s, "sliced ell", generic_product(handle, a, m.rows, m.cols, CUSPARSE_SPMV_SELL_ALG1));
}
#endif

void measure_vendor(const session &s) {
    cusparseHandle_t handle;
    must(cusparseCreate(&handle));
    measure_product(s, "csr alg1", csr_product(handle, s.device.csr, CUSPARSE_SPMV_CSR_ALG1));
    measure_product(s, "csr alg2", csr_product(handle, s.device.csr, CUSPARSE_SPMV_CSR_ALG2));
#if CUSPARSE_VERSION >= 12100
    measure_sliced_ell(s, handle);
#endif
    if (!s.device.bsr.block) return;
    measure_product(s, "bsr", bsr_product(handle, s.device.bsr));
    measure_product(s, "bsrmv", legacy_bsr_product(handle, s.device.bsr));
}
#else
void measure_vendor(const session &s) {
    const bench_matrix &csr = s.device.csr, &bsr = s.device.bsr;
    const auto op = rocsparse_operation_none;
    rocsparse_handle handle;
    rocsparse_mat_descr general;
    rocsparse_mat_info adaptive;
    must(rocsparse_create_handle(&handle));
    must(rocsparse_create_mat_descr(&general));
    must(rocsparse_create_mat_info(&adaptive));
    must(rocsparse_dcsrmv_analysis(handle, op, csr.rows, csr.cols, csr.count, general, csr.values, csr.ptr, csr.col,
                                   adaptive));
    for (rocsparse_mat_info info : {adaptive, rocsparse_mat_info{}})
        s.measure("rocSPARSE", info ? "csr adaptive" : "csr", [&] {
            must(rocsparse_dcsrmv(handle, op, csr.rows, csr.cols, csr.count, &one, general, csr.values, csr.ptr,
                                  csr.col, info, s.device.x, &zero, s.device.y));
        });
    if (bsr.block)
        s.measure("rocSPARSE", "bsr", [&] {
            must(rocsparse_dbsrmv(handle, rocsparse_direction_row, op, bsr.rows, bsr.cols, bsr.count, &one, general,
                                  bsr.values, bsr.ptr, bsr.col, bsr.block,
#if ROCSPARSE_VERSION_MAJOR >= 3
                                  nullptr,
#endif
                                  s.device.x, &zero, s.device.y));
        });
}
#endif

} // namespace

int main(int argc, char **argv) {
    session s = {bench_load(argc > 1 ? argv[1] : nullptr), {}};
    const bench_matrix &m = s.host.csr;
    s.device = {to_device(m), to_device(s.host.bsr), false, to_device(s.host.x, m.cols), to_device(s.host.y, m.rows),
                nullptr};
    measure_vendor(s);
    size_t half = (size_t{0} + m.count + m.rows + m.cols) / 2; /* a copy moves them twice */
    double *copy = to_device<double>(nullptr, 2 * half);
    measure_call("floor", "read",
                 [&] { must(GPU(MemcpyAsync)(copy, copy + half, half * sizeof *copy, GPU(MemcpyDeviceToDevice))); });
}
