/* Sums, dot products and norms (common/arithmetic.h), and the means of diagonals. Each thread takes several elements at
 * a time, and a group merges its threads' results in a fixed tree. Where a reduction has several groups, a second
 * launch merges theirs. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

constexpr int BATCH = 8;

__device__ __forceinline__ gsp_partial merge_over_team(gsp_reduction what, gsp_partial own, int width) {
    for (int distance = width / 2; distance > 0; distance /= 2) {
        auto fetch = [&](double value) { return exchange_in_team(value, distance, width); };
        gsp_merge_partial(what, {{fetch(own.total.sum), fetch(own.total.error)}, fetch(own.small), fetch(own.large)},
                          &own);
    }
    return own;
}

/* Thread 0 gets the result. */
__device__ __forceinline__ gsp_partial merge_over_group(gsp_reduction what, gsp_partial own) {
    constexpr int TEAMS = GROUP_THREADS / WIDEST_TEAM;
    __shared__ gsp_partial of_teams[TEAMS];
    own = merge_over_team(what, own, WIDEST_TEAM);
    __syncthreads();
    if (threadIdx.x % WIDEST_TEAM == 0) of_teams[threadIdx.x / WIDEST_TEAM] = own;
    __syncthreads();
    return merge_over_team(what, of_teams[threadIdx.x % TEAMS], TEAMS);
}

template <typename T>
struct whole_view {
    reduce_values_args r;
    T *result;

    __device__ reduce_values_args operands(int64_t /*number*/) const {
        return r;
    }
    __device__ void finish(int64_t /*number*/, gsp_partial all) const {
        *result = static_cast<T>(gsp_finish_partial(r.what, all));
    }
};

template <typename T>
struct each_diagonal {
    average_diagonal_args a;

    __device__ reduce_values_args operands(int64_t d) const {
        gsp_span rows = gsp_diagonal_rows(&a.dia, a.dia.offsets[d]);
        gsp_strided values = {const_cast<T *>(static_cast<const T *>(a.values)) +
                                  gsp_diagonal_origin(&a.dia, d, a.dia.offsets[d]) + rows.begin,
                              rows.end - rows.begin, 1, 1, 0};
        return {GSP_REDUCE_SUM, false, values, values, nullptr};
    }

    __device__ void finish(int64_t d, gsp_partial all) const {
        static_cast<T *>(a.means)[d] =
            static_cast<T>(gsp_total_value(all.total) / static_cast<double>(gsp_max(operands(d).a.rows, 1)));
    }
};

/* What lies beyond the end repeats the last element and counts as 0, so that no load has a guard. */
template <typename T, bool IsVector>
__device__ __forceinline__ gsp_partial reduce_part(const reduce_values_args &r, int64_t part, int64_t parts) {
    gsp_partial own = {};
    for (int64_t count = r.a.rows * r.a.cols, first = part * GROUP_THREADS * BATCH + threadIdx.x; first < count;
         first += parts * GROUP_THREADS * BATCH) {
        T a[BATCH], b[BATCH];
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++) {
            int64_t k = gsp_min(first + n * GROUP_THREADS, count - 1), j = IsVector ? 0 : k / r.a.rows,
                    i = k - j * r.a.rows;
            a[n] = static_cast<const T *>(r.a.data)[i * r.a.row_stride + j * r.a.col_stride];
            b[n] = static_cast<const T *>(r.b.data)[i * r.b.row_stride + j * r.b.col_stride];
        }
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++)
            if (first + n * GROUP_THREADS >= count) a[n] = b[n] = 0;
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++)
            gsp_accumulate(r.what, r.exactly, a[n], b[n], &own);
    }
    return own;
}

/* Each of `count` reductions has `parts` groups. */
template <typename T, typename Source>
__global__ void GSP_WITHOUT_SPILLS(GROUP_THREADS)
    reduce_parts(Source source, int64_t count, int parts, gsp_partial *partials) {
    for (int64_t group = blockIdx.x; group < count * parts; group += gridDim.x) {
        reduce_values_args r = source.operands(group / parts);
        gsp_partial all = merge_over_group(r.what, r.a.cols == 1 ? reduce_part<T, true>(r, group % parts, parts)
                                                                 : reduce_part<T, false>(r, group % parts, parts));
        if (threadIdx.x == 0 && parts == 1) source.finish(group, all);
        if (threadIdx.x == 0 && parts > 1) partials[group] = all;
    }
}

template <typename Source>
__global__ void __launch_bounds__(GROUP_THREADS)
    merge_parts(Source source, gsp_reduction what, int parts, const gsp_partial *partials) {
    gsp_partial own = {};
    for (int part = static_cast<int>(threadIdx.x); part < parts; part += GROUP_THREADS)
        gsp_merge_partial(what, partials[blockIdx.x * parts + part], &own);
    own = merge_over_group(what, own);
    if (threadIdx.x == 0) source.finish(blockIdx.x, own);
}

template <typename T, typename Source>
error_t launch_reductions(stream_t stream, Source source, gsp_reduction what, int64_t count, int64_t length,
                          gsp_partial *partials) {
    constexpr int ROUNDS_FOR_ONE_GROUP = 2; /* which take less than a launch */
    int64_t rounds = gsp_divide_up(length, int64_t{GROUP_THREADS} * BATCH);
    int parts =
        static_cast<int>(rounds <= ROUNDS_FOR_ONE_GROUP ? 1 : gsp_max(gsp_min(rounds, MOST_PARTIALS / count), 1));
    error_t error =
        launch_groups(reduce_parts<T, Source>, count * parts, GROUP_THREADS, 0, stream, source, count, parts, partials);
    if (error != GPU(Success) || parts == 1) return error;
    return launch_groups(merge_parts<Source>, count, GROUP_THREADS, 0, stream, source, what, parts, partials);
}

} // namespace

error_t launch_reduce(stream_t stream, const reduce_values_args &args, gsp_type type, void *result) {
    return with_type(type, [&](auto zero) {
        using T = decltype(zero);
        return launch_reductions<T>(stream, whole_view<T>{args, static_cast<T *>(result)}, args.what, 1,
                                    args.a.rows * args.a.cols, args.partials);
    });
}

error_t launch_average_diagonals(stream_t stream, const average_diagonal_args &args, gsp_type type,
                                 gsp_partial *partials) {
    return with_type(type, [&](auto zero) {
        using T = decltype(zero);
        return launch_reductions<T>(stream, each_diagonal<T>{args}, GSP_REDUCE_SUM, args.dia.count, args.dia.rows,
                                    partials);
    });
}

} // namespace GSP_GPU
