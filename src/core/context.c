/* Choosing a device, and a context's life. */
#include "core/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the order in which "auto" tries them. */
static const struct {
    const char *name;
    const gsp_backend *(*table)(void);
} backends[] = {
#ifdef GSP_WITH_HIP
    {"hip", gsp_hip_backend},
#else
    {"hip", NULL},
#endif
#ifdef GSP_WITH_CUDA
    {"cuda", gsp_cuda_backend},
#else
    {"cuda", NULL},
#endif
    {"cpu", gsp_cpu_backend},
};
enum {
    BACKEND_COUNT = sizeof backends / sizeof *backends
};

static gsp_status find_backend(const char *name, size_t length, const gsp_backend **backend) {
    for (int i = 0; i < BACKEND_COUNT; i++) {
        if (strlen(backends[i].name) != length || strncmp(name, backends[i].name, length) != 0) continue;
        if (!backends[i].table)
            return GSP_FAIL(NULL, GSP_ERROR_NOT_BUILT, "%s: not built: this library was compiled without that back end",
                            backends[i].name);
        *backend = backends[i].table();
        return GSP_OK;
    }
    return GSP_FAIL(NULL, GSP_ERROR_ARGUMENT, "unknown back end \"%s\": use cpu, hip or cuda", name);
}

/* A GPU that is present but fails is an error, not a reason to move on to the CPU. */
static gsp_status find_best_backend(const gsp_backend **backend) {
    gsp_status status = GSP_ERROR_NO_DEVICE;
    char earlier[GSP_MESSAGE_BYTES];
    snprintf(earlier, sizeof earlier, "%s", gsp_last_error());
    for (int i = 0; i < BACKEND_COUNT && (status == GSP_ERROR_NO_DEVICE || status == GSP_ERROR_NO_DRIVER); i++) {
        int count;
        if (!backends[i].table) continue;
        *backend = backends[i].table();
        status = (*backend)->count_devices(&count);
    }
    if (status == GSP_OK) gsp_report(NULL, GSP_ERROR_NO_DEVICE, "%s", earlier); /* passing over a GPU is no failure */
    return status;
}

gsp_status gsp_device_count(const char *backend, int *count) {
    GSP_REQUIRE_POINTER(NULL, count);
    *count = 0;
    GSP_REQUIRE_POINTER(NULL, backend);
    const gsp_backend *table;
    GSP_TRY(find_backend(backend, strlen(backend), &table));
    return table->count_devices(count);
}

gsp_status gsp_device_get_info(const char *backend, int index, gsp_device_info *info) {
    GSP_REQUIRE_POINTER(NULL, info);
    int count;
    GSP_TRY(gsp_device_count(backend, &count));
    if (index < 0 || index >= count)
        return GSP_FAIL(NULL, GSP_ERROR_NO_DEVICE, "%s: no device %d: there are %d", backend, index, count);
    const gsp_backend *table;
    GSP_TRY(find_backend(backend, strlen(backend), &table));
    *info = (gsp_device_info){0};
    return table->describe_device(index, info);
}

gsp_status gsp_context_create(const char *device, gsp_context **context) {
    GSP_REQUIRE_POINTER(NULL, context);
    *context = NULL;
    GSP_REQUIRE_POINTER(NULL, device);
    const gsp_backend *backend;
    size_t length = strcspn(device, ":");
    GSP_TRY(strcmp(device, "auto") == 0 ? find_best_backend(&backend) : find_backend(device, length, &backend));
    gsp_context *made;
    GSP_TRY(gsp_host_allocate(NULL, 1, sizeof *made, &made));
    *made = (gsp_context){.backend = backend, .references = 1, .staging = {.context = made}};
    made->arena.shares_chunks = backend->has_own_memory && !getenv("GSP_EXACT_ALLOCATIONS");
    gsp_status status = backend->open(made, device[length] ? device + length + 1 : NULL);
    if (status == GSP_OK)
        *context = made;
    else
        gsp_context_destroy(made);
    return status;
}

gsp_context *gsp_context_retain(gsp_context *context) {
    context->references++;
    return context;
}

void gsp_context_destroy(gsp_context *context) {
    if (!context || --context->references > 0) return;
    gsp_pool_clear(&context->staging);
    gsp_arena_trim(context);
    if (context->mailbox) context->backend->release(context, GSP_HOST, context->mailbox);
    context->backend->close(context);
    free(context);
}

gsp_status gsp_context_get_info(const gsp_context *context, gsp_device_info *info) {
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_REQUIRE_POINTER(context, info);
    *info = context->info;
    if (context->backend->threads) info->units = context->backend->threads(context);
    return GSP_OK;
}

gsp_status gsp_context_set_stream(gsp_context *context, void *stream) {
    GSP_REQUIRE_POINTER(NULL, context);
    if (stream != context->stream) GSP_TRY(context->backend->set_stream(context, stream));
    context->stream = stream;
    return GSP_OK;
}

gsp_status gsp_context_get_stream(const gsp_context *context, void **stream) {
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_REQUIRE_POINTER(context, stream);
    *stream = context->stream;
    return GSP_OK;
}

gsp_status gsp_context_set_threads(gsp_context *context, int32_t threads) {
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_REQUIRE(context, threads >= 0 && threads <= GSP_MAX_THREADS, "threads is %d, but must be from 0 to %d", threads,
                GSP_MAX_THREADS);
    context->threads = threads;
    return GSP_OK;
}

gsp_status gsp_context_wait(gsp_context *context) {
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_TRY(gsp_check_may_wait(context));
    return context->backend->wait(context);
}

gsp_status gsp_context_set_allocator(gsp_context *context, const gsp_allocator *allocator) {
    GSP_REQUIRE_POINTER(NULL, context);
    if (allocator) {
        GSP_TRY(GSP_CHECK_RESERVED(context, "allocator", allocator));
        GSP_REQUIRE(context, allocator->allocate && allocator->release, "the allocator needs both its functions");
    }
    context->allocator = allocator ? *allocator : (gsp_allocator){0};
    return GSP_OK;
}

gsp_status gsp_context_set_log(gsp_context *context, gsp_log_callback *callback, void *user) {
    GSP_REQUIRE_POINTER(NULL, context);
    context->log = callback;
    context->log_user = user;
    return GSP_OK;
}

gsp_status gsp_context_stage(gsp_context *context, gsp_stage stage, int64_t bytes, void **data) {
    if (bytes > context->stage[stage].bytes) {
        /* The old buffer stays, for graphs that captured it. Doubling bounds the waste. */
        bytes = gsp_max(bytes, 2 * context->stage[stage].bytes);
        GSP_TRY(gsp_pool_allocate(&context->staging, bytes, 1, data));
        context->stage[stage].data = *data;
        context->stage[stage].bytes = bytes;
    }
    *data = context->stage[stage].data;
    return GSP_OK;
}
