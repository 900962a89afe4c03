/* solve_hip PROBLEM, solve_cuda PROBLEM: the same solve written plainly on the vendor's ILU(0), sweeps and product,
 * with their analyses done once. Vector work is a kernel for each BLAS call that it would take, and dot products return
 * to the host. */
#include "systems.h"
#include "vendor_incomplete.h"

#include <algorithm>
#include <cmath>

namespace {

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
        must(GPU(MemcpyAsync)(vendor.m.values, (host.declares_blocks ? host.bsr : host.csr).values, bytes,
                              GPU(MemcpyHostToDevice)));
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
    const bench_matrix &m = p.declares_blocks ? p.bsr : p.csr;
    if (!vendor_calls::takes(m)) return 0;
    size_t count = size_t(m.count) * m.block * m.block;
    const vendor_calls calls = {to_device(m), to_device(m.values, count)};
    newton_step s = {p, calls};
    must(GPU(HostRegister)(m.values, count * sizeof(double), 0));
    s.vendor.start();
    s.vendor.analyse();
    bench_solver solver = {
        vendor_calls::NAME,
        [](double tolerance, void *user) { return static_cast<newton_step *>(user)->run(tolerance); },
        [](void *user) { return static_cast<newton_step *>(user)->solution(); },
        [](double start, void * /*user*/) { return must(GPU(DeviceSynchronize)()), bench_now() - start; }, &s};
    bench_measure_solver(&p, &solver);
}
