#include "core/profile.h"

#ifdef GSP_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) ((void)(name))
#define nvtxRangePop() ((void)0)
#endif

char gsp_range_begin(const char *name) {
    nvtxRangePushA(name);
    return 0;
}

void gsp_range_end(const char *range) {
    (void)range;
    nvtxRangePop();
}
