/* [mpirun] solve_petsc_adapter PROBLEM DEVICE bcgs|gpusparse|product [PETSC_OPTIONS]: what solve_petsc times, with our
 * matrix and preconditioner under PETSc's BiCGStab or under our own KSP; or MatMult, with our matrix and with PETSc's.
 */
#include "petsc_matrix.h"
#include "systems.h"

#include <gpusparse_petsc.h>

static struct {
    Mat matrix, values, wrapper;
    Vec b, x, whole;
    VecScatter gather;
    KSP solver;
    int rank, ranks;
} s;

static int step(double tolerance, void *user) {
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

static void set_b(const double *whole) {
    PetscInt begin, end;
    double *array;
    must(VecGetOwnershipRange(s.b, &begin, &end));
    must(VecGetArray(s.b, &array));
    memcpy(array, whole + begin, (size_t)(end - begin) * sizeof *array);
    must(VecRestoreArray(s.b, &array));
}

static void measure_solver(const bench_problem *p, KSPType type) {
    PC pc;
    char name[48];
    set_b(p->rhs);
    must(KSPCreate(PETSC_COMM_WORLD, &s.solver));
    must(KSPSetOperators(s.solver, s.wrapper, s.matrix));
    must(KSPSetType(s.solver, type));
    must(KSPSetPCSide(s.solver, PC_RIGHT));
    must(KSPGetPC(s.solver, &pc));
    must(PCSetType(pc, PCGPUSPARSE));
    must(KSPSetFromOptions(s.solver));
    snprintf(name, sizeof name, "adapter %s x%d", type, s.ranks);
    bench_measure_solver(p, &(bench_solver){name, step, solution, slowest_rank, NULL});
    must(KSPDestroy(&s.solver));
}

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
    must(PetscInitialize(&argc, &argv, NULL, NULL));
    MPI_Comm_rank(PETSC_COMM_WORLD, &s.rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &s.ranks);
    bench_problem p = bench_load(argv[1]);
    s.values = assemble(p.declares_blocks ? &p.bsr : &p.csr, s.rank, s.ranks);
    must(MatDuplicate(s.values, MAT_COPY_VALUES, &s.matrix));
    must(MatCreateVecs(s.matrix, &s.x, &s.b));
    must(VecScatterCreateToZero(s.x, &s.gather, &s.whole));
    must(gsp_petsc_wrap(s.matrix, argv[2], &s.wrapper));
    if (strcmp(argv[3], "product") == 0) {
        measure_product(&p, s.wrapper, "adapter");
        measure_product(&p, s.matrix, "PETSc");
    } else {
        measure_solver(&p, argv[3]);
    }
    must(PetscFinalize());
}
