/* The few calls of the HIP or CUDA runtime that the tests make as a user would. They abort on failure. */
#ifndef TESTS_BACKENDS_RUNTIME_H
#define TESTS_BACKENDS_RUNTIME_H

#ifdef __cplusplus
extern "C" {
#endif

/* It does not wait for the null stream, nor that for it. */
void *runtime_create_stream(void);
void runtime_destroy_stream(void *stream);

void runtime_begin_capture(void *stream);
void *runtime_end_capture(void *stream);
void runtime_launch_graph(void *graph, void *stream);
void runtime_destroy_graph(void *graph);

int runtime_current_device(void);
void runtime_set_device(int device);
int runtime_last_error(void);

/* Leaves an error for the next runtime_last_error. */
void runtime_fail(void);

#ifdef __cplusplus
}
#endif
#endif
