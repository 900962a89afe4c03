/* Sharing work among OpenMP threads. All the library's arithmetic on the CPU passes through here. */
#ifndef GSP_BACKENDS_CPU_THREADS_H
#define GSP_BACKENDS_CPU_THREADS_H

#include "core/context.h"
#include "cpu/kernels.h"

/* The context's own count, or else OpenMP's as it is now. Plans and results follow this count, never the number of
 * threads that happen to run. */
int gsp_cpu_threads(const gsp_context *context);

/* How many of those `work` simple operations are worth. */
int gsp_threads_for(const gsp_context *context, int64_t work);

/* Calls the task once per thread, and wakes none for small work. A thread gets the same share every time, so that its
 * part of a matrix stays in its cache and on its memory node. */
void gsp_parallel(const gsp_context *context, int64_t work, gsp_task *task, const void *args);

/* The same on that many threads, or on fewer: in the caller's parallel region, in a forked child, on crowded cores. */
void gsp_parallel_on(const gsp_context *context, int threads, gsp_task *task, const void *args);

/* See gsp_backend. */
void gsp_cpu_run_jobs(const gsp_context *context, int count, gsp_job *job, void *args);

#endif
