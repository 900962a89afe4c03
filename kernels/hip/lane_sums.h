/* One lane of one slice of the packed form (common/packed.h) times x, by one thread. */
#ifndef GSP_KERNELS_HIP_LANE_SUMS_H
#define GSP_KERNELS_HIP_LANE_SUMS_H

#include "hip/launch.h"

namespace GSP_GPU {

constexpr int LANES = GSP_GPU_LANES;

/* The columns of x from `first`. Those beyond the product's repeat its last, and are not stored. */
template <typename T, int Columns>
struct columns_of_x {
    const T *column[Columns];

    __device__ columns_of_x(const gsp_product &product, int first) {
        GSP_UNROLL
        for (int c = 0; c < Columns; c++)
            column[c] = static_cast<const T *>(product.x) +
                        (Columns == 1 ? 0 : gsp_min(first + c, product.columns - 1) * product.x_col);
    }
};

/* V is the type of the stored values. */
template <typename T, int Columns, typename V>
__device__ __forceinline__ void sum_scalar_steps(const V *value, gsp_lane_columns columns, uint32_t steps,
                                                 const columns_of_x<T, Columns> &x, T (&sum)[Columns]) {
    constexpr int BATCH = 4;
    for (; steps >= BATCH; steps -= BATCH, value += BATCH * LANES) { /* several loads in flight */
        T a[BATCH];
        uint32_t j[BATCH];
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++)
            a[n] = value[n * LANES], j[n] = gsp_next_column(&columns);
        GSP_UNROLL
        for (int n = 0; n < BATCH * Columns; n++)
            sum[n % Columns] += a[n / Columns] * x.column[n % Columns][j[n / Columns]];
    }
    for (; steps > 0; steps--, value += LANES) {
        uint32_t j = gsp_next_column(&columns);
        GSP_UNROLL
        for (int c = 0; c < Columns; c++)
            sum[c] += *value * x.column[c][j];
    }
}

__device__ __forceinline__ int first_slice_of_group(unsigned group) {
    constexpr int SLICES = GROUP_THREADS / LANES;
    static_assert(GSP_RUN_SLICES % SLICES == 0, "a group lies within a run");
    return static_cast<int>(group) * SLICES;
}

/* Reads a lane's element of each line in turn: its stored value, or else the zero that opens the run. That takes no
 * branch, so the loads of a step are all in flight together. */
template <typename V, int Block>
struct line_reader {
    const char *zero;
    const uint32_t *masks;
    uint32_t last, shift; /* the place of the value before this line's; what moves the lane's bit to the top */

    line_reader() = default;

    /* `in_run` is any slice of the run of slice s. Where a group shares it, the base address needs no register a lane.
     */
    __device__ line_reader(const gsp_packed &p, int in_run, int s, int lane) : shift(LANES - 1 - lane) {
        uint32_t step = p.slices.slice[s].step;
        int64_t first = gsp_run_zero_line(&p.slices, in_run, Block);
        zero = reinterpret_cast<const char *>(static_cast<const V *>(p.values) + first * LANES);
        masks = p.lane_masks + size_t{step} * (Block * Block);
        last = static_cast<uint32_t>(gsp_first_line(step, s, Block) - first) * LANES - 1;
    }

    __device__ V next() {
        uint32_t mask = *masks++, up_to_own = mask << shift;
        uint32_t offset = (last + gsp_count_bits(up_to_own)) * static_cast<uint32_t>(sizeof(V));
        last += gsp_count_bits(mask);
        return *reinterpret_cast<const V *>(zero + (offset & static_cast<int32_t>(up_to_own) >> 31));
    }
};

/* sum[c * Block + i] is row i of column c. */
template <typename T, int Block, int Columns, typename V = T>
__device__ __forceinline__ void sum_block_steps(line_reader<V, Block> lines, gsp_lane_columns columns, uint32_t steps,
                                                const columns_of_x<T, Columns> &x, T (&sum)[Columns * Block]) {
    for (; steps > 0; steps--) {
        uint32_t left = gsp_next_column(&columns) * Block;
        GSP_UNROLL
        for (int e = 0; e < Block * Block; e++) {
            T a = lines.next();
            GSP_UNROLL
            for (int c = 0; c < Columns; c++)
                sum[c * Block + e % Block] += a * (x.column[c] + left)[e / Block];
        }
    }
}

} // namespace GSP_GPU
#endif
