/* Copies a matrix's values into its packed form (common/packed.h).
 *
 * A thread is one lane of one slice, and several teams share the slice's steps. In each step a thread fetches its
 * block; for each element, the team's threads then find out which of them have a value, and write those side by side.
 */
#include "hip/lane_sums.h"

namespace GSP_GPU {
namespace {

template <typename T, int Block>
__device__ __forceinline__ void store_step(const gsp_packed &p, int s, uint32_t step, int lane, const T *block) {
    constexpr int ELEMENTS = Block * Block;
    T *to = static_cast<T *>(p.values) + gsp_first_line(step, s, Block) * LANES;
    uint32_t kept = 0, lanes_before = (1U << lane) - 1; /* the threads share out the masks, to store them together */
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

template <typename T, int Block>
__global__ void GSP_WITHOUT_SPILLS(GROUP_THREADS) repack(gsp_packed p, gsp_pack_source source, int way_bits) {
    int lane = static_cast<int>(threadIdx.x % LANES);
    for (int64_t team = thread_in_grid() / LANES; team >> way_bits < source.end_slice - source.first_slice;
         team += threads_in_grid() / LANES) {
        int s = source.first_slice + static_cast<int>(team >> way_bits);
        uint32_t first = p.slices.slice[s].step, steps = p.slices.slice[s + 1].step - first,
                 step = team & ((1 << way_bits) - 1);
        if (Block > 1 && s % GSP_RUN_SLICES == 0 && step == 0)
            static_cast<T *>(p.values)[gsp_run_zero_line(&p.slices, s, Block) * LANES + lane] = 0;
        if (step >= steps) continue;
        gsp_lane_walk walk = gsp_walk_lane(&p.slices, &source.rows, s, lane);
        gsp_band_walk band;
        gsp_walk_band(&source.scalars, walk.row, Block, &band);
        for (; step < steps; step += 1 << way_bits) {
            T block[Block * Block];
            fetch_block(source, band, gsp_entry_of_step(&walk, &source.rows, step), Block, block);
            if constexpr (Block == 1)
                static_cast<T *>(p.values)[size_t{first + step} * LANES + lane] = block[0];
            else
                store_step<T, Block>(p, s, first + step, lane, block);
        }
    }
}

} // namespace

error_t launch_repack(stream_t stream, const gsp_packed &packed, const gsp_pack_source &source) {
    int way_bits = packed.slices.way_bits + (packed.slices.block == 1); /* a thread takes one step at a time here */
    return with_type(source.type, [&](auto zero) {
        return with_block_size(packed.slices.block, [&](auto block) {
            return launch(repack<decltype(zero), decltype(block)::value>,
                          int64_t{source.end_slice - source.first_slice} * LANES << way_bits, stream, packed, source,
                          way_bits);
        });
    });
}

} // namespace GSP_GPU
