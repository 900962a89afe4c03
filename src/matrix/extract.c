/* Running an extraction, forwards and backwards. */
#include "core/profile.h"
#include "matrix/extraction.h"

#include <string.h>

gsp_status gsp_batch_create_for_extraction(const gsp_extraction *extraction, gsp_type type, gsp_batch **batch) {
    if (batch) *batch = NULL;
    GSP_REQUIRE_POINTER(NULL, extraction);
    return gsp_batch_create(extraction->pool.context, type, extraction->blocks.device.count, extraction->blocks.host,
                            batch);
}

static gsp_status check_matrix(const gsp_extraction *extraction, const gsp_matrix *matrix) {
    GSP_REQUIRE_POINTER(NULL, extraction);
    GSP_TRY(gsp_matrix_check_pattern(matrix, "matrix", extraction->pattern));
    gsp_strided dense = gsp_view_strided(matrix->values);
    GSP_REQUIRE(matrix->context,
                matrix->pattern->format != GSP_FORMAT_DENSE || (dense.row_stride == extraction->dense.row_stride &&
                                                                dense.col_stride == extraction->dense.col_stride),
                "the dense matrix has another leading dimension than the one that this was planned for");
    return gsp_matrix_check_values(matrix);
}

static gsp_status check_batch(const gsp_extraction *extraction, const gsp_batch *batch) {
    GSP_REQUIRE_POINTER(NULL, extraction);
    gsp_context *context = extraction->pool.context;
    const gsp_shapes *blocks = &extraction->blocks;
    GSP_REQUIRE_POINTER(context, batch);
    GSP_REQUIRE(context, batch->pool.context == context, "the batch belongs to another context");
    GSP_REQUIRE(context,
                batch->shapes.device.count == blocks->device.count &&
                    memcmp(batch->shapes.host, blocks->host, 2 * (size_t)blocks->device.count * sizeof *blocks->host) ==
                        0,
                "the batch's items are not shaped like the extraction's blocks");
    return GSP_OK;
}

/* The shape that the caller's view must have. */
static gsp_dense expected_shape(const gsp_extraction *extraction, gsp_dense given) {
    const gsp_shapes *blocks = &extraction->blocks;
    bool flat = blocks->device.count != 1 || (given.cols == 1 && given.rows == blocks->values);
    return (gsp_dense){.rows = flat ? blocks->values : blocks->host[0], .cols = flat ? 1 : blocks->host[1]};
}

gsp_status gsp_extract_dense(gsp_extraction *extraction, gsp_matrix *matrix, gsp_dense values) {
    GSP_RANGE("gsp_extract");
    GSP_TRY(check_matrix(extraction, matrix));
    gsp_operands o = {.context = matrix->context, .type = matrix->values.type};
    gsp_dense shape = expected_shape(extraction, values);
    GSP_TRY(gsp_take_output(&o, "values", shape.rows, shape.cols, GSP_TIGHT, &values));
    GSP_REQUIRE(o.context, !gsp_views_overlap(o.output, matrix->values), "values overlaps the matrix's own values");
    GSP_TRY(gsp_gather(o.context, o.type, &extraction->map, 1, matrix->values.data, values.data));
    return gsp_operands_finish(&o);
}

gsp_status gsp_extract_batch(gsp_extraction *extraction, gsp_matrix *matrix, gsp_batch *batch) {
    GSP_TRY(check_batch(extraction, batch));
    GSP_TRY(gsp_extract_dense(extraction, matrix, batch->values));
    return gsp_batch_overwrite(batch, NULL);
}

gsp_status gsp_extract_matrix(gsp_extraction *extraction, gsp_matrix *matrix, gsp_matrix *part) {
    GSP_TRY(check_matrix(extraction, matrix));
    GSP_REQUIRE(matrix->context, extraction->part, "only a sparse window can be extracted into a matrix");
    GSP_TRY(gsp_matrix_check_pattern(part, "part", extraction->part));
    GSP_TRY(gsp_matrix_check_not_editing(part));
    gsp_status status = gsp_extract_dense(extraction, matrix, part->values);
    return status == GSP_ERROR_ARGUMENT ? status : gsp_matrix_changed(part, status);
}

static gsp_status group_by_place(gsp_pool *scratch, gsp_extraction *e, const gsp_matrix *matrix) {
    int64_t places = gsp_view_span_bytes(matrix->values) / (int64_t)gsp_type_bytes(matrix->values.type) + 1;
    int32_t *high, *low, *position;
    gsp_map groups = {0};
    GSP_TRY(GSP_ALLOCATE(scratch, e->map.count, &high));
    GSP_TRY(GSP_ALLOCATE(scratch, e->map.count, &low));
    GSP_TRY(GSP_RUN(scratch->context, split_position, e->map.count, .map = e->map, .high = high, .low = low));
    gsp_coordinates list = {.rows = (int32_t)(places >> GSP_LOW_BITS) + 1,
                            .cols = (int32_t)gsp_min(places, 1 << GSP_LOW_BITS),
                            .count = e->map.count,
                            .row = high,
                            .col = low};
    GSP_TRY(gsp_sort_coordinates(scratch, &list));
    GSP_TRY(gsp_number_runs(scratch, list.row, list.col, list.count, &position, &groups.count));
    GSP_TRY(gsp_find_run_starts(scratch, position, list.count, groups.count, &groups.ptr));
    groups.at32 = (int32_t *)list.source;
    gsp_pool_move(scratch, groups.ptr, &e->pool);
    gsp_pool_move(scratch, groups.at32, &e->pool);
    e->groups = groups;
    return GSP_OK;
}

static gsp_status check_nothing_is_lost(gsp_context *context, gsp_type type, const find_lost_value_args *args) {
    uint32_t lost;
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_fill_bytes(context, args->first_lost, 0xff, sizeof lost));
    GSP_TRY(gsp_run(context, GSP_ITEM_find_lost_value, type, args->map.count, args));
    GSP_TRY(gsp_fetch(context, &lost, args->first_lost, sizeof lost));
    if (lost == GSP_NONE) return GSP_OK;
    return GSP_FAIL(context, GSP_ERROR_PATTERN,
                    "value %u is not zero, but the matrix does not store its entry; GSP_INSERT_DROP would ignore it",
                    lost);
}

gsp_status gsp_insert_dense(gsp_extraction *extraction, gsp_dense values, unsigned flags, gsp_matrix *matrix) {
    GSP_RANGE("gsp_insert");
    GSP_TRY(check_matrix(extraction, matrix));
    gsp_operands o = {.context = matrix->context, .type = matrix->values.type};
    unsigned mode = flags & ~(unsigned)GSP_INSERT_DROP;
    GSP_REQUIRE(o.context, mode == GSP_INSERT_SET || mode == GSP_INSERT_ADD,
                "flags is %#x: it needs one of GSP_INSERT_SET and GSP_INSERT_ADD", flags);
    gsp_dense shape = expected_shape(extraction, values);
    GSP_TRY(gsp_take_input(&o, "values", shape.rows, shape.cols, GSP_TIGHT, &values));
    GSP_TRY(gsp_check_apart(&o, "the matrix's own values", matrix->values));
    if (extraction->may_overlap && !extraction->groups.ptr) {
        gsp_pool scratch = {.context = o.context};
        gsp_status status = group_by_place(&scratch, extraction, matrix);
        gsp_pool_clear(&scratch);
        GSP_TRY(status);
    }
    insert_values_args args = {extraction->map,     extraction->groups,     values.data,
                               matrix->values.data, mode == GSP_INSERT_ADD, extraction->first_lost};
    if (extraction->has_absent && !(flags & GSP_INSERT_DROP)) GSP_TRY(check_nothing_is_lost(o.context, o.type, &args));
    int64_t count = args.groups.ptr ? args.groups.count : args.map.count;
    GSP_TRY(gsp_matrix_changed(matrix, gsp_run(o.context, GSP_ITEM_insert_values, o.type, count, &args)));
    return gsp_operands_finish(&o);
}

gsp_status gsp_insert_batch(gsp_extraction *extraction, gsp_batch *batch, unsigned flags, gsp_matrix *matrix) {
    GSP_TRY(check_batch(extraction, batch));
    return gsp_insert_dense(extraction, batch->values, flags, matrix);
}
