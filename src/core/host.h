/* Work that is done on the host, whatever the device. */
#ifndef GSP_CORE_HOST_H
#define GSP_CORE_HOST_H

#include "core/context.h"

/* The number of threads to plan for. */
int gsp_host_threads(const gsp_context *context);

/* Calls the job with each number below `count`. A thread that is free takes the next. */
void gsp_host_run_jobs(const gsp_context *context, int count, gsp_job *job, void *args);

/* A pool of host memory, on a cpu context so that its user has the library's sorts and scans. End it either way. */
gsp_status gsp_host_pool_begin(gsp_context *context, gsp_pool *host);
void gsp_host_pool_end(gsp_pool *host);

/* A device array for the host to read: itself on a CPU, else a copy in that pool. It goes to *pointer. Waits. */
gsp_status gsp_host_reach(gsp_pool *host, gsp_context *context, const void *device, int64_t count, size_t element_bytes,
                          void *pointer);

#endif
