/* Building and changing the values of a matrix on the device. A call waits if an array or view is on the host. */
#ifndef GPUSPARSE_ASSEMBLY_H
#define GPUSPARSE_ASSEMBLY_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The places of contributions, in any order and with any repeats. Each is a scalar, or a block. */
typedef struct gsp_contributions {
    int64_t block_rows, block_cols, count;
    const int32_t *row_index, *col_index;
    const int64_t *row_index64, *col_index64;
    int32_t block_size;    /* 0 means scalars */
    gsp_order block_order; /* needed with blocks */
    int32_t index_base;
    gsp_type type;
    gsp_memory memory;
    uint64_t reserved[4];
} gsp_contributions;

/* The map from contributions to a matrix's values. */
typedef struct gsp_assembly gsp_assembly;

/* Also makes the matrix, with zeros for values: sorted CSR, or BSR where `block_size` is set. Waits. */
GSP_API gsp_status gsp_assembly_create(gsp_context *context, const gsp_contributions *contributions,
                                       gsp_assembly **assembly, gsp_matrix **matrix);

/* NULL is ignored. Waits. */
GSP_API void gsp_assembly_destroy(gsp_assembly *assembly);

/* Replaces the values of that matrix, or of one that shares its pattern, by the sums of the contributions. Those are a
 * vector, and are added in its order. */
GSP_API gsp_status gsp_assemble(gsp_assembly *assembly, gsp_dense values, gsp_matrix *matrix);

/* matrix = diag(d) matrix, and matrix = matrix diag(d), for a vector d. */
GSP_API gsp_status gsp_matrix_scale_rows(gsp_matrix *matrix, gsp_dense d);
GSP_API gsp_status gsp_matrix_scale_cols(gsp_matrix *matrix, gsp_dense d);

/* Scalar rows, in any order. */
typedef struct gsp_row_list {
    int64_t count;
    const int32_t *row_index;
    int32_t index_base;
    gsp_memory memory;
    uint64_t reserved[2];
} gsp_row_list;

/* Replaces these rows by those of the identity, for boundary conditions. Their diagonal entries must be stored, or
 * nothing changes. Waits, to check that. */
GSP_API gsp_status gsp_matrix_set_identity_rows(gsp_matrix *matrix, const gsp_row_list *rows);

#ifdef __cplusplus
}
#endif
#endif
