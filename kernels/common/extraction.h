/* Items that plan and run extraction, insertion and assembly, and that change rows in place. */
#ifndef GSP_KERNELS_EXTRACTION_H
#define GSP_KERNELS_EXTRACTION_H

#include "common/batch.h"
#include "common/finder.h"
#include "common/indices.h"

/* Target t draws on the positions at[ptr[t]] to at[ptr[t + 1] - 1]; or, without `ptr`, on at[t], which is -1 for none.
 * Positions take 64 bits only where they must. */
typedef struct gsp_map {
    int32_t count;
    int32_t *ptr, *at32;
    int64_t *at64;
} gsp_map;

GSP_INLINE int64_t gsp_map_at(const gsp_map *map, int64_t k) {
    return map->at64 ? map->at64[k] : map->at32[k];
}

GSP_INLINE gsp_span gsp_map_span(const gsp_map *map, int64_t t) {
    gsp_span span = {map->ptr ? map->ptr[t] : t, map->ptr ? map->ptr[t + 1] : t + (gsp_map_at(map, t) >= 0)};
    return span;
}

/* Where in a matrix the values to extract are. Without `blocks`, value e is at (row_list[e], col_list[e]), or (e, e).
 * Otherwise block s takes its rows from row_list, starting at row_offsets[s]; or, without a list, counts them from top
 * + row_offsets[s]. */
typedef struct {
    gsp_item_shapes blocks;
    const int32_t *row_list, *col_list;
    int32_t top, left;
    bool transposed;
} gsp_places;

/* Goes through the places in order: (i, j) counts within the lists, and belongs to block s. */
typedef struct {
    int64_t s, i, j;
} gsp_place_walk;

GSP_INLINE gsp_place_walk gsp_walk_places(const gsp_places *p, int64_t e) {
    gsp_place_walk walk = {0, e, e};
    if (!p->blocks.shapes) return walk;
    for (int64_t end = p->blocks.count; end - walk.s > 1;) {
        int64_t middle = (walk.s + end) / 2;
        if (p->blocks.offsets[middle] <= e)
            walk.s = middle;
        else
            end = middle;
    }
    int32_t within = (int32_t)(e - p->blocks.offsets[walk.s]), rows = p->blocks.shapes[2 * walk.s];
    walk.i = p->blocks.row_offsets[walk.s] + within % rows;
    walk.j = p->blocks.col_offsets[walk.s] + within / rows;
    return walk;
}

/* The place of value e, which follows that of the last call. */
GSP_INLINE void gsp_next_place(const gsp_places *p, gsp_place_walk *walk, int64_t e, int32_t *row, int32_t *col) {
    const gsp_item_shapes *b = &p->blocks;
    if (b->shapes && walk->i == b->row_offsets[walk->s + 1]) {
        for (walk->j++; b->offsets[walk->s + 1] == e;)
            walk->j = b->col_offsets[++walk->s];
        walk->i = b->row_offsets[walk->s];
    }
    int32_t i = p->row_list ? p->row_list[walk->i] : (int32_t)(p->top + walk->i);
    int32_t j = p->col_list ? p->col_list[walk->j] : (int32_t)(p->left + walk->j);
    *row = p->transposed ? j : i;
    *col = p->transposed ? i : j;
    walk->i++;
    walk->j += !b->shapes;
}

/* count_window_row puts the number of stored entries in row i of a window in ptr[i]. Once that is scanned,
 * list_window_row gives their coordinates in the matrix, and their columns in the window. */
typedef struct {
    gsp_finder finder;
    int32_t top, left, right;
    int32_t *ptr, *row, *col, *window_col;
} count_window_row_args, list_window_row_args;

GSP_INLINE int32_t gsp_walk_window_row(const list_window_row_args *a, int64_t i, bool record) {
    int32_t row = a->top + (int32_t)i, count = 0;
    gsp_span span = gsp_find_span(&a->finder, row, a->left, a->right);
    for (int64_t k = span.begin, next = a->left; k < span.end; k++) {
        int64_t first = gsp_candidate_col(&a->finder, row, k),
                end = gsp_min(first + a->finder.slots.blocks.size, a->right);
        for (next = gsp_max(next, first); next < end; next++, count++) {
            if (!record) continue;
            a->row[a->ptr[i] + count] = row;
            a->col[a->ptr[i] + count] = (int32_t)next;
            a->window_col[a->ptr[i] + count] = (int32_t)next - a->left;
        }
    }
    return count;
}

GSP_INLINE void count_window_row(const count_window_row_args *a, int64_t i) {
    a->ptr[i] = gsp_walk_window_row(a, i, false);
}

GSP_INLINE void list_window_row(const list_window_row_args *a, int64_t i) {
    gsp_walk_window_row(a, i, true);
}

/* For `per_item` places: count_copies counts how often each is stored, and notes whether that is ever more than once.
 * map_entry says where, and notes whether one is not stored at all. */
typedef struct {
    gsp_finder finder;
    gsp_places places;
    gsp_map map;
    int32_t per_item;
    uint32_t *first_absent, *first_repeated;
} count_copies_args, map_entry_args;

GSP_INLINE void count_copies(const count_copies_args *a, int64_t item) {
    int64_t t = item * a->per_item, end = gsp_min(t + a->per_item, a->map.count);
    for (gsp_place_walk walk = gsp_walk_places(&a->places, t); t < end; t++) {
        int32_t row, col;
        gsp_next_place(&a->places, &walk, t, &row, &col);
        gsp_span span = gsp_find_span(&a->finder, row, col, (int64_t)col + 1);
        a->map.ptr[t] = (int32_t)(span.end - span.begin);
        if (a->map.ptr[t] > 1) gsp_atomic_min(a->first_repeated, 0);
    }
}

GSP_INLINE void gsp_set_map(const gsp_map *map, int64_t k, int64_t at) {
    if (map->at64)
        map->at64[k] = at;
    else
        map->at32[k] = (int32_t)at;
}

GSP_OWN_REGISTERS void map_entry(const map_entry_args *args, int64_t item) {
    const map_entry_args a = *args;
    int64_t t = item * a.per_item, end = gsp_min(t + a.per_item, a.map.count);
    bool is_indexed = a.finder.slots.format != GSP_FORMAT_DIA && a.finder.slots.format != GSP_FORMAT_DENSE;
    bool any_absent = false, is_compressed = is_indexed && !a.map.ptr && a.finder.sorted.count > 0;
    for (gsp_place_walk walk = gsp_walk_places(&a.places, t); t < end; t++) {
        int32_t row, col;
        gsp_next_place(&a.places, &walk, t, &row, &col);
        if (is_compressed) {
            int64_t at = gsp_find_in_rows(&a.finder, row, col);
            gsp_set_map(&a.map, t, at);
            any_absent |= at < 0;
            continue;
        }
        gsp_span span = gsp_find_span(&a.finder, row, col, (int64_t)col + 1);
        any_absent |= span.begin >= span.end;
        if (!a.map.ptr) gsp_set_map(&a.map, t, -1);
        for (int64_t k = span.begin; k < span.end; k++)
            gsp_set_map(&a.map, a.map.ptr ? a.map.ptr[t] + k - span.begin : t,
                        gsp_candidate_position(&a.finder, row, col, k));
    }
    if (any_absent) gsp_atomic_min(a.first_absent, 0);
}

/* One more than target t's first position, in two parts that can be sorted as coordinates. */
enum {
    GSP_LOW_BITS = 30
};
typedef struct {
    gsp_map map;
    int32_t *high, *low;
} split_position_args;

GSP_INLINE void split_position(const split_position_args *a, int64_t t) {
    gsp_span span = gsp_map_span(&a->map, t);
    int64_t key = span.begin < span.end ? gsp_map_at(&a->map, span.begin) + 1 : 0;
    a->high[t] = (int32_t)(key >> GSP_LOW_BITS);
    a->low[t] = (int32_t)(key & ((1 << GSP_LOW_BITS) - 1));
}

/* to[t] = the sum of what the map draws from `from`, in its order. Each is a block of `elements` values. An item
 * takes `per_item` values. */
typedef struct {
    gsp_map map;
    const void *from;
    void *to;
    int32_t elements, per_item;
} gather_values_args;

/* find_lost_value notes the first value other than 0 that has no place in the matrix. insert_values stores the values
 * of one group of targets that share a place; without groups.ptr each target is its own. */
typedef struct {
    gsp_map map, groups;
    const void *from;
    void *values;
    bool add;
    uint32_t *first_lost;
} find_lost_value_args, insert_values_args;

/* Multiplies `per_item` stored entries, blocks or slots by the factors of their rows, or of their columns. */
typedef struct {
    gsp_slots slots; /* with `col`, and `row` for COO */
    const int32_t *ptr;
    int64_t count;
    int32_t block_rows, per_item;
    bool by_row;
    const void *factors;
} scale_entries_args;

/* For the i-th of some rows: find_missing_diagonal notes the first without a stored diagonal entry; set_identity_row
 * makes it a row of the identity. */
typedef struct {
    gsp_finder finder;
    const int32_t *rows;
    uint32_t *first_missing;
} find_missing_diagonal_args, set_identity_row_args;

GSP_INLINE void find_missing_diagonal(const find_missing_diagonal_args *a, int64_t i) {
    int32_t row = a->rows[i];
    gsp_span span = gsp_find_span(&a->finder, row, row, gsp_min((int64_t)row + 1, a->finder.slots.cols));
    if (span.begin >= span.end) gsp_atomic_min(a->first_missing, (uint32_t)row);
}

#define GSP_TEMPLATE "common/extraction.inc"
#include "common/each_type.h"

#endif
