/* The arguments of the items that touch values. Their code, once per type, is in values.inc. */
#ifndef GSP_KERNELS_VALUES_H
#define GSP_KERNELS_VALUES_H

#include "common/packed.h"
#include "gpusparse/formats.h"

/* The stored values of a matrix in any format, as numbered slots. */
typedef struct {
    gsp_format format;
    int32_t rows, cols;
    const int32_t *row, *col; /* CSR, BSR and COO: of each entry or block */
    gsp_blocks blocks;        /* its `values` serves DIA too */
    gsp_diagonals dia;
    gsp_strided dense;
} gsp_slots;

/* mark_slot marks the slots that are entries of the matrix; list_slot copies those out, once the marks are scanned. */
typedef struct {
    gsp_slots slots;
    bool drop_zeros;
    int32_t *position;
    int32_t *row, *col;
    void *values;
} mark_slot_args, list_slot_args;

/* Adds up the run of equal entries that starts at entry k, if one does, into block position[k] of `to`. */
typedef struct {
    gsp_blocks from, to;
    const int32_t *source;   /* NULL: entry k is block k */
    const int32_t *position; /* the scanned marks of mark_runs; NULL: no entry repeats */
    int32_t count;
} sum_run_args;

/* Puts entry k of a duplicate-free list into the zeroed values of a DIA or dense matrix. */
typedef struct {
    const int32_t *row, *col;
    const void *values;
    gsp_slots to;
} scatter_entry_args;

/* Gives row i of a BSR matrix its values, from sorted scalar rows without duplicates. */
typedef struct {
    gsp_rows scalars, blocks;
    const void *values;
    gsp_blocks to;
} fill_block_row_args;

/* Lists the scalars of sorted block k, which is in block row `block_row[k]`. */
typedef struct {
    gsp_rows blocks;
    const int32_t *block_row;
    gsp_blocks from;
    int32_t *row, *col;
    void *values;
} spread_block_args;

/* Puts 1 on the diagonal where the last block row of a square BSR matrix passes its edge, so that the padding is no
 * zero pivot. Item i is the i-th padding row. */
typedef struct {
    gsp_rows rows;
    gsp_blocks blocks;
} pad_diagonal_args;

/* One row of y, for a DIA matrix. */
typedef struct {
    gsp_diagonals dia;
    const void *values;
    bool transposed;
    gsp_product product;
} multiply_diagonals_args;

/* Item i is element i % block of piece i / block. If that is the first of several, adds up their sums into y. */
typedef struct {
    gsp_packed packed;
    gsp_product product;
} join_pieces_args;

/* Finds a slot's place in the matrix and among the values. Returns whether that lies inside the matrix. */
GSP_INLINE bool gsp_locate_slot(const gsp_slots *m, int64_t slot, int64_t *row, int64_t *col, int64_t *at) {
    *at = slot;
    if (m->format == GSP_FORMAT_DENSE) {
        *row = slot / m->cols;
        *col = slot % m->cols;
        *at = *row * m->dense.row_stride + *col * m->dense.col_stride;
    } else if (m->format == GSP_FORMAT_DIA) {
        int32_t along = (int32_t)(slot / m->dia.count), d = (int32_t)(slot - (int64_t)along * m->dia.count);
        *row = m->dia.column_aligned ? (int64_t)along - m->dia.offsets[d] : along;
        *col = m->dia.column_aligned ? along : (int64_t)(along / m->dia.row_factor) + m->dia.offsets[d];
        *at = d * m->dia.stride + along;
    } else {
        int32_t size = m->blocks.size, k = (int32_t)slot / (size * size), within = (int32_t)slot - k * size * size;
        int32_t i = within / size, j = within % size; /* conversion, their only user, has fewer than 2^31 */
        *row = (int64_t)m->row[k] * size + i;
        *col = (int64_t)m->col[k] * size + j;
        *at = k * size * size + i * m->blocks.row_stride + j * m->blocks.col_stride;
    }
    return *row >= 0 && *row < m->rows && *col >= 0 && *col < m->cols;
}

/* The reverse: where entry k, at (row, col), belongs among the values. DIA offsets must ascend. */
GSP_INLINE int64_t gsp_place_entry(const scatter_entry_args *a, int64_t k) {
    const gsp_slots *m = &a->to;
    int32_t row = a->row[k], col = a->col[k];
    if (m->format == GSP_FORMAT_DENSE) return row * m->dense.row_stride + col * m->dense.col_stride;
    return gsp_lower_bound(m->dia.offsets, 0, m->dia.count, col - row / m->dia.row_factor) * m->dia.stride + row;
}

#define GSP_TEMPLATE "common/values.inc"
#include "common/each_type.h"

#endif
