/* The pattern of C = A B, counted and then listed. A team gathers a row's columns in a hash table in shared memory, and
 * sorts them by counting. Where they do not fit, the table becomes a bitmap for one window of columns after another. */
#include "hip/product_rows.h"

namespace GSP_GPU {
namespace {

constexpr int SLOTS_A_THREAD = PRODUCT_BYTES_A_THREAD / sizeof(uint32_t), BATCH = 8;

struct pattern_team {
    const gsp_sparse_product &p;
    uint32_t member, width, a_begin, a_end;
    uint32_t *table;
    int32_t *columns; /* NULL while counting */

    __device__ void fill_table(uint32_t slots, uint32_t value) const {
        synchronize_team(width);
        for (uint32_t n = member; n < slots; n += width)
            table[n] = value;
        synchronize_team(width);
    }

    /* Gives each thread the sum of those before it, and returns the sum of all. */
    __device__ uint32_t scan(uint32_t own, uint32_t &before) const {
        before = 0;
        for (uint32_t distance = 1; distance < width; distance *= 2) {
            uint32_t other = exchange_in_team(own, distance, width);
            before += member & distance ? other : 0;
            own += other;
        }
        return own;
    }

    /* Twice the number of terms, if there is that much room. */
    __device__ int table_bits() const {
        uint32_t terms = 0, most = width * SLOTS_A_THREAD;
        for (uint32_t k = a_begin + member; k < a_end && terms < most; k += width)
            terms += min(static_cast<uint32_t>(gsp_row_length(&p.b, p.a.index[k])), most);
        return gsp_log2(min(max(2 * sum_over_team(terms, width), width), most) - 1) + 1;
    }

    /* Returns the number of columns, or -1 if they crowd the table. */
    __device__ int32_t hash_columns(int bits) const {
        constexpr int MOST_PROBES = 32;
        uint32_t count = 0, is_crowded = 0;
        fill_table(1U << bits, GSP_NONE);
        for (uint32_t first = a_begin; first < a_end && !is_crowded; first += BATCH) {
            rows_of_b<BATCH> rows(p, first, a_end);
            for (uint32_t m = member; m < static_cast<uint32_t>(rows.longest) && !is_crowded; m += width) {
                uint32_t col[BATCH] = {}, seen[BATCH];
                auto home = [&](int n) { return col[n] * 2654435769U >> (32 - bits); }; /* by the golden ratio */
                auto exists = [&](int n) { return m < static_cast<uint32_t>(rows.length[n]); };
                GSP_UNROLL
                for (int n = 0; n < BATCH; n++)
                    col[n] = p.b.index[rows.entry(n, m)];
                GSP_UNROLL
                for (int n = 0; n < BATCH; n++) /* an empty slot stays so where there is no column */
                    seen[n] = atomicCAS(table + home(n), GSP_NONE, exists(n) ? col[n] : GSP_NONE);
                GSP_UNROLL
                for (int n = 0; n < BATCH; n++) {
                    if (!exists(n)) continue;
                    for (uint32_t probe = 1; seen[n] != GSP_NONE && seen[n] != col[n] && !is_crowded; probe++) {
                        seen[n] = atomicCAS(table + ((home(n) + probe * (probe + 1) / 2) & ((1U << bits) - 1)),
                                            GSP_NONE, col[n]);
                        is_crowded = probe == MOST_PROBES;
                    }
                    count += seen[n] == GSP_NONE;
                }
            }
        }
        return max_over_team(is_crowded, width) ? -1 : static_cast<int32_t>(sum_over_team(count, width));
    }

    __device__ void list_hashed(int bits, uint32_t count) const {
        constexpr int AT_ONCE = 4;
        uint32_t kept = 0;
        synchronize_team(width);
        for (uint32_t first = 0; first < 1U << bits; first += BATCH * width) { /* moves the columns to the front */
            uint32_t col[BATCH], own = 0, before;
            GSP_UNROLL
            for (uint32_t n = 0; n < BATCH; n++) {
                uint32_t slot = first + n * width + member;
                col[n] = table[slot] | (slot >> bits ? GSP_NONE : 0);
                own += col[n] != GSP_NONE;
            }
            uint32_t all = scan(own, before);
            synchronize_team(width);
            GSP_UNROLL
            for (uint32_t column : col)
                if (column != GSP_NONE) table[kept + before++] = column;
            kept += all;
        }
        if (member < (-count & (AT_ONCE - 1))) table[count + member] = GSP_NONE;
        synchronize_team(width);
        for (uint32_t first = member; first < count; first += AT_ONCE * width) {
            uint32_t col[AT_ONCE], rank[AT_ONCE] = {};
            GSP_UNROLL
            for (uint32_t n = 0; n < AT_ONCE; n++)
                col[n] = table[min(first + n * width, count - 1)];
            for (uint32_t other = 0; other < count; other += AT_ONCE) {
                GSP_UNROLL
                for (int n = 0; n < AT_ONCE * AT_ONCE; n++)
                    rank[n % AT_ONCE] += table[other + n / AT_ONCE] < col[n % AT_ONCE];
            }
            GSP_UNROLL
            for (int n = 0; n < AT_ONCE; n++)
                columns[rank[n]] = static_cast<int32_t>(col[n]);
        }
    }

    /* Marks the columns of the window from `left`, and returns the first column beyond it, or GSP_NONE. Threads take an
     * entry of A each where there are enough of those, and else share the rows of B. */
    __device__ uint32_t mark_window(uint32_t left) const {
        bool by_entry = a_end - a_begin >= width;
        uint32_t next = GSP_NONE, right = left + width * SLOTS_A_THREAD * 32;
        fill_table(width * SLOTS_A_THREAD, 0);
        for (uint32_t k = a_begin + (by_entry ? member : 0); k < a_end; k += by_entry ? width : 1) {
            uint32_t end = p.b.ptr[p.a.index[k] + 1], col = 0;
            auto at = static_cast<uint32_t>(gsp_gallop(p.b.index, p.b.ptr[p.a.index[k]], end, left));
            for (at += by_entry ? 0 : member; at < end && (col = p.b.index[at]) < right; at += by_entry ? 1 : width)
                atomicOr(table + (col - left) / 32, 1U << (col - left) % 32);
            if (at < end) next = min(next, col);
        }
        synchronize_team(width);
        return ~max_over_team(~next, width);
    }

    __device__ int32_t go_through_windows() const {
        uint32_t count = 0;
        for (uint32_t left = 0, next; left != GSP_NONE; left = next) {
            const uint32_t *words = table + member * SLOTS_A_THREAD;
            uint32_t own = 0, before;
            next = mark_window(left);
            for (int n = 0; n < SLOTS_A_THREAD; n++)
                own += gsp_count_bits(words[n]);
            uint32_t all = scan(own, before);
            for (uint32_t n = 0; n < SLOTS_A_THREAD && columns; n++)
                for (uint32_t word = words[n]; word; word &= word - 1)
                    columns[count + before++] = static_cast<int32_t>(left + (member * SLOTS_A_THREAD + n) * 32 +
                                                                     __ffs(static_cast<int>(word)) - 1);
            count += all;
        }
        return static_cast<int32_t>(count);
    }

    __device__ int32_t find_columns() const {
        int bits = table_bits();
        int32_t count = hash_columns(bits);
        if (count < 0) return go_through_windows();
        if (columns) list_hashed(bits, count);
        return count;
    }
};

__global__ void __launch_bounds__(PRODUCT_GROUP) find_product_rows(gsp_sparse_product p, int team_bits, bool lists) {
    __shared__ uint32_t tables[PRODUCT_GROUP * SLOTS_A_THREAD];
    uint32_t width = 1U << team_bits, member = threadIdx.x & (width - 1);
    for (int64_t i = (int64_t{blockIdx.x} * PRODUCT_GROUP + threadIdx.x) >> team_bits; i < p.a.rows;
         i += int64_t{gridDim.x} * PRODUCT_GROUP >> team_bits) {
        if (!lists && p.at_least &&
            broadcast_in_team(static_cast<int>(member == 0 && gsp_gives_up_on_row(&p, i)), 0, width))
            continue;
        pattern_team team = {p,
                             member,
                             width,
                             static_cast<uint32_t>(p.a.ptr[i]),
                             static_cast<uint32_t>(p.a.ptr[i + 1]),
                             tables + (threadIdx.x - member) * SLOTS_A_THREAD,
                             lists ? p.index + p.ptr[i] : nullptr};
        int32_t count = team.find_columns();
        if (!lists && member == 0) gsp_set_row_length(&p, i, count);
    }
}

} // namespace

/* A team is also wide enough for its table to hold the terms of a usual row. */
error_t launch_product_pattern(stream_t stream, const gsp_sparse_product &product, bool lists) {
    int bits = product_team_bits(product, gsp_divide_up(product.a.count, int64_t{product.a.rows} * SLOTS_A_THREAD / 2));
    return launch_groups(find_product_rows, gsp_divide_up(int64_t{product.a.rows} << bits, PRODUCT_GROUP),
                         PRODUCT_GROUP, 0, stream, product, bits, lists);
}

} // namespace GSP_GPU
