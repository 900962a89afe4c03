/* One lane of one slice of the packed form (common/packed.h) times x, by one thread. */
#ifndef GSP_KERNELS_HIP_LANE_SUMS_H
#define GSP_KERNELS_HIP_LANE_SUMS_H

#include "hip/sums.h"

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

__device__ __forceinline__ uint32_t column_of_step(gsp_lane_columns columns, uint32_t step) {
    columns.word += step * columns.stride;
    return gsp_next_column(&columns);
}

/* Adds `Batch` steps, of which the first `count` count. The others are read all the same, from the next slice or from
 * the room after the last, so that no load has a guard. V is the type of the stored values. */
template <int Batch, typename T, int Columns, typename V>
__device__ __forceinline__ void add_scalar_steps(const V *values, gsp_lane_columns *columns, int count,
                                                 const columns_of_x<T, Columns> &x, T (&sum)[Columns]) {
    T a[Batch], known[Batch * Columns];
    uint32_t j[Batch];
    GSP_UNROLL
    for (int n = 0; n < Batch; n++)
        j[n] = gsp_next_column(columns), a[n] = values[n * LANES];
    GSP_UNROLL
    for (int n = 0; n < Batch * Columns; n++)
        known[n] = x.column[n % Columns][n / Columns < count ? j[n / Columns] : 0];
    GSP_UNROLL
    for (int n = 0; n < Batch * Columns; n++)
        sum[n % Columns] += (n / Columns < count ? a[n / Columns] : 0) * known[n];
}

/* Each way takes a range of the steps. */
template <typename T, int Columns, typename V>
__device__ __forceinline__ void sum_scalar_steps(const V *values, gsp_lane_columns columns, int steps, way ways,
                                                 const columns_of_x<T, Columns> &x, T (&sum)[Columns]) {
    constexpr int BATCH = GSP_GPU_SCALAR_STEPS;
    int each = (((steps + BATCH - 1) / BATCH + ways.count() - 1) >> ways.bits) * BATCH, first = ways.own() * each,
        left = min(each, steps - first);
    values += first * LANES, columns.word += first * columns.stride;
    for (; left > BATCH; left -= BATCH, values += BATCH * LANES)
        add_scalar_steps<BATCH>(values, &columns, BATCH, x, sum);
    /* The last batch has one form, full or not, so that the teams of a wave take it together. */
    if (left > 0) add_scalar_steps<BATCH>(values, &columns, left, x, sum);
}

/* Reads a lane's element of each line of a step in turn: its stored value, or else the zero that opens the run. That
 * takes no branch, so the loads of a step are all in flight together. */
template <typename V, int Block>
struct line_reader {
    const char *zero;
    const uint32_t *masks;
    uint32_t last, shift; /* the place of the value before this line's; what moves the lane's bit to the top */

    /* `in_run` is any slice of the run of slice s. Where a group shares it, the base address needs no register a lane.
     */
    __device__ line_reader(const gsp_packed &p, int in_run, int s, uint32_t step, int lane) : shift(LANES - 1 - lane) {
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
template <typename T, int Block, int Columns, typename V>
__device__ __forceinline__ void add_block_step(line_reader<V, Block> lines, uint32_t block_col,
                                               const columns_of_x<T, Columns> &x, T (&sum)[Columns * Block]) {
    GSP_UNROLL
    for (int e = 0; e < Block * Block; e++) {
        T a = lines.next();
        GSP_UNROLL
        for (int c = 0; c < Columns; c++)
            sum[c * Block + e % Block] += a * (x.column[c] + block_col * Block)[e / Block];
    }
}

} // namespace GSP_GPU
#endif
