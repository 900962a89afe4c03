/* Ragged batches (common/factor.inc). A team of 4 to 32 threads takes a small item, and factors it in shared memory.
 * A whole group takes a large one, also in shared memory while it fits. Solves and products work in place, with wider
 * teams where they have many columns. */
#include "hip/launch.h"

#include "common/batch.h"

#include <cfloat>

namespace GSP_GPU {
namespace {

struct gsp_team {
    int member, width;
};

__device__ __forceinline__ void gsp_team_sync(gsp_team team) {
    if (team.width == GROUP_THREADS)
        __syncthreads();
    else
        synchronize_team(team.width);
}

/* An item with an odd leading dimension, its pivots and its work vector. */
__host__ __device__ inline int shared_values(int size) {
    return ((size | 1) + 2) * size;
}

#define CELL_FUNCTION __device__ __forceinline__
#define CELL_IS_ALONE false

#define GSP_TEMPLATE "hip/batch.inc"
#include "common/each_type.h"

/* Small teams come in small groups, so that 32 x 32 items fit the shared memory of several groups at once. */
constexpr int SMALL_GROUP = 64;

template <typename T>
__global__ void GSP_WITHOUT_SPILLS(GROUP_THREADS) run_batch(gsp_batch_job job, int width, bool in_shared) {
    extern __shared__ double shared[];
    gsp_team team = {static_cast<int>(threadIdx.x) & (width - 1), width};
    int teams = static_cast<int>(blockDim.x) / width, number = static_cast<int>(threadIdx.x) / width;
    for (int64_t n = int64_t{blockIdx.x} * teams + number; n < job.count; n += int64_t{gridDim.x} * teams) {
        int64_t item = job.order[n];
        if (job.mask && !job.mask[item]) continue;
        run_item(team, job, item, in_shared,
                 reinterpret_cast<T *>(shared) + (in_shared ? number * shared_values(job.size) : 0));
    }
}

} // namespace

error_t launch_batch(stream_t stream, const gsp_batch_job &job) {
    constexpr int64_t MOST_SHARED_BYTES = 48 << 10, ELEMENTS_A_THREAD = 2;
    bool factors = job.task <= GSP_TASK_INVERT;
    int64_t wanted = job.task == GSP_TASK_MULTIPLY ? int64_t{job.size} * job.sides / ELEMENTS_A_THREAD : job.sides;
    wanted = job.size > GSP_SMALL_ITEM || wanted > GROUP_THREADS / 2
                 ? GROUP_THREADS
                 : gsp_min(gsp_max(gsp_max(wanted, job.size), 4), WIDEST_TEAM);
    int width = 2 << gsp_log2(static_cast<uint32_t>(wanted - 1)),
        threads = width <= WIDEST_TEAM ? SMALL_GROUP : GROUP_THREADS, teams = threads / width;
    return with_type(job.type, [&](auto zero) {
        size_t bytes = factors && job.size <= GROUP_THREADS ? sizeof zero * teams * shared_values(job.size) : 0;
        if (bytes > MOST_SHARED_BYTES) bytes = 0;
        return launch_groups(run_batch<decltype(zero)>, gsp_divide_up(job.count, teams), threads, bytes, stream, job,
                             width, bytes > 0);
    });
}

} // namespace GSP_GPU
