/* Launching kernels, and the launchers that the kernel files export. Counts are positive. */
#ifndef GSP_KERNELS_HIP_LAUNCH_H
#define GSP_KERNELS_HIP_LAUNCH_H

#include "hip/team.h"

#include "common/incomplete.h"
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
__device__ inline T sum_over_team(T value, int width) {
    for (int distance = width / 2; distance > 0; distance /= 2)
        value += exchange_in_team(value, distance, width);
    return value;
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
    const T *from = static_cast<const T *>(m.data) + (top + i) * m.row_stride + (left + j) * m.col_stride;
    GSP_UNROLL
    for (int n = 0; n < HEIGHT * Depth / Threads;
         n++, i += down, j += across, from += down * m.row_stride + across * m.col_stride)
        panel[j][i] = i < rows && j < cols ? *from : 0;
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

/* The typed functions of kernels/common, as overloads for templates to call. */
#define GSP_TEMPLATE "hip/overloads.inc"
#include "common/each_type.h"

error_t launch_item(stream_t stream, gsp_item item, gsp_type type, int64_t count, const void *args);
error_t launch_multiply_rows(stream_t stream, const gsp_rows &rows, const gsp_blocks &blocks,
                             const gsp_product &product);
error_t launch_multiply_dense(stream_t stream, const gsp_strided &matrix, const gsp_product &product);
error_t launch_multiply_packed(stream_t stream, const gsp_packed &packed, const gsp_product &product);
error_t launch_repack(stream_t stream, const gsp_packed &packed, const gsp_pack_source &source);
error_t launch_gemm(stream_t stream, const gsp_gemm &gemm);
error_t launch_multiply_tiles(stream_t stream, const gsp_tile_product &product);
error_t launch_batch(stream_t stream, const gsp_batch_job &job);
error_t launch_pass(stream_t stream, const gsp_pass &pass);
error_t launch_factor(stream_t stream, const gsp_schedule &schedule, const gsp_factoring &factoring);
error_t launch_sweep(stream_t stream, const gsp_schedule &schedule, const gsp_sweep &sweep);

} // namespace GSP_GPU
#endif
