/* A pool owns device buffers that are freed together, so that a long computation has one place to clean up. */
#ifndef GSP_CORE_POOL_H
#define GSP_CORE_POOL_H

#include "gpusparse/core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Start one as {.context = context}. */
typedef struct gsp_pool {
    gsp_context *context;
    struct gsp_buffer *buffers;
    int64_t bytes;
} gsp_pool;

/* `pointer` is the address of a pointer of any type. It gets NULL for a count of 0. The memory is not cleared. */
gsp_status gsp_pool_allocate(gsp_pool *pool, int64_t count, size_t element_bytes, void *pointer);
#define GSP_ALLOCATE(pool, count, pointer) gsp_pool_allocate(pool, count, sizeof **(pointer), pointer)

/* Hands the buffer at `data` to another pool, and returns whether `from` owned it. */
bool gsp_pool_move(gsp_pool *from, const void *data, gsp_pool *to);

/* Frees one buffer early. Does nothing if the pool does not own it. */
void gsp_pool_free(gsp_pool *pool, const void *data);

/* Frees every buffer. The pool can be used again. */
void gsp_pool_clear(gsp_pool *pool);

/* The same for an object that the caller destroys. It first waits for the device, since the caller's other streams and
 * graphs may still use the buffers. */
void gsp_pool_destroy(gsp_pool *pool);

/* Zeroed host memory for the library's own records, or a message. `pointer` is as above. */
gsp_status gsp_host_allocate(const gsp_context *context, size_t count, size_t element_bytes, void *pointer);

#ifdef __cplusplus
}
#endif
#endif
