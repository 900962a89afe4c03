/* mpirun solve_petsc PROBLEM: PETSc's BiCGStab from the right, on BAIJ or AIJ, with ILU(0) on each rank's part. New
 * values come by MatCopy, which on one pattern is a plain copy of the arrays. */
#include "petsc_matrix.h"
#include "systems.h"

#include <petscksp.h>

static struct {
    Mat matrix, values;
    Vec b, x, whole;
    VecScatter gather;
    KSP solver;
    int rank;
} s;

static int step(double tolerance, void *user) {
    KSPConvergedReason reason;
    PetscInt iterations;
    (void)user;
    must(MatCopy(s.values, s.matrix, SAME_NONZERO_PATTERN));
    must(KSPSetOperators(s.solver, s.matrix, s.matrix));
    must(KSPSetTolerances(s.solver, tolerance, 0, 1e30, BENCH_MOST_ITERATIONS));
    must(KSPSolve(s.solver, s.b, s.x));
    must(KSPGetConvergedReason(s.solver, &reason));
    must(KSPGetIterationNumber(s.solver, &iterations));
    return reason > 0 ? iterations : -1;
}

static const double *solution(void *user) {
    const double *array, *kept;
    (void)user;
    must(VecScatterBegin(s.gather, s.x, s.whole, INSERT_VALUES, SCATTER_FORWARD));
    must(VecScatterEnd(s.gather, s.x, s.whole, INSERT_VALUES, SCATTER_FORWARD));
    must(VecGetArrayRead(s.whole, &array));
    kept = array;
    must(VecRestoreArrayRead(s.whole, &array));
    return s.rank == 0 ? kept : NULL;
}

int main(int argc, char **argv) {
    int ranks;
    PetscInt begin, end;
    double *array;
    char name[32];
    must(PetscInitialize(&argc, &argv, NULL, NULL));
    MPI_Comm_rank(PETSC_COMM_WORLD, &s.rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    bench_problem p = bench_load(argv[1]);
    s.values = assemble(p.declares_blocks ? &p.bsr : &p.csr, s.rank, ranks);
    must(MatDuplicate(s.values, MAT_COPY_VALUES, &s.matrix));
    must(MatCreateVecs(s.matrix, &s.x, &s.b));
    must(VecGetOwnershipRange(s.b, &begin, &end));
    must(VecGetArray(s.b, &array));
    memcpy(array, p.rhs + begin, (size_t)(end - begin) * sizeof *array);
    must(VecRestoreArray(s.b, &array));
    must(VecScatterCreateToZero(s.x, &s.gather, &s.whole));
    must(KSPCreate(PETSC_COMM_WORLD, &s.solver)); /* its preconditioner is ILU(0) by default */
    must(KSPSetType(s.solver, KSPBCGS));
    must(KSPSetPCSide(s.solver, PC_RIGHT));
    snprintf(name, sizeof name, "PETSc x%d", ranks);
    bench_measure_solver(&p, &(bench_solver){name, step, solution, slowest_rank, NULL});
    must(PetscFinalize());
}
