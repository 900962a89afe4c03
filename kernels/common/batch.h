/* Work on a ragged batch, as the kernels see it. */
#ifndef GSP_KERNELS_BATCH_H
#define GSP_KERNELS_BATCH_H

#include "common/operands.h"
#include "gpusparse/batch.h"

/* The three offset arrays have count + 1 sums: of the items' values, rows and columns. */
typedef struct gsp_item_shapes {
    int32_t count;
    const int32_t *shapes;
    const int64_t *offsets, *row_offsets, *col_offsets;
} gsp_item_shapes;

/* Item i starts at values[offsets[i]]. Without `shapes`, the items are vectors. */
typedef struct gsp_batch_operand {
    void *values;
    const int32_t *shapes;
    const int64_t *offsets;
} gsp_batch_operand;

typedef enum gsp_batch_task {
    GSP_TASK_FACTOR,
    GSP_TASK_INVERT,
    GSP_TASK_SOLVE,    /* with the factors in a, on b */
    GSP_TASK_MULTIPLY, /* c = alpha op(a) op(b) + beta c */
} gsp_batch_task;

/* Items up to this size are copied to fast memory for their factorisation; larger ones are worked on in place. */
enum {
    GSP_SMALL_ITEM = 32
};

/* One task on items of similar size. `order` lists them, with equal shapes together. The CPU takes products
 * and solves without an order, on all the items at once. */
typedef struct gsp_batch_job {
    gsp_batch_task task;
    gsp_factorization factorization;
    gsp_type type;
    const int32_t *order;
    int32_t count, size; /* no item of `a` has more rows or columns than `size` */
    int32_t sides;       /* of a solve or a product: the mean number of columns of b or c */
    const uint8_t *mask;
    gsp_batch_operand a, b, c;
    bool transpose_a, transpose_b;
    double alpha, beta;
    int32_t *statuses;
    uint8_t *holds;       /* the gsp_factorization whose factors each item holds, or 0 */
    void *factors, *work; /* a value for each column of each item */
    const int64_t *col_offsets;
} gsp_batch_job;

GSP_INLINE void gsp_record_outcome(const gsp_batch_job *job, int64_t item, int32_t status) {
    job->statuses[item] = status;
    job->holds[item] = (uint8_t)(job->task == GSP_TASK_FACTOR && status == GSP_ITEM_OK ? job->factorization : 0);
}

/* An item: notes that item i, unless the mask skips it, has new values. */
typedef struct {
    const uint8_t *mask;
    int32_t *statuses;
    uint8_t *holds;
} forget_factors_args;

GSP_INLINE void forget_factors(const forget_factors_args *a, int64_t i) {
    if (a->mask && !a->mask[i]) return;
    a->statuses[i] = GSP_ITEM_NOT_FACTORED;
    a->holds[i] = 0;
}

/* An item: fills item i of `results` with NaN if it has failed, so that nothing can be taken for a result. After a
 * solve, that is where there were no factors. */
typedef struct {
    const uint8_t *mask, *holds;
    const int32_t *statuses;
    gsp_batch_operand results;
} spoil_failed_item_args;

/* The operands of one item's product: c is m x n, and element (i, p) of op(a) is a[i * a_row + p * a_col]. */
typedef struct {
    int32_t m, n, k, a_row, a_col, b_row, b_col;
} gsp_item_product;

GSP_INLINE gsp_item_product gsp_product_of_item(const gsp_batch_job *job, int64_t item) {
    bool ta = job->transpose_a, tb = job->transpose_b;
    int32_t m = job->a.shapes[2 * item + ta], k = job->a.shapes[2 * item + !ta];
    int32_t n = job->c.shapes ? job->c.shapes[2 * item + 1] : 1;
    gsp_item_product product = {m, n, job->alpha == 0 ? 0 : k, ta ? k : 1, ta ? 1 : m, tb ? n : 1, tb ? 1 : k};
    return product;
}

#endif
