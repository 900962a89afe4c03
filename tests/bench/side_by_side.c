#include "side_by_side.h"

#include "library.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_ROUTES = 4,
    ROUNDS = 9
};
static const double tolerance = 1e-6;

static struct {
    gsp_matrix *matrix;
    gsp_solver *solver;
    gsp_dense values, b, x, y;
} c;

static int step_in_c(double reduction, void *user) {
    gsp_solve_result result;
    (void)user;
    memset(c.y.data, 0, (size_t)c.y.rows * sizeof(double));
    must(gsp_matrix_update(c.matrix, c.values));
    must(gsp_solver_set_limits(c.solver, reduction, BENCH_MOST_ITERATIONS));
    must(gsp_solve(c.solver, c.b, c.y, &result));
    return result.iterations;
}

static void optimize_in_c(void *user) {
    (void)user;
    must(gsp_matrix_optimize(c.matrix, 0));
}

static void multiply_in_c(void *user) {
    (void)user;
    must(gsp_spmv(c.matrix, GSP_NORMAL, 1, c.x, 0, c.y));
}

const bench_matrix *bench_declared(const bench_problem *problem) {
    return problem->declares_blocks ? &problem->bsr : &problem->csr;
}

static bench_route route_in_c(const bench_problem *p) {
    const bench_matrix *m = bench_declared(p);
    gsp_context *context;
    must(gsp_context_create("cpu", &context));
    c.matrix = upload(context, m);
    c.values = gsp_host_vector(m->values, value_count(m));
    c.b = gsp_host_vector(p->rhs, p->csr.rows);
    c.x = gsp_host_vector(p->x, p->csr.cols);
    c.y = gsp_host_vector(p->y, p->csr.rows);
    must(gsp_solver_create(c.matrix, NULL, &c.solver));
    return (bench_route){"C", step_in_c, optimize_in_c, multiply_in_c, p->y, NULL};
}

static double time_step(const bench_route *route) {
    double start = bench_now();
    route->step(tolerance, route->user);
    return bench_now() - start;
}

static double time_product(const bench_route *route) {
    return bench_time(route->multiply, NULL, route->user);
}

/* The fastest round of each counts. The first route is C. */
static void race(const char *variant, double (*measure)(const bench_route *), const bench_route *routes, int count) {
    double best[MOST_ROUTES];
    char ratio[48];
    snprintf(ratio, sizeof ratio, "%s / C", variant);
    for (int round = 0; round < ROUNDS; round++)
        for (int r = 0; r < count; r++)
            best[r] = fmin(round ? best[r] : INFINITY, measure(&routes[r]));
    for (int r = 0; r < count; r++) {
        bench_report(routes[r].name, variant, best[r]);
        if (r > 0) bench_report(routes[r].name, ratio, best[r] / best[0]);
    }
}

static void race_products(const bench_problem *problem, const char *variant, const bench_route *routes, int count) {
    race(variant, time_product, routes, count);
    for (int r = 0; r < count; r++)
        bench_check(problem, routes[r].result, 0, problem->csr.rows);
}

void bench_compare_with_c(const bench_problem *problem, const bench_route *routes, int count) {
    bench_require(count >= 0 && count < MOST_ROUTES, "too many routes");
    bench_route all[MOST_ROUTES] = {route_in_c(problem)};
    memcpy(all + 1, routes, (size_t)count * sizeof *routes);
    count++;
    for (int r = 0; r < count; r++) {
        int iterations = all[r].step(tolerance, all[r].user);
        bench_require(iterations >= 0 && bench_residual(problem, all[r].result) <= 1.1 * tolerance, "a wrong solution");
        bench_report(all[r].name, "iterations", iterations);
    }
    race("solve", time_step, all, count);

    int multiplying = 0;
    for (int r = 0; r < count; r++)
        if (all[r].multiply) all[multiplying++] = all[r];
    race_products(problem, "product", all, multiplying);
    for (int r = 0; r < multiplying; r++)
        all[r].optimize(all[r].user);
    race_products(problem, "optimised product", all, multiplying);
}
