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

/* A team takes up to Height rows of a block row, and each of its threads a column of x. They fetch the rows' next Width
 * scalars together, one each, and pass them round. */
template <typename T, int Height, int Width>
__global__ void __launch_bounds__(GROUP_THREADS) multiply_across(gsp_rows m, gsp_blocks blocks, gsp_product product) {
    int size = Height == 1 ? 1 : blocks.size, parts = (size + Height - 1) / Height, member = threadIdx.x % Width;
    const T *x = static_cast<const T *>(product.x) + gsp_min(member, product.columns - 1);
    for (int64_t n = thread_in_grid() / Width; n < int64_t{m.rows} * parts; n += threads_in_grid() / Width) {
        int block_row = static_cast<int>(n) / parts, top = static_cast<int>(n) % parts * Height, j = member % size;
        int64_t k = int64_t{m.ptr[block_row]} + member / size, end = m.ptr[block_row + 1];
        T sum[Height] = {};
        for (int64_t left = (end - m.ptr[block_row]) * size; left > 0; left -= Width) {
            T a[Height] = {};
            int col = 0;
            if (k < end) {
                const T *block = static_cast<const T *>(blocks.values) + (m.source ? m.source[k] : k) * (size * size);
                col = m.index[k] * size + j;
                GSP_UNROLL
                for (int i = 0; i < Height; i++)
                    if (top + i < size) a[i] = block[(top + i) * blocks.row_stride + j * blocks.col_stride];
            }
            GSP_UNROLL
            for (int from = 0; from < Width; from++) {
                if (from >= left) continue;
                T value = x[broadcast_in_team(col, from, Width) * product.x_row];
                GSP_UNROLL
                for (int i = 0; i < Height; i++)
                    sum[i] += broadcast_in_team(a[i], from, Width) * value;
            }
            k += Width / size;
            j += Width % size;
            if (j >= size) j -= size, k++;
        }
        T *y = static_cast<T *>(product.y) + (block_row * size + top) * product.y_row + member * product.y_col;
        GSP_UNROLL
        for (int i = 0; i < Height; i++)
            if (top + i < size && member < product.columns)
                store(y + i * product.y_row, sum[i], product.alpha, product.beta);
    }
}

template <typename T, int Width>
error_t launch_across(stream_t stream, const gsp_rows &rows, const gsp_blocks &blocks, const gsp_product &product) {
    constexpr int HEIGHT = 4;
    return launch(blocks.size == 1 ? multiply_across<T, 1, Width> : multiply_across<T, HEIGHT, Width>,
                  rows.rows * gsp_divide_up(blocks.size, HEIGHT) * Width, stream, rows, blocks, product);
}

} // namespace

error_t launch_multiply_rows(stream_t stream, const gsp_rows &rows, const gsp_blocks &blocks,
                             const gsp_product &product) {
    return with_type(product.type, [&](auto zero) {
        using T = decltype(zero);
        if (product.columns > 1 && product.x_col == 1)
            return (product.columns <= 4 ? launch_across<T, 4> : launch_across<T, GSP_MAX_COLUMNS>)(stream, rows,
                                                                                                    blocks, product);
        /* Adding up several sums across a team costs more, so those teams are narrower. */
        int64_t share = int64_t{rows.count} * blocks.size / rows.rows / (product.columns == 1 ? 1 : 4);
        int bits = gsp_log2(static_cast<uint32_t>(gsp_min(gsp_max(share, 1), 32)));
        return launch(product.columns == 1 ? multiply_rows<T, 1> : multiply_rows<T, GSP_MAX_COLUMNS>,
                      int64_t{rows.rows} * blocks.size << bits, stream, rows, blocks, product, bits);
    });
}

} // namespace GSP_GPU
