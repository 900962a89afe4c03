#include "core/host.h"

#include <string.h>

int gsp_host_threads(const gsp_context *context) {
    return gsp_cpu_backend()->threads(context);
}

void gsp_host_run_jobs(const gsp_context *context, int count, gsp_job *job, void *args) {
    gsp_cpu_backend()->run_jobs(context, count, job, args);
}

gsp_status gsp_host_pool_begin(gsp_context *context, gsp_pool *host) {
    *host = (gsp_pool){.context = context->backend->has_own_memory ? NULL : gsp_context_retain(context)};
    if (host->context) return GSP_OK;
    GSP_TRY(gsp_context_create("cpu", &host->context));
    host->context->threads = context->threads;
    return gsp_context_set_log(host->context, context->log, context->log_user);
}

void gsp_host_pool_end(gsp_pool *host) {
    gsp_pool_clear(host);
    gsp_context_destroy(host->context);
}

gsp_status gsp_host_reach(gsp_pool *host, gsp_context *context, const void *device, int64_t count, size_t element_bytes,
                          void *pointer) {
    void *reached = (void *)device;
    if (context->backend->has_own_memory) {
        GSP_TRY(gsp_pool_allocate(host, count, element_bytes, &reached));
        GSP_TRY(gsp_fetch(context, reached, device, count * (int64_t)element_bytes));
    }
    memcpy(pointer, &reached, sizeof reached);
    return GSP_OK;
}
