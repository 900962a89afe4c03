/* Sharing work among OpenMP threads.  */
#ifndef GSP_BACKENDS_CPU_THREADS_H
#define GSP_BACKENDS_CPU_THREADS_H

#include "cpu/kernels.h"

/* How many threads `work` simple operations are worth. */
int gsp_threads_for(int64_t work);

/* Calls the task once per thread, and wakes none for small work. A thread gets the same share every time, so that its
 * part of a matrix stays in its cache and on its memory node. */
void gsp_parallel(int64_t work, gsp_task *task, const void *args);

/* The same on that many threads, or on fewer if OpenMP gives fewer. */
void gsp_parallel_on(int threads, gsp_task *task, const void *args);

#endif
