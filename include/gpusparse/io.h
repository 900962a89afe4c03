/* Matrix Market files, in any locale. All these calls wait. */
#ifndef GPUSPARSE_IO_H
#define GPUSPARSE_IO_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsp_read_options {
    gsp_type type;
    /* By default the first of: BSR if `block_size` is given; dense for an array file; COO if nearly all rows are
     * empty; BSR if the file declares square blocks in Dune's "% ISTL_STRUCT blocked N N"; CSR. */
    gsp_format format;
    int32_t block_size;                            /* for BSR; 0 means the file's, or else the natural one */
    gsp_order block_order;                         /* for BSR; 0 means by row */
    int64_t max_bytes;                             /* as in gsp_conversion */
    bool ignore_blocks;                            /* take the entries as listed, whatever blocks the file declares */
    void (*progress)(double fraction, void *user); /* called about once per 65536 entries */
    void *user;
    uint64_t reserved[4];
} gsp_read_options;

/* Reads a coordinate or array file, gzipped or not, expanding symmetry and summing duplicates. `options` may be NULL.
 */
GSP_API gsp_status gsp_matrix_read(gsp_context *context, const char *path, const gsp_read_options *options,
                                   gsp_matrix **matrix);

/* Reads a vector or a matrix into a new dense view, which gsp_dense_destroy frees. Of the options, it uses the type
 * and the progress callback. */
GSP_API gsp_status gsp_dense_read(gsp_context *context, const char *path, const gsp_read_options *options,
                                  gsp_memory memory, gsp_dense *dense);

/* Write with digits that read back to the same bits, gzipped if the path ends in ".gz". The file appears whole or not
 * at all. Dense matrices become array files, the others coordinate files, and BSR declares its blocks if they are
 * whole. */
GSP_API gsp_status gsp_matrix_write(gsp_matrix *matrix, const char *path);
GSP_API gsp_status gsp_dense_write(gsp_context *context, gsp_dense dense, const char *path);

#ifdef __cplusplus
}
#endif
#endif
