/* Items of the solvers, the approximate inverses and the wells. Their code, once per type, is in solve.inc. */
#ifndef GSP_KERNELS_SOLVE_H
#define GSP_KERNELS_SOLVE_H

#include "common/batch.h"
#include "common/values.h"

/* Turns block k of `own` into what elimination took from it: block origin[k] of `given`, less itself. */
typedef struct {
    const int32_t *origin;
    const void *given;
    void *own;
    int32_t elements;
} keep_change_args;

/* A block in the last block row or column of a ragged matrix, with the extent of its real part. */
typedef struct {
    int32_t block, rows, cols;
} gsp_edge_block;

/* Zeroes the rest of such a block. */
typedef struct {
    const gsp_edge_block *edge;
    gsp_blocks blocks;
} clear_padding_args;

/* Notes the first item of a batch that is not finite, and the first that failed otherwise. */
typedef struct {
    const int32_t *statuses;
    uint32_t *first_singular, *first_not_finite;
} find_failed_item_args;

GSP_INLINE void find_failed_item(const find_failed_item_args *a, int64_t i) {
    if (a->statuses[i] == GSP_ITEM_OK) return;
    gsp_atomic_min(a->statuses[i] == GSP_ITEM_NOT_FINITE ? a->first_not_finite : a->first_singular, (uint32_t)i);
}

/* Inverts a value in place, with the same notes. */
typedef struct {
    void *values;
    uint32_t *first_singular, *first_not_finite;
} invert_element_args;

/* Fills item i of `sides` with zeros and, from row top[i], a square: the identity, or the last block of the Cholesky
 * factor in `factors`. */
typedef struct {
    gsp_batch_operand sides, factors;
    const int32_t *top;
} set_unit_side_args;

/* For row i of a CSR matrix: subtracts 1 from its diagonal entry, if asked to, and then gives its sum of squares. */
typedef struct {
    gsp_rows rows;
    void *values;
    bool minus_identity;
    double *squares;
} square_row_args;

/* Picks up to `count` new blocks for block row i of an approximate inverse, or -1. Adding entry (i, j) alone would
 * lower the squared residual by gains(i, j)^2 / lengths[j]. */
typedef struct {
    gsp_rows pattern, gains;
    const void *values;                /* of `gains` */
    const double *residuals, *lengths; /* squared, per scalar row */
    double tolerance;
    int32_t block, count;
    int32_t *picks;
} pick_growth_args;

/* Item i is row i of C^T, which is row targets[i] of y: subtracts its product with t. */
typedef struct {
    gsp_rows rows;
    const int32_t *targets;
    const void *values, *t;
    void *y;
} subtract_well_row_args;

/* Where scalar row from[k] lies once block row i has moved to position[i]. */
typedef struct {
    const int32_t *from, *position;
    int32_t block;
    int32_t *to;
} move_index_args;

GSP_INLINE void move_index(const move_index_args *a, int64_t k) {
    a->to[k] = a->position[a->from[k] / a->block] * a->block + a->from[k] % a->block;
}

/* Lists row old_row[i] of `from`, if there is one, as row i, with column j moved to position[j]. */
typedef struct {
    gsp_rows from;
    const int32_t *old_row, *position, *start;
    int32_t *row, *col, *source;
} renumber_row_args;

GSP_INLINE void renumber_row(const renumber_row_args *a, int64_t i) {
    if (a->old_row[i] < 0) return;
    for (int32_t n = a->start[i], end = a->start[i + 1], k = a->from.ptr[a->old_row[i]]; n < end; n++, k++) {
        a->row[n] = (int32_t)i;
        a->col[n] = a->position[a->from.index[k]];
        a->source[n] = a->from.source[k];
    }
}

/* For each entry (i, j) in row i of `lower`: the source of (j, i) in `upper`, or `absent`. */
typedef struct {
    gsp_rows lower, upper;
    int32_t absent;
    int32_t *mirror;
} find_mirrors_of_row_args;

GSP_INLINE void find_mirrors_of_row(const find_mirrors_of_row_args *a, int64_t i) {
    for (int32_t k = a->lower.ptr[i]; k < a->lower.ptr[i + 1]; k++) {
        int64_t j = a->lower.index[k], end = a->upper.ptr[j + 1];
        int64_t at = gsp_lower_bound(a->upper.index, a->upper.ptr[j], end, i);
        a->mirror[k] = at < end && a->upper.index[at] == i ? a->upper.source[at] : a->absent;
    }
}

#define GSP_TEMPLATE "common/solve.inc"
#include "common/each_type.h"

#endif
