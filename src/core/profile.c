#include "core/profile.h"

#include <pthread.h>

#ifdef GSP_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxInitialize(reserved) ((void)0)
#define nvtxRangePushA(name) ((void)(name))
#define nvtxRangePop() ((void)0)
#endif

/* NVTX would do this at its first use, while other threads read its table. */
static void find_profiler(void) {
    nvtxInitialize(NULL);
}

char gsp_range_begin(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_profiler);
    nvtxRangePushA(name);
    return 0;
}

void gsp_range_end(const char *range) {
    (void)range;
    nvtxRangePop();
}
