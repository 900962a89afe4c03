/* A Newton step in PETSc. New values come by MatCopy, which on one pattern is a plain copy of the arrays. */
#ifndef TESTS_BENCH_PETSC_SYSTEM_H
#define TESTS_BENCH_PETSC_SYSTEM_H

#include "petsc_matrix.h"
#include "systems.h"

#include <petscksp.h>

static struct {
    Mat matrix, values;
    Vec b, x, whole;
    VecScatter gather;
    KSP solver;
    int rank, ranks;
} s;

static inline int step(double tolerance, void *user) {
    KSPConvergedReason reason;
    PetscInt iterations;
    (void)user;
    must(MatCopy(s.values, s.matrix, SAME_NONZERO_PATTERN));
    must(KSPSetTolerances(s.solver, tolerance, 0, 1e30, BENCH_MOST_ITERATIONS));
    must(KSPSolve(s.solver, s.b, s.x));
    must(KSPGetConvergedReason(s.solver, &reason));
    must(KSPGetIterationNumber(s.solver, &iterations));
    return reason > 0 ? iterations : -1;
}

static inline const double *solution(void *user) {
    const double *array, *kept;
    (void)user;
    must(VecScatterBegin(s.gather, s.x, s.whole, INSERT_VALUES, SCATTER_FORWARD));
    must(VecScatterEnd(s.gather, s.x, s.whole, INSERT_VALUES, SCATTER_FORWARD));
    must(VecGetArrayRead(s.whole, &array));
    kept = array;
    must(VecRestoreArrayRead(s.whole, &array));
    return s.rank == 0 ? kept : NULL;
}

static inline void set_b(const double *whole) {
    PetscInt begin, end;
    double *array;
    must(VecGetOwnershipRange(s.b, &begin, &end));
    must(VecGetArray(s.b, &array));
    memcpy(array, whole + begin, (size_t)(end - begin) * sizeof *array);
    must(VecRestoreArray(s.b, &array));
}

/* Starts PETSc, and loads the problem that the first argument names. */
static inline bench_problem begin_system(int argc, char **argv) {
    must(PetscInitialize(&argc, &argv, NULL, NULL));
    MPI_Comm_rank(PETSC_COMM_WORLD, &s.rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &s.ranks);
    bench_problem p = bench_load(argv[1]);
    s.values = assemble(p.declares_blocks ? &p.bsr : &p.csr, s.rank, s.ranks);
    must(MatDuplicate(s.values, MAT_COPY_VALUES, &s.matrix));
    must(MatCreateVecs(s.matrix, &s.x, &s.b));
    must(VecScatterCreateToZero(s.x, &s.gather, &s.whole));
    return p;
}

/* From the right, with PETSc's default of ILU(0) on each rank's part unless `preconditioner` is given. */
static inline void measure_solver(const bench_problem *p, const char *library, Mat product, KSPType type,
                                  PCType preconditioner) {
    PC pc;
    char name[48];
    set_b(p->rhs);
    must(KSPCreate(PETSC_COMM_WORLD, &s.solver));
    must(KSPSetOperators(s.solver, product, s.matrix));
    must(KSPSetType(s.solver, type));
    must(KSPSetPCSide(s.solver, PC_RIGHT));
    must(KSPGetPC(s.solver, &pc));
    if (preconditioner) must(PCSetType(pc, preconditioner));
    must(KSPSetFromOptions(s.solver));
    snprintf(name, sizeof name, "%s x%d", library, s.ranks);
    bench_measure_solver(p, &(bench_solver){name, step, solution, slowest_rank, NULL});
    must(KSPDestroy(&s.solver));
}

#endif
