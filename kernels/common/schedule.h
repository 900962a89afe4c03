/* The order in which rows that depend on each other are worked on by a CPU's threads.
 *
 * Rows are numbered so that each depends only on earlier ones in a forward sweep, and on later ones in a backward
 * sweep. They are cut into tasks. A task starts once those that it waits for are done; no level of the dependency graph
 * needs a barrier or a launch of its own. Each task has an owner, a thread that takes its tasks in order. */
#ifndef GSP_KERNELS_SCHEDULE_H
#define GSP_KERNELS_SCHEDULE_H

#include "common/item.h"

enum {
    GSP_PROGRESS_STRIDE = 8, /* a cache line for each owner's progress */
};

typedef struct gsp_schedule {
    int32_t tasks, owners;
    int32_t *first; /* tasks + 1 rows */
    int32_t *owner;
    int32_t *wait_ptr[2], *wait[2]; /* forward and backward */
    /* The tasks of all sweeps are numbered on from 1, so nothing is ever reset. The clock has the last number that was
     * given out, and `progress` the last that each owner has done. */
    unsigned long long *clock, *progress;
} gsp_schedule;

#endif
