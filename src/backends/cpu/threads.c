#include "backends/cpu/threads.h"

#include <omp.h>

/* Waking and joining a thread costs about as much as this many multiply-adds. */
enum {
    WORK_PER_THREAD = 6000
};

int gsp_threads_for(int64_t work) {
    return work < 2 * (int64_t)WORK_PER_THREAD ? 1 : (int)gsp_min(work / WORK_PER_THREAD, omp_get_max_threads());
}

void gsp_parallel(int64_t work, gsp_task *task, const void *args) {
    gsp_parallel_on(gsp_threads_for(work), task, args);
}

void gsp_parallel_on(int threads, gsp_task *task, const void *args) {
    if (threads == 1) {
        task(args, (gsp_share){0, 1});
        return;
    }
#pragma omp parallel num_threads(threads)
    task(args, (gsp_share){omp_get_thread_num(), omp_get_num_threads()});
}
