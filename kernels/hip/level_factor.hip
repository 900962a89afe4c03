/* The factorisation of common/sync_free.h. A team takes a block row, and keeps it in a workspace.
 *
 * Each block of L is a *step*, which subtracts that block times a row of U. A thread takes one column of one block of
 * that row. For several steps at once it finds where its columns belong, then polls for their values, and only then
 * subtracts, in order. So the level before costs one trip to the shared cache. */
#include "hip/level_tasks.h"

#include "common/pivots.h"

#include <limits>

namespace GSP_GPU {
namespace {

struct entry_range {
    int32_t begin, end;
};

/* The rounds whose values a thread polls together. */
__host__ __device__ constexpr int batch_rounds(int block) {
    return block == 1 ? 8 : 1 << factor_shape::MOST_ROUND_BITS;
}

/* `Constant` is the block size, or 0 for any. The row's blocks are in slots, with the diagonal in slot `lower`. */
template <typename T, int Constant>
struct row_team {
    const gsp_level_factoring &a;
    int member, width, round_bits;
    int32_t i;
    gsp_row_split row;
    T *blocks;

    int n = Constant ? Constant : a.factors.block, elements = n * n;
    int lower = row.lower_end - row.begin, size = lower + 1 + row.end - row.upper_begin;
    T *pair = block(size); /* D and I side by side, by column; then I and D^-1 */
    int32_t *columns = reinterpret_cast<int32_t *>(block(size + 2));
    entry_range *ranges = reinterpret_cast<entry_range *>(columns + size);

    /* Offsets in a workspace that is not shared memory may pass 32 bits. */
    using offset = std::conditional_t<Constant == 0, int64_t, int>;

    __device__ T *block(int slot) const {
        return blocks + static_cast<offset>(slot) * elements;
    }
    __device__ void synchronize() const {
        synchronize_team(width);
    }

    /* -1 for a diagonal that is not stored. */
    __device__ int32_t entry_of(int slot) const {
        return slot < lower                                      ? row.begin + slot
               : slot > lower || row.upper_begin > row.lower_end ? row.upper_begin + slot - lower - 1
                                                                 : -1;
    }

    __device__ T *factor_block(int32_t entry) const {
        return static_cast<T *>(a.factors.values) + int64_t{entry} * elements;
    }

    __device__ int64_t place_in_matrix(int slot, int element) const {
        int32_t entry = max(entry_of(slot), 0);
        return int64_t{a.factors.rows.source ? a.factors.rows.source[entry] : entry} * elements +
               element / n * a.matrix.row_stride + element % n * a.matrix.col_stride;
    }

    /* The padding of ragged blocks counts as that of the identity. */
    __device__ T without_padding(int slot, int element, T stored) const {
        int64_t r = int64_t{i} * n + element / n, c = int64_t{columns[slot]} * n + element % n;
        return r >= a.factors.scalar_rows || c >= a.factors.scalar_rows ? static_cast<T>(r == c)
               : entry_of(slot) < 0                                     ? 0
                                                                        : stored;
    }

    __device__ __forceinline__ void load_pattern() const {
        for (int slot = member; slot < size; slot += width) {
            int32_t column = slot == lower ? i : a.factors.rows.index[entry_of(slot)];
            columns[slot] = column;
            if (slot >= lower) continue;
            gsp_row_split pivot = a.factors.splits[column];
            ranges[slot].begin = pivot.upper_begin, ranges[slot].end = pivot.end;
        }
        synchronize();
    }

    /* Returns 0, or NaN if this thread met a value that is not finite. */
    template <typename Given>
    __device__ __forceinline__ T load_values() const {
        constexpr int BATCH = 4;
        T spoiled = 0;
        for (offset first = member, count = static_cast<offset>(size) * elements; first < count;
             first += BATCH * width) {
            int64_t place[BATCH];
            Given stored[BATCH] = {};
            auto own = [&](int b) { return min(first + b * width, count - 1); };
            GSP_UNROLL
            for (int b = 0; b < BATCH; b++)
                place[b] = place_in_matrix(static_cast<int>(own(b) / elements), static_cast<int>(own(b) % elements));
            GSP_UNROLL
            for (int b = 0; b < BATCH; b++)
                stored[b] = static_cast<const Given *>(a.matrix.values)[place[b]];
            GSP_UNROLL
            for (int b = 0; b < BATCH; b++) {
                T value = without_padding(static_cast<int>(own(b) / elements), static_cast<int>(own(b) % elements),
                                          static_cast<T>(stored[b]));
                spoiled += 0 * value;
                if (first + b * width < count) blocks[own(b)] = value;
            }
        }
        synchronize();
        return spoiled;
    }

    /* The slots that a step may change. */
    __device__ int first_target(int step) const {
        return a.changes_blocks ? step + 1 : lower;
    }
    __device__ int end_of_targets() const {
        return a.changes_blocks ? size : lower + 1;
    }

    __device__ bool fits_rounds(int step) const {
        return Constant && ranges[step].end - ranges[step].begin <= (width << round_bits) / n;
    }

    /* For any row of U: goes through the shorter of it and the targets, and searches the other. */
    __device__ __forceinline__ void take_step_slowly(int step) const {
        const int32_t *index = a.factors.rows.index;
        int32_t begin = ranges[step].begin, end = ranges[step].end, first = first_target(step), last = end_of_targets();
        bool by_target = last - first < end - begin;
        for (int64_t lane = member; lane < int64_t{min(last - first, end - begin)} * n; lane += width) {
            auto m = static_cast<int32_t>(lane / n), c = static_cast<int32_t>(lane % n);
            auto u = static_cast<int32_t>(by_target ? gsp_lower_bound(index, begin, end - 1, columns[first + m])
                                                    : begin + m);
            auto t = static_cast<int32_t>(by_target ? first + m : gsp_lower_bound(columns, first, last - 1, index[u]));
            for (int q = 0; q < n && columns[t] == index[u]; q += AT_ONCE)
                subtract_part_of_column(block(step) + q, factor_block(u) + q * n + c, min(AT_ONCE, n - q),
                                        block(t) + c);
        }
    }

    static constexpr int AT_ONCE = Constant + (Constant == 0) * 8;
    static constexpr T EPSILON = std::numeric_limits<T>::epsilon();

    __device__ __forceinline__ void subtract_part_of_column(const T *__restrict__ left, const T *column, int count,
                                                            T *__restrict__ to) const {
        const T *place[AT_ONCE];
        T known[AT_ONCE];
        GSP_UNROLL
        for (int q = 0; q < AT_ONCE; q++)
            place[q] = column + min(q, count - 1) * n;
        await_all<LONGER>(place, known);
#pragma unroll 1
        for (int r = 0; r < n; r++) {
            T sum = to[r * n];
            GSP_UNROLL
            for (int q = 0; q < AT_ONCE; q++)
                sum -= left[r * n + min(q, count - 1)] * (q < count ? known[q] : 0);
            to[r * n] = sum;
        }
    }

    /* The steps from `first`, which may be negative, that fill a batch. */
    __device__ __forceinline__ void take_steps(int first) const {
        constexpr int N = AT_ONCE, ROUNDS = batch_rounds(Constant);
        int32_t entry[ROUNDS], column[ROUNDS], target[ROUNDS] = {};
        const T *place[ROUNDS * N];
        T known[ROUNDS * N];
        unsigned slow = 0, live = 0;
        auto step_of = [&](int round) { return first + (round >> round_bits); };
        auto lane_of = [&](int round) { return member + (round & ((1 << round_bits) - 1)) * width; };
        GSP_UNROLL
        for (int round = 0; round < ROUNDS; round++) {
            int step = max(step_of(round), 0);
            entry[round] = ranges[step].begin + lane_of(round) / N;
            bool is_real = step_of(round) >= 0, fits = fits_rounds(step);
            slow |= (is_real && !fits && lane_of(round) == member) << round;
            live |= (is_real && fits && entry[round] < ranges[step].end) << round;
            column[round] = a.factors.rows.index[live >> round & 1 ? entry[round] : 0];
        }
        search_together(columns, size, column, target);
        GSP_UNROLL
        for (int round = 0; round < ROUNDS; round++) {
            bool matches = columns[target[round]] == column[round] && (a.changes_blocks || target[round] == lower);
            live &= ~(static_cast<unsigned>(!matches) << round);
            GSP_UNROLL
            for (int q = 0; q < N; q++) /* a thread without work polls a value that is always there */
                place[round * N + q] = live >> round & 1 ? factor_block(entry[round]) + q * N + lane_of(round) % N
                                                         : factor_block(a.factors.rows.count);
        }
        await_all<LONGER>(place, known);
        GSP_UNROLL
        for (int round = 0; round < ROUNDS; round++) {
            if (live >> round & 1)
                subtract_column<N>(block(step_of(round)), known + round * N, block(target[round]) + lane_of(round) % N);
            if (slow >> round & 1) take_step_slowly(step_of(round));
            synchronize();
        }
    }

    template <int N>
    __device__ __forceinline__ static void subtract_column(const T *left, const T *column, T *to) {
        T sum[N];
        GSP_UNROLL
        for (int r = 0; r < N; r++) {
            sum[r] = to[r * N];
            GSP_UNROLL
            for (int q = 0; q < N; q++)
                sum[r] -= left[r * N + q] * column[q];
        }
        GSP_UNROLL
        for (int r = 0; r < N; r++)
            to[r * N] = sum[r];
    }

    /* Step k of Gauss-Jordan with partial pivoting, on one of the columns after the pivot's. */
    __device__ __forceinline__ void eliminate(int k, const T *__restrict__ pivots, T *__restrict__ column) const {
        int best = k;
        T pivot = pivots[k], displaced = column[k], displaced_pivot = pivot;
#pragma unroll AT_ONCE
        for (int r = 0; r < n; r++) {
            T candidate = pivots[r];
            if (r > k && fabs(candidate) > fabs(pivot)) best = r, pivot = candidate;
        }
        T factor = column[best] / pivot;
#pragma unroll AT_ONCE
        for (int r = 0; r < n; r++)
            column[r] -= pivots[r] * factor;
        column[best] = displaced - displaced_pivot * factor;
        column[k] = factor;
    }

    __device__ __forceinline__ void invert_diagonal() const {
        for (int e = member; e < elements; e += width)
            pair[e] = block(lower)[e % n * n + e / n], pair[elements + e] = static_cast<T>(e % n == e / n);
        synchronize();
#pragma unroll Constant &&Constant <= 4 ? Constant : 1
        for (int k = 0; k < n; k++) {
            for (int c = k + 1 + member; c < 2 * n; c += width)
                eliminate(k, pair + k * n, pair + static_cast<offset>(c) * n);
            synchronize();
        }
    }

    __device__ T inverse(int r, int c) const {
        return (pair + elements)[c * n + r];
    }

    /* Returns 0, or NaN if a value has overflowed. */
    __device__ __forceinline__ T publish_slots(int first, int end) const {
        T overflow = 0;
        for (offset e = member; e < static_cast<offset>(end - first) * elements; e += width) {
            int slot = first + static_cast<int>(e / elements), element = static_cast<int>(e % elements);
            T sum = 0;
#pragma unroll AT_ONCE
            for (int q = 0; q < n; q++)
                sum += inverse(element / n, q) * block(slot)[q * n + element % n];
            publish(factor_block(entry_of(slot)) + element, sum);
            overflow += 0 * sum;
        }
        return overflow;
    }

    __device__ __forceinline__ void store_and_judge_inverse(T spoiled, T overflow) const {
        T sensitivity = 0;
        for (int e = member; e < elements; e += width) {
            auto stored = static_cast<T>(gsp_get_value(a.matrix.values, a.matrix_type, place_in_matrix(lower, e)));
            T magnitude = fabs(block(lower)[e]) + fabs(without_padding(lower, e, stored));
            sensitivity += fabs(inverse(e % n, e / n)) * magnitude;
            spoiled += 0 * magnitude;
            static_cast<T *>(a.factors.inverses)[int64_t{i} * elements + e] = inverse(e / n, e % n);
        }
        spoiled = sum_over_team(spoiled, width);
        bool is_usable = gsp_is_usable_pivot(sum_over_team(sensitivity, width), EPSILON);
        if (spoiled != 0 || (is_usable && overflow != 0))
            gsp_atomic_min(a.first_not_finite, static_cast<uint32_t>(i));
        else if (!is_usable)
            gsp_atomic_min(a.first_singular, static_cast<uint32_t>(i));
    }

    /* The teams of a wave take their last batches together, since those wait longest. `most_steps` is their most. */
    __device__ __forceinline__ void factor(int most_steps) const {
        load_pattern();
        T spoiled = a.matrix_type == GSP_FLOAT ? load_values<float>() : load_values<double>();
        if constexpr (Constant == 0) {
            for (int step = 0; step < lower; step++)
                take_step_slowly(step), synchronize();
        } else {
            int batch = batch_rounds(Constant) >> round_bits;
            for (int first = lower - static_cast<int>(gsp_divide_up(most_steps, batch)) * batch; first < lower;
                 first += batch)
                if (first + batch > 0) take_steps(first);
        }
        invert_diagonal();
        T overflow = publish_slots(lower + 1, size);
        overflow += publish_slots(0, lower);
        store_and_judge_inverse(spoiled, overflow);
    }
};

template <typename T, int Constant>
__global__ void GSP_WITHOUT_SPILLS(GSP_TASK_THREADS) factor(gsp_level_factoring a) {
    extern __shared__ double shared[];
    __shared__ int most_steps;
    for (uint32_t n = blockIdx.x; n < static_cast<uint32_t>(a.schedule.task_count); n += gridDim.x) {
        gsp_level_task task = a.schedule.tasks[take_ticket(a.schedule.tickets, a.schedule.task_count)];
        factor_shape shape = factor_shape::from(task.shape);
        int width = 1 << shape.team_bits(), member = static_cast<int>(threadIdx.x) & (width - 1),
            team = static_cast<int>(threadIdx.x) >> shape.team_bits();
        int32_t i = a.schedule.order[task.position + min(team, task.units - 1)];
        gsp_row_split row = a.factors.splits[i];
        if (threadIdx.x == 0) most_steps = 0;
        __syncthreads();
        if (member == 0) atomicMax(&most_steps, row.lower_end - row.begin);
        __syncthreads();
        if (team >= task.units) continue;
        if (shape.where == factor_shape::GLOBAL) {
            auto *work = reinterpret_cast<T *>(a.work + size_t{task.work} * GSP_WORK_ALIGNMENT);
            row_team<T, Constant == 1>{a, member, width, shape.round_bits(), i, row, work}.factor(most_steps);
        } else {
            int own_bytes =
                a.shared_bytes / (GSP_TASK_THREADS >> shape.row_bits()) / GSP_WORK_ALIGNMENT * GSP_WORK_ALIGNMENT;
            auto *work = reinterpret_cast<T *>(reinterpret_cast<char *>(shared) + team * own_bytes);
            row_team<T, Constant>{a, member, width, shape.round_bits(), i, row, work}.factor(most_steps);
        }
    }
}

} // namespace

error_t launch_factor(stream_t stream, const gsp_level_factoring &factoring) {
    return with_type(factoring.factors.type, [&](auto zero) {
        auto launch_for = [&](auto constant) {
            return launch_groups(factor<decltype(zero), decltype(constant)::value>, factoring.schedule.task_count,
                                 GSP_TASK_THREADS, static_cast<size_t>(factoring.shared_bytes), stream, factoring);
        };
        int size = factoring.factors.block;
        return size > GSP_MAX_PACKED_BLOCK ? launch_for(std::integral_constant<int, 0>{})
                                           : with_block_size(size, launch_for);
    });
}

} // namespace GSP_GPU
