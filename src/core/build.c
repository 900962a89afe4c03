/* What the library says of its own build. CMake defines the texts. */
#include "gpusparse/core.h"

const char *gsp_version(void) {
    return GSP_VERSION_TEXT;
}

const char *gsp_build_options(void) {
    return GSP_BUILD_TEXT;
}
