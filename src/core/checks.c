#include "core/context.h"

#include <inttypes.h>

gsp_status gsp_check_type(const gsp_context *context, const char *name, gsp_type type) {
    GSP_REQUIRE(context, (unsigned)type < GSP_TYPE_COUNT, "%s has the unknown type %d", name, (int)type);
    return GSP_OK;
}

gsp_status gsp_check_memory(const gsp_context *context, const char *name, gsp_memory memory) {
    GSP_REQUIRE(context, memory == GSP_HOST || memory == GSP_DEVICE, "%s has the unknown memory %d", name, (int)memory);
    return GSP_OK;
}

gsp_status gsp_check_count(const gsp_context *context, const char *name, int64_t count) {
    GSP_REQUIRE(context, count >= 0, "%s is negative: %" PRId64, name, count);
    if (count > INT32_MAX)
        return GSP_FAIL(context, GSP_ERROR_LIMIT, "%s is %" PRId64 ", beyond the limit of %d", name, count, INT32_MAX);
    return GSP_OK;
}

gsp_status gsp_check_array(gsp_context *context, const char *name, const void *array, int64_t length,
                           gsp_memory *memory) {
    GSP_TRY(gsp_check_memory(context, name, *memory));
    if (!context->backend->has_own_memory) *memory = GSP_DEVICE;
    GSP_REQUIRE(context, array || length == 0, "%s is NULL", name);
    return length ? context->backend->check_pointer(context, array, *memory, name) : GSP_OK;
}

gsp_status gsp_check_op(const gsp_context *context, gsp_op op) {
    GSP_REQUIRE(context, op == GSP_NORMAL || op == GSP_TRANSPOSE, "op is %d: use GSP_NORMAL or GSP_TRANSPOSE", (int)op);
    return GSP_OK;
}

gsp_status gsp_check_may_wait(gsp_context *context) {
    if (context->backend->is_capturing(context))
        return GSP_FAIL(context, GSP_ERROR_STATE, "this call waits for the device, which a graph capture forbids");
    return GSP_OK;
}

gsp_status gsp_check_may_allocate(gsp_context *context) {
    if (context->backend->is_capturing(context))
        return GSP_FAIL(context, GSP_ERROR_STATE,
                        "this call needs memory, which a graph capture forbids: make it once before the capture");
    return GSP_OK;
}

gsp_status gsp_check_index_base(const gsp_context *context, int32_t base) {
    GSP_REQUIRE(context, base == 0 || base == 1, "index_base is %d, not 0 or 1", base);
    return GSP_OK;
}
