/* The well operator's inside. */
#ifndef GSP_SOLVE_WELLS_H
#define GSP_SOLVE_WELLS_H

#include "batch/batch.h"
#include "gpusparse/wells.h"
#include "solve/incomplete.h"

struct gsp_wells {
    gsp_pool pool;
    int64_t references;
    int32_t rows;
    bool has_values;
    gsp_batch *d;           /* its LU factors */
    gsp_batch *g;           /* D^-1 B: for each well, its equations by its connections' unknowns */
    gsp_batch *t;           /* a vector for each well */
    gsp_dense c;            /* as the caller gave it */
    gsp_map to_d, to_g;     /* from the caller's values */
    gsp_rows g_rows;        /* by equation */
    gsp_rows c_rows;        /* of C^T, only those that have entries */
    const int32_t *targets; /* which rows those are */
    uint32_t *findings;
};

gsp_status gsp_wells_check_values(const gsp_wells *wells);

/* Where the wells meet vectors in some order of rows: g_rows.index and `targets`, moved. */
typedef struct gsp_well_places {
    const int32_t *index, *targets;
} gsp_well_places;

/* Allocates them for a solver's order. */
gsp_status gsp_wells_reorder(const gsp_wells *wells, const gsp_reordering *order, gsp_pool *pool,
                             gsp_well_places *places);

/* y -= C^T D^-1 B x, on device vectors without gaps. Without `places` they are in the caller's order. */
gsp_status gsp_wells_subtract(gsp_wells *wells, const gsp_well_places *places, const void *x, void *y);

#endif
