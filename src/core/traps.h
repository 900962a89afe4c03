/* Computing without the caller's floating-point traps.
 *
 * Kernels work on padding, and learn of a singular block from the infinity that it leaves. So the library computes in
 * the default mode, on each of its threads, and afterwards gives back the caller's mode and exception flags. */
#ifndef GSP_CORE_TRAPS_H
#define GSP_CORE_TRAPS_H

#include <stdbool.h>

/* Returns whether the thread was in the library's mode before. */
bool gsp_switch_float_mode(bool to_library);
void gsp_restore_float_mode(const bool *was_library);

#define GSP_FLOAT_MODE(to_library)                                                                                     \
    __attribute__((cleanup(gsp_restore_float_mode), unused)) const bool was_library_ = gsp_switch_float_mode(to_library)

/* From here to the end of the enclosing block. The second is for the caller's callbacks, and for making threads, which
 * inherit the mode and may later run the caller's code. */
#define GSP_WITHOUT_TRAPS GSP_FLOAT_MODE(true)
#define GSP_WITH_CALLERS_TRAPS GSP_FLOAT_MODE(false)

#endif
