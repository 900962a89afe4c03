/* The values of C = A B on its known pattern. A team keeps a row of C in shared memory, or where that is too small
 * works on it in place. A thread takes one element of one block of B in each of several rows, finds their places by
 * searching together, and adds to them one row after another, so the order of the additions is fixed. */
#include "hip/product_rows.h"

namespace GSP_GPU {
namespace {

template <typename T, bool Scalars>
struct values_team {
    static constexpr int BATCH = Scalars ? 8 : 4;
    using position = std::conditional_t<Scalars, uint32_t, int64_t>;

    const gsp_sparse_product &p;
    uint32_t member, width;
    uint32_t size = Scalars ? 1 : p.c_blocks.size, elements = size * size;

    __device__ static int32_t stored(const gsp_rows &m, int32_t entry) {
        return m.source ? m.source[entry] : entry;
    }

    /* The terms for element `element` of block m of each row of B. */
    __device__ __forceinline__ void form_terms(const rows_of_b<BATCH> &rows, uint32_t m, uint32_t element,
                                               T (&term)[BATCH]) const {
        const gsp_blocks &u = p.a_blocks, &v = p.b_blocks;
        uint32_t r = p.c_blocks.row_stride == 1 ? element % size : element / size,
                 c = p.c_blocks.row_stride == 1 ? element / size : element % size;
        int32_t of_a[BATCH], of_b[BATCH];
        GSP_UNROLL
        for (int n = 0; n < BATCH; n++)
            of_a[n] = rows.entry_of_a[n], of_b[n] = rows.entry(n, m), term[n] = 0;
        if (p.a.source || p.b.source) {
            GSP_UNROLL
            for (int n = 0; n < BATCH; n++)
                of_a[n] = stored(p.a, of_a[n]), of_b[n] = stored(p.b, of_b[n]);
        }
        const T *a = static_cast<const T *>(u.values) + r * u.row_stride,
                *b = static_cast<const T *>(v.values) + c * v.col_stride;
        for (uint32_t q = 0; q < size; q++, a += u.col_stride, b += v.row_stride) {
            GSP_UNROLL
            for (int n = 0; n < BATCH; n++)
                term[n] += a[static_cast<position>(of_a[n]) * elements] * b[static_cast<position>(of_b[n]) * elements];
        }
    }

    __device__ __forceinline__ void add_terms(int64_t i, const int32_t *columns, int32_t count, T *values) const {
        for (position e = member; e < static_cast<position>(count) * elements; e += width)
            values[e] = 0;
        synchronize_team(width);
        for (uint32_t first = p.a.ptr[i], end = p.a.ptr[i + 1]; first < end; first += BATCH) {
            rows_of_b<BATCH> rows(p, first, end);
            uint32_t m = member / elements, element = member % elements;
            for (position done = 0; done < static_cast<position>(rows.longest) * elements; done += width) {
                int32_t col[BATCH], target[BATCH] = {};
                T term[BATCH];
                GSP_UNROLL
                for (int n = 0; n < BATCH; n++)
                    col[n] = p.b.index[rows.entry(n, m)];
                form_terms(rows, m, element, term);
                search_together(columns, count, col, target);
                GSP_UNROLL
                for (int n = 0; n < BATCH; n++) {
                    if (m < static_cast<uint32_t>(rows.length[n]))
                        values[static_cast<position>(target[n]) * elements + element] += term[n];
                    synchronize_team(width);
                }
                m += width / elements, element += width % elements;
                if (element >= elements) element -= elements, m++;
            }
        }
    }
};

/* A team has shared memory for `room` blocks and their columns. */
template <typename T, bool Scalars>
__global__ void GSP_WITHOUT_SPILLS(PRODUCT_GROUP) multiply_product_rows(gsp_sparse_product p, int team_bits, int room) {
    extern __shared__ double shared[];
    uint32_t width = 1U << team_bits, number = threadIdx.x >> team_bits;
    values_team<T, Scalars> team = {p, threadIdx.x & (width - 1), width};
    T *sums = reinterpret_cast<T *>(shared) + number * room * team.elements;
    auto *columns = reinterpret_cast<int32_t *>(reinterpret_cast<T *>(shared) +
                                                (PRODUCT_GROUP >> team_bits) * room * team.elements) +
                    number * room;
    for (int64_t i = (int64_t{blockIdx.x} * PRODUCT_GROUP >> team_bits) + number; i < p.c.rows;
         i += int64_t{gridDim.x} * PRODUCT_GROUP >> team_bits) {
        int32_t begin = p.c.ptr[i], count = p.c.ptr[i + 1] - begin;
        T *values = static_cast<T *>(const_cast<void *>(p.c_blocks.values)) + int64_t{begin} * team.elements;
        if (count > room) {
            team.add_terms(i, p.c.index + begin, count, values);
        } else if (count > 0) {
            GSP_OVERLAP_LOADS
            for (uint32_t k = team.member; k < static_cast<uint32_t>(count); k += width)
                columns[k] = p.c.index[begin + k];
            team.add_terms(i, columns, count, sums);
            for (uint32_t e = team.member; e < count * team.elements; e += width)
                values[e] = sums[e];
            synchronize_team(width);
        }
    }
}

} // namespace

error_t launch_product_values(stream_t stream, const gsp_sparse_product &product, gsp_type type) {
    constexpr int64_t MOST_SHARED_BYTES = 24 << 10, LEAST_ROOM = 8;
    return with_type(type, [&](auto zero) {
        using T = decltype(zero);
        int64_t elements = int64_t{product.c_blocks.size} * product.c_blocks.size,
                bytes_each = elements * sizeof(T) + sizeof(int32_t);
        /* Two threads of a team must not meet the same column. */
        int bits = product.b_may_repeat ? 0 : product_team_bits(product, elements), teams = PRODUCT_GROUP >> bits;
        int64_t room = gsp_min(2 * gsp_divide_up(product.c.count, product.c.rows) + LEAST_ROOM,
                               MOST_SHARED_BYTES / teams / bytes_each);
        return launch_groups(elements == 1 ? multiply_product_rows<T, true> : multiply_product_rows<T, false>,
                             gsp_divide_up(product.c.rows, teams), PRODUCT_GROUP,
                             static_cast<size_t>(teams * room * bytes_each), stream, product, bits,
                             static_cast<int>(room));
    });
}

} // namespace GSP_GPU
