/* A batch's life, and its arrays. */
#include "batch/batch.h"

#include "dense/vectors.h"

#include <inttypes.h>
#include <stdlib.h>

gsp_status gsp_shapes_make(gsp_pool *pool, int64_t count, const int32_t *pairs, gsp_shapes *shapes) {
    gsp_context *context = pool->context;
    gsp_shapes *s = shapes;
    GSP_TRY(gsp_check_count(context, "count", count));
    GSP_TRY(gsp_check_array(context, "shapes", pairs, count, &(gsp_memory){GSP_HOST}));
    GSP_TRY(gsp_host_allocate(context, 2 * (size_t)count, sizeof *s->host, &s->host));
    GSP_TRY(gsp_host_allocate(context, 3 * (size_t)(count + 1), sizeof *s->host_offsets, &s->host_offsets));
    int64_t *offsets = s->host_offsets, *row_offsets = offsets + count + 1, *col_offsets = row_offsets + count + 1;
    for (int64_t i = 0; i < count; i++) {
        int64_t rows = s->host[2 * i] = pairs[2 * i], cols = s->host[2 * i + 1] = pairs[2 * i + 1];
        GSP_REQUIRE(context, rows >= 0 && cols >= 0, "item %" PRId64 " has the negative shape %" PRId64 " x %" PRId64,
                    i, rows, cols);
        if (rows * cols > INT32_MAX)
            return GSP_FAIL(context, GSP_ERROR_LIMIT, "item %" PRId64 " has %" PRId64 " values, beyond the limit of %d",
                            i, rows * cols, INT32_MAX);
        offsets[i + 1] = s->values += rows * cols;
        row_offsets[i + 1] = s->rows += rows;
        col_offsets[i + 1] = s->cols += cols;
    }
    s->device.count = (int32_t)count;
    GSP_TRY(GSP_UPLOAD(pool, s->host, 2 * count, &s->device.shapes));
    GSP_TRY(GSP_UPLOAD(pool, offsets, 3 * (count + 1), &s->device.offsets));
    s->device.row_offsets = s->device.offsets + count + 1;
    s->device.col_offsets = s->device.row_offsets + count + 1;
    return GSP_OK;
}

void gsp_shapes_free(gsp_shapes *shapes) {
    free(shapes->host);
    free(shapes->host_offsets);
}

static int size_class(const int32_t *shape) {
    int64_t size = gsp_max(gsp_max(shape[0], shape[1]), 4);
    return (int)gsp_min(gsp_log2((uint32_t)size - 1) - 1, GSP_SIZE_CLASSES - 1);
}

enum {
    SIDE = GSP_SMALL_ITEM + 1,
    KEYS_PER_CLASS = SIDE * SIDE,
    KEYS = (GSP_SIZE_CLASSES - 1) * KEYS_PER_CLASS + 1
};

/* Orders by class, and small items by shape too. */
static int sort_key(const int32_t *shape) {
    int group = size_class(shape);
    return group * KEYS_PER_CLASS + (group < GSP_SIZE_CLASSES - 1 ? shape[0] * SIDE + shape[1] : 0);
}

static void survey_items(gsp_batch *batch) {
    for (int64_t i = 0; i < batch->shapes.device.count; i++) {
        const int32_t *shape = batch->shapes.host + 2 * i;
        int group = size_class(shape);
        batch->classes[group].count++;
        batch->classes[group].size = (int32_t)gsp_max(batch->classes[group].size, gsp_max(shape[0], shape[1]));
        if (shape[0] != shape[1] && batch->first_oblong < 0) batch->first_oblong = i;
    }
}

/* A counting sort, which keeps the order of items with equal keys. */
static gsp_status order_items(gsp_batch *batch, int32_t *order) {
    const gsp_shapes *s = &batch->shapes;
    int32_t next[KEYS + 1] = {0};
    for (int64_t i = 0; i < s->device.count; i++)
        next[sort_key(s->host + 2 * i) + 1]++;
    for (int key = 0; key < KEYS; key++)
        next[key + 1] += next[key];
    for (int64_t i = 0; i < s->device.count; i++)
        order[next[sort_key(s->host + 2 * i)]++] = (int32_t)i;
    GSP_TRY(GSP_UPLOAD(&batch->pool, order, s->device.count, &batch->order));
    GSP_TRY(GSP_ALLOCATE(&batch->pool, s->device.count, &batch->statuses));
    GSP_TRY(GSP_ALLOCATE(&batch->pool, s->device.count, &batch->holds));
    GSP_TRY(GSP_RUN(batch->pool.context, forget_factors, s->device.count, .statuses = batch->statuses,
                    .holds = batch->holds));
    return batch->pool.context->backend->wait(batch->pool.context);
}

static gsp_status allocate_zeros(gsp_batch *batch, gsp_type type, int64_t count, gsp_dense *vector) {
    GSP_TRY(gsp_allocate_vector(&batch->pool, type, count, vector));
    return gsp_fill_bytes(batch->pool.context, vector->data, 0, gsp_view_span_bytes(*vector));
}

static gsp_status fill_batch(gsp_batch *batch, gsp_type type, int64_t count, const int32_t *shapes) {
    GSP_TRY(gsp_shapes_make(&batch->pool, count, shapes, &batch->shapes));
    GSP_TRY(allocate_zeros(batch, type, batch->shapes.values, &batch->values));
    GSP_TRY(allocate_zeros(batch, type, batch->shapes.cols, &batch->factors));
    survey_items(batch);
    bool has_large_items = batch->classes[GSP_SIZE_CLASSES - 1].count > 0;
    GSP_TRY(
        gsp_pool_allocate(&batch->pool, has_large_items ? batch->shapes.cols : 0, gsp_type_bytes(type), &batch->work));
    int32_t *order;
    GSP_TRY(gsp_host_allocate(batch->pool.context, (size_t)count, sizeof *order, &order));
    gsp_status status = order_items(batch, order);
    free(order);
    return status;
}

gsp_status gsp_batch_create(gsp_context *context, gsp_type type, int64_t count, const int32_t *shapes,
                            gsp_batch **batch) {
    GSP_REQUIRE_POINTER(context, batch);
    *batch = NULL;
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_TRY(gsp_check_type(context, "the batch", type));
    GSP_TRY(gsp_check_may_wait(context));
    gsp_batch *made;
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *made, &made));
    *made = (gsp_batch){.pool = {.context = gsp_context_retain(context)}, .first_oblong = -1};
    gsp_status status = fill_batch(made, type, count, shapes);
    if (status != GSP_OK) return gsp_batch_destroy(made), status;
    *batch = made;
    return GSP_OK;
}

void gsp_batch_destroy(gsp_batch *batch) {
    if (!batch) return;
    gsp_pool_destroy(&batch->pool);
    gsp_context_destroy(batch->pool.context);
    gsp_shapes_free(&batch->shapes);
    free(batch);
}

gsp_status gsp_batch_get_arrays(const gsp_batch *batch, gsp_batch_arrays *arrays) {
    GSP_REQUIRE_POINTER(NULL, batch);
    GSP_REQUIRE_POINTER(batch->pool.context, arrays);
    const gsp_item_shapes *s = &batch->shapes.device;
    *arrays = (gsp_batch_arrays){.count = s->count,
                                 .values = batch->values,
                                 .shapes = s->shapes,
                                 .offsets = s->offsets,
                                 .statuses = batch->statuses,
                                 .pivots = batch->factors};
    arrays->pivots.read_only = true;
    return GSP_OK;
}

gsp_status gsp_batch_get_item(const gsp_batch *batch, int64_t index, gsp_dense *item) {
    GSP_REQUIRE_POINTER(NULL, batch);
    const gsp_shapes *s = &batch->shapes;
    GSP_REQUIRE_POINTER(batch->pool.context, item);
    GSP_REQUIRE(batch->pool.context, index >= 0 && index < s->device.count, "there is no item %" PRId64 " among %d",
                index, s->device.count);
    gsp_dense values = gsp_view_block(batch->values, s->host_offsets[index], 0,
                                      s->host_offsets[index + 1] - s->host_offsets[index], 1);
    return *item = gsp_dense_view(values.data, values.type, GSP_DEVICE, s->host[2 * index], s->host[2 * index + 1], 0),
           GSP_OK;
}

gsp_status gsp_batch_download_statuses(gsp_batch *batch, int32_t *statuses) {
    GSP_REQUIRE_POINTER(NULL, batch);
    int64_t count = batch->shapes.device.count;
    GSP_TRY(gsp_check_array(batch->pool.context, "statuses", statuses, count, &(gsp_memory){GSP_HOST}));
    return gsp_fetch(batch->pool.context, statuses, batch->statuses, count * (int64_t)sizeof *statuses);
}
