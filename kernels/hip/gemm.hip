/* c = alpha op(a) op(b) + beta c, where the vendor has no BLAS.
 *
 * A group computes a 64 x 64 tile of c, 16 terms at a time: it copies those parts of a and b to shared memory, reading
 * along whichever dimension is contiguous, and each thread then adds to 4 x 4 elements that lie 16 apart. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

constexpr int TILE = 64, DEPTH = 16, SIDE = 16, EACH = TILE / SIDE;

template <typename T>
__global__ void __launch_bounds__(GROUP_THREADS) multiply(gsp_gemm g) {
    __shared__ T a[DEPTH][TILE + 1], b[DEPTH][TILE + 1];
    gsp_strided left = {const_cast<void *>(g.a), g.m, g.k, g.transpose_a ? g.lda : 1, g.transpose_a ? 1 : g.lda};
    gsp_strided right = {const_cast<void *>(g.b), g.n, g.k, g.transpose_b ? 1 : g.ldb, g.transpose_b ? g.ldb : 1};
    int64_t tile_rows = gsp_divide_up(g.m, TILE), tiles = tile_rows * gsp_divide_up(g.n, TILE);
    int r = static_cast<int>(threadIdx.x % SIDE), s = static_cast<int>(threadIdx.x / SIDE);
    for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        int64_t top = tile % tile_rows * TILE, first_col = tile / tile_rows * TILE;
        T sum[EACH * EACH] = {};
        for (int64_t term = 0; term < g.k; term += DEPTH) {
            share_panel(left, top, term, a);
            share_panel(right, first_col, term, b);
            __syncthreads();
            for (int n = 0; n < DEPTH; n++) {
                GSP_UNROLL
                for (int e = 0; e < EACH * EACH; e++)
                    sum[e] += a[n][r + e % EACH * SIDE] * b[n][s + e / EACH * SIDE];
            }
            __syncthreads();
        }
        GSP_UNROLL
        for (int e = 0; e < EACH * EACH; e++) {
            int64_t i = top + r + e % EACH * SIDE, j = first_col + s + e / EACH * SIDE;
            if (i < g.m && j < g.n) store(static_cast<T *>(g.c) + i + j * g.ldc, sum[e], g.alpha, g.beta);
        }
    }
}

} // namespace

error_t launch_gemm(stream_t stream, const gsp_gemm &gemm) {
    int64_t tiles = gsp_divide_up(gemm.m, TILE) * gsp_divide_up(gemm.n, TILE);
    return with_type(gemm.type, [&](auto zero) {
        return launch_groups(multiply<decltype(zero)>, tiles, GROUP_THREADS, 0, stream, gemm);
    });
}

} // namespace GSP_GPU
