/* Preconditioners: approximate inverses of a square matrix. A solver makes its own; these calls use one alone. */
#ifndef GPUSPARSE_PRECONDITIONER_H
#define GPUSPARSE_PRECONDITIONER_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Jacobi takes any format. The last four take CSR, BSR and COO, and work on the matrix's blocks. */
typedef enum gsp_preconditioner_kind {
    /* DILU where ILU(0) would change few other blocks, as on a reservoir's grid; else ILU(0). None in a solver without
     * a matrix. */
    GSP_PRECONDITIONER_DEFAULT = 0,
    GSP_PRECONDITIONER_NONE,
    GSP_PRECONDITIONER_JACOBI, /* the inverses of the diagonal blocks */
    GSP_PRECONDITIONER_ILU0,   /* incomplete LU on the matrix's pattern, in its order of rows */
    GSP_PRECONDITIONER_DILU,   /* the same, changing only the diagonal blocks */
    GSP_PRECONDITIONER_SPAI,   /* a sparse approximate inverse, by least squares */
    GSP_PRECONDITIONER_FSAI,   /* G^T G with G on the lower triangle; for symmetric positive definite matrices */
} gsp_preconditioner_kind;

/* "default", "none", "jacobi", "ilu0", "dilu", "spai", "fsai". */
GSP_API const char *gsp_preconditioner_name(gsp_preconditioner_kind kind);

typedef struct gsp_preconditioner_options {
    gsp_preconditioner_kind kind;
    /* Keep the factors when the matrix changes, until a refresh asks for new ones. */
    bool keep;

    /* ILU(0) and DILU of a double matrix: factor and apply in float. A solve still reaches double's accuracy.
     * Entries or pivots beyond float's range make the factorisation fail. */
    bool float_factors;

    /* Jacobi: blocks of `block_size` rows, where 0 means the matrix's; or the `block_count` sizes in the host array
     * `block_sizes`, which add up to the rows. */
    int32_t block_size;
    int64_t block_count;
    const int32_t *block_sizes;

    /* SPAI minimises A M - I column by column, or `from_left` M A - I row by row. M starts on A's pattern. Each of
     * `growth_steps` adds the `growth_entries` (0 means 3) entries or blocks that promise most to each column or row
     * whose residual is above `growth_tolerance` (0 means 0.2). The first values decide the pattern. */
    bool from_left;
    int32_t growth_steps, growth_entries;
    double growth_tolerance;
    uint64_t reserved[4];
} gsp_preconditioner_options;

typedef struct gsp_preconditioner gsp_preconditioner;

/* Analyses the pattern, and reads no values yet. `options` may be NULL. The preconditioner keeps the matrix alive.
 * Waits. */
GSP_API gsp_status gsp_preconditioner_create(gsp_matrix *matrix, const gsp_preconditioner_options *options,
                                             gsp_preconditioner **preconditioner);

/* NULL is ignored. Waits. */
GSP_API void gsp_preconditioner_destroy(gsp_preconditioner *preconditioner);

/* Factors the matrix's values as they are now. GSP_ERROR_SINGULAR says that a block is singular or not finite, or for
 * FSAI not positive definite. Only the first call allocates. Waits. */
GSP_API gsp_status gsp_preconditioner_refresh(gsp_preconditioner *preconditioner);

/* z = M^-1 r, for vectors that do not overlap. It refreshes first if there are no factors or, without `keep`, if the
 * matrix has changed; a matrix that is wrapped or updated by a graph always counts as changed. Otherwise, on device
 * views and after its first use, it neither waits nor allocates, and can be captured in a graph. A graph never
 * refreshes: it applies the factors of the latest refresh. */
GSP_API gsp_status gsp_preconditioner_apply(gsp_preconditioner *preconditioner, gsp_dense r, gsp_dense z);

typedef struct gsp_preconditioner_info {
    gsp_preconditioner_kind kind; /* never GSP_PRECONDITIONER_DEFAULT */
    int64_t values;               /* in the factors or the inverse */
    int64_t levels;               /* ILU(0) and DILU: the longest chain of rows that wait for each other */
    int64_t failed_row;           /* the first row, from 0, of the block on which the latest refresh failed; or -1 */
    int64_t bytes;                /* of device memory, without the matrix's */
    uint64_t reserved[4];
} gsp_preconditioner_info;

GSP_API gsp_status gsp_preconditioner_get_info(const gsp_preconditioner *preconditioner, gsp_preconditioner_info *info);

#ifdef __cplusplus
}
#endif
#endif
