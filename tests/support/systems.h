/* Linear systems on the host, and references for solving them that share no code with the library. */
#ifndef TESTS_SUPPORT_SYSTEMS_H
#define TESTS_SUPPORT_SYSTEMS_H

#include "support/sample.h"

enum {
    SYSTEM_SYMMETRIC = 1, /* and positive definite */
    SYSTEM_TRIANGLES = 2, /* some cells also meet a neighbour's neighbour, so that ILU(0) differs from DILU */
    SYSTEM_ONE_WAY = 4,   /* some links have no mirror image */
    SYSTEM_PIVOTS = 8,  /* the rows of each block row are rotated, so that no diagonal block factors without pivoting */
    SYSTEM_UNTIDY = 16, /* unsorted, with duplicates */
    SYSTEM_RAGGED = 32, /* the last block is cut short */
    SYSTEM_STRIPED =
        64, /* even cells come first. With odd sides that leaves a few wide levels, which pack on any device. */
};

/* Cells on a grid, each linked to its neighbours. Diagonally dominant, in CSR or else BSR of either order. */
sample grid_system(gsp_type type, int32_t block, int nx, int ny, int nz, unsigned traits);

/* Other values of the same kind. */
void vary_system(sample *s);

double *times(const sample *s, const double *x);
double *scaled(const double *x, double factor, int64_t count);
double largest_magnitude(const double *x, int64_t count);

/* |b - A x| / |b|, in extended precision. */
double relative_residual(const sample *s, const double *b, const double *x);

/* Replaces b, of n x cols, by the solution of a x = b. Both are by column. */
void solve_dense(const double *a, int64_t n, double *b, int64_t cols);

/* M^-1 r for block ILU(0), or for DILU, by the textbook's serial loops. */
double *reference_incomplete(const sample *s, bool dilu, const double *r);

/* These read on the CPU: a simulated GPU would spend minutes on the sorting, which other tests cover. */
sample read_sample(const char *path);
double *read_vector(const char *path);

/* Solves on device vectors from the guess in x, which gets the result. Checks that the status, the outcome and the
 * residual agree. */
gsp_solve_result solve_and_check(gsp_solver *solver, const sample *s, const double *b, double *x);

/* Makes a solver, solves from zero, and destroys it. */
gsp_solve_result solve_once(gsp_matrix *matrix, const sample *s, gsp_solver_options options, const double *b);

#endif
