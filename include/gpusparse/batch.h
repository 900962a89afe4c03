/* Ragged batches: many small dense matrices, the items, of any shapes. They lie back to back, each by column.
 * Calls on device memory neither wait nor, after their first use, allocate, unless their comment says so. */
#ifndef GPUSPARSE_BATCH_H
#define GPUSPARSE_BATCH_H

#include "dense.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gsp_batch gsp_batch;

/* Makes `count` items of zeros. `shapes` is a host array of (rows, cols) pairs; either may be 0. Waits. */
GSP_API gsp_status gsp_batch_create(gsp_context *context, gsp_type type, int64_t count, const int32_t *shapes,
                                    gsp_batch **batch);

/* NULL is ignored. Waits. */
GSP_API void gsp_batch_destroy(gsp_batch *batch);

typedef enum gsp_item_status {
    GSP_ITEM_OK = 0,
    GSP_ITEM_NOT_FACTORED,
    GSP_ITEM_SINGULAR,       /* LU: a pivot is zero, or no larger than its own rounding error */
    GSP_ITEM_NOT_POSITIVE,   /* Cholesky: the same, or negative */
    GSP_ITEM_RANK_DEFICIENT, /* QR: a column depends on those before it, to within rounding */
    GSP_ITEM_NOT_FINITE,
} gsp_item_status;

/* Device arrays, whose addresses hold until the batch is destroyed. Only `values` may be written. */
typedef struct gsp_batch_arrays {
    int64_t count;
    gsp_dense values;        /* one vector */
    const int32_t *shapes;   /* (rows, cols) pairs */
    const int64_t *offsets;  /* count + 1: item i starts at values[offsets[i]] */
    const int32_t *statuses; /* a gsp_item_status each */
    gsp_dense pivots;        /* per column of each item: LU's 0-based pivot row, or QR's tau */
    uint64_t reserved[4];
} gsp_batch_arrays;

GSP_API gsp_status gsp_batch_get_arrays(const gsp_batch *batch, gsp_batch_arrays *arrays);

/* Replaces all the values, given as one vector, and so ends any factors. After writing to the values directly, pass
 * them themselves. */
GSP_API gsp_status gsp_batch_update(gsp_batch *batch, gsp_dense values);

/* A device view of one item. */
GSP_API gsp_status gsp_batch_get_item(const gsp_batch *batch, int64_t index, gsp_dense *item);

/* Copies the gsp_item_status of every item to the host. Waits. */
GSP_API gsp_status gsp_batch_download_statuses(gsp_batch *batch, int32_t *statuses);

/* Items whose flag is 0 are left alone. A NULL mask selects all. A mask on the host makes the call wait. */
typedef struct gsp_mask {
    const uint8_t *flags;
    int64_t count;
    gsp_memory memory;
    uint64_t reserved[2];
} gsp_mask;

/* y_i = alpha op(a_i) x_i + beta y_i, where x and y hold the items' vectors back to back. */
GSP_API gsp_status gsp_batch_gemv(gsp_batch *a, gsp_op op, double alpha, gsp_dense x, double beta, gsp_dense y,
                                  const gsp_mask *mask);

/* c_i = alpha op_a(a_i) op_b(b_i) + beta c_i. c must be another batch than a and b. */
GSP_API gsp_status gsp_batch_gemm(gsp_batch *a, gsp_op op_a, double alpha, gsp_batch *b, gsp_op op_b, double beta,
                                  gsp_batch *c, const gsp_mask *mask);

/* The factors replace the item, laid out as by LAPACK's getrf, potrf (lower) and geqrf. */
typedef enum gsp_factorization {
    GSP_LU = 1,   /* with partial pivoting; square items */
    GSP_CHOLESKY, /* reads and writes only the lower triangle; square items */
    GSP_QR,       /* Householder */
} gsp_factorization;

/* These work in place and set each item's status. An item that fails spoils no other, and is no error of the call;
 * its factors are then of no use, and its inverse is NaN. */
GSP_API gsp_status gsp_batch_factor(gsp_batch *a, gsp_factorization factorization, const gsp_mask *mask);
GSP_API gsp_status gsp_batch_invert(gsp_batch *a, const gsp_mask *mask);

/* Solves a_i x = b_i with the factors in `a`. b_i has a_i's rows and any number of columns, and x replaces its top
 * rows. After QR that is the least-squares solution, and the 2-norm of the rows below it is the residual's.
 * Items may hold factors of different kinds. Where a_i failed or holds none, b_i becomes NaN; the call
 * fails if no item can hold any. */
GSP_API gsp_status gsp_batch_solve(gsp_batch *a, gsp_batch *b, const gsp_mask *mask);

/* gsp_batch_factor with GSP_QR, then gsp_batch_solve. */
GSP_API gsp_status gsp_batch_least_squares(gsp_batch *a, gsp_batch *b, const gsp_mask *mask);

#ifdef __cplusplus
}
#endif
#endif
