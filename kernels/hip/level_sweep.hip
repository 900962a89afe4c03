/* A sweep of common/sync_free.h. A team takes a scalar row, and deals its scalars to its threads. They fetch the
 * factors first, and then poll the vector's elements together. So a level costs one trip to the shared cache, a sum
 * over the team, and no fence. */
#include "hip/level_tasks.h"

namespace GSP_GPU {
namespace {

constexpr int TASKS_A_GROUP = GROUP_THREADS / GSP_TASK_THREADS;

/* T is the type of the vectors and V that of the factors. */
template <typename T, typename V>
__device__ __forceinline__ void sweep_task(const gsp_level_sweep &a, gsp_level_task task) {
    const gsp_level_factors &f = a.factors;
    uint32_t n = f.block, rows = f.scalar_rows, width = 1U << task.shape, member = threadIdx.x & (width - 1);
    uint32_t team = threadIdx.x % GSP_TASK_THREADS >> task.shape, r = (task.skipped + team) % n;
    if (team >= task.units) return;
    uint32_t i = a.schedule.order[task.position + (task.skipped + team) / n], row = i * n + r;
    if (row >= rows) return;
    const T *from = static_cast<const T *>(a.from);
    T *to = static_cast<T *>(a.to), sum = 0;
    gsp_row_split split = f.splits[i];
    for (uint32_t c = member; !a.backward && c < min(n, rows - i * n); c += width)
        sum += static_cast<const V *>(f.inverses)[size_t{row} * n + c] * from[i * n + c];
    if (a.backward && member == 0) sum = from[row];

    uint32_t begin = a.backward ? split.upper_begin : split.begin,
             length = ((a.backward ? split.end : split.lower_end) - begin) * n;
    /* The nearest rows, which are done last, come last and fill a batch. */
    for (uint32_t left = length, count; left > 0; left -= count) {
        T coefficient[SWEEP_BATCH], known[SWEEP_BATCH];
        const T *place[SWEEP_BATCH];
        count = ((left - 1) & (SWEEP_BATCH * width - 1)) + 1;
        GSP_UNROLL
        for (uint32_t b = 0; b < SWEEP_BATCH; b++) { /* what lies beyond repeats the last, so no load has a guard */
            uint32_t from_end = left - 1 - min(member + b * width, count - 1),
                     e = a.backward ? from_end : length - 1 - from_end;
            uint32_t k = begin + e / n, col = f.rows.index[k] * n + e % n;
            coefficient[b] = static_cast<const V *>(f.values)[(size_t{k} * n + r) * n + e % n];
            place[b] = to + min(col, rows - 1);
        }
        while (left == count && task.gate >= 0 && !has_come(peek(to + task.gate * n)))
            pause<LONGER>();
        await_all<BRIEFLY>(place, known);
        GSP_UNROLL
        for (uint32_t b = 0; b < SWEEP_BATCH; b++) {
            T less = sum - coefficient[b] * known[b];
            sum = member + b * width < count ? less : sum;
        }
    }
    sum = sum_over_team(sum, static_cast<int>(width));
    if (member != 0) return;
    publish(to + row, sum);
    static_cast<word_of<T> *>(a.other)[row] = ~word_of<T>{};
}

template <typename T, typename V>
__global__ void __launch_bounds__(GROUP_THREADS) sweep(gsp_level_sweep a) {
    auto tickets = static_cast<uint32_t>(gsp_divide_up(a.schedule.task_count, TASKS_A_GROUP));
    for (uint32_t n = blockIdx.x; n < tickets; n += gridDim.x) {
        int64_t task =
            int64_t{take_ticket(a.schedule.tickets, tickets)} * TASKS_A_GROUP + threadIdx.x / GSP_TASK_THREADS;
        if (task < a.schedule.task_count) sweep_task<T, V>(a, a.schedule.tasks[task]);
    }
}

} // namespace

error_t launch_sweep(stream_t stream, const gsp_level_sweep &work) {
    return with_type(work.vector_type, [&](auto zero) {
        using T = decltype(zero);
        return launch(work.factors.type == work.vector_type ? sweep<T, T> : sweep<T, float>,
                      int64_t{work.schedule.task_count} * GSP_TASK_THREADS, stream, work);
    });
}

} // namespace GSP_GPU
