/* c = beta c + alpha a b^T on the entries of a DIA matrix, from its list of tiles.
 *
 * A group takes a tile. It copies the tile's 16 rows of a and of b to shared memory, 16 terms at a time, so that all
 * the tile's diagonals share them. Thread (r, n) computes the entries of row r on the tile's n-th diagonals that reach
 * it; the threads of one n lie along a diagonal, so their stores are neighbours. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

constexpr int SIZE = GSP_DIA_TILE_SIZE, DEPTH = 16, THREADS = 64, AT_ONCE = THREADS / SIZE, EACH = SIZE / AT_ONCE;

template <typename T>
__global__ void __launch_bounds__(THREADS) multiply_tiles(gsp_tile_product p) {
    __shared__ T a[DEPTH][SIZE + 1], b[DEPTH][SIZE + 1];
    int r = static_cast<int>(threadIdx.x % SIZE), n = static_cast<int>(threadIdx.x / SIZE);
    for (int64_t t = blockIdx.x; t < p.tile_count; t += gridDim.x) {
        gsp_dia_tile tile = p.tiles[t];
        int64_t i = int64_t{tile.row} + r,
                origin = static_cast<int32_t>(gsp_min(i, p.dia.rows)) / p.dia.row_factor - int64_t{tile.col};
        int64_t width = i < p.dia.rows ? gsp_min(SIZE, gsp_diagonals_col_end(&p.dia) - tile.col) : 0;
        /* A tile can be crossed by more diagonals than one of its rows, so it may take several rounds. */
        for (int first = 0; first < tile.count; first += SIZE) {
            int column[EACH];
            T sum[EACH] = {};
            GSP_UNROLL
            for (int e = 0; e < EACH; e++) {
                int d = first + n + e * AT_ONCE;
                int64_t j = d < tile.count ? origin + p.sorted.index[tile.first + d] : -1;
                column[e] = j >= 0 && j < width ? static_cast<int>(j) : -1;
            }
            for (int64_t term = 0; term < p.a.cols; term += DEPTH) {
                share_panel<THREADS>(p.a, tile.row, term, a);
                share_panel<THREADS>(p.b, tile.col, term, b);
                __syncthreads();
                GSP_UNROLL
                for (int e = 0; e < EACH; e++) {
                    if (column[e] < 0) continue;
                    GSP_UNROLL
                    for (int k = 0; k < DEPTH; k++)
                        sum[e] += a[k][r] * b[k][column[e]];
                }
                __syncthreads();
            }
            GSP_UNROLL
            for (int e = 0; e < EACH; e++)
                if (column[e] >= 0) store_on_diagonal(p, tile.first + first + n + e * AT_ONCE, i, sum[e]);
        }
    }
}

} // namespace

error_t launch_multiply_tiles(stream_t stream, const gsp_tile_product &product) {
    return with_type(product.type, [&](auto zero) {
        return launch_groups(multiply_tiles<decltype(zero)>, product.tile_count, THREADS, 0, stream, product);
    });
}

} // namespace GSP_GPU
