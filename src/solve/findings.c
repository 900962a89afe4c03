#include "solve/findings.h"

gsp_status gsp_clear_findings(gsp_context *context, uint32_t *findings) {
    return gsp_fill_bytes(context, findings, 0xff, GSP_FINDINGS * sizeof *findings);
}

gsp_status gsp_find_failed_items(const gsp_batch *batch, uint32_t *findings) {
    return GSP_RUN(batch->pool.context, find_failed_item, batch->shapes.device.count, .statuses = batch->statuses,
                   .first_singular = findings + GSP_FIRST_SINGULAR,
                   .first_not_finite = findings + GSP_FIRST_NOT_FINITE);
}

gsp_status gsp_fetch_failure(gsp_context *context, const uint32_t *findings, uint32_t *first, bool *singular) {
    uint32_t found[GSP_FINDINGS];
    GSP_TRY(gsp_fetch(context, found, findings, sizeof found));
    *singular = found[GSP_FIRST_SINGULAR] < found[GSP_FIRST_NOT_FINITE];
    *first = found[*singular ? GSP_FIRST_SINGULAR : GSP_FIRST_NOT_FINITE];
    return GSP_OK;
}
