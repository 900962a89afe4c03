#include "runtime.h"

#include "hip/portability.h"

#include <cstdio>
#include <cstdlib>

using GSP_GPU::stream_t;

static void must(GSP_GPU::error_t error) {
    if (error == GPU(Success)) return;
    fprintf(stderr, "%s\n", GPU(GetErrorName)(error));
    abort();
}

void *runtime_create_stream(void) {
    stream_t stream;
    must(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
    return stream;
}

void runtime_destroy_stream(void *stream) {
    must(GPU(StreamDestroy)(static_cast<stream_t>(stream)));
}

void runtime_begin_capture(void *stream) {
    must(GPU(StreamBeginCapture)(static_cast<stream_t>(stream), GPU(StreamCaptureModeGlobal)));
}

void *runtime_end_capture(void *stream) {
    GPU(Graph_t) graph;
    GPU(GraphExec_t) ready;
    must(GPU(StreamEndCapture)(static_cast<stream_t>(stream), &graph));
    must(GPU(GraphInstantiateWithFlags)(&ready, graph, 0));
    must(GPU(GraphDestroy)(graph));
    return ready;
}

void runtime_launch_graph(void *graph, void *stream) {
    must(GPU(GraphLaunch)(static_cast<GPU(GraphExec_t)>(graph), static_cast<stream_t>(stream)));
}

void runtime_destroy_graph(void *graph) {
    must(GPU(GraphExecDestroy)(static_cast<GPU(GraphExec_t)>(graph)));
}

int runtime_current_device(void) {
    int device;
    must(GPU(GetDevice)(&device));
    return device;
}

void runtime_set_device(int device) {
    must(GPU(SetDevice)(device));
}

int runtime_last_error(void) {
    return GPU(GetLastError)();
}

void runtime_fail(void) {
    if (GPU(SetDevice)(-1) == GPU(Success)) abort();
}
