#include "core/pool.h"

#include "core/context.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct gsp_buffer {
    struct gsp_buffer *next;
    void *data;
    size_t bytes;
    gsp_allocator allocator;
};

gsp_status gsp_host_allocate(const gsp_context *context, size_t count, size_t element_bytes, void *pointer) {
    void *data = calloc(count ? count : 1, element_bytes);
    memcpy(pointer, &data, sizeof data);
    if (!data)
        return GSP_FAIL(context, GSP_ERROR_MEMORY, "out of host memory for %zu x %zu bytes", count, element_bytes);
    return GSP_OK;
}

static gsp_status acquire(gsp_context *context, struct gsp_buffer *buffer) {
    GSP_TRY(gsp_check_may_allocate(context));
    buffer->allocator = context->allocator;
    if (!buffer->allocator.allocate)
        return context->backend->allocate(context, GSP_DEVICE, buffer->bytes, &buffer->data);
    buffer->data = buffer->allocator.allocate(buffer->bytes, buffer->allocator.user);
    if (!buffer->data)
        return GSP_FAIL(context, GSP_ERROR_MEMORY, "the context's allocator has no memory for %zu bytes",
                        buffer->bytes);
    if ((uintptr_t)buffer->data % GSP_LINE_BYTES == 0) return GSP_OK;
    buffer->allocator.release(buffer->data, buffer->bytes, buffer->allocator.user);
    return GSP_FAIL(context, GSP_ERROR_ARGUMENT, "the context's allocator must align to %d bytes", GSP_LINE_BYTES);
}

static void add(gsp_pool *pool, struct gsp_buffer *buffer) {
    buffer->next = pool->buffers;
    pool->buffers = buffer;
    pool->bytes += (int64_t)buffer->bytes;
}

gsp_status gsp_pool_allocate(gsp_pool *pool, int64_t count, size_t element_bytes, void *pointer) {
    memset(pointer, 0, sizeof(void *));
    if (count == 0) return GSP_OK;
    if (count > GSP_MAX_BYTES / (int64_t)element_bytes)
        return GSP_FAIL(pool->context, GSP_ERROR_LIMIT, "%" PRId64 " x %zu bytes is too large", count, element_bytes);
    struct gsp_buffer *buffer;
    GSP_TRY(gsp_host_allocate(pool->context, 1, sizeof *buffer, &buffer));
    buffer->bytes = (size_t)count * element_bytes;
    gsp_status status = acquire(pool->context, buffer);
    if (status != GSP_OK) {
        free(buffer);
        return status;
    }
    add(pool, buffer);
    memcpy(pointer, &buffer->data, sizeof(void *));
    return GSP_OK;
}

bool gsp_pool_move(gsp_pool *from, const void *data, gsp_pool *to) {
    struct gsp_buffer **link = &from->buffers;
    while (*link && (*link)->data != data)
        link = &(*link)->next;
    struct gsp_buffer *buffer = *link;
    if (!buffer) return false;
    *link = buffer->next;
    from->bytes -= (int64_t)buffer->bytes;
    add(to, buffer);
    return true;
}

void gsp_pool_free(gsp_pool *pool, const void *data) {
    gsp_pool doomed = {.context = pool->context};
    gsp_pool_move(pool, data, &doomed);
    gsp_pool_clear(&doomed);
}

void gsp_pool_clear(gsp_pool *pool) {
    while (pool->buffers) {
        struct gsp_buffer *buffer = pool->buffers;
        pool->buffers = buffer->next;
        if (buffer->allocator.release) {
            pool->context->backend->drain(pool->context);
            buffer->allocator.release(buffer->data, buffer->bytes, buffer->allocator.user);
        } else {
            pool->context->backend->release(pool->context, GSP_DEVICE, buffer->data);
        }
        free(buffer);
    }
    pool->bytes = 0;
}
