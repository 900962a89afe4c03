/* The four sparse descriptors in one checked form, so that one path uploads and wraps them all. */
#ifndef GSP_MATRIX_DESCRIPTOR_H
#define GSP_MATRIX_DESCRIPTOR_H

#include "gpusparse/assembly.h"
#include "matrix/matrix.h"

typedef struct gsp_index_array {
    const char *name; /* NULL where the format has no such array */
    const int32_t *narrow;
    const int64_t *wide;
    int64_t length;
} gsp_index_array;

typedef struct gsp_descriptor {
    gsp_pattern shape; /* without its arrays */
    gsp_index_array row_ptr, row_index, col_index, offsets;
    int32_t index_base;
    gsp_dense values; /* its `memory` holds for the index arrays too */
} gsp_descriptor;

/* These check all that can be checked without reading an array. */
gsp_status gsp_describe_csr(gsp_context *context, const gsp_csr *csr, gsp_descriptor *descriptor);
gsp_status gsp_describe_bsr(gsp_context *context, const gsp_bsr *bsr, gsp_descriptor *descriptor);
gsp_status gsp_describe_coo(gsp_context *context, const gsp_coo *coo, gsp_descriptor *descriptor);
gsp_status gsp_describe_dia(gsp_context *context, const gsp_dia *dia, gsp_descriptor *descriptor);
/* As COO, in blocks and without values. */
gsp_status gsp_describe_contributions(gsp_context *context, const gsp_contributions *from, gsp_descriptor *descriptor);

gsp_status gsp_check_blocking(const gsp_context *context, int32_t block_size, gsp_order block_order);

/* Validates the index arrays on the device and gives them to the pattern, as copies unless `borrow`. Waits. */
gsp_status gsp_import_pattern(gsp_pattern *pattern, const gsp_descriptor *descriptor, bool borrow);

/* Copies indices to the device, 0-based, and checks that they are below `bound`. Waits. */
gsp_status gsp_import_indices(gsp_pool *pool, const char *name, const int32_t *indices, int64_t length,
                              gsp_memory memory, int32_t base, int64_t bound, const int32_t **result);

#endif
