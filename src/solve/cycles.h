/* The outer loop of a solve: r = b - A x afresh, a cycle of the method on A d = r, a check of x + d, and again until
 * there is an outcome. Every decision follows from global sums, so all ranks take the same. */
#ifndef GSP_SOLVE_CYCLES_H
#define GSP_SOLVE_CYCLES_H

#include "solve/residual.h"

typedef struct gsp_solve_state {
    gsp_krylov k;
    gsp_stopping_test test;
    gsp_solve_result result;
    void *x; /* on the device, without gaps. It is always the best iterate that was checked. */
    bool x_changed;
    gsp_residual best;

    /* The iterate that the next cycle starts from: x, plus d / scale if a correction is carried. */
    gsp_residual latest;
    bool starts_from_zero, carries_correction;
    double scale;       /* of r and d: a power of two, which changes no digit and keeps dot products in range */
    double scaled_norm; /* about what that makes |r| */
} gsp_solve_state;

gsp_outcome gsp_run_cycles(gsp_solve_state *q);

#endif
