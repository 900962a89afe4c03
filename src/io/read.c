/* From a parsed file to a matrix or a dense view. */
#include "core/profile.h"
#include "io/parse.h"
#include "matrix/matrix.h"

static gsp_status check_arguments(gsp_context *context, const char *path, const gsp_read_options **options) {
    static const gsp_read_options defaults;
    if (!*options) *options = &defaults;
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_REQUIRE_POINTER(context, path);
    GSP_TRY(GSP_CHECK_RESERVED(context, "options", *options));
    GSP_TRY(gsp_check_type(context, "options", (*options)->type));
    return gsp_check_may_wait(context);
}

static gsp_dense parsed_array(const gsp_parsed *parsed, gsp_type type) {
    return gsp_dense_view(parsed->triplets.values, type, GSP_HOST, parsed->header.rows, parsed->header.cols, 0);
}

/* The matrix just as the file lists it. It may borrow the parsed arrays. */
static gsp_status make_listed(gsp_context *context, const gsp_parsed *parsed, gsp_type type, gsp_matrix **matrix) {
    bool copy = context->backend->has_own_memory;
    if (parsed->header.is_array)
        return (copy ? gsp_matrix_upload_dense : gsp_matrix_wrap_dense)(context, parsed_array(parsed, type), matrix);
    gsp_coo coo = {.rows = parsed->header.rows,
                   .cols = parsed->header.cols,
                   .entries = parsed->triplets.count,
                   .row_index = parsed->triplets.row,
                   .col_index = parsed->triplets.col,
                   .values = type == GSP_DOUBLE ? parsed->triplets.values : NULL,
                   .values_float = type == GSP_FLOAT ? parsed->triplets.values : NULL,
                   .type = type};
    return (copy ? gsp_matrix_upload_coo : gsp_matrix_wrap_coo)(context, &coo, matrix);
}

static gsp_format default_format(const gsp_parsed *parsed, const gsp_read_options *options) {
    enum {
        FEW_ROWS = 1 << 16,
        ROWS_PER_ENTRY = 16
    };
    if (options->block_size) return GSP_FORMAT_BSR;
    if (parsed->header.is_array) return GSP_FORMAT_DENSE;
    if (parsed->header.rows > FEW_ROWS + ROWS_PER_ENTRY * parsed->triplets.count) return GSP_FORMAT_COO;
    return parsed->header.block_size > 1 ? GSP_FORMAT_BSR : GSP_FORMAT_CSR;
}

static gsp_status convert_listed(gsp_matrix *listed, gsp_parsed *parsed, const gsp_read_options *options,
                                 gsp_matrix **matrix) {
    gsp_conversion conversion = {.max_bytes = options->max_bytes,
                                 .format = options->format ? options->format : default_format(parsed, options),
                                 .block_size = options->block_size ? options->block_size : parsed->header.block_size,
                                 .block_order = options->block_order ? options->block_order : GSP_ROW_MAJOR};
    if (conversion.format == GSP_FORMAT_BSR && conversion.block_size == 0) {
        gsp_survey survey;
        GSP_TRY(gsp_matrix_survey(listed, &survey));
        conversion.block_size = survey.natural_block_size;
    }
    return gsp_convert_spending(listed->wrapped ? &parsed->host : NULL, listed, &conversion, matrix);
}

gsp_status gsp_matrix_read(gsp_context *context, const char *path, const gsp_read_options *options,
                           gsp_matrix **matrix) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(context, matrix);
    *matrix = NULL;
    GSP_TRY(check_arguments(context, path, &options));
    gsp_parsed parsed;
    gsp_matrix *listed = NULL;
    gsp_status status = gsp_parse_file(context, path, options, &parsed);
    if (options->ignore_blocks) parsed.header.block_size = 0;
    if (status == GSP_OK) status = make_listed(context, &parsed, options->type, &listed);
    if (status == GSP_OK) status = convert_listed(listed, &parsed, options, matrix);
    gsp_matrix_destroy(listed);
    gsp_host_pool_end(&parsed.host);
    return status;
}

static gsp_status fill_dense(gsp_context *context, const gsp_parsed *parsed, gsp_type type, gsp_memory memory,
                             gsp_dense *dense) {
    gsp_matrix *listed = NULL, *scattered = NULL;
    gsp_matrix_arrays arrays = {.values = parsed_array(parsed, type)};
    gsp_status status = GSP_OK;
    if (!parsed->header.is_array) {
        status = make_listed(context, parsed, type, &listed);
        /* A single column cannot explode: it is as long as any product with it. */
        gsp_conversion conversion = {.format = GSP_FORMAT_DENSE, .max_bytes = parsed->header.cols == 1 ? INT64_MAX : 0};
        if (status == GSP_OK) status = gsp_matrix_convert(listed, &conversion, &scattered);
        if (status == GSP_OK) status = gsp_matrix_get_arrays(scattered, &arrays);
    }
    if (status == GSP_OK)
        status = gsp_dense_create(context, type, memory, parsed->header.rows, parsed->header.cols, dense);
    if (status == GSP_OK) status = gsp_dense_copy(context, arrays.values, *dense);
    if (status == GSP_OK) status = gsp_context_wait(context);
    gsp_matrix_destroy(scattered);
    gsp_matrix_destroy(listed);
    return status;
}

gsp_status gsp_dense_read(gsp_context *context, const char *path, const gsp_read_options *options, gsp_memory memory,
                          gsp_dense *dense) {
    GSP_REQUIRE_POINTER(context, dense);
    *dense = (gsp_dense){0};
    GSP_TRY(check_arguments(context, path, &options));
    gsp_parsed parsed;
    gsp_status status = gsp_parse_file(context, path, options, &parsed);
    if (status == GSP_OK) status = fill_dense(context, &parsed, options->type, memory, dense);
    if (status != GSP_OK) gsp_dense_destroy(dense);
    gsp_host_pool_end(&parsed.host);
    return status;
}
