/* Numbering the rows of a square pattern for parallel triangular sweeps (kernels/common/schedule.h).
 *
 * Rows that share an entry, in either direction, keep their order. So the incomplete factors of the renumbered matrix
 * are exactly those of the caller's. */
#ifndef GSP_SOLVE_ORDERING_H
#define GSP_SOLVE_ORDERING_H

#include "common/schedule.h"
#include "solve/graph.h"

/* Its arrays are on the host. */
typedef struct gsp_ordering {
    int32_t levels;
    bool is_kept;      /* each row stays in its place */
    int32_t lanes;     /* each task has a multiple of these rows, made up with fillers */
    int32_t positions; /* rows and fillers */
    int32_t *position; /* per row */
    int32_t *row;      /* per position; -1 for a filler */
    int64_t crossings; /* entries whose row and column have different owners */
    gsp_schedule schedule;
} gsp_ordering;

/* For the device of `context`, with blocks of `block`. Uses `lanes` unless slices of them would be too empty. */
gsp_status gsp_find_ordering(gsp_pool *host, const gsp_context *context, const gsp_rows *graph, int32_t block,
                             int32_t lanes, gsp_ordering *ordering);

/* Waits. */
gsp_status gsp_upload_schedule(gsp_pool *pool, const gsp_schedule *host, gsp_schedule *device);

#endif
