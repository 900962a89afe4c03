/* The analysis of common/sync_free.h, a thread for each block row: its split, its levels, its shapes, and, once the
 * rows are sorted by those, the tasks that begin in it. */
#include "hip/level_tasks.h"

#include "common/pivots.h"

namespace GSP_GPU {
namespace {

__device__ void raise_total(unsigned long long *total, int64_t value) {
    if (static_cast<unsigned long long>(value) > load_shared_word(total))
        atomicMax(total, static_cast<unsigned long long>(value));
}

__global__ void __launch_bounds__(GROUP_THREADS) split_rows(gsp_level_analysis a) {
    const gsp_rows &m = a.factors.rows;
    int64_t i = thread_in_grid();
    if (i >= m.rows) return;
    int32_t begin = m.ptr[i], end = m.ptr[i + 1],
            middle = static_cast<int32_t>(gsp_lower_bound(m.index, begin, end, i));
    bool has_diagonal = middle < end && m.index[middle] == i;
    a.factors.splits[i] = {begin, middle, middle + has_diagonal, end};
    if (!has_diagonal) atomicAdd(&a.totals->missing_diagonals, 1ULL);
}

constexpr int LEVEL_BATCH = 8;

/* The rows that a row still waits for, the nearest last. */
struct dependencies {
    const int32_t *last;
    int left, direction;

    /* The next `count`, `stride` apart from the `first`. Beyond those the last one is repeated. */
    __device__ void load(int first, int stride, int count, int32_t (&rows)[LEVEL_BATCH]) const {
        GSP_UNROLL
        for (int n = 0; n < LEVEL_BATCH; n++)
            rows[n] = last[direction * (min(first + n * stride, count - 1) + 1 - left)];
    }

    __device__ int next_count() const {
        return (left - 1) % LEVEL_BATCH + 1;
    }
};

/* The highest of their levels, or -1 if one is not known yet. */
__device__ __forceinline__ int poll_levels(const int32_t *levels, const int32_t (&rows)[LEVEL_BATCH]) {
    uint32_t highest = 0;
    GSP_UNROLL
    for (int n = 0; n < LEVEL_BATCH; n++)
        highest = max(highest, static_cast<uint32_t>(load_shared_word(levels + rows[n])));
    return static_cast<int>(highest);
}

/* A row's level is one more than the highest that it depends on. Neighbouring threads depend on each other, so no
 * thread waits by itself: a team polls in rounds until all its rows are done, and helps the first with much left to do.
 */
__global__ void __launch_bounds__(GROUP_THREADS) find_levels(gsp_level_analysis a) {
    const gsp_rows &m = a.factors.rows;
    uint32_t ticket = take_ticket(a.totals->tickets, gridDim.x);
    bool backward = ticket % 2;
    int64_t number = int64_t{ticket / 2} * GROUP_THREADS + threadIdx.x, i = backward ? m.rows - 1 - number : number;
    int32_t *levels = a.levels + (backward ? m.rows : 0), rows[LEVEL_BATCH] = {};
    gsp_row_split row = number < m.rows ? a.factors.splits[i] : gsp_row_split{};
    int nearest = backward ? row.upper_begin : row.lower_end - 1, member = static_cast<int>(threadIdx.x) % WIDEST_TEAM,
        level = 0;
    dependencies own = {m.index + nearest, backward ? row.end - row.upper_begin : row.lower_end - row.begin,
                        backward ? -1 : 1};
    auto advance = [&](int highest, int count) {
        level = max(level, highest + 1);
        own.left -= count;
        if (own.left > 0)
            own.load(0, 1, own.next_count(), rows);
        else if (number < m.rows)
            store_shared_word(levels + i, level);
    };
    advance(-1, 0);
    while (vote_in_full_team(own.left > 0)) {
        if (unsigned needy = vote_in_full_team(own.left > WIDEST_TEAM * LEVEL_BATCH)) {
            int owner = gsp_log2(needy & -needy);
            int32_t shared_rows[LEVEL_BATCH];
            dependencies helped = {m.index + broadcast_in_team(nearest, owner, WIDEST_TEAM),
                                   broadcast_in_team(own.left, owner, WIDEST_TEAM), own.direction};
            helped.load(member, WIDEST_TEAM, WIDEST_TEAM * LEVEL_BATCH, shared_rows);
            auto highest =
                static_cast<int>(max_over_team(static_cast<uint32_t>(poll_levels(levels, shared_rows)), WIDEST_TEAM));
            if (highest >= 0 && member == owner) advance(highest, WIDEST_TEAM * LEVEL_BATCH);
            if (highest >= 0) continue;
        }
        int highest = own.left > 0 ? poll_levels(levels, rows) : -1;
        if (highest >= 0) advance(highest, own.next_count());
        if (!vote_in_full_team(highest >= 0)) pause<BRIEFLY>();
    }
}

/* A longer row of L is not looked into. It gets the widest shape, and is taken to have many changes. */
constexpr int LONGEST_SURVEYED = 128;

__device__ bool has_many_changes(const gsp_level_factors &f, int64_t i, gsp_row_split row) {
    const int32_t *index = f.rows.index;
    int32_t changed[GSP_MANY_CHANGES - 1] = {}, count = 0; /* the entries, plus 1 */
    if (row.lower_end - row.begin > LONGEST_SURVEYED) return true;
    for (int32_t l = row.begin; l < row.lower_end; l++) {
        gsp_row_split pivot = f.splits[index[l]];
        for (int64_t u = pivot.upper_begin, t = l + 1; gsp_next_match(index, &u, pivot.end, index, &t, row.end);
             u++, t++) {
            bool is_new = index[t] != i;
            GSP_UNROLL
            for (int32_t entry : changed)
                is_new &= entry != t + 1;
            if (!is_new) continue;
            if (++count == GSP_MANY_CHANGES) return true;
            GSP_UNROLL
            for (int n = 0; n < GSP_MANY_CHANGES - 1; n++)
                changed[n] = n + 1 == count ? static_cast<int32_t>(t + 1) : changed[n];
        }
    }
    return false;
}

__device__ int bits_to_hold(int64_t count, int most) {
    return count <= 1 ? 0 : min(gsp_log2(static_cast<uint32_t>(gsp_min(count, INT32_MAX) - 1)) + 1, most);
}

__device__ int value_bytes(const gsp_level_factors &f) {
    return f.type == GSP_FLOAT ? sizeof(float) : sizeof(double);
}

/* A thread for each column of the longest row of U that the row meets, and for each that inverting works on. */
__device__ factor_shape choose_factor_shape(const gsp_level_analysis &a, gsp_row_split row) {
    constexpr int BYTES_A_THREAD = 128, MOST_SHARED_BYTES = 16 << 10;
    const gsp_level_factors &f = a.factors;
    int64_t longest = row.lower_end - row.begin > LONGEST_SURVEYED ? WIDEST_TEAM : 2,
            bytes = workspace_bytes(row, f.block, value_bytes(f));
    for (int32_t l = max(row.begin, row.lower_end - LONGEST_SURVEYED); l < row.lower_end; l++) {
        gsp_row_split pivot = f.splits[f.rows.index[l]];
        longest = gsp_max(longest, pivot.end - pivot.upper_begin);
    }
    factor_shape shape = {max(bits_to_hold(longest * f.block, WIDEST_TEAM_BITS + factor_shape::MOST_ROUND_BITS),
                              bits_to_hold(gsp_divide_up(bytes, BYTES_A_THREAD), WIDEST_TEAM_BITS)),
                          bytes <= BYTES_A_THREAD * WIDEST_TEAM ? factor_shape::SHARED
                          : bytes <= MOST_SHARED_BYTES          ? factor_shape::SHARED_ALONE
                                                                : factor_shape::GLOBAL};
    if (shape.where == factor_shape::GLOBAL)
        atomicAdd(&a.totals->work_bytes, static_cast<unsigned long long>(bytes));
    else
        raise_total(&a.totals->shared_bytes, bytes * (GSP_TASK_THREADS >> shape.row_bits()));
    return shape;
}

__global__ void __launch_bounds__(GROUP_THREADS) make_keys(gsp_level_analysis a) {
    const gsp_level_factors &f = a.factors;
    int64_t i = thread_in_grid(), rows = f.rows.rows;
    if (i >= rows) return;
    gsp_row_split row = f.splits[i];
    auto sweep_shape = [&](int64_t entries) {
        return bits_to_hold(gsp_divide_up(entries * f.block, SWEEP_BATCH), WIDEST_TEAM_BITS);
    };
    auto forward = static_cast<uint32_t>(a.levels[i]), backward = static_cast<uint32_t>(a.levels[rows + i]);
    a.keys[GSP_FORWARD * rows + i] =
        static_cast<int32_t>(forward << GSP_SHAPE_BITS | sweep_shape(row.lower_end - row.begin));
    a.keys[GSP_BACKWARD * rows + i] =
        static_cast<int32_t>(backward << GSP_SHAPE_BITS | sweep_shape(row.end - row.upper_begin));
    a.keys[GSP_FACTOR * rows + i] =
        static_cast<int32_t>(forward << GSP_SHAPE_BITS | choose_factor_shape(a, row).number());
    raise_total(&a.totals->last_level, max(forward, backward));
    if (a.counts_changes && has_many_changes(f, i, row)) atomicAdd(&a.totals->rows_with_many_changes, 1ULL);
}

/* Rows with equal keys fill tasks one after another. */
__global__ void __launch_bounds__(GROUP_THREADS) list_tasks(gsp_task_listing l) {
    constexpr int GATE_LEVELS = 3;
    const gsp_level_factors &f = l.analysis.factors;
    int64_t p = thread_in_grid();
    if (p >= f.rows.rows || (l.schedule.tasks && l.starts[p] == l.starts[p + 1])) return;
    int key = l.sorted_keys[p], shape = key & ((1 << GSP_SHAPE_BITS) - 1),
        gate_level = (key >> GSP_SHAPE_BITS) - GATE_LEVELS;
    bool factors = l.stage == GSP_FACTOR;
    int64_t row_units = factors ? 1 : f.block,
            task_units = GSP_TASK_THREADS >> (factors ? factor_shape::from(shape).row_bits() : shape);
    int64_t before = (p - gsp_lower_bound(l.sorted_keys, 0, p, key)) * row_units, skipped = -before & (task_units - 1);
    if (!l.schedule.tasks) {
        l.starts[p] = static_cast<int32_t>(gsp_divide_up(gsp_max(row_units - skipped, 0), task_units));
        return;
    }
    int64_t run_end =
        gsp_lower_bound(l.sorted_keys, p, gsp_min(p + GSP_TASK_THREADS + 1, f.rows.rows), int64_t{key} + 1);
    gsp_level_task task = {static_cast<int32_t>(p), -1, 0, 0, 0, static_cast<uint8_t>(shape)};
    if (!factors && gate_level >= 0)
        task.gate = l.schedule.order[gsp_lower_bound(l.sorted_keys, 0, p, gate_level << GSP_SHAPE_BITS)];
    if (factors && factor_shape::from(shape).where == factor_shape::GLOBAL) {
        auto bytes =
            static_cast<unsigned long long>(workspace_bytes(f.splits[l.schedule.order[p]], f.block, value_bytes(f)));
        task.work = static_cast<uint32_t>(atomicAdd(&l.analysis.totals->work_given_out, bytes) / GSP_WORK_ALIGNMENT);
    }
    for (int32_t n = l.starts[p]; skipped < row_units; skipped += task_units, n++) {
        task.skipped = static_cast<uint16_t>(skipped);
        task.units = static_cast<uint8_t>(gsp_min(task_units, (run_end - p) * row_units - skipped));
        l.schedule.tasks[n] = task;
    }
}

} // namespace

error_t launch_rank_rows(stream_t stream, const gsp_level_analysis &analysis) {
    int64_t rows = analysis.factors.rows.rows;
    error_t error = launch(split_rows, rows, stream, analysis);
    if (error == GPU(Success))
        error = launch_groups(find_levels, 2 * gsp_divide_up(rows, GROUP_THREADS), GROUP_THREADS, 0, stream, analysis);
    return error == GPU(Success) ? launch(make_keys, rows, stream, analysis) : error;
}

error_t launch_list_tasks(stream_t stream, const gsp_task_listing &listing) {
    return launch(list_tasks, listing.analysis.factors.rows.rows, stream, listing);
}

} // namespace GSP_GPU
