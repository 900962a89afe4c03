/* Block ILU(0) and DILU on a GPU, as M = D (I + L) (I + U) with L and U scaled by D^-1 from the left:
 *
 *     factor     A_ij -= A_ik U_kj for each k < i, j;  D_i = A_ii;  then row i is multiplied by D_i^-1
 *     forward    y = D^-1 r - L y
 *     backward   z = y - U z
 *
 * The factors lie on the matrix's own sorted pattern, with blocks by row, and vectors keep the caller's order. Each of
 * the three stages is one launch, free of barriers between levels: a thread waits for the very values that it needs
 * (hip/ordering.h). Rows are handed out level by level in *tasks*, so whatever a task waits for is already running. A
 * task is 64 threads for rows of one level and one *shape*, which says how many threads a row gets. */
#ifndef GSP_KERNELS_SYNC_FREE_H
#define GSP_KERNELS_SYNC_FREE_H

#include "common/operands.h"
#include "gpusparse/core.h"

typedef enum gsp_level_stage {
    GSP_FORWARD,
    GSP_BACKWARD,
    GSP_FACTOR,
    GSP_LEVEL_STAGES
} gsp_level_stage;

enum {
    GSP_TASK_THREADS = 64,
    GSP_SHAPE_BITS = 5, /* the low bits of a row's key; the others are its level */
    GSP_MOST_LEVELS = 1 << (31 - GSP_SHAPE_BITS),
    GSP_WORK_ALIGNMENT = 16,
};

/* The entries of a row: L before the diagonal, which may be missing, and U after it. */
typedef struct __attribute__((aligned(16))) gsp_row_split {
    int32_t begin, lower_end, upper_begin, end;
} gsp_row_split;

/* A sweep's unit is a scalar row, and the factorisation's a block row. */
typedef struct __attribute__((aligned(16))) gsp_level_task {
    int32_t position; /* of its first block row in the stage's order */
    int32_t gate;     /* a block row a few levels back, or -1: until that is done, polling for more is of no use */
    uint32_t work;    /* for a row too large for shared memory: its place in `work`, in GSP_WORK_ALIGNMENT bytes */
    uint16_t skipped; /* the units of that first row which earlier tasks have */
    uint8_t units, shape;
} gsp_level_task;

typedef struct gsp_level_schedule {
    int32_t *order; /* the block rows by level and shape */
    gsp_level_task *tasks;
    int32_t task_count;
    uint32_t *tickets; /* 0 between launches */
} gsp_level_schedule;

typedef struct gsp_level_factors {
    gsp_type type;
    int32_t block, scalar_rows;
    gsp_rows rows; /* sorted, without duplicates */
    gsp_row_split *splits;
    void *values, *inverses;
} gsp_level_factors;

/* What the analysis counts on the device. All start as 0. */
typedef struct gsp_level_totals {
    unsigned long long last_level, missing_diagonals, rows_with_many_changes;
    unsigned long long shared_bytes, work_bytes, work_given_out;
    uint32_t tickets[GSP_LEVEL_STAGES];
} gsp_level_totals;

typedef struct gsp_level_analysis {
    gsp_level_factors factors;
    bool counts_changes;
    int32_t *levels; /* per row, forward and then backward; they start as -1 */
    int32_t *keys;   /* per stage and row */
    gsp_level_totals *totals;
} gsp_level_analysis;

/* Without schedule.tasks, starts[p] gets the number of tasks that begin in row p of the order. With them, it has been
 * scanned. */
typedef struct gsp_task_listing {
    gsp_level_analysis analysis;
    gsp_level_stage stage;
    const int32_t *sorted_keys;
    int32_t *starts;
    gsp_level_schedule schedule;
} gsp_task_listing;

/* factors.values must hold all ones, followed by one value that does not. */
typedef struct gsp_level_factoring {
    gsp_level_factors factors;
    gsp_level_schedule schedule;
    gsp_type matrix_type;
    gsp_blocks matrix;
    bool changes_blocks; /* ILU(0), not DILU */
    int32_t shared_bytes;
    char *work;
    uint32_t *first_singular, *first_not_finite;
} gsp_level_factoring;

/* `to` must hold all ones, and `other` is left so: each sweep prepares the other's vector. */
typedef struct gsp_level_sweep {
    gsp_level_factors factors;
    gsp_level_schedule schedule;
    bool backward;
    gsp_type vector_type;
    const void *from;
    void *to, *other;
} gsp_level_sweep;

typedef struct gsp_sync_free_kernels {
    gsp_status (*rank_rows)(gsp_context *context, const gsp_level_analysis *analysis);
    gsp_status (*list_tasks)(gsp_context *context, const gsp_task_listing *listing);
    gsp_status (*factor)(gsp_context *context, const gsp_level_factoring *factoring);
    gsp_status (*sweep)(gsp_context *context, const gsp_level_sweep *sweep);
} gsp_sync_free_kernels;

#endif
