/* A pass (common/pass.h). A group takes a tile, and a thread the same few elements of every vector, so it sees its own
 * updates. The group that finishes last adds up the tiles' partial sums, in an order that does not depend on which one
 * it is. */
#include "hip/launch.h"
#include "hip/ordering.h"

namespace GSP_GPU {
namespace {

constexpr int PER_THREAD = GSP_PASS_TILE / GROUP_THREADS, TEAM = 32;

/* Thread 0 gets the sum. `turn` alternates, so that one barrier a call is enough. */
__device__ __forceinline__ double sum_over_group(double value, int turn) {
    __shared__ double sums[2][GROUP_THREADS / TEAM];
    value = sum_over_team(value, TEAM);
    if (threadIdx.x % TEAM == 0) sums[turn % 2][threadIdx.x / TEAM] = value;
    __syncthreads();
    for (int team = 1; team < GROUP_THREADS / TEAM && threadIdx.x == 0; team++)
        value += sums[turn % 2][team];
    return value;
}

template <typename T>
__device__ __forceinline__ void add_vector(const void *vector, int64_t first, int64_t end, double factor,
                                           T (&sum)[PER_THREAD]) {
    GSP_UNROLL
    for (int n = 0; n < PER_THREAD; n++)
        if (first + n * GROUP_THREADS < end)
            sum[n] += static_cast<T>(factor) * static_cast<const T *>(vector)[first + n * GROUP_THREADS];
}

template <typename T>
__device__ __forceinline__ double dot_part(const gsp_dot &dot, int64_t first, int64_t end) {
    const T *a = static_cast<const T *>(dot.a), *b = static_cast<const T *>(dot.b),
            *weights = static_cast<const T *>(dot.weights);
    double sum = 0, factor = dot.factor == 0 ? 1 : dot.factor;
    GSP_UNROLL
    for (int n = 0; n < PER_THREAD; n++) {
        int64_t i = first + n * GROUP_THREADS;
        if (i >= end) continue;
        double left = a[i], right = b[i], weight = weights ? weights[i] : 1;
        sum += (left * weight * factor) * (right * weight * factor);
    }
    return sum;
}

template <typename T>
__global__ void __launch_bounds__(GROUP_THREADS) run_pass(gsp_pass p) {
    int64_t first = int64_t{blockIdx.x} * GSP_PASS_TILE + threadIdx.x, tiles = gridDim.x;
    const T *basis = static_cast<const T *>(p.basis);
    GSP_UNROLL
    for (int u = 0; u < GSP_PASS_UPDATES; u++) {
        if (!p.updates[u].to) continue;
        T sum[PER_THREAD] = {};
        GSP_UNROLL
        for (int t = 0; t < GSP_PASS_TERMS; t++) {
            gsp_term term = p.updates[u].terms[t];
            if (term.of) add_vector(term.of, first, p.length, gsp_coefficient(&term, p.sums), sum);
        }
        for (int k = 0; u == 0 && p.removed && k < p.basis_size; k++)
            add_vector(basis + k * p.stride, first, p.length, -p.sums[p.removed + k], sum);
        GSP_UNROLL
        for (int n = 0; n < PER_THREAD; n++)
            if (first + n * GROUP_THREADS < p.length)
                static_cast<T *>(p.updates[u].to)[first + n * GROUP_THREADS] = sum[n];
    }
    if (p.dot_count == 0) return;

    for (int n = 0; n < p.dot_count; n++) {
        gsp_dot dot = {basis + n * p.stride, p.projected, p.dots[0].weights, 0};
        GSP_UNROLL
        for (int listed = 0; listed < GSP_PASS_DOTS; listed++) /* indexing the arguments would copy them to the stack */
            if (listed == n && !p.projected) dot = p.dots[listed];
        double sum = sum_over_group(dot_part<T>(dot, first, p.owned), n);
        if (threadIdx.x == 0) publish(p.partials + n * tiles + blockIdx.x, sum);
    }
    __shared__ bool is_last;
    if (threadIdx.x == 0) is_last = atomicInc(p.finished_tiles, gridDim.x - 1) == gridDim.x - 1;
    __syncthreads();
    if (!is_last) return;
    for (int n = 0; n < p.dot_count; n++) {
        double sum = 0;
        for (int64_t tile = threadIdx.x; tile < tiles; tile += GROUP_THREADS) {
            sum += await(p.partials + n * tiles + tile);
            withdraw(p.partials + n * tiles + tile);
        }
        sum = sum_over_group(sum, n);
        if (threadIdx.x == 0) p.sums[p.slot + n] = sum;
    }
}

} // namespace

error_t launch_pass(stream_t stream, const gsp_pass &pass) {
    return with_type(pass.type, [&](auto zero) {
        return launch_groups(run_pass<decltype(zero)>, gsp_divide_up(pass.length, GSP_PASS_TILE), GROUP_THREADS, 0,
                             stream, pass);
    });
}

} // namespace GSP_GPU
