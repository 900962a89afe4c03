/* Between the benchmark's matrices and PETSc. */
#ifndef TESTS_BENCH_PETSC_MATRIX_H
#define TESTS_BENCH_PETSC_MATRIX_H

#include "bench.h"

#include <petscmat.h>

static inline void must(PetscErrorCode error) {
    bench_require(error == 0, "PETSc");
}

static inline double slowest_rank(double start, void *user) {
    (void)user;
    double seconds = bench_now() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
    return seconds;
}

/* Ranks get equal numbers of entries. */
static inline PetscInt first_row(const bench_matrix *m, int rank, int ranks) {
    PetscInt row = rank == ranks ? m->rows : 0;
    while (row < m->rows && m->ptr[row] < (int64_t)m->count * rank / ranks)
        row++;
    return row;
}

static inline Mat assemble(const bench_matrix *m, int rank, int ranks) {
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

#endif
