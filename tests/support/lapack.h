/* The LAPACK routines that the tests and the benchmarks compare with, by their Fortran names. */
#ifndef TESTS_SUPPORT_LAPACK_H
#define TESTS_SUPPORT_LAPACK_H

#include <stddef.h>

void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *pivots, int *info);
void dgetri_(const int *n, double *a, const int *lda, const int *pivots, double *work, const int *room, int *info);
void dpotrf_(const char *triangle, const int *n, double *a, const int *lda, int *info, size_t triangle_length);
void dgeqrf_(const int *m, const int *n, double *a, const int *lda, double *taus, double *work, const int *room,
             int *info);
void dgels_(const char *op, const int *m, const int *n, const int *columns, double *a, const int *lda, double *b,
            const int *ldb, double *work, const int *room, int *info, size_t op_length);

#endif
