/* Copies, and keeping the link to the host busy. */
#include "backends/gpu/gpu.h"

namespace GSP_GPU {
namespace {

constexpr size_t STAGE_BYTES = size_t{4} << 20;

/* The runtimes move pageable memory through pinned buffers too, but one thread cannot fill those at the link's rate. */
gsp_status send_through_stages(gsp_context *context, stream_t stream, const gsp_transfer &t) {
    gpu_state &state = state_of(context);
    if (!state.stages) GSP_TRY(allocate(context, GSP_HOST, 2 * STAGE_BYTES, &state.stages));
    /* Where kernels reach pageable memory, queued ones may still be writing it. */
    if (state.reads_pageable_memory) GSP_TRY(check(context, GPU(StreamSynchronize)(stream), "queued work"));
    for (size_t done = 0; done < t.bytes; done += STAGE_BYTES, state.next_stage ^= 1) {
        size_t bytes = t.bytes - done < STAGE_BYTES ? t.bytes - done : STAGE_BYTES;
        event_t emptied = state.events[FIRST_STAGE_EMPTIED + state.next_stage];
        gsp_transfer fill = {static_cast<char *>(state.stages) + state.next_stage * STAGE_BYTES,
                             static_cast<const char *>(t.from) + done,
                             bytes,
                             1,
                             bytes,
                             bytes};
        GSP_TRY(check(context, GPU(EventSynchronize)(emptied), "a copy"));
        GSP_TRY(gsp_cpu_backend()->copy(context, &fill));
        GSP_TRY(check(context,
                      GPU(MemcpyAsync)(static_cast<char *>(t.to) + done, fill.to, bytes, GPU(MemcpyDefault), stream),
                      "a copy"));
        GSP_TRY(check(context, GPU(EventRecord)(emptied, stream), "a copy"));
    }
    return GSP_OK;
}

bool needs_stages(gsp_context *context, const gsp_transfer &t) {
    return t.runs == 1 && t.bytes >= STAGE_BYTES && locate(t.from).kind == location::pageable &&
           locate(t.to).kind == location::device && !is_capturing(context);
}

/* The runtimes refuse a copy that passes the end of pinned memory. Halving finds that end. */
error_t copy_run(stream_t stream, char *to, const char *from, size_t bytes) { // NOLINT(misc-no-recursion)
    error_t error = GPU(MemcpyAsync)(to, from, bytes, GPU(MemcpyDefault), stream);
    if (error != GPU(ErrorInvalidValue) || bytes == 1) return error;
    ignore(error);
    error = copy_run(stream, to, from, bytes / 2);
    return error != GPU(Success) ? error : copy_run(stream, to + bytes / 2, from + bytes / 2, bytes - bytes / 2);
}

gsp_status copy_on(gsp_context *context, stream_t stream, const gsp_transfer &t) {
    if (t.runs > 1 && t.to_pitch <= INT32_MAX && t.from_pitch <= INT32_MAX) { /* the runtimes' largest pitch */
        error_t error =
            GPU(Memcpy2DAsync)(t.to, t.to_pitch, t.from, t.from_pitch, t.bytes, t.runs, GPU(MemcpyDefault), stream);
        if (error != GPU(ErrorInvalidValue)) return check(context, error, "a copy");
        ignore(error);
    }
    for (size_t run = 0; run < t.runs; run++)
        GSP_TRY(check(context,
                      copy_run(stream, static_cast<char *>(t.to) + run * t.to_pitch,
                               static_cast<const char *>(t.from) + run * t.from_pitch, t.bytes),
                      "a copy"));
    return GSP_OK;
}

} // namespace

gsp_status copy(gsp_context *context, const gsp_transfer *transfer) {
    on_device device(context);
    /* HIP's events keep the address of their stream, so the stages' are only ever on one that lives as long. */
    if (needs_stages(context, *transfer)) return copy_beside(context, transfer, true);
    return copy_on(context, stream_of(context), *transfer);
}

gsp_status copy_beside(gsp_context *context, const gsp_transfer *transfer, bool is_first) {
    on_device device(context);
    gpu_state &state = state_of(context);
    if (!state.beside)
        GSP_TRY(check(context, GPU(StreamCreateWithFlags)(&state.beside, GPU(StreamNonBlocking)), "making a stream"));
    if (is_first) GSP_TRY(order_streams(context, stream_of(context), state.beside));
    gsp_status status =
        (needs_stages(context, *transfer) ? send_through_stages : copy_on)(context, state.beside, *transfer);
    GSP_TRY(order_streams(context, state.beside, stream_of(context)));
    return status;
}

} // namespace GSP_GPU
