/* A batch's inside. */
#ifndef GSP_BATCH_BATCH_H
#define GSP_BATCH_BATCH_H

#include "dense/operands.h"
#include "gpusparse/batch.h"

/* The shapes of some items, on the device and on the host. */
typedef struct gsp_shapes {
    gsp_item_shapes device;
    int32_t *host;
    int64_t *host_offsets;      /* the three offset arrays, one after the other */
    int64_t values, rows, cols; /* in all */
} gsp_shapes;

/* Checks and copies (rows, cols) pairs. Free the result whether or not this succeeds. Waits. */
gsp_status gsp_shapes_make(gsp_pool *pool, int64_t count, const int32_t *pairs, gsp_shapes *shapes);
void gsp_shapes_free(gsp_shapes *shapes);

/* Items are grouped by their larger dimension: up to 4, 8, 16, GSP_SMALL_ITEM, and beyond. */
enum {
    GSP_SIZE_CLASSES = 5
};

struct gsp_batch {
    gsp_pool pool;
    gsp_shapes shapes;
    gsp_dense values, factors;
    void *work;
    int32_t *statuses, *order;
    struct {
        int32_t count, size;
    } classes[GSP_SIZE_CLASSES];
    int64_t first_oblong; /* the first item that is not square, or -1 */
    uint8_t *holds;       /* see gsp_batch_job. It is on the device, since masks and replayed graphs change it there. */
    bool ever_factored;
    bool may_hold_factors, factored_by_graph;
};

/* Notes that the values of the items that a device mask selects, or of all, are replaced. */
gsp_status gsp_batch_overwrite(gsp_batch *batch, const uint8_t *mask);

#endif
