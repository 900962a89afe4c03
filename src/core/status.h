/* Reporting failures. */
#ifndef GSP_CORE_STATUS_H
#define GSP_CORE_STATUS_H

#include "gpusparse/core.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    GSP_MESSAGE_BYTES = 4608
}; /* room for a path of PATH_MAX and the cause after it */

/* Passes a message to the context's log, if there is a context. Unless `status` is GSP_OK, it also becomes the thread's
 * last error, which may itself be among the arguments. */
__attribute__((format(printf, 3, 4))) void gsp_report(const gsp_context *context, gsp_status status, const char *format,
                                                      ...);

/* Reports and yields `status`. A macro, so that analysers see that the result is a failure. */
#define GSP_FAIL(context, status, ...) (gsp_report(context, status, __VA_ARGS__), (status))

#define GSP_TRY(call)                                                                                                  \
    do {                                                                                                               \
        gsp_status tried_ = (call);                                                                                    \
        if (tried_ != GSP_OK) return tried_;                                                                           \
    } while (0)

/* Returns GSP_ERROR_ARGUMENT with a message unless the condition holds. */
#define GSP_REQUIRE(context, condition, ...)                                                                           \
    do {                                                                                                               \
        if (!(condition)) return GSP_FAIL(context, GSP_ERROR_ARGUMENT, __VA_ARGS__);                                   \
    } while (0)

#define GSP_REQUIRE_POINTER(context, pointer) GSP_REQUIRE(context, pointer, #pointer " is NULL")

gsp_status gsp_check_reserved(const gsp_context *context, const char *name, const uint64_t *reserved, size_t count);
#define GSP_CHECK_RESERVED(context, name, object)                                                                      \
    gsp_check_reserved(context, name, (object)->reserved, sizeof(object)->reserved / sizeof(uint64_t))

#ifdef __cplusplus
}
#endif
#endif
