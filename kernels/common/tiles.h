/* The tiles that the diagonals of a DIA matrix cross, and the diagonals' own extents. */
#ifndef GSP_KERNELS_TILES_H
#define GSP_KERNELS_TILES_H

#include "common/finder.h"
#include "gpusparse/products.h"

/* count_tiles puts the number of tiles in a row of the grid in ptr[i]; once that is scanned, list_tiles lists them.
 * A search of the sorted offsets leads from each tile to the next, so tiles that nothing crosses cost nothing. */
typedef struct {
    gsp_diagonals dia;
    const int32_t *sorted_offsets;
    int32_t *ptr;
    gsp_dia_tile *tiles;
} count_tiles_args, list_tiles_args;

GSP_INLINE int32_t gsp_walk_tile_row(const list_tiles_args *a, int64_t i, gsp_dia_tile *tiles) {
    const gsp_diagonals *m = &a->dia;
    int32_t top = (int32_t)i * GSP_DIA_TILE_SIZE, count = 0;
    /* In these rows, a diagonal covers the columns from low + offset to high + offset. */
    int64_t low = top / m->row_factor,
            high = (int32_t)(gsp_min((int64_t)top + GSP_DIA_TILE_SIZE, m->rows) - 1) / m->row_factor;
    for (int64_t left = 0, first = 0;; left += GSP_DIA_TILE_SIZE, count++) {
        first = gsp_gallop(a->sorted_offsets, first, m->count, left - high);
        if (first == m->count) return count;
        int64_t entry_col = gsp_max(left, low + a->sorted_offsets[first]);
        if (entry_col >= m->cols) return count;
        left = entry_col & -(int64_t)GSP_DIA_TILE_SIZE;
        if (!tiles) continue;
        int64_t end = gsp_gallop(a->sorted_offsets, first, m->count, gsp_min(left + GSP_DIA_TILE_SIZE, m->cols) - low);
        gsp_dia_tile tile = {top, (int32_t)left, (int32_t)first, (int32_t)(end - first)};
        tiles[count] = tile;
    }
}

GSP_INLINE void count_tiles(const count_tiles_args *a, int64_t i) {
    a->ptr[i] = gsp_walk_tile_row(a, i, NULL);
}

GSP_INLINE void list_tiles(const list_tiles_args *a, int64_t i) {
    if (a->ptr[i] < a->ptr[i + 1]) gsp_walk_tile_row(a, i, a->tiles + a->ptr[i]);
}

/* c = beta c + alpha a b^T on the stored entries of c. Of equal offsets, only the first gets the product. */
typedef struct gsp_tile_product {
    gsp_type type;
    double alpha, beta;
    gsp_strided a, b;
    gsp_diagonals dia;
    gsp_rows sorted;
    void *values;
    const gsp_dia_tile *tiles;
    int32_t tile_count;
} gsp_tile_product;

/* The rows in which a diagonal lies inside the matrix. */
GSP_INLINE gsp_span gsp_diagonal_rows(const gsp_diagonals *m, int64_t offset) {
    int64_t end = gsp_max(0, gsp_min((gsp_diagonals_col_end(m) - offset) * m->row_factor, m->rows));
    gsp_span rows = {gsp_min(gsp_max(-offset * m->row_factor, 0), end), end};
    return rows;
}

/* The value of row i on stored diagonal d is at this position plus i. */
GSP_INLINE int64_t gsp_diagonal_origin(const gsp_diagonals *m, int64_t d, int64_t offset) {
    return d * m->stride + (m->column_aligned ? offset : 0);
}

/* sum_diagonal_part adds up one of `parts` parts of a diagonal.
 * average_diagonal adds up the parts. */
typedef struct {
    gsp_diagonals dia;
    const void *values;
    int32_t parts;
    double *sums;
    void *means;
} sum_diagonal_part_args, average_diagonal_args;

#define GSP_TEMPLATE "common/tiles.inc"
#include "common/each_type.h"

#endif
