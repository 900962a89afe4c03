/* Learning which block of a factorisation failed first. Kernels lower two numbers on the device. */
#ifndef GSP_SOLVE_FINDINGS_H
#define GSP_SOLVE_FINDINGS_H

#include "batch/batch.h"

enum {
    GSP_FIRST_SINGULAR,
    GSP_FIRST_NOT_FINITE,
    GSP_FINDINGS,
};

gsp_status gsp_clear_findings(gsp_context *context, uint32_t *findings);
gsp_status gsp_find_failed_items(const gsp_batch *batch, uint32_t *findings);

/* *first is GSP_NONE if none failed. Waits. */
gsp_status gsp_fetch_failure(gsp_context *context, const uint32_t *findings, uint32_t *first, bool *singular);

#endif
