/* Builds the kernels of patterns.h for one SIMD level. */
#include "cpu/patterns.h"

#include "cpu/prelude.h"

#include <stdlib.h>

enum {
    SHORT = 256,
    KEYS = GSP_VECTOR_BYTES / sizeof(int32_t)
};

typedef int32_t key_vector __attribute__((vector_size(GSP_VECTOR_BYTES)));

typedef struct {
    int32_t key[SHORT + 2 * KEYS], smaller[SHORT + 2 * KEYS];
} ranking;

/* Counts the smaller keys for each. For a short list that beats any sort, whose branches cannot be foreseen. */
GSP_INLINE void rank_keys(const int32_t *keys, int64_t count, ranking *r) {
    memcpy(r->key, keys, (size_t)count * sizeof *keys);
    memset(r->key + count, 0, 2 * sizeof(key_vector));
    for (int64_t i = 0; i < count; i += 2 * KEYS) {
        key_vector own[2], smaller[2] = {0};
        memcpy(own, r->key + i, sizeof own);
        for (int64_t j = 0; j < count; j++) {
            smaller[0] -= own[0] > keys[j];
            smaller[1] -= own[1] > keys[j];
        }
        memcpy(r->smaller + i, smaller, sizeof smaller);
    }
}

static void sort_short_runs(const void *args, gsp_share share) {
    const gsp_runs_task t = *(const gsp_runs_task *)args;
    gsp_range range = gsp_share_of(share, t.count);
    ranking r;
    int32_t payload[SHORT];
    uint8_t equals[SHORT];
    if (range.begin > 0) range.begin = gsp_gallop(t.major, range.begin, t.count, t.major[range.begin - 1] + 1LL);
    for (int64_t begin = range.begin, end; begin < range.end; begin = end) {
        for (end = begin + 1; end < t.count && t.major[end] == t.major[begin];)
            end++;
        size_t count = (size_t)(end - begin);
        if (count > SHORT) continue;
        rank_keys(t.minor + begin, end - begin, &r);
        memcpy(payload, t.payload + begin, count * sizeof *payload);
        memset(equals, 0, count);
        for (size_t i = 0; i < count; i++) {
            int64_t to = begin + r.smaller[i] + equals[r.smaller[i]]++;
            t.minor[to] = r.key[i];
            t.payload[to] = payload[i];
        }
    }
}

static int compare_keys(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* The table marks the columns that row i has met with i. Without `list` this only counts them. */
GSP_INLINE int32_t find_columns(const gsp_sparse_product *p, int32_t i, int32_t *table, int32_t *list) {
    int32_t count = 0, last = list ? p->ptr[i + 1] - p->ptr[i] : 0;
    for (int64_t ka = p->a.ptr[i], a_end = p->a.ptr[i + 1]; ka < a_end; ka++)
        for (int64_t kb = p->b.ptr[p->a.index[ka]], end = p->b.ptr[p->a.index[ka] + 1]; kb < end; kb++) {
            int32_t col = p->b.index[kb];
            if (list && count == last) return count;
            if (list) list[count] = col;
            count += table[col] != i;
            table[col] = i;
        }
    return count;
}

static void find_product_rows(const void *args, gsp_share share) {
    const gsp_sparse_product p = *(const gsp_sparse_product *)args;
    int32_t *table = memset(p.tables + (int64_t)share.index * p.b.cols, 0xff, (size_t)p.b.cols * sizeof *table);
    gsp_range rows = share_of_rows(share, &p.a);
    ranking r;
    for (int32_t i = (int32_t)rows.begin; i < rows.end; i++) {
        if (!p.index) {
            if (!gsp_gives_up_on_row(&p, i)) gsp_set_row_length(&p, i, find_columns(&p, i, table, NULL));
            continue;
        }
        int32_t *list = p.index + p.ptr[i], count = find_columns(&p, i, table, list);
        if (count > SHORT) {
            qsort(list, (size_t)count, sizeof *list, compare_keys);
            continue;
        }
        rank_keys(list, count, &r);
        for (int32_t n = 0; n < count; n++)
            list[r.smaller[n]] = r.key[n];
    }
}

#define GSP_TEMPLATE "cpu/multiply_sparse.inc"
#include "common/each_type.h"

#define MULTIPLY(tag, scalar, LIMIT) [tag] = multiply_sparse_##scalar,
const gsp_cpu_pattern_kernels GSP_PASTE(gsp_cpu_patterns,
                                        GSP_SIMD) = {sort_short_runs, find_product_rows, {GSP_TYPES(MULTIPLY)}};
