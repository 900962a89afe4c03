/* y = alpha op(A) x + beta y on compressed rows of blocks of any size, as stored or through an index map.
 *
 * A team takes one scalar row, or one chunk of a long one (common/long_rows.h). Its threads stride through the scalars,
 * several at a time, and then add their sums in a fixed tree. The chunk of a row that ends last adds up the chunks'.
 * With several columns, a thread keeps a sum for each; or, where a row of x is contiguous, the team's threads take a
 * column each and so read x together. */
#include "hip/sums.h"

namespace GSP_GPU {
namespace {

/* `Scalars` says that the blocks are 1 x 1, which spares the divisions. */
template <typename T, int Columns, bool Scalars, bool Mapped>
struct row_product {
    const gsp_rows &m;
    const gsp_blocks &blocks;
    const gsp_product &product;
    uint32_t size = Scalars ? 1 : blocks.size;
    T sum[Columns] = {};

    /* Row i of the blocks from `begin`. What lies beyond the last repeats it, so that no load has a guard. */
    template <int Batch>
    __device__ __forceinline__ void add(int32_t begin, int32_t end, uint32_t i, int width) {
        const T *values = static_cast<const T *>(blocks.values), *x = static_cast<const T *>(product.x);
        /* It divides the few scalars of a batch exactly. */
        uint32_t reciprocal = Scalars ? 0 : UINT32_MAX / size + 1, own = threadIdx.x & (width - 1);
        auto blocks_in = [&](uint32_t scalars) { return Scalars ? scalars : __umulhi(scalars, reciprocal); };
        for (uint32_t first = begin, skipped = 0; first < static_cast<uint32_t>(end);) {
            T a[Batch], known[Batch * Columns];
            int32_t col[Batch], stored[Batch];
            uint32_t j[Batch],
                count = min(end - first, static_cast<uint32_t>(Batch * WIDEST_TEAM) + 1) * size - skipped;
            GSP_UNROLL
            for (int n = 0; n < Batch; n++) {
                uint32_t e = skipped + min(own + n * width, count - 1), k = first + blocks_in(e);
                j[n] = e - blocks_in(e) * size, col[n] = m.index[k], stored[n] = Mapped ? m.source[k] : k;
            }
            skipped += Batch * width;
            first += blocks_in(skipped);
            skipped -= blocks_in(skipped) * size;
            GSP_UNROLL
            for (int n = 0; n < Batch; n++)
                a[n] = values[Scalars ? stored[n]
                                      : int64_t{stored[n]} * (size * size) + i * blocks.row_stride +
                                            j[n] * blocks.col_stride];
            GSP_UNROLL
            for (int n = 0; n < Batch * Columns; n++) {
                uint32_t row = col[n / Columns] * size + j[n / Columns];
                known[n] =
                    x[Columns == 1 ? row : row * product.x_row + min(n % Columns, product.columns - 1) * product.x_col];
            }
            GSP_UNROLL
            for (int n = 0; n < Batch * Columns; n++) {
                T more = sum[n % Columns] + a[n / Columns] * known[n];
                sum[n % Columns] = own + n / Columns * width < count ? more : sum[n % Columns];
            }
        }
        for (int distance = width / 2; distance > 0; distance /= 2) {
            GSP_UNROLL
            for (int c = 0; c < Columns; c++)
                sum[c] += exchange_in_team(sum[c], distance, width);
        }
    }

    __device__ __forceinline__ void store_in(int64_t row, int c, T value) const {
        store(static_cast<T *>(product.y) + (Columns == 1 ? row : row * product.y_row + c * product.y_col), value,
              product.alpha, product.beta);
    }

    __device__ __forceinline__ void store_row(int64_t row) const {
        GSP_UNROLL
        for (int c = 0; c < Columns; c++)
            if (c == 0 || c < product.columns) store_in(row, c, sum[c]);
    }

    __device__ __forceinline__ void take_chunk(const gsp_long_rows &list, int64_t team) {
        auto i = static_cast<uint32_t>(team % size);
        gsp_row_chunk chunk = list.chunks[team / size];
        int64_t row = int64_t{chunk.row} * size + i, first = team - int64_t{chunk.number} * size;
        bool leads = threadIdx.x % WIDEST_TEAM == 0;
        add<Columns == 1 ? GSP_CHUNK_SCALARS / WIDEST_TEAM : GSP_ROW_BATCH>(chunk.begin, chunk.end, i, WIDEST_TEAM);
        if (chunk.count == 1) {
            if (leads) store_row(row);
            return;
        }
        GSP_UNROLL
        for (int c = 0; c < Columns; c++)
            if (leads && c < product.columns)
                publish(list.sums + team * GSP_MAX_COLUMNS + c, static_cast<double>(sum[c]));
        if (!arrives_last(list.arrivals + first, chunk.count)) return;
        for (int c = 0; c < product.columns; c++) {
            double total =
                collect(list.sums + first * GSP_MAX_COLUMNS + c, chunk.count, int64_t{size} * GSP_MAX_COLUMNS);
            if (leads) store_in(row, c, static_cast<T>(total));
        }
    }

    __device__ __forceinline__ void take_row(const gsp_long_rows &list, uint32_t row, int width) {
        int32_t begin = m.ptr[row / size], end = m.ptr[row / size + 1];
        bool is_long = list.chunk_count > 0 && end - begin > list.threshold;
        add<GSP_ROW_BATCH>(begin, is_long ? begin : end, row % size, width);
        if (!is_long && (threadIdx.x & (width - 1)) == 0) store_row(row);
    }
};

/* The chunks come first, since they take longest. */
template <typename T, int Columns, bool Scalars, bool Mapped>
__global__ void GSP_WITHOUT_SPILLS(GROUP_THREADS)
    multiply_rows(gsp_rows m, gsp_long_rows list, gsp_blocks blocks, gsp_product product, int team_bits) {
    int64_t for_chunks = int64_t{list.chunk_count} * blocks.size * WIDEST_TEAM,
            threads = for_chunks + (int64_t{m.rows} * blocks.size << team_bits);
    for (int64_t thread = thread_in_grid(); thread < threads; thread += threads_in_grid()) {
        row_product<T, Columns, Scalars, Mapped> own = {m, blocks, product};
        if (thread < for_chunks)
            own.take_chunk(list, thread / WIDEST_TEAM);
        else
            own.take_row(list, static_cast<uint32_t>((thread - for_chunks) >> team_bits), 1 << team_bits);
    }
}

/* A team takes up to Height rows of a block row, and each of its threads a column of x. They fetch the rows' next Width
 * scalars together, one each, and pass them round. */
template <typename T, int Height, int Width>
__global__ void __launch_bounds__(GROUP_THREADS) multiply_across(gsp_rows m, gsp_blocks blocks, gsp_product product) {
    int size = Height == 1 ? 1 : blocks.size, parts = (size + Height - 1) / Height, member = threadIdx.x % Width;
    const T *x = static_cast<const T *>(product.x) + gsp_min(member, product.columns - 1);
    for (int64_t n = thread_in_grid() / Width; n < int64_t{m.rows} * parts; n += threads_in_grid() / Width) {
        int block_row = static_cast<int>(n) / parts, top = static_cast<int>(n) % parts * Height, j = member % size;
        int64_t k = int64_t{m.ptr[block_row]} + member / size, end = m.ptr[block_row + 1];
        T sum[Height] = {};
        for (int64_t left = (end - m.ptr[block_row]) * size; left > 0; left -= Width) {
            T a[Height] = {};
            int col = 0;
            if (k < end) {
                const T *block = static_cast<const T *>(blocks.values) + (m.source ? m.source[k] : k) * (size * size);
                col = m.index[k] * size + j;
                GSP_UNROLL
                for (int i = 0; i < Height; i++)
                    if (top + i < size) a[i] = block[(top + i) * blocks.row_stride + j * blocks.col_stride];
            }
            GSP_UNROLL
            for (int from = 0; from < Width; from++) {
                if (from >= left) continue;
                T value = x[broadcast_in_team(col, from, Width) * product.x_row];
                GSP_UNROLL
                for (int i = 0; i < Height; i++)
                    sum[i] += broadcast_in_team(a[i], from, Width) * value;
            }
            k += Width / size;
            j += Width % size;
            if (j >= size) j -= size, k++;
        }
        T *y = static_cast<T *>(product.y) + (block_row * size + top) * product.y_row + member * product.y_col;
        GSP_UNROLL
        for (int i = 0; i < Height; i++)
            if (top + i < size && member < product.columns)
                store(y + i * product.y_row, sum[i], product.alpha, product.beta);
    }
}

template <typename T, int Width>
error_t launch_across(stream_t stream, const gsp_rows &rows, const gsp_blocks &blocks, const gsp_product &product) {
    constexpr int HEIGHT = 4;
    return launch(blocks.size == 1 ? multiply_across<T, 1, Width> : multiply_across<T, HEIGHT, Width>,
                  rows.rows * gsp_divide_up(blocks.size, HEIGHT) * Width, stream, rows, blocks, product);
}

} // namespace

error_t launch_multiply_rows(stream_t stream, const gsp_rows &rows, const gsp_long_rows &long_rows,
                             const gsp_blocks &blocks, const gsp_product &product) {
    constexpr int64_t THREADS_TO_FILL = 1 << 16;
    int bits = gsp_row_team_bits(&rows, blocks.size);
    /* Adding up several sums across a team costs more, so those teams are narrower where enough threads are left. */
    for (int n = 0;
         n < 2 && bits > 0 && product.columns > 1 && int64_t{rows.rows} * blocks.size << bits > THREADS_TO_FILL; n++)
        bits--;
    int64_t threads = (int64_t{long_rows.chunk_count} * WIDEST_TEAM + (int64_t{rows.rows} << bits)) * blocks.size;
    return with_type(product.type, [&](auto zero) {
        using T = decltype(zero);
        if (product.columns > 1 && product.x_col == 1 && long_rows.chunk_count == 0)
            return (product.columns <= 4 ? launch_across<T, 4> : launch_across<T, GSP_MAX_COLUMNS>)(stream, rows,
                                                                                                    blocks, product);
        return with_flag(product.columns > 1, [&](auto several) {
            return with_flag(blocks.size == 1, [&](auto scalars) {
                constexpr int COLUMNS = decltype(several)::value ? GSP_MAX_COLUMNS : 1;
                constexpr bool SCALARS = decltype(scalars)::value;
                return launch(rows.source ? multiply_rows<T, COLUMNS, SCALARS, true>
                                          : multiply_rows<T, COLUMNS, SCALARS, false>,
                              threads, stream, rows, long_rows, blocks, product, bits);
            });
        });
    });
}

} // namespace GSP_GPU
