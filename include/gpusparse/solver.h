/* Solving A x = b by preconditioned Krylov methods, on the device. */
#ifndef GPUSPARSE_SOLVER_H
#define GPUSPARSE_SOLVER_H

#include "preconditioner.h"
#include "wells.h"

#ifdef __cplusplus
extern "C" {
#endif

/* BiCGStab and GMRES are preconditioned from the right, so all three watch the residual of the system itself. */
typedef enum gsp_method {
    GSP_BICGSTAB = 0,
    GSP_CG,    /* for a matrix and a preconditioner that are symmetric and definite */
    GSP_GMRES, /* restarted and flexible: the preconditioner may vary from call to call */
} gsp_method;

/* Callbacks return 0, or anything else to end the solve. */

/* Sets y from x: device vectors in the caller's order of rows. Queue the work on `stream`. It may call the library,
 * but not this solver. Without a matrix to look at, the solver also applies the operator to four random vectors before
 * it claims convergence. */
typedef int gsp_apply_callback(gsp_dense x, gsp_dense y, void *stream, void *user);

/* Replaces a host array by its sums over all ranks, with the same bits on each: MPI_Allreduce, in place. The array also
 * carries failure and cancellation, so that all ranks leave together. A rank that fails goes on calling the other
 * callbacks until then, so that no neighbour waits for it in vain. */
typedef int gsp_sum_callback(double *values, int32_t count, void *user);

/* Called before the first iteration and after each, with the method's own estimate of |b - A x| / |b|, in which the
 * rows may come to be weighted. Ending the solve from here cancels it: at once, or with a `sum` after one more
 * iteration. */
typedef int gsp_monitor_callback(int32_t iteration, double residual, void *user);

typedef struct gsp_solver_options {
    gsp_method method;
    double tolerance;       /* for |b - A x| / |b| in the 2-norm; 0 means 1e-6, or 1e-4 in float */
    int32_t max_iterations; /* 0 means 1000 */
    int32_t restart;        /* GMRES: iterations between restarts, up to 1000; 0 means 30 */
    bool from_zero;         /* the first guess is 0, so x is only written */
    gsp_preconditioner_options preconditioner;
    gsp_matrix *preconditioner_matrix; /* build it from this matrix, of A's shape and type, instead of A */

    gsp_apply_callback *apply_operator;       /* y = A x, in place of the matrix */
    gsp_apply_callback *apply_preconditioner; /* y = M^-1 x, in place of a built-in one */
    gsp_sum_callback *sum;
    gsp_monitor_callback *monitor;
    void *user;         /* for all four */
    int64_t ghost_rows; /* the last rows, which other ranks own: they count in no sum */

    /* Stop on |b - A x| / |b| alone. By default, where rows of a large scale make up |b| and hide the others, as
     * boundary conditions can, the solve must also meet the tolerance with all rows scaled alike. */
    bool plain_residual;
    uint64_t reserved[3];
} gsp_solver_options;

typedef struct gsp_solver gsp_solver;

/* Analyses the pattern, and reads no values yet. `options` may be NULL. The solver keeps its matrices alive. Waits. */
GSP_API gsp_status gsp_solver_create(gsp_matrix *matrix, const gsp_solver_options *options, gsp_solver **solver);

/* The same for an operator that exists only as `apply_operator`. */
GSP_API gsp_status gsp_solver_create_matrix_free(gsp_context *context, gsp_type type, int64_t rows,
                                                 const gsp_solver_options *options, gsp_solver **solver);

/* NULL is ignored. Waits. */
GSP_API void gsp_solver_destroy(gsp_solver *solver);

/* For the solves that follow. 0 means the same as in the options. */
GSP_API gsp_status gsp_solver_set_limits(gsp_solver *solver, double tolerance, int32_t max_iterations);

/* From now on the operator is A - C^T D^-1 B, or with NULL just A. The solver keeps the wells alive. Allocates
 * if they are other wells than before. */
GSP_API gsp_status gsp_solver_set_wells(gsp_solver *solver, gsp_wells *wells);

/* Makes the next solve factor anew. Needed only with the preconditioner's option `keep`. */
GSP_API gsp_status gsp_solver_discard_factors(gsp_solver *solver);

typedef enum gsp_outcome {
    GSP_OUTCOME_FAILED = 0, /* an error, here or on another rank: see the status */
    GSP_OUTCOME_CONVERGED,  /* the exact b - A x meets the tolerance */
    GSP_OUTCOME_ITERATION_LIMIT,
    GSP_OUTCOME_BREAKDOWN, /* the method cannot go on, even after a restart */
    GSP_OUTCOME_STAGNATED, /* rounding keeps the true residual above the tolerance */
    GSP_OUTCOME_NOT_FINITE,
    GSP_OUTCOME_SINGULAR_BLOCK,
    GSP_OUTCOME_CANCELLED,
    GSP_OUTCOME_DIVERGED, /* the residual grew by orders of magnitude, and stayed there */
} gsp_outcome;

/* "bicgstab", "cg", "gmres"; and a few words for an outcome. */
GSP_API const char *gsp_method_name(gsp_method method);
GSP_API const char *gsp_outcome_name(gsp_outcome outcome);

typedef struct gsp_solve_result {
    gsp_outcome outcome;
    int32_t iterations;
    double initial_residual, residual; /* the true |b - A x| / |b|; NaN if the solve did not get that far */
    int64_t failed_row; /* the first row, from 0, of a block that is singular or not finite on this rank; or -1 */
    bool refactored;
    double analysis_seconds; /* of the solver's creation, in the first solve; then 0 */
    double factor_seconds, iteration_seconds;
    double rounding_floor; /* about the least residual that an x of this type can have; 0 if it was not measured */
    bool weighted;         /* some rows hid the others, so all were scaled alike: see plain_residual */
    uint64_t reserved[2];
} gsp_solve_result;

/* Solves from the first guess in x, after factoring if the matrix has changed; one that is wrapped or updated by a
 * graph always counts as changed. b = 0 gives x = 0. `result` may be NULL.
 *
 * Returns GSP_OK only for GSP_OUTCOME_CONVERGED, and GSP_ERROR_NOT_CONVERGED for the outcomes after it. x then holds
 * the best iterate that was checked, which is never worse than the first guess and has the result's residual. The
 * solver is ready for the next system.
 *
 * Waits once an iteration, or with a `sum` before each of those, and a few times besides. Allocates only the first time
 * that it factors, weights the rows, or takes a vector that is on the host or has gaps. */
GSP_API gsp_status gsp_solve(gsp_solver *solver, gsp_dense b, gsp_dense x, gsp_solve_result *result);

typedef struct gsp_solver_info {
    gsp_method method;
    double tolerance;
    int32_t max_iterations;
    gsp_preconditioner_info preconditioner;
    int64_t bytes; /* of device memory, with the preconditioner's and without the matrix's */
    uint64_t reserved[4];
} gsp_solver_info;

GSP_API gsp_status gsp_solver_get_info(const gsp_solver *solver, gsp_solver_info *info);

#ifdef __cplusplus
}
#endif
#endif
