/* Times a way into the library against the C calls, by turns in one process, so that both meet the same noise. */
#ifndef TESTS_BENCH_SIDE_BY_SIDE_H
#define TESTS_BENCH_SIDE_BY_SIDE_H

#include "systems.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each works on host vectors, and has its own matrix on the cpu back end. */
typedef struct bench_route {
    const char *name;
    /* New values, the default preconditioner, and BiCGStab from zero. Returns the iterations, or -1. */
    int (*step)(double tolerance, void *user);
    bench_call *optimize;
    bench_call *multiply; /* by the problem's x; NULL leaves out the products */
    const double *result; /* of a step or a product */
    void *user;
} bench_route;

/* The problem's matrix in the form that it declares. */
const bench_matrix *bench_declared(const bench_problem *problem);

/* Checks each route's results, and reports its seconds and their ratio to C's for a solve, a plain product and an
 * optimised one. */
void bench_compare_with_c(const bench_problem *problem, const bench_route *routes, int count);

#ifdef __cplusplus
}
#endif
#endif
