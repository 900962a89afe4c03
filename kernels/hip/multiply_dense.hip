/* y = alpha A x + beta y for a dense matrix with any strides.
 *
 * A group takes `height` rows and deals each row's columns to GROUP_THREADS / height threads, whose sums meet in a
 * fixed tree in shared memory. Neighbouring threads run along whichever dimension is contiguous. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

template <typename T>
__global__ void __launch_bounds__(GROUP_THREADS) multiply_dense(gsp_strided a, gsp_product product, int height) {
    __shared__ T sums[GROUP_THREADS];
    const T *x = static_cast<const T *>(product.x);
    int thread = static_cast<int>(threadIdx.x), width = GROUP_THREADS / height;
    bool by_column = a.row_stride == 1;
    int r = by_column ? thread % height : thread / width, part = by_column ? thread / height : thread % width;
    for (int64_t top = int64_t{blockIdx.x} * height; top < a.rows; top += int64_t{gridDim.x} * height) {
        int64_t i = top + r;
        T sum = 0;
        for (int64_t j = part; j < a.cols && i < a.rows; j += width)
            sum += static_cast<const T *>(a.data)[i * a.row_stride + j * a.col_stride] * x[j];
        for (int half = width / 2; half > 0; half /= 2) {
            sums[thread] = sum;
            __syncthreads();
            if (part < half) sum += sums[thread + half * (by_column ? height : 1)];
            __syncthreads();
        }
        if (part == 0 && i < a.rows) store(static_cast<T *>(product.y) + i, sum, product.alpha, product.beta);
    }
}

/* The power of two from `count` down, at most `most`. */
int threads_along(int64_t count, int most) {
    return 1 << gsp_log2(static_cast<uint32_t>(gsp_min(gsp_max(count, 1), most)));
}

} // namespace

error_t launch_multiply_dense(stream_t stream, const gsp_strided &matrix, const gsp_product &product) {
    constexpr int COLUMNS_PER_THREAD = 8, ROWS_TO_COALESCE = 16;
    int height = GROUP_THREADS / threads_along(matrix.cols / COLUMNS_PER_THREAD, GROUP_THREADS);
    if (matrix.row_stride == 1)
        height = static_cast<int>(gsp_max(height, threads_along(matrix.rows, ROWS_TO_COALESCE)));
    return with_type(product.type, [&](auto zero) {
        return launch(multiply_dense<decltype(zero)>, gsp_divide_up(matrix.rows, height) * GROUP_THREADS, stream,
                      matrix, product, height);
    });
}

} // namespace GSP_GPU
