/* y = alpha op(A) x + beta y for a DIA matrix.
 *
 * A thread takes one element of y, and several diagonals at a time, so neighbouring threads read neighbouring values.
 * Plain: y[i] meets column i / row_factor + offset of each diagonal. Transposed: y[j] meets the row_factor rows from
 * (j - offset) * row_factor, and each of those is a term. Where there are many terms and few rows, several teams share
 * them (hip/sums.h). */
#include "hip/sums.h"

namespace GSP_GPU {
namespace {

__host__ __device__ constexpr int batch_for(int columns) {
    return columns == 1 ? 8 : 4;
}

template <typename T, int Columns, bool Transposed>
__global__ void GSP_WITHOUT_SPILLS(Columns == 1 ? MOST_GROUP_THREADS : GROUP_THREADS)
    multiply_dia(multiply_diagonals_args a, way ways) {
    constexpr int BATCH = batch_for(Columns);
    const gsp_diagonals &m = a.dia;
    const gsp_product &p = a.product;
    uint32_t factor = m.row_factor, terms_each = Transposed ? factor : 1;
    int64_t at =
        (int64_t{blockIdx.x} * ways.sets_a_group() + ways.set_in_group()) * WIDEST_TEAM + threadIdx.x % WIDEST_TEAM;
    int64_t col_end = gsp_diagonals_col_end(&m), main_col = static_cast<uint32_t>(at) / factor;
    bool has_terms = at < (Transposed ? col_end : m.rows);
    T sum[Columns] = {};
    for (uint32_t part = 0; part < terms_each && has_terms; part++)
        for (uint32_t first = ways.own(); first < static_cast<uint32_t>(m.count); first += BATCH << ways.bits) {
            T value[BATCH], known[BATCH * Columns];
            int32_t offset[BATCH];
            bool is_inside[BATCH];
            auto diagonal = [&](uint32_t n) { return gsp_min(first + (n << ways.bits), m.count - 1); };
            GSP_UNROLL
            for (int n = 0; n < BATCH; n++)
                offset[n] = m.offsets[diagonal(n)];
            GSP_UNROLL
            for (int n = 0; n < BATCH; n++) { /* a term outside reads the first elements, so no load has a guard */
                int64_t other = Transposed ? (at - offset[n]) * factor + part : main_col + offset[n];
                is_inside[n] = first + (n << ways.bits) < static_cast<uint32_t>(m.count) &&
                               static_cast<uint64_t>(other) < static_cast<uint64_t>(Transposed ? m.rows : col_end);
                uint32_t i = is_inside[n] ? static_cast<uint32_t>(other) : 0;
                value[n] = static_cast<const T *>(
                    a.values)[diagonal(n) * m.stride + (m.column_aligned == Transposed && is_inside[n] ? at : i)];
                GSP_UNROLL
                for (int c = 0; c < Columns; c++)
                    known[n * Columns + c] =
                        static_cast<const T *>(p.x)[Columns == 1 ? i : i * p.x_row + min(c, p.columns - 1) * p.x_col];
            }
            GSP_UNROLL
            for (int n = 0; n < BATCH * Columns; n++) {
                T more = sum[n % Columns] + value[n / Columns] * known[n];
                sum[n % Columns] = is_inside[n / Columns] ? more : sum[n % Columns];
            }
        }
    ways.join<T, Columns>(sum);
    if (ways.own() != 0 || at >= (Transposed ? m.cols : m.rows)) return;
    GSP_UNROLL
    for (int c = 0; c < Columns; c++)
        if (c < p.columns) store(static_cast<T *>(p.y) + at * p.y_row + c * p.y_col, sum[c], p.alpha, p.beta);
}

} // namespace

error_t launch_multiply_dia(stream_t stream, const multiply_diagonals_args &args) {
    constexpr int64_t THREADS_TO_FILL = 1 << 18;
    int64_t length = args.transposed ? args.dia.cols : args.dia.rows;
    int columns = args.product.columns == 1 ? 1 : GSP_MAX_COLUMNS;
    way ways = {0};
    while (batch_for(columns) << ways.bits < args.dia.count && length << ways.bits < THREADS_TO_FILL &&
           ways.count() < (columns == 1 ? MOST_WAYS : MOST_WAYS / 2))
        ways.bits++;
    return with_type(args.product.type, [&](auto zero) {
        return with_flag(args.transposed, [&](auto transposed) {
            using T = decltype(zero);
            constexpr bool TRANSPOSED = decltype(transposed)::value;
            return launch_groups(columns == 1 ? multiply_dia<T, 1, TRANSPOSED>
                                              : multiply_dia<T, GSP_MAX_COLUMNS, TRANSPOSED>,
                                 gsp_divide_up(length, ways.sets_a_group() * WIDEST_TEAM), ways.group_threads(),
                                 ways.shared_bytes(columns, sizeof zero), stream, args, ways);
        });
    });
}

} // namespace GSP_GPU
