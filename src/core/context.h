/* The context's inside, and the small operations on its device that everything above builds on. */
#ifndef GSP_CORE_CONTEXT_H
#define GSP_CORE_CONTEXT_H

#include "core/arena.h"
#include "core/backend.h"
#include "core/checks.h"
#include "core/pool.h"
#include "core/status.h"
#include "core/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No array is larger. It keeps sums of a few sizes from overflowing. */
#define GSP_MAX_BYTES ((int64_t)1 << 56)

typedef enum gsp_stage {
    GSP_STAGE_X,
    GSP_STAGE_Y,
    GSP_STAGE_Z,
    GSP_STAGE_WORK,
    GSP_STAGE_COPY,
    GSP_STAGE_COUNT,
} gsp_stage;

struct gsp_context {
    const gsp_backend *backend;
    gsp_device_info info;
    void *state; /* the back end's */
    void *stream;
    int threads; /* 0 follows OpenMP */
    gsp_allocator allocator;
    gsp_arena arena;
    gsp_log_callback *log;
    void *log_user;
    int64_t references;
    void *mailbox; /* pinned, for small fetches: a copy to other memory would be a wait of its own */
    gsp_pool staging;
    struct {
        void *data;
        int64_t bytes;
    } stage[GSP_STAGE_COUNT];
};

/* Keeps the context alive until a matching gsp_context_destroy. */
gsp_context *gsp_context_retain(gsp_context *context);

/* Device memory for vectors that a kernel cannot use where they are. Its address outlives any captured graph. */
gsp_status gsp_context_stage(gsp_context *context, gsp_stage stage, int64_t bytes, void **data);

/* These take empty work too. Only gsp_fetch waits. */
gsp_status gsp_copy_bytes(gsp_context *context, void *to, const void *from, int64_t bytes);
gsp_status gsp_fetch(gsp_context *context, void *host, const void *device, int64_t bytes);
gsp_status gsp_fill_bytes(gsp_context *context, void *data, int byte, int64_t bytes);
gsp_status gsp_run(gsp_context *context, gsp_item item, gsp_type type, int64_t count, const void *args);

/* Allocates a copy of a host array; see gsp_pool_allocate. Waits. */
gsp_status gsp_pool_upload(gsp_pool *pool, const void *host, int64_t count, size_t element_bytes, void *pointer);
#define GSP_UPLOAD(pool, host, count, pointer) gsp_pool_upload(pool, host, count, sizeof **(pointer), pointer)

/* Runs an item of items.h `count` times, with the fields of its arguments given as designated initialisers. */
#define GSP_RUN_TYPED(context, item, type, count, ...)                                                                 \
    gsp_run(context, GSP_ITEM_##item, type, count, &(const item##_args){__VA_ARGS__})
#define GSP_RUN(context, item, count, ...) GSP_RUN_TYPED(context, item, GSP_DOUBLE, count, __VA_ARGS__)

/* Turns `count` sizes into count + 1 starts, in place, and fetches their sum. Waits. */
gsp_status gsp_scan(gsp_context *context, int32_t *sizes, int64_t count, int64_t *total);

/* The same for sizes that may add up to more than 2^31 - 1, which is refused: `what` would have too many entries. */
gsp_status gsp_scan_within_limit(gsp_pool *scratch, int32_t *sizes, int32_t count, const char *what, int32_t *total);

/* How many of `most` neighbouring elements an item should take: one on a GPU, where neighbouring threads should. */
static inline int32_t gsp_elements_per_item(const gsp_context *context, int32_t most) {
    return context->backend->has_own_memory ? 1 : most;
}

/* See kernels/common/indices.h. */
static inline int32_t gsp_chunk(const gsp_context *context) {
    return context->backend->has_own_memory ? GSP_GPU_CHUNK : GSP_CHUNK;
}

/* Runs an item that takes `count` things in chunks. */
#define GSP_RUN_CHUNKS(context, item, count, ...)                                                                      \
    GSP_RUN(context, item, gsp_divide_up(count, gsp_chunk(context)), .chunk = gsp_chunk(context), __VA_ARGS__)

/* `count` slots for gsp_atomic_min, set to GSP_NONE. */
gsp_status gsp_make_findings(gsp_pool *pool, int count, uint32_t **findings);

#ifdef __cplusplus
}
#endif
#endif
