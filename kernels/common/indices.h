/* Items that check, convert and reorder index arrays. */
#ifndef GSP_KERNELS_INDICES_H
#define GSP_KERNELS_INDICES_H

#include "common/item.h"

/* Items that walk rows and entries together take a `chunk` of them each, so that one search serves them all and no
 * long row falls to a single thread. */
enum {
    GSP_GPU_CHUNK = 4,
    GSP_CHUNK = 1024
};

/* Narrows `per_item` indices to 32 bits and base 0, in `to` if there is one, and notes the first that is not in
 * [least, most]. */
typedef struct {
    const int32_t *from32;
    const int64_t *from64;
    int32_t *to;
    int64_t base, least, most, count, per_item;
    uint32_t *first_bad;
} import_index_args;

GSP_INLINE void import_index(const import_index_args *a, int64_t item) {
    int64_t begin = item * a->per_item, end = gsp_min(begin + a->per_item, a->count);
    int32_t least = (int32_t)(a->least + a->base), most = (int32_t)gsp_min(a->most + a->base, INT32_MAX), outside = 0;
    for (int64_t k = begin; k < end && a->from32; k++) /* these two loops become vector code */
        outside |= (a->from32[k] < least) | (a->from32[k] > most);
    if (a->from32 && !outside) {
        for (int64_t k = begin; k < end && a->to; k++)
            a->to[k] = a->from32[k] - (int32_t)a->base;
        return;
    }
    for (int64_t k = begin; k < end; k++) {
        int64_t index = a->from32 ? a->from32[k] : a->from64[k];
        if (index < a->least + a->base || index > a->most + a->base)
            gsp_atomic_min(a->first_bad, (uint32_t)k);
        else if (a->to)
            a->to[k] = (int32_t)(index - a->base);
    }
}

/* Notes the first position at which row pointers do not start at 0, ascend, and end at `count`; or, with `total`,
 * at any number, which goes there. */
typedef struct {
    const int32_t *ptr;
    int32_t rows, count;
    uint32_t *first_bad, *total;
} check_row_ptr_args;

GSP_INLINE void check_row_ptr(const check_row_ptr_args *a, int64_t i) {
    bool ascends = i == 0 ? a->ptr[0] == 0 : a->ptr[i] >= a->ptr[i - 1];
    if (i == a->rows && a->total) *a->total = (uint32_t)a->ptr[i];
    if (!ascends || (i == a->rows && !a->total && a->ptr[i] != a->count)) gsp_atomic_min(a->first_bad, (uint32_t)i);
}

/* Notes whether a chunk holds an entry that comes before its predecessor, or repeats it. Rows are given by `ptr`, or
 * else by `row`. */
typedef struct {
    const int32_t *ptr, *row, *col;
    int32_t rows, count, chunk;
    uint32_t *first_unsorted, *first_repeated;
} check_order_args;

GSP_INLINE void check_order(const check_order_args *a, int64_t item) {
    int64_t begin = gsp_max(item * a->chunk, 1), end = gsp_min((item + 1) * a->chunk, a->count);
    int32_t descents = 0, repeats = 0;
    for (int64_t k = begin; k < end && !a->ptr; k++) {
        int32_t same_row = a->row[k] == a->row[k - 1];
        descents += (a->row[k] < a->row[k - 1]) | (same_row & (a->col[k] < a->col[k - 1]));
        repeats += same_row & (a->col[k] == a->col[k - 1]);
    }
    if (a->ptr) { /* counts them everywhere, which needs no branch, and takes back those where a row starts */
        for (int64_t k = begin; k < end; k++) {
            descents += a->col[k] < a->col[k - 1];
            repeats += a->col[k] == a->col[k - 1];
        }
        for (int64_t i = gsp_lower_bound(a->ptr, 0, a->rows, begin), k; (k = a->ptr[i]) < end;) {
            descents -= a->col[k] < a->col[k - 1];
            repeats -= a->col[k] == a->col[k - 1];
            i = gsp_gallop(a->ptr, i + 1, a->rows, k + 1);
        }
    }
    if (descents) gsp_atomic_min(a->first_unsorted, 0);
    if (repeats) gsp_atomic_min(a->first_repeated, 0);
}

/* Row pointers to the row of each entry in a chunk. */
typedef struct {
    const int32_t *ptr;
    int32_t rows, count, chunk;
    int32_t *row;
} expand_rows_args;

GSP_INLINE void expand_rows(const expand_rows_args *a, int64_t item) {
    int64_t k = item * a->chunk, end = gsp_min(k + a->chunk, a->count);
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
    int32_t rows, count, chunk;
    int32_t *ptr;
    int32_t first;
} compress_rows_args;

GSP_INLINE void compress_rows(const compress_rows_args *a, int64_t item) {
    enum {
        WINDOW = 32
    };
    int64_t i = item * a->chunk, end = gsp_min(i + a->chunk, (int64_t)a->rows + 1);
    for (int64_t k = gsp_lower_bound(a->row, 0, a->count, i); i < end; i++) {
        int32_t before = k + WINDOW <= a->count ? 0 : WINDOW, last = (int32_t)(i + a->first - 1);
        if (!before) /* most rows end within the window, and counting needs no branch */
            for (int n = 0; n < WINDOW; n++)
                before += a->row[k + n] <= last;
        k = before < WINDOW ? k + before : gsp_gallop(a->row, k, a->count, i + a->first);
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

/* Keeps `from[k] + shift`, or without `from` k + shift, where the scanned marks step up. */
typedef struct {
    const int32_t *from, *position;
    int32_t shift;
    int32_t *to;
} keep_marked_args;

GSP_INLINE void keep_marked(const keep_marked_args *a, int64_t k) {
    if (a->position[k + 1] != a->position[k])
        a->to[a->position[k]] = (int32_t)((uint32_t)(a->from ? a->from[k] : k) + (uint32_t)a->shift);
}

/* The diagonal of entry k (in row 0, without `row`), shifted up so that it sorts as an unsigned number. */
typedef struct {
    const int32_t *row, *col;
    int32_t row_factor, shift;
    int32_t *key, *is_present; /* one of them: for each entry, or for each diagonal */
} find_diagonal_args;

GSP_INLINE void find_diagonal(const find_diagonal_args *a, int64_t k) {
    int32_t row = !a->row ? 0 : a->row_factor == 1 ? a->row[k] : a->row[k] / a->row_factor;
    uint32_t key = (uint32_t)(a->col[k] - row) + (uint32_t)a->shift;
    if (a->key)
        a->key[k] = (int32_t)key;
    else
        gsp_raise_flag(a->is_present + key);
}

#endif
