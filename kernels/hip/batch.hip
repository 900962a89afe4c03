/* Ragged batches (common/factor.inc). A team of 4 to 32 threads takes a small item, and factors it in shared memory.
 * A whole group takes a large one, and works on it where it is. */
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
__global__ void __launch_bounds__(GROUP_THREADS) run_batch(gsp_batch_job job, int width) {
    extern __shared__ double shared[];
    gsp_team team = {static_cast<int>(threadIdx.x) & (width - 1), width};
    int teams = static_cast<int>(blockDim.x) / width, number = static_cast<int>(threadIdx.x) / width;
    for (int64_t n = int64_t{blockIdx.x} * teams + number; n < job.count; n += int64_t{gridDim.x} * teams) {
        int64_t item = job.order[n];
        if (job.mask && !job.mask[item]) continue;
        run_item(team, job, item,
                 reinterpret_cast<T *>(shared) + (width == GROUP_THREADS ? 0 : number * shared_values(job.size)));
    }
}

} // namespace

error_t launch_batch(stream_t stream, const gsp_batch_job &job) {
    bool small = job.size <= GSP_SMALL_ITEM;
    int width = small ? 2 << gsp_log2(static_cast<uint32_t>(gsp_max(job.size, 4) - 1)) : GROUP_THREADS;
    int threads = small ? SMALL_GROUP : GROUP_THREADS, teams = threads / width;
    return with_type(job.type, [&](auto zero) {
        size_t bytes = small && job.task <= GSP_TASK_INVERT ? sizeof zero * teams * shared_values(job.size) : 0;
        return launch_groups(run_batch<decltype(zero)>, gsp_divide_up(job.count, teams), threads, bytes, stream, job,
                             width);
    });
}

} // namespace GSP_GPU
