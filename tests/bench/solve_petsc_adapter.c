/* [mpirun] solve_petsc_adapter PROBLEM DEVICE bcgs|gpusparse|product [PETSC_OPTIONS]: what solve_petsc times, with our
 * matrix and preconditioner under PETSc's BiCGStab or under our own KSP; or MatMult, with our matrix and with PETSc's.
 */
#include "petsc_system.h"

#include <gpusparse_petsc.h>

static void multiply(void *matrix) {
    must(MatMult(matrix, s.b, s.x));
}

static void measure_product(const bench_problem *p, Mat matrix, const char *library) {
    char name[48];
    set_b(p->x);
    multiply(matrix); /* packs */
    double seconds = bench_time(multiply, slowest_rank, matrix);
    const double *y = solution(NULL);
    if (!y) return;
    bench_check(p, y, 0, p->csr.rows);
    snprintf(name, sizeof name, "%s x%d", library, s.ranks);
    bench_report(name, "product", seconds);
}

int main(int argc, char **argv) {
    bench_require(argc >= 4, "see the top of solve_petsc_adapter.c for its arguments");
    bench_problem p = begin_system(argc, argv);
    Mat wrapper;
    must(gsp_petsc_wrap(s.matrix, argv[2], &wrapper));
    if (strcmp(argv[3], "product") == 0) {
        measure_product(&p, wrapper, "adapter");
        measure_product(&p, s.matrix, "PETSc");
    } else {
        bool own = strcmp(argv[3], KSPGPUSPARSE) == 0;
        measure_solver(&p, own ? "our KSP" : "bcgs on our parts", wrapper, argv[3], PCGPUSPARSE);
    }
    must(PetscFinalize());
}
