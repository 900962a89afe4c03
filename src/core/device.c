/* The small operations that context.h declares. */
#include "core/context.h"

#include <string.h>

gsp_status gsp_copy_bytes(gsp_context *context, void *to, const void *from, int64_t bytes) {
    size_t size = (size_t)bytes;
    return bytes ? context->backend->copy(context, &(gsp_transfer){to, from, size, 1, size, size}) : GSP_OK;
}

gsp_status gsp_fetch(gsp_context *context, void *host, const void *device, int64_t bytes) {
    enum {
        MAILBOX_BYTES = 4096
    };
    bool by_mail = context->backend->has_own_memory && bytes > 0 && bytes <= MAILBOX_BYTES;
    GSP_TRY(gsp_check_may_wait(context));
    if (by_mail && !context->mailbox)
        GSP_TRY(context->backend->allocate(context, GSP_HOST, MAILBOX_BYTES, &context->mailbox));
    GSP_TRY(gsp_copy_bytes(context, by_mail ? context->mailbox : host, device, bytes));
    GSP_TRY(context->backend->wait(context));
    if (by_mail) memcpy(host, context->mailbox, (size_t)bytes);
    return GSP_OK;
}

gsp_status gsp_pool_upload(gsp_pool *pool, const void *host, int64_t count, size_t element_bytes, void *pointer) {
    void *device;
    GSP_TRY(gsp_pool_allocate(pool, count, element_bytes, &device));
    memcpy(pointer, &device, sizeof device);
    GSP_TRY(gsp_copy_bytes(pool->context, device, host, count * (int64_t)element_bytes));
    return pool->context->backend->wait(pool->context);
}

gsp_status gsp_fill_bytes(gsp_context *context, void *data, int byte, int64_t bytes) {
    return bytes ? context->backend->fill(context, data, byte, (size_t)bytes) : GSP_OK;
}

gsp_status gsp_run(gsp_context *context, gsp_item item, gsp_type type, int64_t count, const void *args) {
    return count > 0 ? context->backend->run(context, item, type, count, args) : GSP_OK;
}

static gsp_status queue_scan(gsp_context *context, int32_t *sizes, int64_t count) {
    GSP_TRY(gsp_fill_bytes(context, sizes + count, 0, sizeof *sizes));
    return context->backend->scan(context, sizes, count + 1);
}

gsp_status gsp_scan(gsp_context *context, int32_t *sizes, int64_t count, int64_t *total) {
    uint32_t sum;
    GSP_TRY(queue_scan(context, sizes, count));
    GSP_TRY(gsp_fetch(context, &sum, sizes + count, sizeof sum));
    *total = sum;
    return GSP_OK;
}

gsp_status gsp_make_findings(gsp_pool *pool, int count, uint32_t **findings) {
    GSP_TRY(GSP_ALLOCATE(pool, count, findings));
    return gsp_fill_bytes(pool->context, *findings, 0xff, count * (int64_t)sizeof **findings);
}

gsp_status gsp_scan_within_limit(gsp_pool *scratch, int32_t *sizes, int32_t count, const char *what, int32_t *total) {
    gsp_context *context = scratch->context;
    uint32_t *findings, found[2];
    GSP_TRY(queue_scan(context, sizes, count));
    /* No size reaches 2^31, so a sum that does turns negative on its way. The sum itself is fetched with the verdict.
     */
    GSP_TRY(gsp_make_findings(scratch, 2, &findings));
    GSP_TRY(GSP_RUN(context, check_row_ptr, (int64_t)count + 1, .ptr = sizes, .rows = count, .first_bad = findings,
                    .total = findings + 1));
    GSP_TRY(gsp_fetch(context, found, findings, sizeof found));
    *total = (int32_t)found[1];
    if (found[0] == GSP_NONE) return GSP_OK;
    return GSP_FAIL(context, GSP_ERROR_LIMIT, "%s would have more than the limit of %d entries", what, INT32_MAX);
}
