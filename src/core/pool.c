#include "core/pool.h"

#include "core/context.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

gsp_status gsp_host_allocate(const gsp_context *context, size_t count, size_t element_bytes, void *pointer) {
    void *data = calloc(count ? count : 1, element_bytes);
    memcpy(pointer, &data, sizeof data);
    if (!data)
        return GSP_FAIL(context, GSP_ERROR_MEMORY, "out of host memory for %zu x %zu bytes", count, element_bytes);
    return GSP_OK;
}

static void add(gsp_pool *pool, gsp_buffer *buffer) {
    buffer->next = pool->buffers;
    pool->buffers = buffer;
    pool->bytes += (int64_t)buffer->bytes;
}

gsp_status gsp_pool_allocate(gsp_pool *pool, int64_t count, size_t element_bytes, void *pointer) {
    memset(pointer, 0, sizeof(void *));
    if (count == 0) return GSP_OK;
    if (count > GSP_MAX_BYTES / (int64_t)element_bytes)
        return GSP_FAIL(pool->context, GSP_ERROR_LIMIT, "%" PRId64 " x %zu bytes is too large", count, element_bytes);
    gsp_buffer *buffer;
    GSP_TRY(gsp_arena_take(pool->context, (size_t)count * element_bytes, &buffer));
    add(pool, buffer);
    memcpy(pointer, &buffer->data, sizeof(void *));
    return GSP_OK;
}

bool gsp_pool_move(gsp_pool *from, const void *data, gsp_pool *to) {
    gsp_buffer **link = &from->buffers;
    while (*link && (*link)->data != data)
        link = &(*link)->next;
    gsp_buffer *buffer = *link;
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
        gsp_buffer *buffer = pool->buffers;
        pool->buffers = buffer->next;
        gsp_arena_give_back(pool->context, buffer);
    }
    pool->bytes = 0;
}

void gsp_pool_destroy(gsp_pool *pool) {
    if (pool->buffers) pool->context->backend->drain(pool->context);
    gsp_pool_clear(pool);
}
