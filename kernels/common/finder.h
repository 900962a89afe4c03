/* Looking entries up in a matrix of any format.
 *
 * A row's candidates are numbered so that their columns ascend: its sorted entries or blocks, the sorted diagonals, or
 * in a dense matrix the columns. Duplicates are neighbours. */
#ifndef GSP_KERNELS_FINDER_H
#define GSP_KERNELS_FINDER_H

#include "common/values.h"

typedef struct gsp_finder {
    gsp_slots slots;
    gsp_rows sorted;
} gsp_finder;

typedef struct {
    int64_t begin, end;
} gsp_span;

/* The candidates of a row that reach into the columns from `left` to right - 1. */
GSP_INLINE gsp_span gsp_find_span(const gsp_finder *f, int32_t row, int64_t left, int64_t right) {
    gsp_span span = {left, right};
    int64_t begin = 0, end = f->sorted.count;
    if (f->slots.format == GSP_FORMAT_DENSE || right <= left) return span;
    if (f->slots.format == GSP_FORMAT_DIA) {
        right = gsp_min(right, gsp_diagonals_col_end(&f->slots.dia)) - row / f->slots.dia.row_factor;
        left -= row / f->slots.dia.row_factor;
    } else {
        int32_t size = f->slots.blocks.size;
        begin = f->sorted.ptr[row / size];
        end = f->sorted.ptr[row / size + 1];
        left = (int32_t)left / size;
        right = (int32_t)(right - 1) / size + 1;
    }
    span.begin = gsp_lower_bound(f->sorted.index, begin, end, left);
    span.end = gsp_gallop(f->sorted.index, span.begin, end, right);
    return span;
}

/* The first column of candidate k, which has blocks.size of them. */
GSP_INLINE int64_t gsp_candidate_col(const gsp_finder *f, int32_t row, int64_t k) {
    if (f->slots.format == GSP_FORMAT_DENSE) return k;
    if (f->slots.format == GSP_FORMAT_DIA) return (int64_t)(row / f->slots.dia.row_factor) + f->sorted.index[k];
    return (int64_t)f->sorted.index[k] * f->slots.blocks.size;
}

/* Where among the values candidate k keeps (row, col). */
GSP_INLINE int64_t gsp_candidate_position(const gsp_finder *f, int32_t row, int32_t col, int64_t k) {
    const gsp_slots *m = &f->slots;
    if (m->format == GSP_FORMAT_DENSE) return row * m->dense.row_stride + col * m->dense.col_stride;
    int64_t stored = f->sorted.source ? f->sorted.source[k] : k;
    if (m->format == GSP_FORMAT_DIA) return stored * m->dia.stride + (m->dia.column_aligned ? col : row);
    int32_t size = m->blocks.size;
    return stored * size * size + row % size * m->blocks.row_stride + col % size * m->blocks.col_stride;
}

/* Where CSR, BSR or COO with some entries first keeps (row, col), or -1. No branch depends on the answer. */
GSP_INLINE int64_t gsp_find_in_rows(const gsp_finder *f, int32_t row, int32_t col) {
    const gsp_rows *m = &f->sorted;
    const gsp_blocks *b = &f->slots.blocks;
    int32_t i = row, j = col;
    if (b->size > 1) i /= b->size, j /= b->size;
    int64_t found = gsp_lower_bound(m->index, m->ptr[i], m->ptr[i + 1], j), k = gsp_min(found, m->count - 1);
    int64_t at = (m->source ? m->source[k] : k);
    if (b->size > 1)
        at = at * b->size * b->size + (row - i * b->size) * b->row_stride + (col - j * b->size) * b->col_stride;
    return at | -(int64_t)((found == m->ptr[i + 1]) | (m->index[k] != j));
}

#endif
