/* Giving a matrix's arrays back. */
#include "matrix/matrix.h"

#include <string.h>

typedef struct {
    const char *name;
    const int32_t *device;
    int64_t length, base;
    bool exists;
    int32_t *narrow;
    int64_t *wide;
} index_download;

static gsp_status check_destination(const gsp_matrix *matrix, const index_download *array) {
    gsp_context *context = matrix->context;
    const void *host = array->wide ? (const void *)array->wide : array->narrow;
    if (!host) return GSP_OK;
    GSP_REQUIRE(context, array->exists, "a %s matrix has no %s", gsp_format_name(matrix->pattern->format), array->name);
    GSP_REQUIRE(context, !array->narrow || !array->wide, "both %s and %s64 are set", array->name, array->name);
    return array->length ? context->backend->check_pointer(context, host, GSP_HOST, array->name) : GSP_OK;
}

static gsp_status download_indices(gsp_context *context, const index_download *array) {
    char *host = array->wide ? (char *)array->wide : (char *)array->narrow;
    if (!host) return GSP_OK;
    GSP_TRY(gsp_fetch(context, host, array->device, array->length * (int64_t)sizeof(int32_t)));
    if (!array->wide && array->base == 0) return GSP_OK;
    /* From the end, so that widening in place overwrites nothing unread. */
    for (int64_t k = array->length - 1; k >= 0; k--) {
        int32_t index;
        memcpy(&index, host + k * (int64_t)sizeof index, sizeof index);
        if (array->wide)
            array->wide[k] = index + array->base;
        else
            array->narrow[k] = (int32_t)(index + array->base);
    }
    return GSP_OK;
}

gsp_status gsp_matrix_download(gsp_matrix *matrix, const gsp_download *download) {
    GSP_REQUIRE_POINTER(NULL, matrix);
    gsp_context *context = matrix->context;
    GSP_REQUIRE_POINTER(context, download);
    GSP_TRY(GSP_CHECK_RESERVED(context, "download", download));
    GSP_TRY(gsp_check_may_wait(context));
    const gsp_pattern *p = matrix->pattern;
    int64_t base = download->index_base, count = p->stored.count;
    GSP_TRY(gsp_check_index_base(context, download->index_base));
    if (download->row_ptr && count + base > INT32_MAX)
        return GSP_FAIL(context, GSP_ERROR_LIMIT, "1-based row pointers do not fit 32 bits: use row_ptr64");
    const index_download arrays[] = {
        {"row_ptr", p->stored.ptr, p->stored.rows + (int64_t)1, base, p->stored.ptr != NULL, download->row_ptr,
         download->row_ptr64},
        {"row_index", p->row_index, count, base, p->format == GSP_FORMAT_COO, download->row_index,
         download->row_index64},
        {"col_index", p->stored.index, count, base, gsp_is_indexed(p), download->col_index, download->col_index64},
        {"offsets", p->dia.offsets, p->dia.count, 0, p->format == GSP_FORMAT_DIA, download->offsets,
         download->offsets64},
    };
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        GSP_TRY(check_destination(matrix, &arrays[i]));
    gsp_dense values = download->values;
    if (values.data || (values.rows && values.cols)) {
        GSP_TRY(gsp_matrix_check_values(matrix));
        GSP_TRY(gsp_matrix_check_like_values(matrix, false, &values));
        GSP_REQUIRE(context, !gsp_views_overlap(values, matrix->values), "values overlaps the matrix's own values");
        GSP_TRY(gsp_view_check_writable(context, "values", values));
        GSP_TRY(gsp_view_copy(context, matrix->values, values));
    }
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        GSP_TRY(download_indices(context, &arrays[i]));
    return context->backend->wait(context);
}
