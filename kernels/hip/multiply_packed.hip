/* y = alpha A x + beta y on the packed form (common/packed.h).
 *
 * A thread is one lane of one slice, and keeps the sums of its block row in registers. A slice's threads read whole
 * lines together. Only the threads of a piece exchange anything: their sums, at the end. With several columns a
 * thread takes four; for eight, two neighbouring groups take the same slices, and the second finds them in the cache.
 */
#include "hip/lane_sums.h"

namespace GSP_GPU {
namespace {

constexpr int COLUMNS_AT_ONCE = 4;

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

template <typename T, int Block, int Columns, typename V = T>
__global__ void GSP_WITHOUT_SPILLS(GROUP_THREADS) multiply_packed(gsp_packed p, gsp_product product) {
    int halves = Columns > 1 && product.columns > Columns, group = static_cast<int>(blockIdx.x) >> halves;
    int first = (static_cast<int>(blockIdx.x) & halves) * Columns;
    int s = group * (GROUP_THREADS / LANES) + static_cast<int>(threadIdx.x / LANES);
    int lane = static_cast<int>(threadIdx.x % LANES);
    if (s >= p.slices.count) return;
    columns_of_x<T, Columns> x(product, first);
    gsp_slice slice = p.slices.slice[s];
    uint32_t steps = p.slices.slice[s + 1].step - slice.step;
    gsp_lane_columns columns = gsp_read_lane(p.slices.words, slice, LANES, lane);
    bool is_piece = s >= p.slices.row_slices;
    int row = is_piece ? -1 : gsp_lane_row(&p.slices, slice, lane);

    T sum[Columns * Block] = {};
    if constexpr (Block == 1)
        sum_scalar_steps(static_cast<const V *>(p.values) + size_t{slice.step} * LANES + lane, columns, steps, x, sum);
    else
        sum_block_steps<T, Block, Columns, V>({p, first_slice_of_group(group), s, lane}, columns, steps, x, sum);

    GSP_UNROLL
    for (int c = 0; c < Columns; c++) {
        if (c > 0 && first + c >= product.columns) continue;
        T *own = sum + c * Block, *y = static_cast<T *>(product.y) + (first + c) * product.y_col;
        mend_sums<T, Block>(p, s, lane, x.column[c], own);
        if (row >= 0) {
            GSP_UNROLL
            for (int i = 0; i < Block; i++)
                store(y + row * Block + i, own[i], product.alpha, product.beta);
        } else if (is_piece) {
            GSP_UNROLL
            for (int i = 0; i < Block; i++) {
                T total = sum_over_team(own[i], LANES);
                if (lane == 0) store_piece(p, product, first + c, s, Block, i, total);
            }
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
        line_reader<T, Block> lines;
        if constexpr (Block > 1) lines = {p, s, s, lane};
        T sum[Block][2] = {};
        for (uint32_t step = slice.step, end = p.slices.slice[s + 1].step; step < end; step++) {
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
            int64_t groups = gsp_divide_up(int64_t{packed.slices.count} * packed.slices.lanes, GROUP_THREADS);
            auto *kernel = packed.type != product.type ? multiply_packed<T, BLOCK, 1, float>
                           : product.columns == 1      ? multiply_packed<T, BLOCK, 1>
                                                       : multiply_packed<T, BLOCK, COLUMNS_AT_ONCE>;
            return launch_groups(kernel, groups * gsp_divide_up(product.columns, COLUMNS_AT_ONCE), GROUP_THREADS, 0,
                                 stream, packed, product);
        });
    });
}

} // namespace GSP_GPU
