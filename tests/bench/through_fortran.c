/* through_fortran PROBLEM: the solve and the product through the Fortran module, against the C calls. */
#include "side_by_side.h"

/* In through_fortran.f90. The first returns where the others leave their results. */
const double *set_up_in_fortran(const bench_matrix *matrix, const double *b, const double *x, int most_iterations);
int step_in_fortran(double tolerance, void *user);
bench_call optimize_in_fortran, multiply_in_fortran;

int main(int argc, char **argv) {
    bench_problem p = bench_load(argc > 1 ? argv[1] : NULL);
    bench_require(p.rhs, "the problem has no right-hand side");
    const double *result = set_up_in_fortran(bench_declared(&p), p.rhs, p.x, BENCH_MOST_ITERATIONS);
    bench_route fortran = {"Fortran", step_in_fortran, optimize_in_fortran, multiply_in_fortran, result, NULL};
    bench_compare_with_c(&p, &fortran, 1);
}
