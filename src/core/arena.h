/* A context's device memory.
 *
 * A GPU's runtime takes as long to allocate or free as to run ten kernels, and freeing waits for the device. So buffers
 * are cut from larger chunks, and one that is given back can be taken again at once: all work on it is on the
 * context's stream, in order. With GSP_EXACT_ALLOCATIONS in the environment, and on the CPU, each buffer is a chunk of
 * its own, so that a memory checker sees its bounds. */
#ifndef GSP_CORE_ARENA_H
#define GSP_CORE_ARENA_H

#include "gpusparse/core.h"

/* A range of a chunk: in a pool's list while it is in use, and then in the arena's. */
typedef struct gsp_buffer {
    struct gsp_buffer *next;
    struct gsp_chunk *chunk;
    char *data;
    size_t bytes;
} gsp_buffer;

typedef struct gsp_arena {
    bool shares_chunks;
    gsp_buffer *holes; /* by address */
    size_t held;       /* the bytes of all chunks */
} gsp_arena;

gsp_status gsp_arena_take(gsp_context *context, size_t bytes, gsp_buffer **buffer);
void gsp_arena_give_back(gsp_context *context, gsp_buffer *buffer);

/* Frees the chunks that are not in use. */
void gsp_arena_trim(gsp_context *context);

#endif
