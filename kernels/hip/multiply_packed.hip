/* y = alpha A x + beta y on the packed form (common/packed.h).
 *
 * A thread is one lane of one slice, and keeps the sums of its block row in registers. A slice's threads read whole
 * lines together. Where that leaves too few threads, or a slice is long, several teams share its steps (hip/sums.h), so
 * that a small product takes three trips to memory. The threads of a piece add up their sums, and the piece of a row
 * that ends last adds up the pieces'. With several columns a thread takes four; for eight, two neighbouring groups take
 * the same slices, and the second finds them in the cache. */
#include "hip/lane_sums.h"

namespace GSP_GPU {
namespace {

constexpr int COLUMNS_AT_ONCE = 4;
constexpr size_t MOST_SHARED_BYTES = 32 << 10;

/* Forms one column's sums again, without the zeros. It is rare, so it stays a loop. */
template <typename T, int Block>
__device__ __forceinline__ void mend_sums(const gsp_packed &p, int s, int lane, const T *x, T *sum) {
    T all = 0;
    GSP_UNROLL
    for (int i = 0; i < Block; i++)
        all += sum[i];
#pragma unroll 1
    for (int row = 0; row < Block && isnan(all); row++) {
        T mended = sum_without_zeros(p, s, lane, row, x);
        GSP_UNROLL
        for (int i = 0; i < Block; i++) /* an index that varies would put the sums on the stack */
            sum[i] = i == row ? mended : sum[i];
    }
}

template <typename T, int Block>
__device__ __forceinline__ void store_piece(const gsp_packed &p, const gsp_product &product, int c, int s,
                                            const T *sum) {
    gsp_slice piece = p.slices.slice[s];
    int count = gsp_piece_count(&p.slices, piece), number = gsp_piece_number(&p.slices, piece);
    int64_t first = int64_t{c} * (p.slices.count - p.slices.row_slices) + (s - number - p.slices.row_slices);
    T *y = static_cast<T *>(product.y) + c * product.y_col + piece.row * Block;
    bool leads = threadIdx.x % LANES == 0;
    GSP_UNROLL
    for (int i = 0; i < Block; i++) {
        T total = sum_over_team(sum[i], LANES);
        if (leads && count == 1) store(y + i, total, product.alpha, product.beta);
        if (leads && count > 1) publish(static_cast<T *>(p.piece_sums) + (first + number) * Block + i, total);
    }
    if (count == 1 || !arrives_last(p.arrivals + first, count)) return;
#pragma unroll 1
    for (int i = 0; i < Block; i++) {
        T total = collect(static_cast<T *>(p.piece_sums) + first * Block + i, count, Block);
        if (leads) store(y + i, total, product.alpha, product.beta);
    }
}

constexpr int most_threads(int block, int columns) {
    return block > 4 || (block > 1 && columns > 1) ? GROUP_THREADS : MOST_GROUP_THREADS;
}

template <typename T, int Block, int Columns, typename V = T>
__global__ void GSP_WITHOUT_SPILLS(most_threads(Block, Columns))
    multiply_packed(gsp_packed p, gsp_product product, way ways) {
    static_assert(GSP_RUN_SLICES % (GROUP_THREADS / LANES) == 0, "a group lies within a run");
    int halves = Columns > 1 && product.columns > Columns, first = (static_cast<int>(blockIdx.x) & halves) * Columns;
    int first_slice = (static_cast<int>(blockIdx.x) >> halves) * ways.sets_a_group(),
        lane = static_cast<int>(threadIdx.x % LANES);
    bool exists = first_slice + ways.set_in_group() < p.slices.count;
    int s = exists ? first_slice + ways.set_in_group() : first_slice;
    columns_of_x<T, Columns> x(product, first);
    gsp_slice slice = p.slices.slice[s];
    uint32_t steps = (p.slices.slice[s + 1].step - slice.step) * exists;
    gsp_lane_columns columns = gsp_read_lane(p.slices.words, slice, LANES, lane);
    /* A diagonal slice has no lead, so it reads something else and ignores it. */
    bool is_diagonal = slice.column == GSP_SLICE_DIAGONAL;
    int distance = *(is_diagonal ? reinterpret_cast<const gsp_half_word *>(p.slices.slice)
                                 : reinterpret_cast<const gsp_half_word *>(p.slices.words + slice.word) + lane);

    T sum[Columns * Block] = {};
    if constexpr (Block == 1)
        sum_scalar_steps(static_cast<const V *>(p.values) + size_t{slice.step} * LANES + lane, columns, steps, ways, x,
                         sum);
    else
        for (uint32_t step = ways.own(); step < steps; step += ways.count())
            add_block_step<T, Block, Columns, V>({p, first_slice, s, slice.step + step, lane},
                                                 column_of_step(columns, step), x, sum);
    ways.join<T, Columns * Block>(sum);
    if (!exists || ways.own() != 0) return;

    int row = slice.row + (is_diagonal ? lane : distance);
    GSP_UNROLL
    for (int c = 0; c < Columns; c++) {
        if (c > 0 && first + c >= product.columns) continue;
        T *own = sum + c * Block, *y = static_cast<T *>(product.y) + (first + c) * product.y_col;
        mend_sums<T, Block>(p, s, lane, x.column[c], own);
        if (s >= p.slices.row_slices) {
            store_piece<T, Block>(p, product, first + c, s, own);
        } else if (is_diagonal || distance != GSP_NO_ROW) {
            GSP_UNROLL
            for (int i = 0; i < Block; i++)
                store(y + row * Block + i, own[i], product.alpha, product.beta);
        }
    }
}

/* For x and y by row, without pieces. 2^bits neighbouring threads share a lane and take two columns each, so they read
 * a row of x together. An odd last column is paired with the one before, which is not stored again. A zero takes
 * nothing from x, so padding needs no mending. */
template <typename T, int Block>
__global__ void __launch_bounds__(GROUP_THREADS) multiply_packed_across(gsp_packed p, gsp_product product, int bits) {
    int first = 2 * (static_cast<int>(threadIdx.x) & ((1 << bits) - 1)), c = first - (first + 1 == product.columns);
    for (int64_t n = thread_in_grid() >> bits; n < int64_t{p.slices.count} * LANES; n += threads_in_grid() >> bits) {
        int s = static_cast<int>(n / LANES), lane = static_cast<int>(n % LANES);
        gsp_slice slice = p.slices.slice[s];
        int row = gsp_lane_row(&p.slices, slice, lane);
        if (row < 0 || c >= product.columns) continue;
        gsp_lane_columns columns = gsp_read_lane(p.slices.words, slice, LANES, lane);
        T sum[Block][2] = {};
        for (uint32_t step = slice.step, end = p.slices.slice[s + 1].step; step < end; step++) {
            line_reader<T, Block> lines = {p, s, s, step, lane};
            const T *x = static_cast<const T *>(product.x) + gsp_next_column(&columns) * Block * product.x_row + c;
            GSP_UNROLL
            for (int j = 0; j < Block; j++, x += product.x_row) {
                T a[Block];
                bool is_needed = false;
                GSP_UNROLL
                for (int i = 0; i < Block; i++) {
                    a[i] = Block == 1 ? static_cast<const T *>(p.values)[size_t{step} * LANES + lane] : lines.next();
                    is_needed |= a[i] != 0;
                }
                if (!is_needed) continue;
                T left = x[0], right = x[1];
                GSP_UNROLL
                for (int i = 0; i < Block; i++) {
                    sum[i][0] += a[i] * (a[i] != 0 ? left : 0);
                    sum[i][1] += a[i] * (a[i] != 0 ? right : 0);
                }
            }
        }
        GSP_UNROLL
        for (int i = 0; i < Block; i++) {
            T *y = static_cast<T *>(product.y) + (row * Block + i) * product.y_row + c;
            if (c == first && static_cast<T>(product.beta) == 0) { /* as one store */
                y[0] = static_cast<T>(product.alpha) * sum[i][0];
                y[1] = static_cast<T>(product.alpha) * sum[i][1];
                continue;
            }
            if (c == first) store(y, sum[i][0], product.alpha, product.beta);
            store(y + 1, sum[i][1], product.alpha, product.beta);
        }
    }
}

} // namespace

error_t launch_multiply_packed(stream_t stream, const gsp_packed &packed, const gsp_product &product) {
    return with_type(product.type, [&](auto zero) {
        using T = decltype(zero);
        if (product.columns > 1 && gsp_product_is_by_row(&product))
            return with_block_size<GSP_MAX_BLOCK_BY_ROW>(packed.slices.block, [&](auto block) {
                int bits = gsp_log2(static_cast<uint32_t>(product.columns - 1));
                return launch(multiply_packed_across<T, decltype(block)::value>,
                              int64_t{packed.slices.count} * packed.slices.lanes << bits, stream, packed, product,
                              bits);
            });
        return with_block_size(packed.slices.block, [&](auto block) {
            constexpr int BLOCK = decltype(block)::value;
            int columns = product.columns == 1 ? 1 : COLUMNS_AT_ONCE;
            way ways = {packed.slices.way_bits};
            while (ways.group_threads() > most_threads(BLOCK, columns) ||
                   ways.shared_bytes(columns * BLOCK, sizeof zero) > MOST_SHARED_BYTES ||
                   (ways.bits &&
                    (gsp_divide_up(packed.slices.count, ways.sets_a_group()) * ways.group_threads() << 1) > UINT32_MAX))
                ways.bits--;
            int64_t groups = gsp_divide_up(packed.slices.count, ways.sets_a_group());
            auto *kernel = packed.type != product.type ? multiply_packed<T, BLOCK, 1, float>
                           : product.columns == 1      ? multiply_packed<T, BLOCK, 1>
                                                       : multiply_packed<T, BLOCK, COLUMNS_AT_ONCE>;
            return launch_groups(kernel, groups * gsp_divide_up(product.columns, COLUMNS_AT_ONCE), ways.group_threads(),
                                 ways.shared_bytes(columns * BLOCK, sizeof zero), stream, packed, product, ways);
        });
    });
}

} // namespace GSP_GPU
