/* Device and pinned memory. */
#include "backends/gpu/gpu.h"

#include <cstdio>

namespace GSP_GPU {
namespace {

#ifdef GSP_FOR_CUDA
using attributes_t = cudaPointerAttributes;

error_t allocate_pinned(void **data, size_t bytes) {
    return cudaHostAlloc(data, bytes, cudaHostAllocPortable);
}

error_t free_pinned(void *data) {
    return cudaFreeHost(data);
}

bool is_unregistered(const attributes_t &attributes) {
    return attributes.type == cudaMemoryTypeUnregistered;
}

bool is_device_only(const attributes_t &attributes) {
    return attributes.type == cudaMemoryTypeDevice;
}
#else
using attributes_t = hipPointerAttribute_t;

error_t allocate_pinned(void **data, size_t bytes) {
    return hipHostMalloc(data, bytes, hipHostMallocPortable);
}

error_t free_pinned(void *data) {
    return hipHostFree(data);
}

#if HIP_VERSION_MAJOR >= 6
bool is_unregistered(const attributes_t &attributes) {
    return attributes.type == hipMemoryTypeUnregistered;
}

bool is_device_only(const attributes_t &attributes) {
    return attributes.type == hipMemoryTypeDevice && !attributes.isManaged;
}
#else
bool is_unregistered(const attributes_t &attributes) {
    return !attributes.devicePointer;
}

bool is_device_only(const attributes_t &attributes) {
    return attributes.memoryType == hipMemoryTypeDevice && !attributes.isManaged;
}
#endif
#endif

} // namespace

location locate(const void *data) {
    attributes_t attributes = {};
    if (GPU(PointerGetAttributes)(&attributes, data) != GPU(Success)) { /* ROCm 5's answer for pageable memory */
        (void)GPU(GetLastError)();
        return {location::pageable, 0};
    }
    /* First, since a GPU that reads all memory, as on Grace, has a device pointer for that of malloc too. */
    if (is_unregistered(attributes)) return {location::pageable, 0};
    if (is_device_only(attributes)) return {location::device, attributes.device};
    if (attributes.devicePointer == data) return {location::host_and_device, 0};
    return {location::pinned, 0};
}

gsp_status allocate(gsp_context *context, gsp_memory memory, size_t bytes, void **data) {
    on_device device(context);
    error_t error = memory == GSP_HOST ? allocate_pinned(data, bytes) : GPU(Malloc)(data, bytes);
    char doing[64];
    snprintf(doing, sizeof doing, "allocating %zu bytes of %s memory", bytes, memory == GSP_HOST ? "pinned" : "device");
    return check(context, error, doing);
}

void release(gsp_context *context, gsp_memory memory, void *data) {
    on_device device(context);
    ignore(memory == GSP_HOST ? free_pinned(data) : GPU(Free)(data));
}

gsp_status pin(gsp_context *context, void *data, size_t bytes) {
    on_device device(context);
    return check(context, GPU(HostRegister)(data, bytes, GPU(HostRegisterPortable)), "pinning memory");
}

void unpin(gsp_context *context, void *data) {
    on_device device(context);
    drain(context); /* unlike freeing, unregistering is not documented to wait for queued copies */
    ignore(GPU(HostUnregister)(data));
}

gsp_status check_pointer(gsp_context *context, const void *data, gsp_memory memory, const char *name) {
    on_device device(context);
    location at = locate(data);
    if (memory == GSP_HOST) {
        GSP_REQUIRE(context, at.kind != location::device, "%s is in device memory, but is given as GSP_HOST", name);
        return GSP_OK;
    }
    GSP_REQUIRE(context,
                (at.kind != location::pageable && at.kind != location::pinned) ||
                    state_of(context).reads_pageable_memory,
                "%s is in host memory, but is given as GSP_DEVICE", name);
    GSP_REQUIRE(context, at.kind != location::device || at.owner == context->info.index,
                "%s is on device %d, but the context is on device %d", name, at.owner, context->info.index);
    return GSP_OK;
}

gsp_status fill(gsp_context *context, void *data, int byte, size_t bytes) {
    on_device device(context);
    return check(context, GPU(MemsetAsync)(data, byte, bytes, stream_of(context)), "a fill");
}

} // namespace GSP_GPU
