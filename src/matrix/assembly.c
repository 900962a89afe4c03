/* Assembly: each of the matrix's values gathers its contributions, so no sum needs an atomic and their order is fixed.
 */
#include "core/profile.h"
#include "dense/operands.h"
#include "matrix/descriptor.h"
#include "matrix/places.h"

#include <stdlib.h>

struct gsp_assembly {
    gsp_pool pool;
    gsp_pattern *pattern;
    int64_t contributions;
    gsp_map map;
};

static gsp_status plan(gsp_pool *scratch, gsp_pattern *listed, const gsp_contributions *from, gsp_assembly *a,
                       gsp_matrix **matrix) {
    gsp_coordinates list;
    gsp_rows rows;
    int32_t *position;
    GSP_TRY(gsp_pattern_coordinates(scratch, listed, GSP_NORMAL, &list));
    list.sorted = false; /* the map is needed either way */
    GSP_TRY(gsp_sort_coordinates(scratch, &list));
    GSP_TRY(gsp_number_runs(scratch, list.row, list.col, list.count, &position, &a->map.count));
    if (!list.unique) GSP_TRY(gsp_find_run_starts(scratch, position, list.count, a->map.count, &a->map.ptr));
    a->map.at32 = (int32_t *)list.source;
    gsp_pool_move(scratch, a->map.ptr, &a->pool);
    gsp_pool_move(scratch, a->map.at32, &a->pool);
    GSP_TRY(gsp_keep_first_of_runs(scratch, &list.row, position, list.count, a->map.count));
    GSP_TRY(gsp_keep_first_of_runs(scratch, &list.col, position, list.count, a->map.count));
    list.count = a->map.count;
    list.source = NULL;
    GSP_TRY(gsp_compress_coordinates(scratch, &list, &rows));
    bool blocked = from->block_size > 0;
    GSP_TRY(gsp_matrix_new_compressed(scratch, &rows, blocked ? GSP_FORMAT_BSR : GSP_FORMAT_CSR,
                                      blocked ? from->block_size : 1, blocked ? from->block_order : GSP_ROW_MAJOR,
                                      from->type, matrix));
    a->pattern = gsp_pattern_retain((*matrix)->pattern);
    GSP_TRY(gsp_view_scale(scratch->context, 0, (*matrix)->values));
    return scratch->context->backend->wait(scratch->context);
}

gsp_status gsp_assembly_create(gsp_context *context, const gsp_contributions *contributions, gsp_assembly **assembly,
                               gsp_matrix **matrix) {
    if (assembly) *assembly = NULL;
    if (matrix) *matrix = NULL;
    GSP_REQUIRE_POINTER(NULL, context);
    GSP_REQUIRE(context, assembly && matrix, "%s is NULL", assembly ? "matrix" : "assembly");
    gsp_descriptor descriptor;
    gsp_assembly *made;
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_describe_contributions(context, contributions, &descriptor));
    GSP_TRY(gsp_host_allocate(context, 1, sizeof *made, &made));
    gsp_pool scratch = {.context = context};
    gsp_pattern listed = {.pool = scratch};
    *made = (gsp_assembly){.pool = scratch, .contributions = contributions->count};
    gsp_status status = gsp_import_pattern(&listed, &descriptor, descriptor.values.memory == GSP_DEVICE);
    if (status == GSP_OK) status = plan(&scratch, &listed, contributions, made, matrix);
    gsp_pool_clear(&scratch);
    gsp_pool_clear(&listed.pool);
    if (status == GSP_OK)
        *assembly = made;
    else
        gsp_assembly_destroy(made);
    return gsp_matrix_finish(matrix, status);
}

void gsp_assembly_destroy(gsp_assembly *assembly) {
    if (!assembly) return;
    gsp_pool_destroy(&assembly->pool);
    gsp_pattern_release(assembly->pattern);
    free(assembly);
}

gsp_status gsp_assemble(gsp_assembly *assembly, gsp_dense values, gsp_matrix *matrix) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(NULL, assembly);
    GSP_TRY(gsp_matrix_check_pattern(matrix, "matrix", assembly->pattern));
    GSP_TRY(gsp_matrix_check_not_editing(matrix));
    gsp_operands o = {.context = matrix->context, .type = matrix->values.type};
    int32_t elements = assembly->pattern->block_size * assembly->pattern->block_size;
    GSP_TRY(gsp_take_input(&o, "values", assembly->contributions * elements, 1, GSP_TIGHT, &values));
    GSP_TRY(gsp_check_apart(&o, "the matrix's own values", matrix->values));
    GSP_TRY(gsp_matrix_changed(
        matrix, gsp_gather(o.context, o.type, &assembly->map, elements, values.data, matrix->values.data)));
    return gsp_operands_finish(&o);
}
