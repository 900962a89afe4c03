#include "core/traps.h"

#include <fenv.h>

enum {
    TRAPPABLE = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW
};

/* feholdexcept and fesetenv would do the same, but take longer than a small product. */
bool gsp_switch_float_mode(bool to_library) {
    static _Thread_local struct {
        bool is_library;
        femode_t callers_mode;
        int callers_flags;
    } thread;
    if (thread.is_library == to_library) return to_library;
    thread.is_library = to_library;
    if (to_library) {
        fegetmode(&thread.callers_mode);
        thread.callers_flags = fetestexcept(TRAPPABLE);
        fesetmode(FE_DFL_MODE);
    } else {
        int raised_here = fetestexcept(TRAPPABLE & ~thread.callers_flags);
        if (raised_here) feclearexcept(raised_here);
        fesetmode(&thread.callers_mode);
    }
    return !to_library;
}

void gsp_restore_float_mode(const bool *was_library) {
    gsp_switch_float_mode(*was_library);
}
