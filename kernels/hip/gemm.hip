/* c = alpha op(a) op(b) + beta c, where the vendor has no BLAS.
 *
 * A group computes a square tile of c, some terms at a time: it copies those parts of a and b to shared memory, reading
 * along whichever dimension is contiguous, and each thread then adds to elements that lie 16 apart. Where the tiles are
 * too few for the device, the terms are cut into parts, and a second launch adds up the parts' results. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

constexpr int SIDE = 16, LARGE_TILE = 64, PANEL_ELEMENTS = 1024;

template <typename T, int Tile>
__global__ void __launch_bounds__(GROUP_THREADS) multiply(gsp_gemm g, int parts, T *work) {
    constexpr int DEPTH = PANEL_ELEMENTS / Tile, EACH = Tile / SIDE;
    __shared__ T a[DEPTH][Tile + 1], b[DEPTH][Tile + 1];
    gsp_strided left = {const_cast<void *>(g.a), g.m, g.k, g.transpose_a ? g.lda : 1, g.transpose_a ? 1 : g.lda};
    gsp_strided right = {const_cast<void *>(g.b), g.n, g.k, g.transpose_b ? 1 : g.ldb, g.transpose_b ? g.ldb : 1};
    int64_t tile_rows = gsp_divide_up(g.m, Tile), tiles = tile_rows * gsp_divide_up(g.n, Tile);
    int r = static_cast<int>(threadIdx.x % SIDE), s = static_cast<int>(threadIdx.x / SIDE);
    for (int64_t turn = blockIdx.x; turn < tiles * parts; turn += gridDim.x) {
        int64_t part = turn / tiles, top = turn % tiles % tile_rows * Tile, first_col = turn % tiles / tile_rows * Tile;
        T sum[EACH * EACH] = {};
        for (int64_t term = part * DEPTH; term < g.k; term += int64_t{parts} * DEPTH) {
            share_panel(left, top, term, a);
            share_panel(right, first_col, term, b);
            __syncthreads();
            for (int first = 0; first < gsp_min(g.k - term, DEPTH) && first_col + s < g.n; first += 8) {
                GSP_UNROLL
                for (int n = first; n < first + 8; n++) {
                    GSP_UNROLL
                    for (int e = 0; e < EACH * EACH; e++)
                        sum[e] += a[n][r + e % EACH * SIDE] * b[n][s + e / EACH * SIDE];
                }
            }
            __syncthreads();
        }
        GSP_UNROLL
        for (int e = 0; e < EACH * EACH; e++) {
            int64_t i = top + r + e % EACH * SIDE, j = first_col + s + e / EACH * SIDE;
            if (i >= g.m || j >= g.n) continue;
            if (parts == 1)
                store(static_cast<T *>(g.c) + i + j * g.ldc, sum[e], g.alpha, g.beta);
            else
                work[(i + j * g.m) * parts + part] = sum[e];
        }
    }
}

/* A team for each element of c. */
template <typename T>
__global__ void __launch_bounds__(GROUP_THREADS) add_parts(gsp_gemm g, int parts, const T *work, int team_bits) {
    int64_t element = thread_in_grid() >> team_bits;
    int width = 1 << team_bits, member = static_cast<int>(threadIdx.x) & (width - 1);
    if (element >= int64_t{g.m} * g.n) return;
    T sum = 0;
    GSP_OVERLAP_LOADS
    for (int part = member; part < parts; part += width)
        sum += work[element * parts + part];
    sum = sum_over_team(sum, width);
    if (member == 0) store(static_cast<T *>(g.c) + element % g.m + element / g.m * g.ldc, sum, g.alpha, g.beta);
}

int64_t count_tiles(const gsp_gemm &g, int tile) {
    return gsp_divide_up(g.m, tile) * gsp_divide_up(g.n, tile);
}

int tile_for(const gsp_gemm &g) {
    constexpr int FEW = 16;
    return count_tiles(g, SIDE) <= FEW ? SIDE : LARGE_TILE;
}

} // namespace

int gemm_parts(const gsp_gemm &gemm, int units) {
    constexpr int GROUPS_TO_FILL_A_UNIT = 3, PANELS_WORTH_A_LAUNCH = 4;
    int64_t panels = gsp_divide_up(gemm.k, PANEL_ELEMENTS / tile_for(gemm));
    if (panels <= PANELS_WORTH_A_LAUNCH) return 1;
    return static_cast<int>(
        gsp_max(gsp_min(int64_t{units} * GROUPS_TO_FILL_A_UNIT / count_tiles(gemm, tile_for(gemm)), panels / 2), 1));
}

error_t launch_gemm(stream_t stream, const gsp_gemm &gemm, int parts, void *work) {
    int tile = tile_for(gemm), bits = static_cast<int>(gsp_min(gsp_log2(parts / 4 | 1), WIDEST_TEAM_BITS));
    return with_type(gemm.type, [&](auto zero) {
        using T = decltype(zero);
        error_t error =
            launch_groups(tile == SIDE ? multiply<T, SIDE> : multiply<T, LARGE_TILE>, count_tiles(gemm, tile) * parts,
                          GROUP_THREADS, 0, stream, gemm, parts, static_cast<T *>(work));
        if (error != GPU(Success) || parts == 1) return error;
        return launch(add_parts<T>, int64_t{gemm.m} * gemm.n << bits, stream, gemm, parts, static_cast<T *>(work),
                      bits);
    });
}

} // namespace GSP_GPU
