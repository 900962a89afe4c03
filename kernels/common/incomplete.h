/* Block ILU(0) and DILU on the CPU, as M = (D + L) D^-1 (D + U), with rows in the order of a schedule.
 *
 * In this form L and U are the matrix's own blocks wherever elimination does not change them. That is everywhere in
 * DILU, and in ILU(0) everywhere but on triangles of the graph. Such blocks keep their zeros, and need no storage but
 * the packed one. They also serve the product that follows in a solve:
 *
 *     forward    y = D^-1 (r - L y)
 *     backward   z = y - D^-1 (U z)
 *     product    A z = (U z) + L z + R z,   where the rest R = A - L - U has the diagonal and the changes
 *
 * The row functions are in incomplete.inc. */
#ifndef GSP_KERNELS_INCOMPLETE_H
#define GSP_KERNELS_INCOMPLETE_H

#include "common/packed.h"
#include "common/pivots.h"
#include "common/schedule.h"

#include <float.h>
#include <math.h>

/* A source names a block: k >= 0 of the matrix's values, or ~k of `own`. */
enum {
    GSP_NO_BLOCK = INT32_MIN,
    GSP_FILLER_ROW, /* in `diagonal`: the row only fills up a slice */
    GSP_LARGEST_STACK_BLOCK = 4,
};

typedef struct gsp_factors {
    gsp_type type;
    int32_t block;
    int32_t lanes; /* of the packed forms; 1 where there are none */
    bool owns_all; /* `own` has all of L and then of U, as it must without packed forms */
    gsp_rows lower, upper;
    const int32_t *diagonal; /* per row: its source */
    const int32_t *mirror;   /* per entry (i, j) of `lower`: the source of (j, i) */
    void *own;               /* blocks in the matrix's order of elements */
    void *inverses;          /* of D: for each slice and element, by column, a line */
    void *work;              /* for blocks beyond GSP_LARGEST_STACK_BLOCK: gsp_row_work values a row */
} gsp_factors;

GSP_INLINE int64_t gsp_row_work(int64_t block) {
    return 3 * block * block;
}

typedef struct gsp_factoring {
    gsp_factors factors;
    gsp_blocks matrix;
    bool changes_blocks;    /* ILU(0), not DILU */
    const int32_t *origin;  /* per own block: the matrix's block that it starts as */
    const int32_t *row;     /* per row: the caller's */
    int32_t last_row, edge; /* the caller's last row has only `edge` real scalar rows */
    uint32_t *first_singular, *first_not_finite;
} gsp_factoring;

typedef enum gsp_sweep_phase {
    GSP_SWEEP_FORWARD,
    GSP_SWEEP_BACKWARD,
    GSP_SWEEP_PRODUCT,
} gsp_sweep_phase;

typedef struct gsp_sweep {
    gsp_sweep_phase phase;
    gsp_factors factors;
    int32_t row_stride, col_stride; /* within an own block */
    gsp_packed lower, upper, rest;
    const void *r;
    void *z;       /* which holds y meanwhile */
    void *product; /* if there is one, the backward sweep leaves U z here, in a layout of its own */
} gsp_sweep;

/* The entries of one row by column: looking one up is far cheaper than stepping through two lists. */
enum {
    GSP_TABLE_BITS = 11,
    GSP_TABLE_SLOTS = 1 << GSP_TABLE_BITS,
    GSP_LONGEST_TABLE_ROW = 128
};

typedef struct {
    int32_t col[GSP_TABLE_SLOTS], source[GSP_TABLE_SLOTS]; /* `col` is -1 in an empty slot */
} gsp_row_table;

/* By the golden ratio, which keeps neighbouring columns apart whatever a grid's strides. */
GSP_INLINE uint32_t gsp_table_slot(int32_t col) {
    return (uint32_t)col * 2654435769U >> (32 - GSP_TABLE_BITS);
}

GSP_INLINE void gsp_clear_table(gsp_row_table *table, const gsp_factors *f, int32_t i) {
    for (const gsp_rows *side = &f->lower; side; side = side == &f->lower ? &f->upper : NULL)
        for (int64_t k = side->ptr[i], end = side->ptr[i + 1]; k < end; k++)
            table->col[gsp_table_slot(side->index[k])] = -1;
}

/* Leaves the table empty, and returns false, if two entries need the same slot. */
GSP_INLINE bool gsp_fill_table(gsp_row_table *table, const gsp_factors *f, int32_t i) {
    bool collides = false;
    for (const gsp_rows *side = &f->lower; side; side = side == &f->lower ? &f->upper : NULL)
        for (int64_t k = side->ptr[i], end = side->ptr[i + 1]; k < end; k++) {
            uint32_t slot = gsp_table_slot(side->index[k]);
            collides |= table->col[slot] >= 0;
            table->col[slot] = side->index[k];
            table->source[slot] = side->source[k];
        }
    if (collides) gsp_clear_table(table, f, i);
    return !collides;
}

#define GSP_TEMPLATE "common/incomplete.inc"
#include "common/each_type.h"

#endif
