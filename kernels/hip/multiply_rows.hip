/* y = alpha op(A) x + beta y on compressed rows of blocks of any size, as stored or through an index map.
 *
 * A team takes one scalar row. Its threads stride through the row's scalars, block after block, and then add their
 * sums in a fixed tree. The team's width follows the mean length of a row. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

template <typename T>
__global__ void __launch_bounds__(GROUP_THREADS)
    multiply_rows(gsp_rows m, gsp_blocks blocks, gsp_product product, int team_bits) {
    const T *values = static_cast<const T *>(blocks.values), *x = static_cast<const T *>(product.x);
    int size = blocks.size, width = 1 << team_bits, member = static_cast<int>(threadIdx.x) & (width - 1);
    int blocks_ahead = width / size, columns_ahead = width % size;
    for (int64_t row = thread_in_grid() >> team_bits; row < int64_t{m.rows} * size;
         row += threads_in_grid() >> team_bits) {
        int block_row = static_cast<int>(row) / size, i = static_cast<int>(row) % size, j = member % size;
        T sum = 0;
        for (int64_t k = int64_t{m.ptr[block_row]} + member / size, end = m.ptr[block_row + 1]; k < end;) {
            const T *block = values + (m.source ? m.source[k] : k) * (size * size);
            sum += block[i * blocks.row_stride + j * blocks.col_stride] * x[m.index[k] * size + j];
            k += blocks_ahead;
            j += columns_ahead;
            if (j >= size) j -= size, k++;
        }
        sum = sum_over_team(sum, width);
        if (member == 0) store(static_cast<T *>(product.y) + row, sum, product);
    }
}

} // namespace

error_t launch_multiply_rows(stream_t stream, const gsp_rows &rows, const gsp_blocks &blocks,
                             const gsp_product &product) {
    int64_t mean_length = int64_t{rows.count} * blocks.size / rows.rows;
    int team_bits = gsp_log2(static_cast<uint32_t>(gsp_min(gsp_max(mean_length, 1), 32)));
    return with_type(product.type, [&](auto zero) {
        return launch(multiply_rows<decltype(zero)>, int64_t{rows.rows} * blocks.size << team_bits, stream, rows,
                      blocks, product, team_bits);
    });
}

} // namespace GSP_GPU
