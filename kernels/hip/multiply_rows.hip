/* y = alpha op(A) x + beta y on compressed rows of blocks of any size, as stored or through an index map.
 *
 * A team takes one scalar row. Its threads stride through the row's scalars, block after block, and then add their
 * sums in a fixed tree. The team's width follows the mean length of a row. With several columns, a thread keeps a sum
 * for each; or, where a row of x is contiguous, the team's threads take a column each and so read x together. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

template <typename T, int Columns>
__global__ void __launch_bounds__(GROUP_THREADS)
    multiply_rows(gsp_rows m, gsp_blocks blocks, gsp_product product, int team_bits) {
    const T *values = static_cast<const T *>(blocks.values);
    int size = blocks.size, width = 1 << team_bits, member = static_cast<int>(threadIdx.x) & (width - 1);
    int blocks_ahead = width / size, columns_ahead = width % size;
    for (int64_t row = thread_in_grid() >> team_bits; row < int64_t{m.rows} * size;
         row += threads_in_grid() >> team_bits) {
        int block_row = static_cast<int>(row) / size, i = static_cast<int>(row) % size, j = member % size;
        T sum[Columns] = {};
        for (int64_t k = int64_t{m.ptr[block_row]} + member / size, end = m.ptr[block_row + 1]; k < end;) {
            const T *block = values + (m.source ? m.source[k] : k) * (size * size);
            add_times_x(product, Columns, block[i * blocks.row_stride + j * blocks.col_stride], m.index[k] * size + j,
                        sum);
            k += blocks_ahead;
            j += columns_ahead;
            if (j >= size) j -= size, k++;
        }
        GSP_UNROLL
        for (int c = 0; c < Columns; c++)
            sum[c] = sum_over_team(sum[c], width);
        if (member == 0) store_row(product, Columns, row, sum);
    }
}

/* A thread takes one column of up to Height rows of a block row. */
template <typename T, int Height>
__global__ void __launch_bounds__(GROUP_THREADS)
    multiply_across(gsp_rows m, gsp_blocks blocks, gsp_product product, int team_bits) {
    int size = Height == 1 ? 1 : blocks.size, parts = (size + Height - 1) / Height,
        c = static_cast<int>(threadIdx.x) & ((1 << team_bits) - 1);
    if (c >= product.columns) return;
    for (int64_t n = thread_in_grid() >> team_bits; n < int64_t{m.rows} * parts; n += threads_in_grid() >> team_bits) {
        int block_row = static_cast<int>(n) / parts, top = static_cast<int>(n) % parts * Height;
        T sum[Height] = {};
        for (int64_t k = m.ptr[block_row], end = m.ptr[block_row + 1]; k < end; k++) {
            const T *a = static_cast<const T *>(blocks.values) + (m.source ? m.source[k] : k) * (size * size) +
                         top * blocks.row_stride;
            const T *x = static_cast<const T *>(product.x) + m.index[k] * size * product.x_row + c;
            for (int j = 0; j < size; j++, a += blocks.col_stride, x += product.x_row) {
                GSP_UNROLL
                for (int i = 0; i < Height; i++)
                    if (top + i < size) sum[i] += a[i * blocks.row_stride] * *x;
            }
        }
        GSP_UNROLL
        for (int i = 0; i < Height; i++)
            if (top + i < size)
                store(static_cast<T *>(product.y) + (block_row * size + top + i) * product.y_row + c * product.y_col,
                      sum[i], product.alpha, product.beta);
    }
}

} // namespace

error_t launch_multiply_rows(stream_t stream, const gsp_rows &rows, const gsp_blocks &blocks,
                             const gsp_product &product) {
    constexpr int HEIGHT = 4;
    return with_type(product.type, [&](auto zero) {
        using T = decltype(zero);
        if (product.columns > 1 && product.x_col == 1) {
            int bits = gsp_log2(static_cast<uint32_t>(product.columns - 1)) + 1;
            return launch(blocks.size == 1 ? multiply_across<T, 1> : multiply_across<T, HEIGHT>,
                          rows.rows * gsp_divide_up(blocks.size, HEIGHT) << bits, stream, rows, blocks, product, bits);
        }
        /* Adding up several sums across a team costs more, so those teams are narrower. */
        int64_t share = int64_t{rows.count} * blocks.size / rows.rows / (product.columns == 1 ? 1 : 4);
        int bits = gsp_log2(static_cast<uint32_t>(gsp_min(gsp_max(share, 1), 32)));
        return launch(product.columns == 1 ? multiply_rows<T, 1> : multiply_rows<T, GSP_MAX_COLUMNS>,
                      int64_t{rows.rows} * blocks.size << bits, stream, rows, blocks, product, bits);
    });
}

} // namespace GSP_GPU
