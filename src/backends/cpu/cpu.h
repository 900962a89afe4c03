/* The entries of the cpu back end's table that live outside backend.c. */
#ifndef GSP_BACKENDS_CPU_CPU_H
#define GSP_BACKENDS_CPU_CPU_H

#include "backends/cpu/threads.h"
#include "core/context.h"

gsp_status gsp_cpu_run(gsp_context *context, gsp_item item, gsp_type type, int64_t count, const void *args);

gsp_status gsp_cpu_scan(gsp_context *context, int32_t *data, int64_t count);
gsp_status gsp_cpu_sort(gsp_context *context, const int32_t *keys, const int32_t *payload, int32_t count,
                        uint32_t largest, int32_t *sorted_keys, int32_t *sorted_payload);

gsp_status gsp_cpu_allocate(gsp_context *context, gsp_memory memory, size_t bytes, void **data);
void gsp_cpu_release(gsp_context *context, gsp_memory memory, void *data);
gsp_status gsp_cpu_copy(gsp_context *context, const gsp_transfer *transfer);
gsp_status gsp_cpu_fill(gsp_context *context, void *data, int byte, size_t bytes);

#endif
