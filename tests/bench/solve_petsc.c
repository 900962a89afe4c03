/* mpirun solve_petsc PROBLEM: PETSc's own BiCGStab and ILU(0), on BAIJ or AIJ. */
#include "petsc_system.h"

int main(int argc, char **argv) {
    bench_problem p = begin_system(argc, argv);
    measure_solver(&p, "PETSc", s.matrix, KSPBCGS, NULL);
    must(PetscFinalize());
}
