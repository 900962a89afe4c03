/* The true residual of an iterate, and whether it is small enough.
 *
 * It is formed in the caller's order with the caller's own matrix or callback, so no claim rests on a recurrence or on
 * the factors. The test is |b - A x| <= tolerance |b|. But a few rows of a large scale, such as boundary conditions by
 * a penalty, can make up all of |b|, and then that test says nothing of the other rows. So the residual is also
 * measured with each row divided by its 1-norm. Where b lies in such rows and that measure is the worse one, the solve
 * becomes *weighted*: it must meet both, and the method goes on in the weighted inner product, in which it takes the
 * steps that it would take on the scaled system. Other systems are left alone, since even a reservoir's two measures
 * differ a thousandfold, and meeting both would cost it half as many iterations again. */
#ifndef GSP_SOLVE_RESIDUAL_H
#define GSP_SOLVE_RESIDUAL_H

#include "solve/solver.h"

/* What a check uses of the solver's vectors, besides the spare one. It leaves the first three for the next cycle. */
enum {
    GSP_TRIAL = GSP_METHOD_VECTOR,
    GSP_DEFECT, /* A x - b */
    GSP_ROW_WEIGHTS,
    GSP_VECTORS_TO_CHECK,
    GSP_VECTORS_TO_PROBE = GSP_VECTORS_TO_CHECK + 2,
};

/* The type has the range for any norm of finite doubles, and for their ratios. */
typedef struct gsp_residual {
    long double norm, weighted_norm;
    long double plain, weighted;       /* those over the same norms of b */
    long double bound;                 /* of `plain`, with the errors of forming it */
    long double floor, weighted_floor; /* what rounding x to its type may leave; 0 if that is not known */
    bool is_lopsided;                  /* b lies in boundary rows, or in rows of a far larger scale than the others */
} gsp_residual;

typedef struct gsp_stopping_test {
    double tolerance;
    const void *b;
    long double b_norm;
    bool is_weighted;
} gsp_stopping_test;

/* Call it before the solve's first global sum. */
void gsp_choose_how_to_measure(gsp_krylov *k);

/* That of x = 0, which needs no product. */
gsp_residual gsp_residual_of_zero(const gsp_stopping_test *test);

/* Forms it, and makes the test weighted if that turns out to be due. `plain` is not finite unless x is. Waits. */
gsp_residual gsp_check_iterate(gsp_krylov *k, gsp_stopping_test *test, const void *x);

/* The factor by which the residual has still to fall. A solve stops once that is at most 1. */
long double gsp_shortfall(const gsp_stopping_test *test, const gsp_residual *r);

/* A weighted solve aims below the tolerance, so one that ends short of its aim may still have converged. */
bool gsp_meets_tolerance(const gsp_stopping_test *test, const gsp_residual *r);

#endif
