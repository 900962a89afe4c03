/* Checks of arguments that many calls share. */
#ifndef GSP_CORE_CHECKS_H
#define GSP_CORE_CHECKS_H

#include "gpusparse/core.h"

#ifdef __cplusplus
extern "C" {
#endif

gsp_status gsp_check_type(const gsp_context *context, const char *name, gsp_type type);
gsp_status gsp_check_memory(const gsp_context *context, const char *name, gsp_memory memory);

gsp_status gsp_check_op(const gsp_context *context, gsp_op op);
gsp_status gsp_check_index_base(const gsp_context *context, int32_t base);

/* A dimension or a count: from 0 to 2^31 - 1. */
gsp_status gsp_check_count(const gsp_context *context, const char *name, int64_t count);

/* Checks an array of the caller's. On the cpu back end, *memory becomes GSP_DEVICE. */
gsp_status gsp_check_array(gsp_context *context, const char *name, const void *array, int64_t length,
                           gsp_memory *memory);

/* These fail during a graph capture, before anything spoils it. */
gsp_status gsp_check_may_wait(gsp_context *context);
gsp_status gsp_check_may_allocate(gsp_context *context);

#ifdef __cplusplus
}
#endif
#endif
