/* A pass (common/pass.h). A group takes a tile. In the updates a thread has the same few elements of every vector, so
 * it sees its own results. Then each team of 32 takes a dot product over the whole tile, and the team that comes last
 * for that product adds up the tiles' sums. No load has a guard, so those of a step are all in flight together. */
#include "hip/sums.h"

namespace GSP_GPU {
namespace {

constexpr int PER_THREAD = GSP_PASS_TILE / GROUP_THREADS;

/* sum += factor[v] vector[v], for those that are not NULL. Elements from `end` on repeat the last. */
template <typename T, int Count>
__device__ __forceinline__ void add_vectors(const T *const (&vector)[Count], const T (&factor)[Count],
                                            const T *stand_in, int end, T (&sum)[PER_THREAD]) {
    T element[Count][PER_THREAD];
    GSP_UNROLL
    for (int n = 0; n < Count * PER_THREAD; n++)
        element[n / PER_THREAD][n % PER_THREAD] =
            (vector[n / PER_THREAD]
                 ? vector[n / PER_THREAD]
                 : stand_in)[min(static_cast<int>(threadIdx.x) + n % PER_THREAD * GROUP_THREADS, end - 1)];
    GSP_UNROLL
    for (int n = 0; n < Count * PER_THREAD; n++)
        sum[n % PER_THREAD] +=
            factor[n / PER_THREAD] * (vector[n / PER_THREAD] ? element[n / PER_THREAD][n % PER_THREAD] : 0);
}

template <typename T>
__device__ __forceinline__ void update_tile(const gsp_pass &p, const gsp_update &update, bool removes, int64_t top) {
    constexpr int BATCH = 6;
    int end = static_cast<int>(gsp_min(p.length - top, GSP_PASS_TILE));
    T *to = static_cast<T *>(update.to) + top, sum[PER_THREAD] = {}, factor[GSP_PASS_TERMS];
    const T *terms[GSP_PASS_TERMS];
    double divisor[GSP_PASS_TERMS];
    GSP_UNROLL
    for (int t = 0; t < GSP_PASS_TERMS; t++)
        divisor[t] = p.sums[update.terms[t].divisor];
    GSP_UNROLL
    for (int t = 0; t < GSP_PASS_TERMS; t++) {
        terms[t] = update.terms[t].of ? static_cast<const T *>(update.terms[t].of) + top : nullptr;
        factor[t] = terms[t] ? static_cast<T>(gsp_coefficient(&update.terms[t], divisor[t])) : 0;
    }
    add_vectors(terms, factor, terms[0] ? terms[0] : to, end, sum);
    for (int first = 0; removes && first < p.basis_size; first += BATCH) {
        const T *basis[BATCH];
        T projection[BATCH];
        GSP_UNROLL
        for (int k = 0; k < BATCH; k++) {
            basis[k] =
                first + k < p.basis_size ? static_cast<const T *>(p.basis) + (first + k) * p.stride + top : nullptr;
            projection[k] = static_cast<T>(-p.sums[p.removed + min(first + k, p.basis_size - 1)]);
        }
        add_vectors(basis, projection, basis[0], end, sum);
    }
    GSP_UNROLL
    for (int n = 0; n < PER_THREAD; n++)
        if (static_cast<int>(threadIdx.x) + n * GROUP_THREADS < end) to[threadIdx.x + n * GROUP_THREADS] = sum[n];
}

template <typename T, bool Weighted>
__device__ __forceinline__ double dot_of_tile(const gsp_dot &dot, int64_t top, int end) {
    constexpr int BATCH = Weighted ? 8 : 16;
    const T *a = static_cast<const T *>(dot.a) + top, *b = static_cast<const T *>(dot.b) + top;
    double sum = 0, factor = dot.factor == 0 ? 1 : dot.factor;
    for (int first = static_cast<int>(threadIdx.x % WIDEST_TEAM); first < end; first += BATCH * WIDEST_TEAM) {
        T left[BATCH], right[BATCH], weight[BATCH];
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++) {
            int i = min(first + n * WIDEST_TEAM, end - 1);
            left[n] = a[i], right[n] = b[i], weight[n] = Weighted ? static_cast<const T *>(dot.weights)[top + i] : 1;
        }
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++) {
            double scaled = double{left[n]} * weight[n] * factor, other = double{right[n]} * weight[n] * factor;
            double more = sum + scaled * other;
            sum = first + n * WIDEST_TEAM < end ? more : sum;
        }
    }
    return sum_over_team(sum, WIDEST_TEAM);
}

template <typename T>
__global__ void GSP_WITHOUT_SPILLS(GROUP_THREADS) run_pass(gsp_pass p) {
    int64_t top = int64_t{blockIdx.x} * GSP_PASS_TILE, tiles = gridDim.x;
    GSP_UNROLL
    for (int u = 0; u < GSP_PASS_UPDATES; u++)
        if (p.updates[u].to) update_tile<T>(p, p.updates[u], u == 0 && p.removed, top);
    if (p.dot_count == 0) return;
    __syncthreads();

    int end = static_cast<int>(gsp_max(gsp_min(p.owned - top, GSP_PASS_TILE), 0)),
        team = static_cast<int>(threadIdx.x) / WIDEST_TEAM;
    bool leads = threadIdx.x % WIDEST_TEAM == 0;
    for (int n = team; n < p.dot_count; n += GROUP_THREADS / WIDEST_TEAM) {
        gsp_dot dot = {static_cast<const T *>(p.basis) + n * p.stride, p.projected, p.dots[0].weights, 0};
        GSP_UNROLL
        for (int listed = 0; listed < GSP_PASS_DOTS; listed++) /* indexing the arguments would copy them to the stack */
            if (listed == n && !p.projected) dot = p.dots[listed];
        double sum = dot.weights ? dot_of_tile<T, true>(dot, top, end) : dot_of_tile<T, false>(dot, top, end);
        if (leads) publish(p.partials + n * tiles + blockIdx.x, sum);
    }
    if (team >= p.dot_count || !arrives_last(p.arrivals + team, gridDim.x)) return;
    for (int n = team; n < p.dot_count; n += GROUP_THREADS / WIDEST_TEAM) {
        double sum = collect(p.partials + n * tiles, tiles, 1);
        if (leads) p.sums[p.slot + n] = sum;
    }
}

static_assert(GROUP_THREADS / WIDEST_TEAM == GSP_PASS_TEAMS, "a counter for each team");

} // namespace

error_t launch_pass(stream_t stream, const gsp_pass &pass) {
    return with_type(pass.type, [&](auto zero) {
        return launch_groups(run_pass<decltype(zero)>, gsp_divide_up(pass.length, GSP_PASS_TILE), GROUP_THREADS, 0,
                             stream, pass);
    });
}

} // namespace GSP_GPU
