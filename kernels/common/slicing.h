/* Items that lay out the packed form (packed.h) from a pattern with sorted rows. They run in the order given here,
 * with a sort of the rows by their keys after the first, and scans of the sizes after the first and the second.
 *
 * Triangular sweeps need a layout `in_order`: lane l of slice s is row s * lanes + l however long it is, and padding
 * names only columns that the slice really depends on. */
#ifndef GSP_KERNELS_SLICING_H
#define GSP_KERNELS_SLICING_H

#include "common/packed.h"

/* A row's key is its window, then its rank: diagonal slices by falling length, then the other rows by falling length,
 * then the lanes that stay empty because their row is long or does not exist. Neighbouring slices, which share a GPU
 * wave, so have similar lengths. */
enum {
    GSP_LONGEST_LANE = 254,
    GSP_RANK_EMPTY_DIAGONAL = GSP_LONGEST_LANE,
    GSP_RANK_EMPTY_ROW = GSP_RANK_EMPTY_DIAGONAL + 1 + GSP_LONGEST_LANE,
    GSP_RANK_EMPTY_LANE,
    GSP_RANKS = 512,
};

typedef struct {
    gsp_rows rows;
    gsp_slices slices;
    int32_t window, longest_lane;
    bool in_order;
    int32_t *key;                                           /* per lane of the row slices */
    const int32_t *order;                                   /* the rows in the order of their keys */
    int32_t *pieces;                                        /* per row: how many; once scanned, the first */
    int32_t *steps, *words;                                 /* per slice: how many; once scanned, the first */
    uint32_t *first_split_row, *first_gap, *not_most_steps; /* the last is the complement of that number */
} rank_rows_args, measure_slice_args, place_slice_args, index_lane_args;

GSP_INLINE int32_t gsp_longest_row(const gsp_rows *m, int32_t top, int32_t lanes) {
    int32_t longest = top;
    for (int32_t row = top + 1; row < top + lanes; row++)
        if (gsp_row_length(m, row) > gsp_row_length(m, longest)) longest = row;
    return longest;
}

/* Whether the rows from `top` lie on the diagonals of their longest, with little padding and no lane outside x. */
GSP_INLINE bool gsp_rows_are_diagonal(const rank_rows_args *a, int32_t top) {
    const gsp_rows *m = &a->rows;
    int32_t lanes = a->slices.lanes, eighths_full = a->in_order ? 8 : 7;
    if ((int64_t)top + lanes > m->rows) return false;
    int32_t model = gsp_longest_row(m, top, lanes), steps = gsp_row_length(m, model);
    if (steps == 0) return true;
    if (steps > a->longest_lane || 8 * (m->ptr[top + lanes] - m->ptr[top]) < eighths_full * steps * lanes) return false;
    const int32_t *model_col = m->index + m->ptr[model];
    if (model_col[0] < model - top || (int64_t)model_col[steps - 1] - (model - top) + lanes > m->cols) return false;
    for (int32_t row = top; row < top + lanes; row++) {
        int32_t k = m->ptr[row], end = m->ptr[row + 1];
        for (int32_t step = 0; step < steps && k < end; step++)
            k += m->index[k] == model_col[step] + (row - model);
        if (k < end) return false;
    }
    return true;
}

/* Gives keys to `lanes` consecutive rows, and counts the pieces of the long ones. */
GSP_INLINE void rank_rows(const rank_rows_args *a, int64_t group) {
    int32_t lanes = a->slices.lanes, top = (int32_t)group * lanes, window = a->in_order ? 0 : top / a->window;
    bool diagonal = gsp_rows_are_diagonal(a, top);
    int32_t steps = diagonal ? gsp_row_length(&a->rows, gsp_longest_row(&a->rows, top, lanes)) : 0;
    if (diagonal && a->rows.ptr[top + lanes] - a->rows.ptr[top] < steps * lanes) gsp_atomic_min(a->first_gap, 0);
    for (int32_t row = top; row < top + lanes; row++) {
        int32_t length = row < a->rows.rows ? gsp_row_length(&a->rows, row) : 0;
        int32_t rank = diagonal ? GSP_RANK_EMPTY_DIAGONAL - steps
                                : GSP_RANK_EMPTY_ROW - (int32_t)gsp_min(length, GSP_LONGEST_LANE);
        a->pieces[row] =
            length > a->longest_lane && !a->in_order ? (int32_t)gsp_divide_up(length, a->slices.piece_entries) : 0;
        if (a->pieces[row] || row >= a->rows.rows) rank = GSP_RANK_EMPTY_LANE;
        if (a->pieces[row] > 1) gsp_atomic_min(a->first_split_row, (uint32_t)row);
        a->key[row] = window * GSP_RANKS + rank;
        steps = (int32_t)gsp_max(steps, a->pieces[row] ? gsp_divide_up(gsp_min(length, a->slices.piece_entries), lanes)
                                                       : length);
    }
    gsp_atomic_min(a->not_most_steps, ~(uint32_t)steps);
}

GSP_INLINE int32_t gsp_rank_at(const measure_slice_args *a, int64_t position) {
    return a->key[position] & (GSP_RANKS - 1);
}

/* Decides a slice's kind and size. The keys are sorted by now. */
GSP_INLINE void measure_slice(const measure_slice_args *a, int64_t s) {
    const gsp_rows *m = &a->rows;
    int32_t lanes = a->slices.lanes;
    int64_t steps = 0, left = m->cols, right = 0;
    gsp_slice slice = {0, 0, 0, 0};
    if (s >= a->slices.row_slices) {
        int64_t piece = s - a->slices.row_slices;
        slice.row = (int32_t)gsp_lower_bound(a->pieces, 0, m->rows, piece + 1) - 1;
        int64_t begin = m->ptr[slice.row] + (piece - a->pieces[slice.row]) * a->slices.piece_entries;
        int64_t end = gsp_min(begin + a->slices.piece_entries, m->ptr[slice.row + 1]);
        steps = gsp_divide_up(end - begin, lanes);
        left = m->index[begin];
        right = m->index[end - 1];
    } else if (gsp_rank_at(a, s * lanes) <= GSP_RANK_EMPTY_DIAGONAL) {
        slice.row = a->order[s * lanes];
        slice.column = GSP_SLICE_DIAGONAL;
        steps = GSP_RANK_EMPTY_DIAGONAL - gsp_rank_at(a, s * lanes);
    } else {
        slice.row = (int32_t)s * lanes / a->window * a->window;
        for (int64_t at = s * lanes; at < (s + 1) * lanes; at++) {
            if (gsp_rank_at(a, at) >= GSP_RANK_EMPTY_ROW) continue;
            int32_t row = a->order[at];
            steps = gsp_max(steps, gsp_row_length(m, row));
            left = gsp_min(left, m->index[m->ptr[row]]);
            right = gsp_max(right, m->index[m->ptr[row + 1] - 1]);
        }
    }
    if (slice.column != GSP_SLICE_DIAGONAL)
        slice.column = right - left <= UINT16_MAX ? (int32_t)left : (int32_t)GSP_SLICE_FAR;
    a->slices.slice[s] = slice;
    a->steps[s] = (int32_t)steps;
    a->words[s] = gsp_lead_words(slice.column, lanes) + (int32_t)steps * gsp_step_words(slice.column, lanes);
}

/* Gives a slice its place and its lead, or a diagonal slice all its words. Also runs for the end mark. */
GSP_INLINE void place_slice(const place_slice_args *a, int64_t s) {
    const gsp_rows *m = &a->rows;
    int32_t lanes = a->slices.lanes;
    gsp_slice *slice = a->slices.slice + s;
    slice->step = (uint32_t)a->steps[s];
    slice->word = (uint32_t)a->words[s];
    uint32_t *words = a->slices.words + slice->word;
    if (s == a->slices.count) {
        slice->row = slice->column = 0;
    } else if (s >= a->slices.row_slices) {
        words[0] = (uint32_t)(s - a->slices.row_slices - a->pieces[slice->row]);
        words[1] = (uint32_t)(a->pieces[slice->row + 1] - a->pieces[slice->row]);
    } else if (slice->column == GSP_SLICE_DIAGONAL) {
        int32_t model = gsp_longest_row(m, slice->row, lanes);
        for (int32_t k = m->ptr[model]; k < m->ptr[model + 1]; k++)
            *words++ = (uint32_t)(m->index[k] - (model - slice->row));
    } else {
        for (int32_t lane = 0; lane < lanes; lane++) {
            bool empty = gsp_rank_at(a, s * lanes + lane) == GSP_RANK_EMPTY_LANE;
            ((gsp_half_word *)words)[lane] = (uint16_t)(empty ? GSP_NO_ROW : a->order[s * lanes + lane] - slice->row);
        }
    }
}

/* Writes the columns of one lane of a near or far slice. Padding names a column that exists. */
GSP_INLINE void index_lane(const index_lane_args *a, int64_t i) {
    const gsp_slices *m = &a->slices;
    int32_t s = (int32_t)(i >> gsp_log2(m->lanes)), lane = (int32_t)i & (m->lanes - 1);
    gsp_slice slice = m->slice[s];
    if (slice.column == GSP_SLICE_DIAGONAL) return;
    uint32_t *words = m->words + slice.word + gsp_lead_words(slice.column, m->lanes);
    gsp_lane_walk walk = gsp_walk_lane(m, &a->rows, s, lane);
    int64_t lanes = m->lanes, end = (m->slice[s + 1].step - slice.step) * lanes, at = lane;
    int32_t col = a->in_order && at < end ? a->rows.index[a->rows.ptr[slice.row]] : (int32_t)gsp_max(slice.column, 0);
    for (int64_t k = walk.next; at < end; at += lanes, k += walk.stride) {
        if (k < walk.end) col = a->rows.index[k];
        if (slice.column == GSP_SLICE_FAR)
            words[at] = (uint32_t)col;
        else
            ((gsp_half_word *)words)[at] = (uint16_t)(col - slice.column);
    }
}

#endif
