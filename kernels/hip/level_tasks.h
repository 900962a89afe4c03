/* The shapes of the tasks of common/sync_free.h, on which its analysis and its kernels agree. */
#ifndef GSP_KERNELS_HIP_LEVEL_TASKS_H
#define GSP_KERNELS_HIP_LEVEL_TASKS_H

#include "hip/launch.h"
#include "hip/ordering.h"

#include "common/sync_free.h"

namespace GSP_GPU {

/* In a sweep, a scalar row's shape is the logarithm of its team's width. A thread polls this many values at once. */
constexpr int SWEEP_BATCH = 4;

/* In the factorisation, a team keeps its row in a workspace, and meets a row of U in up to four rounds. */
struct factor_shape {
    enum place {
        SHARED,
        SHARED_ALONE, /* the task has no other row */
        GLOBAL
    };
    static constexpr int MOST_ROUND_BITS = 2;

    int lane_bits; /* of the team's width times its rounds */
    int where;

    __device__ static factor_shape from(int shape) {
        return {shape & 7, shape >> 3};
    }
    __device__ int number() const {
        return where << 3 | lane_bits;
    }
    __device__ int team_bits() const {
        return min(lane_bits, WIDEST_TEAM_BITS);
    }
    __device__ int round_bits() const {
        return lane_bits - team_bits();
    }
    __device__ int row_bits() const {
        return where == SHARED ? team_bits() : WIDEST_TEAM_BITS + 1;
    } /* of the threads that a row takes up */
};

/* The workspace has the row's blocks with the diagonal, two more for inverting that, each block's column, and the range
 * of U that each block of L meets. */
__device__ inline int64_t workspace_bytes(gsp_row_split row, int64_t block, int value_bytes) {
    int64_t lower = row.lower_end - row.begin, size = lower + 1 + row.end - row.upper_begin;
    int64_t bytes = (size + 2) * block * block * value_bytes + (size + 2 * lower) * int64_t{sizeof(int32_t)};
    return gsp_divide_up(bytes, GSP_WORK_ALIGNMENT) * GSP_WORK_ALIGNMENT;
}

error_t launch_rank_rows(stream_t stream, const gsp_level_analysis &analysis);
error_t launch_list_tasks(stream_t stream, const gsp_task_listing &listing);
error_t launch_factor(stream_t stream, const gsp_level_factoring &factoring);
error_t launch_sweep(stream_t stream, const gsp_level_sweep &work);

} // namespace GSP_GPU
#endif
