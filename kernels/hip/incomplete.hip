/* The factorisation and the sweeps of common/incomplete.h, each in one launch.
 *
 * A group takes the next task of the schedule, and a thread one row of it. The factorisation, and sweeps over factors
 * that are not packed, wait on the progress of other tasks. Packed sweeps wait on the data itself: an element that is
 * still to come holds all ones, a NaN that no result is stored as. A level then costs one trip to the shared cache and
 * no fence, and a thread has fetched its blocks before it starts to wait. Each sweep prepares the other's vector. */
#include "hip/lane_sums.h"
#include "hip/ordering.h"

namespace GSP_GPU {
namespace {

#define GSP_TEMPLATE "hip/incomplete.inc"
#include "common/each_type.h"

struct turn {
    int task;
    unsigned long long start, number; /* the clock before this sweep, and after this task */
};

__device__ __forceinline__ turn take_turn(const gsp_schedule &s, bool backward) {
    __shared__ turn taken;
    if (threadIdx.x == 0) {
        unsigned long long ticket = atomicAdd(s.clock, 1ULL);
        int before = static_cast<int>(ticket % static_cast<unsigned long long>(s.tasks));
        taken = {backward ? s.tasks - 1 - before : before, ticket - before, ticket + 1};
    }
    __syncthreads();
    return taken;
}

template <typename Work>
__device__ __forceinline__ void work_in_turn(const gsp_schedule &s, bool backward, Work work) {
    turn own = take_turn(s, backward);
    const int32_t *ptr = backward ? s.wait_ptr[1] : s.wait_ptr[0], *wait = backward ? s.wait[1] : s.wait[0];
    for (int64_t k = int64_t{ptr[own.task]} + threadIdx.x; k < ptr[own.task + 1]; k += GSP_GPU_TASK_ROWS)
        while (load_shared_word(s.progress + int64_t{wait[k]} * GSP_PROGRESS_STRIDE) <= own.start)
            pause_briefly();
    acquire_for_group();
    int64_t row = int64_t{s.first[own.task]} + threadIdx.x;
    if (row < s.first[own.task + 1]) work(static_cast<int32_t>(row));
    release_for_group();
    if (threadIdx.x == 0) store_shared_word(s.progress + int64_t{own.task} * GSP_PROGRESS_STRIDE, own.number);
}

/* `Constant` is the block size, or 0 for any. */
template <typename T, int Constant>
__global__ void __launch_bounds__(GSP_GPU_TASK_ROWS) factor(gsp_schedule s, gsp_factoring f) {
    work_in_turn(s, false, [&](int32_t row) { factor_row(T{}, Constant, f, row); });
}

template <typename T, int Constant>
__global__ void __launch_bounds__(GSP_GPU_TASK_ROWS) sweep_rows(gsp_schedule s, gsp_sweep a) {
    bool backward = a.phase == GSP_SWEEP_BACKWARD;
    work_in_turn(s, backward, [&](int32_t row) { sweep_row(T{}, Constant, a, backward, row); });
}

/* Adds a lane's next steps, a few at a time: first their blocks, then their parts of x once all have come. */
template <typename T, int Block>
__device__ __forceinline__ void sum_when_ready(const gsp_packed &p, int s, int lane, const word_of<T> *x,
                                               T (&sum)[Block]) {
    constexpr int STEPS = Block <= 3 ? 4 : Block == 4 ? 2 : 1;
    gsp_slice slice = p.slices.slice[s];
    gsp_lane_columns columns = gsp_read_lane(p.slices.words, slice, LANES, lane);
    line_reader<T, Block> lines;
    if constexpr (Block > 1) lines = {p, s, s, lane};
    for (uint32_t step = slice.step, end = p.slices.slice[s + 1].step; step < end; step += STEPS) {
        T a[STEPS][Block * Block] = {};
        word_of<T> known[STEPS][Block] = {};
        uint32_t left[STEPS] = {};
        GSP_UNROLL
        for (int n = 0; n < STEPS; n++) {
            if (step + n >= end) continue;
            left[n] = gsp_next_column(&columns) * Block;
            GSP_UNROLL
            for (int e = 0; e < Block * Block; e++)
                a[n][e] = Block == 1 ? static_cast<const T *>(p.values)[size_t{step + n} * LANES + lane] : lines.next();
        }
        for (bool ready = false; !ready;) {
            GSP_UNROLL
            for (int e = 0; e < STEPS * Block; e++)
                if (step + e / Block < end)
                    known[e / Block][e % Block] = load_shared_word(x + left[e / Block] + e % Block);
            ready = true;
            GSP_UNROLL
            for (int e = 0; e < STEPS * Block; e++)
                ready &= ~known[e / Block][e % Block] != 0;
            if (!ready) pause_briefly();
        }
        GSP_UNROLL
        for (int n = 0; n < STEPS; n++) {
            GSP_UNROLL
            for (int e = 0; e < Block * Block; e++)
                sum[e % Block] += a[n][e] * same_bits<T>(known[n][e / Block]);
        }
    }
}

/* `from` is r or y, `to` is y or z, and `other` is the one of y and z that `to` is not. */
template <typename T>
struct sweep_vectors {
    const T *inverses, *from;
    word_of<T> *to, *other;
    T *product;
};

template <typename T, int Block>
__global__ void __launch_bounds__(GSP_GPU_TASK_ROWS)
    sweep_slices(gsp_schedule schedule, gsp_packed p, sweep_vectors<T> v, bool backward) {
    constexpr bool FETCH_EARLY = Block <= GSP_LARGEST_STACK_BLOCK;
    int task = take_turn(schedule, backward).task;
    uint32_t row = schedule.first[task] + threadIdx.x;
    if (row >= static_cast<uint32_t>(schedule.first[task + 1])) return;
    int s = static_cast<int>(row / LANES), lane = static_cast<int>(row % LANES);
    const T *lines = v.inverses + size_t{row / LANES} * (LANES * Block * Block) + lane;
    T own[Block], sum[Block] = {}, inverse[FETCH_EARLY ? Block * Block : 1];
    GSP_UNROLL
    for (int i = 0; i < Block; i++)
        own[i] = v.from[row * Block + i];
    GSP_UNROLL
    for (int e = 0; e < (FETCH_EARLY ? Block * Block : 0); e++)
        inverse[e] = lines[e * LANES];

    sum_when_ready<T, Block>(p, s, lane, v.to, sum);

    GSP_UNROLL
    for (int i = 0; i < Block; i++) {
        T result = backward ? own[i] : 0;
        GSP_UNROLL
        for (int j = 0; j < Block; j++)
            result -= (FETCH_EARLY ? inverse[i + j * Block] : lines[(i + j * Block) * LANES]) *
                      (backward ? sum[j] : sum[j] - own[j]);
        publish(reinterpret_cast<T *>(v.to) + row * Block + i, result);
    }
    GSP_UNROLL
    for (int i = 0; i < Block; i++) {
        v.other[row * Block + i] = ~word_of<T>{};
        if (v.product) v.product[row * Block + i] = sum[i];
    }
}

template <typename T, int Block>
__device__ __forceinline__ void add_lane(const gsp_packed &p, int s, int lane, const T *z, T (&sum)[Block]) {
    gsp_slice slice = p.slices.slice[s];
    uint32_t steps = p.slices.slice[s + 1].step - slice.step;
    gsp_lane_columns columns = gsp_read_lane(p.slices.words, slice, LANES, lane);
    gsp_product product = {};
    product.x = z;
    if constexpr (Block == 1)
        sum_scalar_steps<T, 1>(static_cast<const T *>(p.values) + size_t{slice.step} * LANES + lane, columns, steps,
                               {product, 0}, sum);
    else
        sum_block_steps<T, Block, 1>({p, first_slice_of_group(blockIdx.x), s, lane}, columns, steps, {product, 0}, sum);
}

template <typename T, int Block>
__global__ void __launch_bounds__(GROUP_THREADS)
    finish_product(gsp_packed lower, gsp_packed rest, const T *z, T *product) {
    uint32_t row = blockIdx.x * GROUP_THREADS + threadIdx.x;
    int s = static_cast<int>(row / LANES), lane = static_cast<int>(row % LANES);
    if (s >= lower.slices.count) return;
    T sum[Block];
    GSP_UNROLL
    for (int i = 0; i < Block; i++)
        sum[i] = product[row * Block + i];
    add_lane(lower, s, lane, z, sum);
    add_lane(rest, s, lane, z, sum);
    GSP_UNROLL
    for (int i = 0; i < Block; i++)
        product[row * Block + i] = sum[i];
}

template <typename F>
error_t with_small_block_size(int size, F function) {
    return size > GSP_LARGEST_STACK_BLOCK ? function(std::integral_constant<int, 0>{})
                                          : with_block_size<GSP_LARGEST_STACK_BLOCK>(size, function);
}

template <typename T, int Block>
error_t launch_packed(stream_t stream, const gsp_schedule &schedule, const gsp_sweep &a) {
    bool backward = a.phase == GSP_SWEEP_BACKWARD;
    if (a.phase == GSP_SWEEP_PRODUCT)
        return launch(finish_product<T, Block>, a.factors.lower.rows, stream, a.lower, a.rest,
                      static_cast<const T *>(a.z), static_cast<T *>(a.product));
    sweep_vectors<T> v = {static_cast<const T *>(a.factors.inverses), static_cast<const T *>(backward ? a.y : a.r),
                          static_cast<word_of<T> *>(backward ? a.z : a.y),
                          static_cast<word_of<T> *>(backward ? a.y : a.z),
                          backward ? static_cast<T *>(a.product) : nullptr};
    return launch_groups(sweep_slices<T, Block>, schedule.tasks, GSP_GPU_TASK_ROWS, 0, stream, schedule,
                         backward ? a.upper : a.lower, v, backward);
}

} // namespace

error_t launch_factor(stream_t stream, const gsp_schedule &schedule, const gsp_factoring &factoring) {
    return with_type(factoring.factors.type, [&](auto zero) {
        return with_small_block_size(factoring.factors.block, [&](auto constant) {
            return launch_groups(factor<decltype(zero), decltype(constant)::value>, schedule.tasks, GSP_GPU_TASK_ROWS,
                                 0, stream, schedule, factoring);
        });
    });
}

error_t launch_sweep(stream_t stream, const gsp_schedule &schedule, const gsp_sweep &sweep) {
    return with_type(sweep.factors.type, [&](auto zero) {
        using T = decltype(zero);
        if (sweep.factors.lanes > 1)
            return with_block_size(sweep.factors.block, [&](auto block) {
                return launch_packed<T, decltype(block)::value>(stream, schedule, sweep);
            });
        return with_small_block_size(sweep.factors.block, [&](auto constant) {
            return launch_groups(sweep_rows<T, decltype(constant)::value>, schedule.tasks, GSP_GPU_TASK_ROWS, 0, stream,
                                 schedule, sweep);
        });
    });
}

} // namespace GSP_GPU
