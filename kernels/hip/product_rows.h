/* What the kernels of C = A B (common/spgemm.h) share. A team takes a row of C, and its threads run along the rows of B
 * that the row of A names, along several at once. */
#ifndef GSP_KERNELS_HIP_PRODUCT_ROWS_H
#define GSP_KERNELS_HIP_PRODUCT_ROWS_H

#include "hip/launch.h"

namespace GSP_GPU {

/* Groups are small, since a team's share of shared memory limits how many run at once. */
constexpr int PRODUCT_GROUP = 64, PRODUCT_BYTES_A_THREAD = 128;

/* The rows of B for `Batch` entries of A from `first`. Those from `end` on are empty. */
template <int Batch>
struct rows_of_b {
    int32_t entry_of_a[Batch], begin[Batch], length[Batch], longest = 0;

    __device__ __forceinline__ rows_of_b(const gsp_sparse_product &p, uint32_t first, uint32_t end) {
        int32_t row[Batch];
        GSP_UNROLL
        for (int n = 0; n < Batch; n++)
            entry_of_a[n] = static_cast<int32_t>(min(first + n, end - 1)), row[n] = p.a.index[entry_of_a[n]];
        GSP_UNROLL
        for (int n = 0; n < Batch; n++)
            begin[n] = p.b.ptr[row[n]], length[n] = p.b.ptr[row[n] + 1];
        GSP_UNROLL
        for (int n = 0; n < Batch; n++)
            length[n] = (length[n] - begin[n]) & -static_cast<int32_t>(first + n < end),
            longest = max(longest, length[n]);
    }

    /* Entry m of row n; or entry 0 of B beyond its end, so that no load needs a guard. */
    __device__ int32_t entry(int n, uint32_t m) const {
        return m < static_cast<uint32_t>(length[n]) ? begin[n] + m : 0;
    }
};

/* Enough threads for `lanes` times a usual row of B. */
inline int product_team_bits(const gsp_sparse_product &p, int64_t lanes) {
    return gsp_log2(
               static_cast<uint32_t>(gsp_min(gsp_max(gsp_divide_up(p.b.count, p.b.rows) * lanes, 4), WIDEST_TEAM)) -
               1) +
           1;
}

error_t launch_product_pattern(stream_t stream, const gsp_sparse_product &product, bool lists);
error_t launch_product_values(stream_t stream, const gsp_sparse_product &product, gsp_type type);

} // namespace GSP_GPU
#endif
