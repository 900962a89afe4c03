/* Copies a matrix's values into its packed form (common/packed.h).
 *
 * A thread is one lane of one slice. In each step it fetches its block; the slice's threads then agree on the lines in
 * which any of them has a value, and write those lines together. */
#include "hip/launch.h"

namespace GSP_GPU {
namespace {

template <typename T, int Block>
__global__ void __launch_bounds__(GROUP_THREADS) repack(gsp_packed p, gsp_pack_source source) {
    constexpr int LANES = PACKED_LANES<T, Block>, ELEMENTS = Block * Block;
    using mask_t = std::conditional_t<ELEMENTS <= 32, unsigned, unsigned long long>;
    int s = static_cast<int>(blockIdx.x * (GROUP_THREADS / LANES) + threadIdx.x / LANES), lane = threadIdx.x % LANES;
    if (s >= p.slices.count) return;
    uint32_t step = p.slices.slice[s].step, end = p.slices.slice[s + 1].step;
    int64_t line = int64_t{step} * ELEMENTS + (Block > 1 ? s / GSP_RUN_SLICES + 1 : 0);
    if (Block > 1 && lane == 0) p.starts[s] = line;
    T *to = static_cast<T *>(p.values) + line * LANES + lane;
    if (Block > 1 && s % GSP_RUN_SLICES == 0) to[-LANES] = 0;
    gsp_lane_walk walk = gsp_walk_lane(&p.slices, &source.rows, s, lane);
    gsp_band_walk band;
    gsp_walk_band(&source.scalars, walk.row, Block, &band);
    for (; step < end; step++) {
        T block[ELEMENTS];
        fetch_block(source, band, gsp_walk_step(&walk, &source.rows), Block, block);
        mask_t mask = Block == 1;
        if constexpr (Block > 1) {
            GSP_UNROLL
            for (int e = 0; e < ELEMENTS; e++)
                mask |= static_cast<mask_t>(block[e] != 0) << e;
            GSP_UNROLL
            for (int distance = LANES / 2; distance > 0; distance /= 2)
                mask |= exchange_in_team(mask, distance, LANES);
            if (lane == 0) p.masks[step] = mask;
        }
        GSP_UNROLL
        for (int e = 0; e < ELEMENTS; e++)
            if (mask >> e & 1) *to = block[e], to += LANES;
    }
}

} // namespace

error_t launch_repack(stream_t stream, const gsp_packed &packed, const gsp_pack_source &source) {
    return with_type(source.type, [&](auto zero) {
        return with_block_size(packed.slices.block, [&](auto block) {
            return launch(repack<decltype(zero), decltype(block)::value>,
                          int64_t{packed.slices.count} * packed.slices.lanes, stream, packed, source);
        });
    });
}

} // namespace GSP_GPU
