/* Copies a matrix's values into its packed form (common/packed.h).
 *
 * A thread is one lane of one slice. In each step it fetches its block; for each element, the slice's threads then find
 * out which of them have a value, and write those side by side. */
#include "hip/lane_sums.h"

namespace GSP_GPU {
namespace {

template <typename T, int Block>
__global__ void __launch_bounds__(GROUP_THREADS) repack(gsp_packed p, gsp_pack_source source) {
    constexpr int ELEMENTS = Block * Block;
    int s = source.first_slice + first_slice_of_group(blockIdx.x) + static_cast<int>(threadIdx.x / LANES);
    int lane = static_cast<int>(threadIdx.x % LANES);
    if (s >= source.end_slice) return;
    uint32_t step = p.slices.slice[s].step, end = p.slices.slice[s + 1].step, lanes_before = (1U << lane) - 1;
    T *to = static_cast<T *>(p.values) + gsp_first_line(step, s, Block) * LANES;
    if (Block > 1 && s % GSP_RUN_SLICES == 0) to[lane - LANES] = 0;
    gsp_lane_walk walk = gsp_walk_lane(&p.slices, &source.rows, s, lane);
    gsp_band_walk band;
    gsp_walk_band(&source.scalars, walk.row, Block, &band);
    for (; step < end; step++) {
        T block[ELEMENTS];
        fetch_block(source, band, gsp_walk_step(&walk, &source.rows), Block, block);
        if constexpr (Block == 1) {
            to[lane] = block[0];
            to += LANES;
        } else {
            uint32_t kept = 0; /* the threads share out the masks, to store them together */
            GSP_UNROLL
            for (int e = 0; e < ELEMENTS; e++) {
                uint32_t mask = vote_in_full_team(block[e] != 0);
                if (block[e] != 0) to[gsp_count_bits(mask & lanes_before)] = block[e];
                to += gsp_count_bits(mask);
                if (lane == e % LANES) kept = mask;
                if ((e + 1 == ELEMENTS || (e + 1) % LANES == 0) && lane <= e % LANES)
                    p.lane_masks[size_t{step} * ELEMENTS + e / LANES * LANES + lane] = kept;
            }
        }
    }
}

} // namespace

error_t launch_repack(stream_t stream, const gsp_packed &packed, const gsp_pack_source &source) {
    return with_type(source.type, [&](auto zero) {
        return with_block_size(packed.slices.block, [&](auto block) {
            return launch(repack<decltype(zero), decltype(block)::value>,
                          int64_t{source.end_slice - source.first_slice} * LANES, stream, packed, source);
        });
    });
}

} // namespace GSP_GPU
