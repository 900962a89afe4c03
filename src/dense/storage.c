/* Dense views that own something: device memory, pinned memory, or the pinning of the caller's memory. */
#include "dense/view.h"

#include <stdlib.h>
#include <string.h>

struct gsp_storage {
    gsp_pool pool;
    void *pinned_allocation, *pinned_in_place;
};

static gsp_status make_storage(gsp_context *context, struct gsp_storage **storage) {
    GSP_TRY(gsp_host_allocate(context, 1, sizeof **storage, storage));
    (*storage)->pool.context = gsp_context_retain(context);
    return GSP_OK;
}

static void free_storage(struct gsp_storage *storage) {
    gsp_context *context = storage->pool.context;
    if (storage->pinned_allocation) context->backend->release(context, GSP_HOST, storage->pinned_allocation);
    if (storage->pinned_in_place) context->backend->unpin(context, storage->pinned_in_place);
    gsp_pool_destroy(&storage->pool);
    gsp_context_destroy(context);
    free(storage);
}

static gsp_status allocate_zeros(gsp_context *context, gsp_dense *view) {
    int64_t bytes = gsp_view_span_bytes(*view);
    if (view->memory == GSP_DEVICE || !context->backend->has_own_memory || bytes == 0) {
        GSP_TRY(gsp_pool_allocate(&view->owner->pool, bytes, 1, &view->data));
        return gsp_fill_bytes(context, view->data, 0, bytes);
    }
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(context->backend->allocate(context, GSP_HOST, (size_t)bytes, &view->data));
    view->owner->pinned_allocation = memset(view->data, 0, (size_t)bytes);
    return GSP_OK;
}

gsp_status gsp_dense_create(gsp_context *context, gsp_type type, gsp_memory memory, int64_t rows, int64_t cols,
                            gsp_dense *dense) {
    GSP_REQUIRE_POINTER(context, dense);
    *dense = (gsp_dense){0};
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_TRY(gsp_check_memory(context, "the dense matrix", memory));
    gsp_dense view;
    GSP_TRY(gsp_view_shape(context, type, rows, cols, &view));
    view.memory = memory;
    GSP_TRY(make_storage(context, &view.owner));
    gsp_status status = allocate_zeros(context, &view);
    if (status == GSP_OK)
        *dense = view;
    else
        free_storage(view.owner);
    return status;
}

gsp_status gsp_dense_pin(gsp_context *context, gsp_dense *dense) {
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_REQUIRE_POINTER(context, dense);
    GSP_REQUIRE(context, dense->memory == GSP_HOST, "only host memory can be pinned");
    GSP_REQUIRE(context, !dense->owner, "the view is pinned already");
    gsp_dense view = *dense;
    GSP_TRY(gsp_view_check(context, "dense", &view));
    GSP_TRY(gsp_check_may_wait(context));
    struct gsp_storage *storage;
    GSP_TRY(make_storage(context, &storage));
    if (view.memory == GSP_HOST && gsp_view_span_bytes(view) > 0) {
        gsp_status status = context->backend->pin(context, view.data, (size_t)gsp_view_span_bytes(view));
        if (status != GSP_OK) {
            free_storage(storage);
            return status;
        }
        storage->pinned_in_place = view.data;
    }
    dense->owner = storage;
    return GSP_OK;
}

void gsp_dense_destroy(gsp_dense *dense) {
    if (!dense) return;
    if (dense->owner) free_storage(dense->owner);
    *dense = (gsp_dense){0};
}
