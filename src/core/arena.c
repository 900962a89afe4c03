#include "core/arena.h"

#include "core/context.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 256, /* as the runtimes give */
    SMALLEST_CHUNK = 4 << 20,
    LARGEST_SHARED_CHUNK = 128 << 20,
    MOST_IDLE_BYTES = 128 << 20,
};

struct gsp_chunk {
    void *data;
    size_t bytes;
    gsp_allocator allocator;
};

static size_t room_for(const gsp_arena *arena, size_t bytes) {
    return arena->shares_chunks ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : bytes;
}

static gsp_status acquire(gsp_context *context, struct gsp_chunk *chunk) {
    const gsp_allocator *allocator = &chunk->allocator;
    if (!allocator->allocate) return context->backend->allocate(context, GSP_DEVICE, chunk->bytes, &chunk->data);
    chunk->data = allocator->allocate(chunk->bytes, allocator->user);
    if (!chunk->data)
        return GSP_FAIL(context, GSP_ERROR_MEMORY, "the context's allocator has no memory for %zu bytes", chunk->bytes);
    if ((uintptr_t)chunk->data % GSP_LINE_BYTES == 0) return GSP_OK;
    allocator->release(chunk->data, chunk->bytes, allocator->user);
    return GSP_FAIL(context, GSP_ERROR_ARGUMENT, "the context's allocator must align to %d bytes", GSP_LINE_BYTES);
}

/* Takes an idle chunk's only hole out of the list. */
static void release(gsp_context *context, gsp_buffer **link) {
    gsp_buffer *hole = *link;
    struct gsp_chunk *chunk = hole->chunk;
    if (chunk->allocator.release) {
        context->backend->drain(context);
        chunk->allocator.release(chunk->data, chunk->bytes, chunk->allocator.user);
    } else {
        context->backend->release(context, GSP_DEVICE, chunk->data);
    }
    context->arena.held -= chunk->bytes;
    *link = hole->next;
    free(chunk);
    free(hole);
}

/* The caller's allocator gets its chunks back at once, since it may not outlive the objects made from it. */
static void release_idle(gsp_context *context, size_t spare_bytes) {
    for (gsp_buffer **link = &context->arena.holes; *link;) {
        const struct gsp_chunk *chunk = (*link)->chunk;
        bool is_idle = (*link)->bytes == chunk->bytes;
        if (is_idle && (chunk->allocator.release || chunk->bytes > spare_bytes)) {
            release(context, link);
            continue;
        }
        spare_bytes -= is_idle ? chunk->bytes : 0;
        link = &(*link)->next;
    }
}

void gsp_arena_trim(gsp_context *context) {
    release_idle(context, 0);
}

static void join_with_next(gsp_buffer *hole) {
    gsp_buffer *next = hole->next;
    if (!next || next->chunk != hole->chunk || next->data != hole->data + hole->bytes) return;
    hole->bytes += next->bytes;
    hole->next = next->next;
    free(next);
}

static void add_hole(gsp_arena *arena, gsp_buffer *hole) {
    gsp_buffer *before = NULL, **link = &arena->holes;
    for (; *link && (uintptr_t)(*link)->data < (uintptr_t)hole->data; link = &before->next)
        before = *link;
    hole->next = *link;
    *link = hole;
    join_with_next(hole);
    if (before) join_with_next(before);
}

void gsp_arena_give_back(gsp_context *context, gsp_buffer *buffer) {
    gsp_arena *arena = &context->arena;
    buffer->bytes = room_for(arena, buffer->bytes);
    add_hole(arena, buffer);
    release_idle(context, arena->shares_chunks ? MOST_IDLE_BYTES : 0);
}

/* Chunks grow with the memory in use. Where there is none for such a chunk, there may still be some for the buffer. */
static gsp_status acquire_room(gsp_context *context, size_t room, struct gsp_chunk *chunk) {
    gsp_arena *arena = &context->arena;
    *chunk = (struct gsp_chunk){.bytes = room, .allocator = context->allocator};
    if (!arena->shares_chunks) return acquire(context, chunk);
    int64_t usual = gsp_min(gsp_max((int64_t)(arena->held + room), SMALLEST_CHUNK), LARGEST_SHARED_CHUNK);
    gsp_log_callback *log = context->log;
    context->log = NULL;
    chunk->bytes = (size_t)gsp_max((int64_t)room, usual);
    gsp_status status = acquire(context, chunk);
    context->log = log;
    if (status == GSP_OK) return GSP_OK;
    gsp_arena_trim(context);
    chunk->bytes = room;
    return acquire(context, chunk);
}

static gsp_status add_chunk(gsp_context *context, size_t room) {
    struct gsp_chunk *chunk = NULL;
    gsp_buffer *hole = NULL;
    gsp_status status = gsp_host_allocate(context, 1, sizeof *chunk, &chunk);
    if (status == GSP_OK) status = gsp_host_allocate(context, 1, sizeof *hole, &hole);
    if (status == GSP_OK) status = acquire_room(context, room, chunk);
    if (status != GSP_OK) return free(chunk), free(hole), status;
    *hole = (gsp_buffer){.chunk = chunk, .data = chunk->data, .bytes = chunk->bytes};
    context->arena.held += chunk->bytes;
    add_hole(&context->arena, hole);
    return GSP_OK;
}

/* The smallest that is large enough, among the memory of the present allocator. */
static gsp_buffer **find_hole(gsp_context *context, size_t room) {
    gsp_buffer **best = NULL;
    for (gsp_buffer **link = &context->arena.holes; *link; link = &(*link)->next) {
        const gsp_allocator *source = &(*link)->chunk->allocator;
        bool fits = (*link)->bytes >= room && source->allocate == context->allocator.allocate &&
                    source->user == context->allocator.user;
        if (fits && (!best || (*link)->bytes < (*best)->bytes)) best = link;
    }
    return best;
}

gsp_status gsp_arena_take(gsp_context *context, size_t bytes, gsp_buffer **buffer) {
    size_t room = room_for(&context->arena, bytes);
    gsp_buffer **link;
    GSP_TRY(gsp_check_may_allocate(context));
    GSP_TRY(gsp_host_allocate(context, 1, sizeof **buffer, buffer));
    while (!(link = find_hole(context, room))) {
        gsp_status status = add_chunk(context, room);
        if (status != GSP_OK) return free(*buffer), status;
    }
    gsp_buffer *hole = *link;
    **buffer = (gsp_buffer){.chunk = hole->chunk, .data = hole->data, .bytes = bytes};
    hole->data += room;
    hole->bytes -= room;
    if (hole->bytes == 0) *link = hole->next, free(hole);
    return GSP_OK;
}
