/* ILU(0) and DILU for a solver that keeps its vectors in the factors' order, and so never has to reorder them. */
#ifndef GSP_SOLVE_INCOMPLETE_H
#define GSP_SOLVE_INCOMPLETE_H

#include "solve/preconditioner.h"

/* Device maps between the caller's block rows and the factors', among which are fillers whose row is -1. */
typedef struct gsp_reordering {
    int32_t block;
    int64_t length; /* of a vector in the factors' order */
    const int32_t *row, *position;
    gsp_schedule schedule;
} gsp_reordering;

/* NULL unless `p` is such a factorisation, and can multiply by p->system in its order. */
const gsp_reordering *gsp_incomplete_reordering(const gsp_preconditioner *p);

/* Once the factors are packed, their own blocks are dead until the next factorisation. The first gives the bytes of
 * those, or 0; the second moves them to memory that the caller uses between factorisations. */
int64_t gsp_incomplete_scratch_bytes(const gsp_preconditioner *p);
void gsp_incomplete_borrow_scratch(gsp_preconditioner *p, void *scratch);

/* Brings the product in that order up to date with p->system, once `p` is factored. */
gsp_status gsp_incomplete_refresh_system(gsp_preconditioner *p);

/* In the factors' order: y = A x; and z = M^-1 r, with product = A z unless that is NULL. */
gsp_status gsp_incomplete_multiply(gsp_preconditioner *p, const void *x, void *y);
gsp_status gsp_incomplete_solve(gsp_preconditioner *p, const void *r, void *z, void *product);

#endif
