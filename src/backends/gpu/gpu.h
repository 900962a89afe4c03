/* What the files of a GPU back end share. They are written once, and built for HIP and for CUDA. */
#ifndef GSP_BACKENDS_GPU_GPU_H
#define GSP_BACKENDS_GPU_GPU_H

#include "hip/portability.h"

#include "core/context.h"

namespace GSP_GPU {

using event_t = GPU(Event_t);

enum {
    HANDOVER, /* orders one stream after another */
    FIRST_STAGE_EMPTIED,
    SECOND_STAGE_EMPTIED,
    EVENTS
};

struct gpu_state {
    event_t events[EVENTS];
    stream_t beside; /* this and the stages are made by the first copy that needs them */
    void *stages;
    size_t next_stage;
    bool reads_pageable_memory;
    struct vendor_session *vendor; /* made by the first product that needs it */
};

inline gpu_state &state_of(const gsp_context *context) {
    return *static_cast<gpu_state *>(context->state);
}

inline stream_t stream_of(const gsp_context *context) {
    return static_cast<stream_t>(context->stream);
}

/* Turns the runtime's error into a status and a message, and keeps it from the caller's next GetLastError. */
gsp_status check(const gsp_context *context, error_t error, const char *doing);

/* For a call whose failure nobody could act on. Left in place, the error would pass for that of a later call. */
inline void ignore(error_t error) {
    if (error != GPU(Success)) (void)GPU(GetLastError)();
}

/* Makes the context's device current for a scope. Opening a context checks that this works. */
class on_device {
  public:
    error_t error;

    explicit on_device(const gsp_context *context) : error(GPU(GetDevice)(&previous)) {
        if (error != GPU(Success) || previous == context->info.index) return;
        error = GPU(SetDevice)(context->info.index);
        switched = error == GPU(Success);
    }
    ~on_device() {
        if (switched) ignore(GPU(SetDevice)(previous));
    }
    on_device(const on_device &) = delete;
    on_device &operator=(const on_device &) = delete;

  private:
    int previous;
    bool switched = false;
};

/* device.hip */
gsp_status count_devices(int *count);
gsp_status describe_device(int index, gsp_device_info *info);
gsp_status open_context(gsp_context *context, const char *selector);
void close_context(gsp_context *context);
gsp_status order_streams(gsp_context *context, stream_t earlier, stream_t later);
gsp_status set_stream(gsp_context *context, void *stream);
gsp_status wait_for_stream(gsp_context *context);
void drain(gsp_context *context);
bool is_capturing(gsp_context *context);

/* memory.hip */
struct location {
    enum {
        pageable,
        pinned, /* kernels would need another address for it */
        host_and_device,
        device
    } kind;
    int owner;
};

location locate(const void *data);
gsp_status allocate(gsp_context *context, gsp_memory memory, size_t bytes, void **data);
void release(gsp_context *context, gsp_memory memory, void *data);
gsp_status pin(gsp_context *context, void *data, size_t bytes);
void unpin(gsp_context *context, void *data);
gsp_status check_pointer(gsp_context *context, const void *data, gsp_memory memory, const char *name);
gsp_status fill(gsp_context *context, void *data, int byte, size_t bytes);

/* transfer.hip */
gsp_status copy(gsp_context *context, const gsp_transfer *transfer);
gsp_status copy_beside(gsp_context *context, const gsp_transfer *transfer, bool is_first);

/* primitives.hip */
gsp_status scan(gsp_context *context, int32_t *data, int64_t count);
gsp_status sort(gsp_context *context, const int32_t *keys, const int32_t *payload, int32_t count, uint32_t largest,
                int32_t *sorted_keys, int32_t *sorted_payload);

/* rocsparse.hip or cusparse.hip */
const gsp_vendor *vendor();
/* Called while both streams live: rocSPARSE 7 looks at the one that it leaves. */
gsp_status move_vendor(gsp_context *context, stream_t stream);
void close_vendor(vendor_session *session);

} // namespace GSP_GPU
#endif
