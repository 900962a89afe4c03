/* Devices, contexts and streams. */
#include "backends/gpu/gpu.h"

#include "chips.h" /* made by the build: the chips that it compiles for */

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fnmatch.h>
#include <unistd.h>

namespace GSP_GPU {
namespace {

#ifdef GSP_FOR_CUDA
using properties_t = cudaDeviceProp;
constexpr auto PAGEABLE_ACCESS = cudaDevAttrPageableMemoryAccess;

constexpr const char *DRIVER_NODE = "/dev/nvidiactl";

/* A driver that is there but too old is a failure, so that "auto" does not pass over its GPU. */
bool driver_is_missing(error_t error) {
    return (error == cudaErrorInsufficientDriver || error == cudaErrorStubLibrary) && access(DRIVER_NODE, F_OK) != 0;
}

void name_chip(const properties_t &properties, gsp_device_info *info) {
    snprintf(info->chip, sizeof info->chip, "sm_%d%d", properties.major, properties.minor);
}

/* Every chip is built with its PTX, which the driver compiles for any later one. */
bool serves(const char *built, size_t /*length*/, const char *chip) {
    return strtol(built + strlen("sm_"), nullptr, 10) <= strtol(chip + strlen("sm_"), nullptr, 10);
}
#else
using properties_t = hipDeviceProp_t;
constexpr auto PAGEABLE_ACCESS = hipDeviceAttributePageableMemoryAccess;

constexpr const char *DRIVER_NODE = "/dev/kfd";

bool driver_is_missing(error_t /*error*/) {
    return access(DRIVER_NODE, F_OK) != 0; /* HIP itself answers "no device" either way */
}

void name_chip(const properties_t &properties, gsp_device_info *info) {
    snprintf(info->chip, sizeof info->chip, "%.*s", static_cast<int>(strcspn(properties.gcnArchName, ":")),
             properties.gcnArchName);
}

/* A generic target serves the chips that LLVM's AMDGPUUsage lists for it. */
bool serves(const char *built, size_t length, const char *chip) {
    static const char *const families[][2] = {{"gfx9-generic", "gfx90[02469c]"}, {"gfx9-4-generic", "gfx9[45]?"},
                                              {"gfx10-1-generic", "gfx101?"},    {"gfx10-3-generic", "gfx103?"},
                                              {"gfx11-generic", "gfx11[05]?"},   {"gfx12-generic", "gfx120?"}};
    auto is_built = [&](const char *name) { return length == strlen(name) && strncmp(built, name, length) == 0; };
    for (const auto &family : families)
        if (is_built(family[0])) return fnmatch(family[1], chip, 0) == 0;
    return is_built(chip);
}
#endif

/* ROCm 5 aborts at a launch on a chip that it has no code for. */
gsp_status check_chip(const gsp_device_info &info) {
    for (const char *built = GSP_CHIPS; *built; built += strspn(built, " ")) {
        if (serves(built, strcspn(built, " :"), info.chip)) return GSP_OK;
        built += strcspn(built, " ");
    }
    return GSP_FAIL(nullptr, GSP_ERROR_NOT_BUILT,
                    GSP_GPU_NAME ":%d: not built for %s, only for " GSP_CHIPS ": rebuild with -DGSP_CHIPS=%s",
                    info.index, info.chip, info.chip);
}

gsp_status select_device(const char *selector, int *index) {
    long number = 0;
    if (selector) {
        GSP_REQUIRE(nullptr, *selector && !selector[strspn(selector, "0123456789")],
                    "unknown device \"" GSP_GPU_NAME ":%s\": use " GSP_GPU_NAME " or " GSP_GPU_NAME ":N", selector);
        number = strtol(selector, nullptr, 10);
    }
    int count;
    GSP_TRY(count_devices(&count));
    if (!selector) return check(nullptr, GPU(GetDevice)(index), "finding the current device");
    if (number >= count)
        return GSP_FAIL(nullptr, GSP_ERROR_NO_DEVICE, GSP_GPU_NAME ": no device %s: there are %d", selector, count);
    *index = static_cast<int>(number);
    return GSP_OK;
}

bool captures(stream_t stream) {
    if (!stream) return false; /* the null stream cannot, and asking it fails while another stream does */
    GPU(StreamCaptureStatus) status = GPU(StreamCaptureStatusNone);
    ignore(GPU(StreamIsCapturing)(stream, &status));
    return status != GPU(StreamCaptureStatusNone);
}

} // namespace

gsp_status check(const gsp_context *context, error_t error, const char *doing) {
    if (error == GPU(Success)) return GSP_OK;
    (void)GPU(GetLastError)();
    gsp_status status = error == GPU(ErrorMemoryAllocation) ? GSP_ERROR_MEMORY : GSP_ERROR_DEVICE;
    return GSP_FAIL(context, status, GSP_GPU_NAME ": %s failed: %s", doing, GPU(GetErrorString)(error));
}

gsp_status count_devices(int *count) {
    error_t error = GPU(GetDeviceCount)(count);
    if (error == GPU(Success) && *count > 0) return GSP_OK;
    *count = 0;
    (void)GPU(GetLastError)();
    if (driver_is_missing(error))
        return GSP_FAIL(nullptr, GSP_ERROR_NO_DRIVER, GSP_GPU_NAME ": no driver (%s)", GPU(GetErrorName)(error));
    if (access(DRIVER_NODE, F_OK) == 0 && access(DRIVER_NODE, R_OK | W_OK) != 0)
        return GSP_FAIL(nullptr, GSP_ERROR_DEVICE, GSP_GPU_NAME ": this user may not open %s", DRIVER_NODE);
    if (error == GPU(Success) || error == GPU(ErrorNoDevice) || error == GPU(ErrorInvalidDevice))
        return GSP_FAIL(nullptr, GSP_ERROR_NO_DEVICE, GSP_GPU_NAME ": no device");
    return check(nullptr, error, "counting devices");
}

gsp_status describe_device(int index, gsp_device_info *info) {
    properties_t properties;
    GSP_TRY(check(nullptr, GPU(GetDeviceProperties)(&properties, index), "describing the device"));
    snprintf(info->backend, sizeof info->backend, GSP_GPU_NAME);
    snprintf(info->name, sizeof info->name, "%.*s", static_cast<int>(sizeof info->name) - 1, properties.name);
    name_chip(properties, info);
    info->index = index;
    info->units = properties.multiProcessorCount;
    info->memory_bytes = static_cast<int64_t>(properties.totalGlobalMem);
    return GSP_OK;
}

gsp_status open_context(gsp_context *context, const char *selector) {
    int index = 0, pageable = 0;
    GSP_TRY(select_device(selector, &index));
    GSP_TRY(describe_device(index, &context->info));
    GSP_TRY(check_chip(context->info));
    GSP_TRY(check(nullptr, GPU(DeviceGetAttribute)(&pageable, PAGEABLE_ACCESS, index), "describing the device"));
    on_device device(context);
    GSP_TRY(check(nullptr, device.error, "selecting the device"));
    GSP_TRY(gsp_host_allocate(nullptr, 1, sizeof(gpu_state), &context->state));
    state_of(context).reads_pageable_memory = pageable != 0;
    for (event_t &event : state_of(context).events)
        GSP_TRY(check(nullptr, GPU(EventCreateWithFlags)(&event, GPU(EventDisableTiming)), "opening the device"));
    return GSP_OK;
}

void close_context(gsp_context *context) {
    if (!context->state) return;
    on_device device(context);
    gpu_state &state = state_of(context);
    close_vendor(state.vendor);
    if (state.stages) drain(context), release(context, GSP_HOST, state.stages);
    if (state.beside) ignore(GPU(StreamDestroy)(state.beside));
    for (event_t event : state.events)
        if (event) ignore(GPU(EventDestroy)(event));
    free(context->state);
}

gsp_status order_streams(gsp_context *context, stream_t earlier, stream_t later) {
    event_t handover = state_of(context).events[HANDOVER];
    GSP_TRY(check(context, GPU(EventRecord)(handover, earlier), "leaving the old stream"));
    return check(context, GPU(StreamWaitEvent)(later, handover, 0), "joining the new stream");
}

gsp_status set_stream(gsp_context *context, void *stream) {
    on_device device(context);
    stream_t from = stream_of(context), to = static_cast<stream_t>(stream);
    /* An event cannot order work across the edge of a capture. */
    if (captures(from) != captures(to))
        return GSP_FAIL(context, GSP_ERROR_STATE,
                        "only one of the two streams is capturing: set the stream before the capture begins");
    GSP_TRY(order_streams(context, from, to));
    return state_of(context).vendor ? move_vendor(context, to) : GSP_OK;
}

gsp_status wait_for_stream(gsp_context *context) {
    on_device device(context);
    return check(context, GPU(StreamSynchronize)(stream_of(context)), "queued work");
}

void drain(gsp_context *context) {
    on_device device(context);
    ignore(GPU(DeviceSynchronize)());
}

bool is_capturing(gsp_context *context) {
    return captures(stream_of(context));
}

} // namespace GSP_GPU
