/* Launching kernels, and the launchers that the kernel files export. Counts are positive. */
#ifndef GSP_KERNELS_HIP_LAUNCH_H
#define GSP_KERNELS_HIP_LAUNCH_H

#include "hip/team.h"

#include "common/items.h"
#include "common/pass.h"

#include <type_traits>

namespace GSP_GPU {

constexpr int GROUP_THREADS = 256;

/* HIP limits a grid to 2^32 threads, so a kernel that may have more work strides through it. */
constexpr int64_t MOST_GROUPS = (int64_t{1} << 32) / GROUP_THREADS - 1;

__device__ inline int64_t thread_in_grid() {
    return int64_t{blockIdx.x} * GROUP_THREADS + threadIdx.x;
}

__device__ inline int64_t threads_in_grid() {
    return int64_t{gridDim.x} * GROUP_THREADS;
}

/* Every thread of the team gets the same bits. */
template <typename T>
__device__ inline T sum_over_team(T value, unsigned width) {
    for (unsigned distance = width / 2; distance > 0; distance /= 2)
        value += exchange_in_team(value, distance, width);
    return value;
}

template <typename T>
__device__ inline T max_over_team(T value, unsigned width) {
    for (unsigned distance = width / 2; distance > 0; distance /= 2)
        value = max(value, exchange_in_team(value, distance, width));
    return value;
}

/* Finds where each key belongs among `count` > 0 sorted ones, or the last of them. `place` starts as 0. The searches
 * take their steps together, so that their loads overlap. */
template <int Keys>
__device__ __forceinline__ void search_together(const int32_t *sorted, int32_t count, const int32_t (&key)[Keys],
                                                int32_t (&place)[Keys]) {
    for (; count > 1; count -= count / 2) {
        GSP_UNROLL
        for (int n = 0; n < Keys; n++)
            place[n] += sorted[place[n] + count / 2 - 1] < key[n] ? count / 2 : 0;
    }
}

/* Copies rows top... of columns left... of m to panel[column][row], with zeros beyond its edges. The group's threads
 * read along whichever dimension is contiguous. A panel's rows have one spare element, against bank conflicts. */
template <int Threads = GROUP_THREADS, typename T, int Depth, int Pitch>
__device__ __forceinline__ void share_panel(const gsp_strided &m, int64_t top, int64_t left, T (&panel)[Depth][Pitch]) {
    constexpr int HEIGHT = Pitch - 1;
    bool by_column = m.row_stride == 1;
    int thread = static_cast<int>(threadIdx.x), i = by_column ? thread % HEIGHT : thread / Depth,
        j = by_column ? thread / HEIGHT : thread % Depth;
    int down = by_column ? 0 : Threads / Depth, across = by_column ? Threads / HEIGHT : 0;
    int rows = static_cast<int>(gsp_min(m.rows - top, HEIGHT)), cols = static_cast<int>(gsp_min(m.cols - left, Depth));
    const T *corner = static_cast<const T *>(m.data) + top * m.row_stride + left * m.col_stride;
    T own[HEIGHT * Depth / Threads];
    GSP_UNROLL
    for (int n = 0; n < HEIGHT * Depth / Threads; n++) /* beyond an edge it reads the edge, so no load has a guard */
        own[n] = corner[min(i + n * down, rows - 1) * m.row_stride + min(j + n * across, cols - 1) * m.col_stride];
    GSP_UNROLL
    for (int n = 0; n < HEIGHT * Depth / Threads; n++, i += down, j += across)
        panel[j][i] = i < rows && j < cols ? own[n] : 0;
}

/* Returns this launch's own error, where the <<<>>> form would mix in the caller's earlier ones. */
template <typename... Args>
error_t launch_groups(void (*kernel)(Args...), int64_t groups, int threads, size_t shared_bytes, stream_t stream,
                      std::common_type_t<Args>... args) {
    void *addresses[] = {&args...};
    dim3 grid(static_cast<unsigned>(gsp_min(groups, MOST_GROUPS)));
    return GPU(LaunchKernel)(reinterpret_cast<const void *>(kernel), grid, dim3(threads), addresses, shared_bytes,
                             stream);
}

template <typename... Args>
error_t launch(void (*kernel)(Args...), int64_t threads, stream_t stream, std::common_type_t<Args>... args) {
    return launch_groups(kernel, gsp_divide_up(threads, GROUP_THREADS), GROUP_THREADS, 0, stream, args...);
}

/* Calls a generic lambda with the block size as a std::integral_constant. */
template <int Size = GSP_MAX_PACKED_BLOCK, typename F>
error_t with_block_size(int size, F function) {
    if constexpr (Size > 1)
        if (size != Size) return with_block_size<Size - 1>(size, function);
    return function(std::integral_constant<int, Size>{});
}

template <typename F>
error_t with_flag(bool flag, F function) {
    return flag ? function(std::true_type{}) : function(std::false_type{});
}

/* The typed functions of kernels/common, as overloads for templates to call. */
#define GSP_TEMPLATE "hip/overloads.inc"
#include "common/each_type.h"

error_t launch_item(stream_t stream, gsp_item item, gsp_type type, int64_t count, const void *args);
error_t launch_multiply_dia(stream_t stream, const multiply_diagonals_args &args);
error_t launch_multiply_rows(stream_t stream, const gsp_rows &rows, const gsp_long_rows &long_rows,
                             const gsp_blocks &blocks, const gsp_product &product);
error_t launch_multiply_dense(stream_t stream, const gsp_strided &matrix, const gsp_product &product);
error_t launch_multiply_packed(stream_t stream, const gsp_packed &packed, const gsp_product &product);
error_t launch_repack(stream_t stream, const gsp_packed &packed, const gsp_pack_source &source);

/* Both need room for this many partial results. */
constexpr int MOST_PARTIALS = 1024;
error_t launch_reduce(stream_t stream, const reduce_values_args &args, gsp_type type, void *result);
error_t launch_average_diagonals(stream_t stream, const average_diagonal_args &args, gsp_type type,
                                 gsp_partial *partials);

/* `work` has room for gemm_parts copies of c, if there are several. */
int gemm_parts(const gsp_gemm &gemm, int units);
error_t launch_gemm(stream_t stream, const gsp_gemm &gemm, int parts, void *work);

error_t launch_multiply_tiles(stream_t stream, const gsp_tile_product &product);
error_t launch_batch(stream_t stream, const gsp_batch_job &job);
error_t launch_pass(stream_t stream, const gsp_pass &pass);

} // namespace GSP_GPU
#endif
