/* The cpu back end's memory. */
#include "backends/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    BYTES_PER_OPERATION = 16
};

gsp_status gsp_cpu_allocate(gsp_context *context, gsp_memory memory, size_t bytes, void **data) {
    (void)memory;
    bool huge = bytes >= HUGE_PAGE_BYTES;
    if (posix_memalign(data, huge ? HUGE_PAGE_BYTES : GSP_LINE_BYTES, bytes) != 0)
        return GSP_FAIL(context, GSP_ERROR_MEMORY, "out of memory for %zu bytes", bytes);
    /* Prefetching stops at the end of a page. This is only advice, so a refusal does not matter. */
    if (huge) madvise(*data, bytes / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return GSP_OK;
}

void gsp_cpu_release(gsp_context *context, gsp_memory memory, void *data) {
    (void)context, (void)memory;
    free(data);
}

/* Copies and fills are shared among threads, so that each page is first touched by the thread that will use it. */
static void copy_share(const void *args, gsp_share share) {
    const gsp_transfer *t = args;
    if (t->runs == 1) {
        gsp_range part = gsp_share_of(share, (int64_t)t->bytes);
        memcpy((char *)t->to + part.begin, (const char *)t->from + part.begin, (size_t)(part.end - part.begin));
        return;
    }
    gsp_range runs = gsp_share_of(share, (int64_t)t->runs);
    for (size_t run = (size_t)runs.begin; run < (size_t)runs.end; run++)
        memcpy((char *)t->to + run * t->to_pitch, (const char *)t->from + run * t->from_pitch, t->bytes);
}

gsp_status gsp_cpu_copy(gsp_context *context, const gsp_transfer *transfer) {
    gsp_parallel(context, (int64_t)(transfer->bytes * transfer->runs / BYTES_PER_OPERATION), copy_share, transfer);
    return GSP_OK;
}

typedef struct {
    char *data;
    int byte;
    int64_t bytes;
} fill_args;

static void fill_share(const void *args, gsp_share share) {
    const fill_args *fill = args;
    gsp_range part = gsp_share_of(share, fill->bytes);
    memset(fill->data + part.begin, fill->byte, (size_t)(part.end - part.begin));
}

gsp_status gsp_cpu_fill(gsp_context *context, void *data, int byte, size_t bytes) {
    gsp_parallel(context, (int64_t)(bytes / BYTES_PER_OPERATION), fill_share, &(fill_args){data, byte, (int64_t)bytes});
    return GSP_OK;
}
