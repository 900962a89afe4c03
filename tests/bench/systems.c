#include "systems.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const bench_solver *solver;
    double tolerance;
    int iterations;
} step;

static void take_step(void *user) {
    step *s = user;
    s->iterations = s->solver->step(s->tolerance, s->solver->user);
}

static double finish(double start, void *user) {
    const bench_solver *solver = ((const step *)user)->solver;
    return solver->finish ? solver->finish(start, solver->user) : bench_now() - start;
}

double bench_residual(const bench_problem *p, const double *x) {
    double residual = 0, norm = 0;
    for (int64_t i = 0; i < p->csr.rows; i++) {
        double r = p->rhs[i];
        for (int64_t k = p->csr.ptr[i]; k < p->csr.ptr[i + 1]; k++)
            r -= p->csr.values[k] * x[p->csr.col[k]];
        residual += r * r;
        norm += p->rhs[i] * p->rhs[i];
    }
    return sqrt(residual / norm);
}

/* Steps take up to seconds, so each is timed alone, and the fastest counts. */
static double time_steps(step *s) {
    const double total_seconds = 0.4;
    double best = INFINITY;
    for (double spent = 0; spent < total_seconds;) {
        double start = bench_now();
        take_step(s);
        double seconds = finish(start, s);
        best = fmin(best, seconds);
        spent += seconds;
    }
    return best;
}

void bench_measure_solver(const bench_problem *problem, const bench_solver *solver) {
    static const char *const tolerances[] = {"1e-2", "1e-6"};
    bench_require(problem->rhs, "the problem has no right-hand side");
    solver->step(1e-1, solver->user); /* the analysis, and whatever else happens only once */
    for (size_t n = 0; n < sizeof tolerances / sizeof *tolerances; n++) {
        step s = {solver, strtod(tolerances[n], NULL), 0};
        double seconds = bench_time_once(take_step, finish, &s);
        const double *x = solver->solution(solver->user);
        if (s.iterations < 0) return;
        if (seconds < 1 && !bench_is_estimated()) seconds = time_steps(&s);
        if (!x) continue;
        bench_require(bench_residual(problem, x) <= 1.1 * s.tolerance, "a wrong solution");
        char variant[32];
        snprintf(variant, sizeof variant, "%s iterations", tolerances[n]);
        bench_report(solver->library, tolerances[n], seconds);
        bench_report(solver->library, variant, s.iterations);
    }
}
