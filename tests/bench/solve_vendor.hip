/* solve_hip PROBLEM, solve_cuda PROBLEM: the same solve written plainly on the vendor's bsrilu0, bsrsv and bsrmv, with
 * their analyses done once. Vector work is a kernel for each BLAS call that it would take, and dot products return to
 * the host. */
#include "systems.h"
#include "vendor.h"

#include <algorithm>
#include <cmath>
#ifdef GSP_FOR_CUDA
#include "cusparse_product.h"
#else
#include <rocsparse/rocsparse.h>
#endif

namespace {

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

    void analyse() {
        int bytes[3];
        must(cusparseCreate(&handle));
        must(cusparseCreateMatDescr(&general));
        multiply = m.block == 1 ? csr_product(handle, m, CUSPARSE_SPMV_CSR_ALG1) : bsr_product(handle, m);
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
        buffer = to_device<char>(nullptr, *std::max_element(bytes, bytes + 3));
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
    bench_matrix m;
    double *factors;
    rocsparse_handle handle = nullptr;
    rocsparse_mat_descr general = nullptr, side[2] = {};
    rocsparse_mat_info info = nullptr;
    void *buffer = nullptr;

    void analyse() {
        size_t bytes[3];
        must(rocsparse_create_handle(&handle));
        must(rocsparse_create_mat_descr(&general));
        must(rocsparse_create_mat_info(&info));
        must(rocsparse_dbsrilu0_buffer_size(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col, m.block, info,
                                            &bytes[2]));
        for (int upper = 0; upper < 2; upper++) {
            must(rocsparse_create_mat_descr(&side[upper]));
            must(rocsparse_set_mat_fill_mode(side[upper],
                                             upper ? rocsparse_fill_mode_upper : rocsparse_fill_mode_lower));
            must(rocsparse_set_mat_diag_type(side[upper],
                                             upper ? rocsparse_diag_type_non_unit : rocsparse_diag_type_unit));
            must(rocsparse_dbsrsv_buffer_size(handle, ROW, PLAIN, m.rows, m.count, side[upper], factors, m.ptr, m.col,
                                              m.block, info, &bytes[upper]));
        }
        buffer = to_device<char>(nullptr, *std::max_element(bytes, bytes + 3));
        must(rocsparse_dbsrilu0_analysis(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col, m.block, info,
                                         rocsparse_analysis_policy_reuse, POLICY, buffer));
        for (rocsparse_mat_descr triangle : side)
            must(rocsparse_dbsrsv_analysis(handle, ROW, PLAIN, m.rows, m.count, triangle, factors, m.ptr, m.col,
                                           m.block, info, rocsparse_analysis_policy_reuse, POLICY, buffer));
    }

    bool factor() const {
        int row;
        must(rocsparse_dbsrilu0(handle, ROW, m.rows, m.count, general, factors, m.ptr, m.col, m.block, info, POLICY,
                                buffer));
        return rocsparse_bsrilu0_zero_pivot(handle, info, &row) == rocsparse_status_success;
    }

    void sweep(int upper, const double *x, double *y) const {
        must(rocsparse_dbsrsv_solve(handle, ROW, PLAIN, m.rows, m.count, &one, side[upper], factors, m.ptr, m.col,
                                    m.block, info, x, y, POLICY, buffer));
    }

    void multiply(const double *x, double *y) const {
        must(rocsparse_dbsrmv(handle, ROW, PLAIN, m.rows, m.cols, m.count, &one, general, m.values, m.ptr, m.col,
                              m.block,
#if ROCSPARSE_VERSION_MAJOR >= 3
                              nullptr,
#endif
                              x, &zero, y));
    }
};
#endif

constexpr int THREADS = 256, MOST_DOT_GROUPS = 1024;

__global__ void axpby_kernel(int n, double alpha, const double *x, double beta, double *y) {
    int i = static_cast<int>(blockIdx.x * THREADS + threadIdx.x);
    if (i < n) y[i] = beta == 0 ? alpha * x[i] : alpha * x[i] + beta * y[i];
}

/* Without y, the sum of x. */
__global__ void dot_kernel(int n, const double *x, const double *y, double *sums) {
    __shared__ double shared[THREADS];
    double sum = 0;
    for (int64_t i = int64_t{blockIdx.x} * THREADS + threadIdx.x; i < n; i += int64_t{gridDim.x} * THREADS)
        sum += y ? x[i] * y[i] : x[i];
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        shared[threadIdx.x] = sum;
        __syncthreads();
        if (threadIdx.x < half) sum += shared[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

struct newton_step {
    bench_problem host;
    vendor_calls vendor;
    int n = host.csr.rows;
    double *b = to_device(host.rhs, n), *sums = to_device<double>(nullptr, MOST_DOT_GROUPS + 1);
    double *x = vector(), *r = vector(), *p = vector(), *v = vector(), *t = vector(), *y = vector(), *z = vector();

    double *vector() const {
        return to_device(host.y, n);
    }

    void axpby(double alpha, const double *from, double beta, double *to) const {
        axpby_kernel<<<(n + THREADS - 1) / THREADS, THREADS>>>(n, alpha, from, beta, to);
    }

    double dot(const double *first, const double *second) const {
        int groups = std::min((n + 4 * THREADS - 1) / (4 * THREADS), MOST_DOT_GROUPS);
        double sum;
        dot_kernel<<<groups, THREADS>>>(n, first, second, sums + 1);
        dot_kernel<<<1, THREADS>>>(groups, sums + 1, nullptr, sums);
        must(GPU(Memcpy)(&sum, sums, sizeof sum, GPU(MemcpyDeviceToHost)));
        return sum;
    }

    void precondition_and_multiply(const double *from, double *to) const {
        vendor.sweep(0, from, y);
        vendor.sweep(1, y, z);
        vendor.multiply(z, to);
    }

    /* b serves as the shadow residual. */
    int run(double tolerance) const {
        size_t bytes = sizeof(double) * vendor.m.count * vendor.m.block * vendor.m.block;
        must(GPU(MemcpyAsync)(vendor.m.values, host.bsr.values, bytes, GPU(MemcpyHostToDevice)));
        must(GPU(MemcpyAsync)(vendor.factors, vendor.m.values, bytes, GPU(MemcpyDeviceToDevice)));
        if (!vendor.factor()) return -1;
        must(GPU(MemsetAsync)(x, 0, sizeof(double) * n));
        axpby(1, b, 0, r);
        axpby(1, b, 0, p);
        double rho = dot(b, b), goal = tolerance * tolerance * rho;
        for (int iteration = 1; iteration <= BENCH_MOST_ITERATIONS && std::isfinite(rho); iteration++) {
            precondition_and_multiply(p, v);
            double alpha = rho / dot(b, v);
            axpby(alpha, z, 1, x);
            axpby(-alpha, v, 1, r);
            precondition_and_multiply(r, t);
            double omega = dot(t, r) / dot(t, t), old_rho = rho;
            axpby(omega, z, 1, x);
            axpby(-omega, t, 1, r);
            if (dot(r, r) <= goal) return iteration;
            rho = dot(b, r);
            axpby(-omega, v, 1, p);
            axpby(1, r, rho / old_rho * alpha / omega, p);
        }
        return -1;
    }

    const double *solution() const {
        must(GPU(Memcpy)(host.y, x, sizeof(double) * n, GPU(MemcpyDeviceToHost)));
        return host.y;
    }
};

} // namespace

int main(int argc, char **argv) {
    bench_problem p = bench_load(argc > 1 ? argv[1] : nullptr);
    if (!p.declares_blocks) return 0; /* cuSPARSE's block routines refuse scalars */
    size_t count = size_t(p.bsr.count) * p.bsr.block * p.bsr.block;
    const vendor_calls calls = {to_device(p.bsr), to_device(p.bsr.values, count)};
    newton_step s = {p, calls};
    must(GPU(HostRegister)(p.bsr.values, count * sizeof(double), 0));
    s.vendor.analyse();
    bench_solver solver = {
        vendor_calls::NAME,
        [](double tolerance, void *user) { return static_cast<newton_step *>(user)->run(tolerance); },
        [](void *user) { return static_cast<newton_step *>(user)->solution(); },
        [](double start, void * /*user*/) { return must(GPU(DeviceSynchronize)()), bench_now() - start; }, &s};
    bench_measure_solver(&p, &solver);
}
