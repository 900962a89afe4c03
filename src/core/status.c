#include "core/status.h"

#include "core/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[GSP_MESSAGE_BYTES];

void gsp_report(const gsp_context *context, gsp_status status, const char *format, ...) {
    char message[sizeof last_error];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (status != GSP_OK) memcpy(last_error, message, strlen(message) + 1);
    if (context && context->log) context->log(status, message, context->log_user);
}

gsp_status gsp_check_reserved(const gsp_context *context, const char *name, const uint64_t *reserved, size_t count) {
    for (size_t i = 0; i < count; i++)
        GSP_REQUIRE(context, reserved[i] == 0, "%s.reserved is not zero: initialise the whole struct", name);
    return GSP_OK;
}

const char *gsp_last_error(void) {
    return last_error;
}

const char *gsp_status_name(gsp_status status) {
    static const char *const names[] = {
        [GSP_OK] = "success",
        [GSP_ERROR_ARGUMENT] = "invalid argument",
        [GSP_ERROR_PATTERN] = "invalid pattern",
        [GSP_ERROR_LIMIT] = "too large",
        [GSP_ERROR_MEMORY] = "out of memory",
        [GSP_ERROR_STATE] = "not allowed now",
        [GSP_ERROR_NOT_BUILT] = "not built",
        [GSP_ERROR_NO_DRIVER] = "no driver",
        [GSP_ERROR_NO_DEVICE] = "no device",
        [GSP_ERROR_DEVICE] = "device failure",
        [GSP_ERROR_FILE] = "file error",
        [GSP_ERROR_SYNTAX] = "invalid file",
        [GSP_ERROR_UNSUPPORTED] = "not supported",
        [GSP_ERROR_SINGULAR] = "singular block",
        [GSP_ERROR_NOT_CONVERGED] = "not converged",
        [GSP_ERROR_CALLBACK] = "callback failed",
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
