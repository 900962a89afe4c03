/* What the programs that time a solve share. Each takes a problem file with a right-hand side, and for each tolerance
 * times one Newton step: new values, ILU(0), and BiCGStab from zero. */
#ifndef TESTS_BENCH_SYSTEMS_H
#define TESTS_BENCH_SYSTEMS_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    BENCH_MOST_ITERATIONS = 500
};

typedef struct bench_solver {
    const char *library;
    /* Returns the iterations, or -1 if it did not converge. */
    int (*step)(double tolerance, void *user);
    /* The whole solution, on the host; or NULL on a rank that does not report. */
    const double *(*solution)(void *user);
    bench_finish *finish;
    void *user;
} bench_solver;

/* |b - A x| / |b|. */
double bench_residual(const bench_problem *p, const double *x);

/* Checks each solution's true residual. Reports the time as the variant "TOLERANCE", and "TOLERANCE iterations". */
void bench_measure_solver(const bench_problem *problem, const bench_solver *solver);

#ifdef __cplusplus
}
#endif
#endif
