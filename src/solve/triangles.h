/* The patterns of the incomplete factors (kernels/common/incomplete.h), on the host. */
#ifndef GSP_SOLVE_TRIANGLES_H
#define GSP_SOLVE_TRIANGLES_H

#include "common/incomplete.h"
#include "gpusparse/preconditioner.h"
#include "solve/ordering.h"

/* See gsp_factors and gsp_factoring for the fields. */
typedef struct gsp_triangles {
    gsp_rows whole; /* the renumbered matrix */
    gsp_rows lower, upper;
    int32_t *diagonal, *mirror, *origin;
    int32_t own_count;
    bool changes_blocks;
} gsp_triangles;

/* For ILU(0), DILU or the default, which this decides. Blocks get storage of their own if elimination changes them
 * or most others, or if the ordering has no lanes. */
gsp_status gsp_split_triangles(gsp_pool *host, const gsp_rows *graph, const gsp_ordering *ordering,
                               gsp_preconditioner_kind kind, gsp_triangles *triangles);

/* The pattern of A - L - U: the diagonal, and the own blocks. */
gsp_status gsp_list_rest(gsp_pool *host, const gsp_triangles *triangles, gsp_rows *rest);

#endif
