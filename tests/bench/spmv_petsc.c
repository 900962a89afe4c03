/* mpirun spmv_petsc PROBLEM: PETSc's MatMult as AIJ, SELL and BAIJ. */
#include "bench.h"

#include <petscmat.h>

typedef struct {
    Mat matrix;
    Vec x, y;
} state;

static void must(PetscErrorCode error) {
    bench_require(error == 0, "PETSc");
}

static void multiply(void *user) {
    const state *s = user;
    must(MatMult(s->matrix, s->x, s->y));
}

static double slowest_rank(double start, void *user) {
    (void)user;
    double seconds = bench_now() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
    return seconds;
}

/* Ranks get equal numbers of entries. */
static PetscInt first_row(const bench_matrix *m, int rank, int ranks) {
    PetscInt row = rank == ranks ? m->rows : 0;
    while (row < m->rows && m->ptr[row] < (int64_t)m->count * rank / ranks)
        row++;
    return row;
}

static Mat assemble(const bench_matrix *m, int rank, int ranks) {
    PetscInt top = first_row(m, rank, ranks), rows = first_row(m, rank + 1, ranks) - top, b = m->block,
             start = m->ptr[top];
    PetscInt *ptr = bench_allocate(rows + 1, sizeof *ptr);
    for (PetscInt i = 0; i <= rows; i++)
        ptr[i] = m->ptr[top + i] - start;
    const double *values = m->values + (int64_t)start * b * b;
    Mat matrix;
    must(MatCreate(PETSC_COMM_WORLD, &matrix));
    must(MatSetSizes(matrix, rows * b, m->rows == m->cols ? rows * b : PETSC_DECIDE, m->rows * b, m->cols * b));
    must(MatSetBlockSize(matrix, b));
    must(MatSetType(matrix, b == 1 ? MATAIJ : MATBAIJ));
    /* Only the call for the matrix's own type does anything. */
    must(MatSeqAIJSetPreallocationCSR(matrix, ptr, m->col + start, values));
    must(MatMPIAIJSetPreallocationCSR(matrix, ptr, m->col + start, values));
    must(MatSeqBAIJSetPreallocationCSR(matrix, b, ptr, m->col + start, NULL));
    must(MatMPIBAIJSetPreallocationCSR(matrix, b, ptr, m->col + start, NULL));
    for (PetscInt i = top; b > 1 && i < top + rows; i++)
        for (PetscInt k = m->ptr[i]; k < m->ptr[i + 1]; k++)
            must(MatSetValuesBlocked(matrix, 1, &i, 1, m->col + k, m->values + (int64_t)k * b * b, INSERT_VALUES));
    must(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
    must(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
    free(ptr);
    return matrix;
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
