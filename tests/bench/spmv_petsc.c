/* mpirun spmv_petsc PROBLEM: PETSc's MatMult as AIJ, SELL and BAIJ. */
#include "petsc_matrix.h"

typedef struct {
    Mat matrix;
    Vec x, y;
} state;

static void multiply(void *user) {
    const state *s = user;
    must(MatMult(s->matrix, s->x, s->y));
}

static void measure(const bench_problem *p, Mat matrix, const char *format, int rank, int ranks) {
    state s = {.matrix = matrix};
    PetscInt begin, end;
    double *array;
    must(MatCreateVecs(matrix, &s.x, &s.y));
    must(VecGetOwnershipRange(s.x, &begin, &end));
    must(VecGetArray(s.x, &array));
    memcpy(array, p->x + begin, (size_t)(end - begin) * sizeof *array);
    must(VecRestoreArray(s.x, &array));
    double seconds = bench_time(multiply, slowest_rank, &s);
    must(VecGetOwnershipRange(s.y, &begin, &end));
    must(VecGetArray(s.y, &array));
    bench_check(p, array, begin, end - begin);
    must(VecRestoreArray(s.y, &array));
    char variant[32];
    snprintf(variant, sizeof variant, "%s x%d", format, ranks);
    if (rank == 0) bench_report("PETSc", variant, seconds);
    must(VecDestroy(&s.x));
    must(VecDestroy(&s.y));
    must(MatDestroy(&matrix));
}

int main(int argc, char **argv) {
    int rank, ranks;
    must(PetscInitialize(&argc, &argv, NULL, NULL));
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    bench_problem p = bench_load(argv[1]);
    Mat aij = assemble(&p.csr, rank, ranks), sell;
    must(MatConvert(aij, MATSELL, MAT_INITIAL_MATRIX, &sell));
    measure(&p, aij, "aij", rank, ranks);
    measure(&p, sell, "sell", rank, ranks);
    if (p.bsr.block) measure(&p, assemble(&p.bsr, rank, ranks), "baij", rank, ranks);
    must(PetscFinalize());
}
