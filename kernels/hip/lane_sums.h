/* One lane of one slice of the packed form (common/packed.h) times x, by one thread. */
#ifndef GSP_KERNELS_HIP_LANE_SUMS_H
#define GSP_KERNELS_HIP_LANE_SUMS_H

#include "hip/launch.h"

namespace GSP_GPU {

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

template <typename T, int Columns>
__device__ __forceinline__ void sum_scalar_steps(const T *value, gsp_lane_columns columns, uint32_t steps,
                                                 const columns_of_x<T, Columns> &x, T (&sum)[Columns]) {
    constexpr int LANES = PACKED_LANES<T, 1>, BATCH = 4;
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

template <typename T, int Block>
__device__ __forceinline__ int first_slice_of_group(unsigned group) {
    constexpr int SLICES = GROUP_THREADS / PACKED_LANES<T, Block>;
    static_assert(GSP_RUN_SLICES % SLICES == 0, "a group lies within a run");
    return static_cast<int>(group) * SLICES;
}

/* Reads a lane's part of the stored lines, and of the run's line of zeros in place of the others. That takes no branch,
 * although the slices of a wave have different masks. */
template <typename T, int Block>
struct line_reader {
    const char *zeros;
    uint32_t offset;

    line_reader() = default;

    /* `in_run` is any slice of the run of slice s. Where a group shares it, the base address needs no register a lane.
     */
    __device__ line_reader(const gsp_packed &p, int in_run, int s, int lane) {
        int64_t first = gsp_run_zero_line(&p.slices, in_run, Block);
        zeros = static_cast<const char *>(p.values) + first * GSP_LINE_BYTES;
        offset = static_cast<uint32_t>((p.starts[s] - first) * GSP_LINE_BYTES + lane * sizeof(T));
    }

    __device__ T next(uint32_t mask, int bit) {
        int32_t stored = static_cast<int32_t>(mask << (31 - bit)) >> 31; /* all ones, or none */
        T value = *reinterpret_cast<const T *>(zeros + (offset & stored));
        offset -= stored * GSP_LINE_BYTES;
        return value;
    }
};

/* sum[c * Block + i] is row i of column c. */
template <typename T, int Block, int Columns>
__device__ __forceinline__ void sum_block_steps(line_reader<T, Block> lines, const uint64_t *masks,
                                                gsp_lane_columns columns, uint32_t steps,
                                                const columns_of_x<T, Columns> &x, T (&sum)[Columns * Block]) {
    for (const uint64_t *end = masks + steps; masks < end; masks++) {
        uint64_t mask = *masks;
        uint32_t left = gsp_next_column(&columns) * Block;
        GSP_UNROLL
        for (int e = 0; e < Block * Block; e++) {
            T a = lines.next(static_cast<uint32_t>(mask >> e / 32 * 32), e % 32);
            GSP_UNROLL
            for (int c = 0; c < Columns; c++)
                sum[c * Block + e % Block] += a * (x.column[c] + left)[e / Block];
        }
    }
}

} // namespace GSP_GPU
#endif
