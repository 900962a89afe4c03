/* Items that check, convert and reorder index arrays. */
#ifndef GSP_KERNELS_INDICES_H
#define GSP_KERNELS_INDICES_H

#include "common/item.h"

/* Items that walk rows and entries together take this many of them each, so that one search serves them all and no
 * long row falls to a single thread. */
enum {
    GSP_CHUNK = 64
};

/* Narrows index k to 32 bits and base 0, in `to` if there is one, and notes the first that is not in [least, most]. */
typedef struct {
    const int32_t *from32;
    const int64_t *from64;
    int32_t *to;
    int64_t base, least, most;
    uint32_t *first_bad;
} import_index_args;

GSP_INLINE void import_index(const import_index_args *a, int64_t k) {
    int64_t index = a->from64 ? a->from64[k] : a->from32[k];
    if (index < a->least + a->base || index > a->most + a->base)
        gsp_atomic_min(a->first_bad, (uint32_t)k);
    else if (a->to)
        a->to[k] = (int32_t)(index - a->base);
}

/* Notes the first position at which row pointers do not start at 0, ascend, and end at `count`. */
typedef struct {
    const int32_t *ptr;
    int32_t rows, count;
    uint32_t *first_bad;
} check_row_ptr_args;

GSP_INLINE void check_row_ptr(const check_row_ptr_args *a, int64_t i) {
    bool ascends = i == 0 ? a->ptr[0] == 0 : a->ptr[i] >= a->ptr[i - 1];
    if (!ascends || (i == a->rows && a->ptr[i] != a->count)) gsp_atomic_min(a->first_bad, (uint32_t)i);
}

/* Notes whether a chunk holds an entry that comes before its predecessor, or repeats it. Rows are given by `ptr`, or
 * else by `row`. */
typedef struct {
    const int32_t *ptr, *row, *col;
    int32_t rows, count;
    uint32_t *first_unsorted, *first_repeated;
} check_order_args;

GSP_INLINE void check_order(const check_order_args *a, int64_t chunk) {
    int64_t begin = gsp_max(chunk * GSP_CHUNK, 1), end = gsp_min((chunk + 1) * GSP_CHUNK, a->count);
    int64_t next_row = a->ptr ? gsp_lower_bound(a->ptr, 0, a->rows, begin) : 0;
    for (int64_t k = begin; k < end; k++) {
        int32_t row_step = a->ptr ? 0 : a->row[k] - a->row[k - 1];
        if (row_step > 0 || (row_step == 0 && a->col[k] > a->col[k - 1])) continue;
        if (a->ptr) {
            next_row = gsp_gallop(a->ptr, next_row, a->rows, k);
            if (a->ptr[next_row] == k) continue;
        }
        bool repeats = row_step == 0 && a->col[k] == a->col[k - 1];
        gsp_atomic_min(repeats ? a->first_repeated : a->first_unsorted, 0);
    }
}

/* Row pointers to the row of each entry in a chunk. */
typedef struct {
    const int32_t *ptr;
    int32_t rows, count;
    int32_t *row;
} expand_rows_args;

GSP_INLINE void expand_rows(const expand_rows_args *a, int64_t chunk) {
    int64_t k = chunk * GSP_CHUNK, end = gsp_min(k + GSP_CHUNK, a->count);
    int64_t next_row = gsp_lower_bound(a->ptr, 0, a->rows, k + 1);
    while (k < end) {
        next_row = gsp_gallop(a->ptr, next_row, a->rows, k + 1);
        for (int64_t stop = gsp_min(a->ptr[next_row], end); k < stop; k++)
            a->row[k] = (int32_t)(next_row - 1);
    }
}

/* The sorted rows of the entries, counted from `first`, to a chunk of the rows + 1 pointers. */
typedef struct {
    const int32_t *row;
    int32_t rows, count;
    int32_t *ptr;
    int32_t first;
} compress_rows_args;

GSP_INLINE void compress_rows(const compress_rows_args *a, int64_t chunk) {
    int64_t i = chunk * GSP_CHUNK, end = gsp_min(i + GSP_CHUNK, (int64_t)a->rows + 1);
    for (int64_t k = gsp_lower_bound(a->row, 0, a->count, i); i < end; i++) {
        k = gsp_gallop(a->row, k, a->count, i + a->first);
        a->ptr[i] = (int32_t)k;
    }
}

typedef struct {
    int32_t *to;
} count_up_args;

GSP_INLINE void count_up(const count_up_args *a, int64_t k) {
    a->to[k] = (int32_t)k;
}

typedef struct {
    const int32_t *from, *order;
    int32_t *to;
} gather_index_args;

GSP_INLINE void gather_index(const gather_index_args *a, int64_t k) {
    a->to[k] = a->from[a->order[k]];
}

/* Marks the first entry of each run of equal (major, minor) pairs. */
typedef struct {
    const int32_t *major, *minor;
    int32_t *starts_run;
} mark_runs_args;

GSP_INLINE void mark_runs(const mark_runs_args *a, int64_t k) {
    a->starts_run[k] = k == 0 || a->major[k] != a->major[k - 1] || a->minor[k] != a->minor[k - 1];
}

/* Keeps `from[k] + shift` where the scanned marks step up. */
typedef struct {
    const int32_t *from, *position;
    int32_t shift;
    int32_t *to;
} keep_marked_args;

GSP_INLINE void keep_marked(const keep_marked_args *a, int64_t k) {
    if (a->position[k + 1] != a->position[k])
        a->to[a->position[k]] = (int32_t)((uint32_t)a->from[k] + (uint32_t)a->shift);
}

/* The diagonal of entry k (in row 0, without `row`), shifted up so that it sorts as an unsigned number. */
typedef struct {
    const int32_t *row, *col;
    int32_t row_factor, shift;
    int32_t *key;
} find_diagonal_args;

GSP_INLINE void find_diagonal(const find_diagonal_args *a, int64_t k) {
    a->key[k] = (int32_t)((uint32_t)(a->col[k] - (a->row ? a->row[k] / a->row_factor : 0)) + (uint32_t)a->shift);
}

#endif
