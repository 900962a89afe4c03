/* What only DIA matrices have: tiles, the product into their entries, and views of their diagonals. */
#include "core/profile.h"
#include "dense/operands.h"
#include "matrix/order.h"

#include <inttypes.h>
#include <stdlib.h>

struct gsp_dia_tiles {
    gsp_pool pool;
    gsp_pattern *pattern;
    gsp_rows sorted;
    gsp_dia_tile *list;
    int32_t count;
};

static gsp_status check_dia(gsp_matrix *matrix, const char *name, gsp_rows *sorted) {
    GSP_REQUIRE(NULL, matrix, "%s is NULL", name);
    GSP_REQUIRE(matrix->context, matrix->pattern->format == GSP_FORMAT_DIA, "%s is %s, but must be dia", name,
                gsp_format_name(matrix->pattern->format));
    return gsp_pattern_diagonals(matrix->pattern, sorted);
}

static gsp_status find_tiles(gsp_pool *scratch, gsp_dia_tiles *t) {
    list_tiles_args args = {.dia = t->pattern->dia, .sorted_offsets = t->sorted.index};
    int32_t tile_rows = args.dia.count ? (int32_t)gsp_divide_up(args.dia.rows, GSP_DIA_TILE_SIZE) : 0;
    GSP_TRY(GSP_ALLOCATE(scratch, tile_rows + 1, &args.ptr));
    GSP_TRY(gsp_run(scratch->context, GSP_ITEM_count_tiles, GSP_DOUBLE, tile_rows, &args));
    GSP_TRY(gsp_scan_within_limit(scratch, args.ptr, tile_rows, "the list of tiles", &t->count));
    GSP_TRY(GSP_ALLOCATE(&t->pool, t->count, &t->list));
    args.tiles = t->list;
    GSP_TRY(gsp_run(scratch->context, GSP_ITEM_list_tiles, GSP_DOUBLE, tile_rows, &args));
    return scratch->context->backend->wait(scratch->context);
}

gsp_status gsp_dia_tiles_create(gsp_matrix *matrix, gsp_dia_tiles **tiles) {
    GSP_REQUIRE_POINTER(NULL, tiles);
    *tiles = NULL;
    gsp_rows sorted;
    gsp_dia_tiles *made;
    GSP_TRY(check_dia(matrix, "matrix", &sorted));
    GSP_TRY(gsp_host_allocate(matrix->context, 1, sizeof *made, &made));
    gsp_pool scratch = {.context = matrix->context};
    *made = (gsp_dia_tiles){.pool = scratch, .pattern = gsp_pattern_retain(matrix->pattern), .sorted = sorted};
    gsp_status status = find_tiles(&scratch, made);
    gsp_pool_clear(&scratch);
    if (status != GSP_OK) return gsp_dia_tiles_destroy(made), status;
    *tiles = made;
    return GSP_OK;
}

void gsp_dia_tiles_destroy(gsp_dia_tiles *tiles) {
    if (!tiles) return;
    gsp_pool_destroy(&tiles->pool);
    gsp_pattern_release(tiles->pattern);
    free(tiles);
}

gsp_status gsp_dia_tiles_get_arrays(const gsp_dia_tiles *tiles, gsp_dia_tile_arrays *arrays) {
    GSP_REQUIRE_POINTER(NULL, tiles);
    GSP_REQUIRE_POINTER(tiles->pool.context, arrays);
    *arrays = (gsp_dia_tile_arrays){.count = tiles->count,
                                    .diagonal_count = tiles->sorted.count,
                                    .tiles = tiles->list,
                                    .diagonals = tiles->sorted.source};
    return GSP_OK;
}

gsp_status gsp_dia_tiles_download(const gsp_dia_tiles *tiles, gsp_dia_tile *list, int32_t *diagonals) {
    GSP_REQUIRE_POINTER(NULL, tiles);
    GSP_TRY(gsp_fetch(tiles->pool.context, list, tiles->list, list ? tiles->count * (int64_t)sizeof *list : 0));
    return gsp_fetch(tiles->pool.context, diagonals, tiles->sorted.source,
                     diagonals ? tiles->sorted.count * (int64_t)sizeof *diagonals : 0);
}

static gsp_status check_match(const gsp_dia_tiles *tiles, const gsp_matrix *c) {
    gsp_context *context = c->context;
    const gsp_diagonals *planned = &tiles->pattern->dia, *given = &c->pattern->dia;
    if (c->pattern == tiles->pattern) return GSP_OK;
    GSP_REQUIRE(context, context == tiles->pool.context, "c and the tiles belong to different contexts");
    GSP_REQUIRE(context,
                given->rows == planned->rows && given->cols == planned->cols && given->count == planned->count &&
                    given->row_factor == planned->row_factor,
                "c is %d x %d with %d diagonals and row_factor %d, but the tiles are for %d x %d with %d and %d",
                given->rows, given->cols, given->count, given->row_factor, planned->rows, planned->cols, planned->count,
                planned->row_factor);
    for (int32_t d = 0; d < given->count; d++)
        GSP_REQUIRE(context, c->pattern->host_offsets[d] == tiles->pattern->host_offsets[d],
                    "c's offsets[%d] is %d, but the tiles are for %d", d, c->pattern->host_offsets[d],
                    tiles->pattern->host_offsets[d]);
    return GSP_OK;
}

gsp_status gsp_dia_multiply(const gsp_dia_tiles *tiles, double alpha, gsp_dense a, gsp_dense b, double beta,
                            gsp_matrix *c) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(NULL, tiles);
    gsp_rows sorted;
    GSP_TRY(check_dia(c, "c", &sorted));
    GSP_TRY(check_match(tiles, c));
    GSP_TRY(gsp_matrix_check_values(c));
    gsp_operands o = {.context = c->context, .type = c->values.type};
    GSP_TRY(gsp_take_input(&o, "a", c->pattern->rows, a.cols, 0, &a));
    GSP_TRY(gsp_take_input(&o, "b", c->pattern->cols, a.cols, 0, &b));
    GSP_TRY(gsp_check_apart(&o, "c's values", c->values));
    gsp_tile_product product = {o.type,
                                gsp_round_to(o.type, alpha),
                                gsp_round_to(o.type, beta),
                                gsp_view_strided(a),
                                gsp_view_strided(b),
                                c->pattern->dia,
                                sorted,
                                c->values.data,
                                tiles->list,
                                tiles->count};
    if (product.alpha == 0) product.a.cols = 0;
    if (tiles->count > 0) GSP_TRY(gsp_matrix_changed(c, o.context->backend->multiply_tiles(o.context, &product)));
    return gsp_operands_finish(&o);
}

gsp_status gsp_dia_get_diagonal(gsp_matrix *matrix, int64_t index, gsp_dense *diagonal, int64_t *first_row) {
    gsp_rows sorted;
    GSP_TRY(check_dia(matrix, "matrix", &sorted));
    const gsp_diagonals *dia = &matrix->pattern->dia;
    GSP_REQUIRE_POINTER(matrix->context, diagonal);
    GSP_REQUIRE(matrix->context, index >= 0 && index < dia->count, "there is no diagonal %" PRId64 " among %d", index,
                dia->count);
    int64_t offset = matrix->pattern->host_offsets[index];
    gsp_span rows = gsp_diagonal_rows(dia, offset);
    *diagonal = gsp_view_block(matrix->values, gsp_diagonal_origin(dia, index, offset) + rows.begin, 0,
                               rows.end - rows.begin, 1);
    diagonal->read_only = gsp_matrix_guards_values(matrix);
    if (first_row) *first_row = rows.begin;
    return GSP_OK;
}

gsp_status gsp_dia_compute_means(gsp_matrix *matrix, gsp_dense means) {
    gsp_rows sorted;
    GSP_TRY(check_dia(matrix, "matrix", &sorted));
    GSP_TRY(gsp_matrix_check_values(matrix));
    const gsp_diagonals *dia = &matrix->pattern->dia;
    gsp_operands o = {.context = matrix->context, .type = matrix->values.type};
    GSP_TRY(gsp_take_output(&o, "means", dia->count, 1, GSP_TIGHT, &means));
    GSP_REQUIRE(o.context, !gsp_views_overlap(o.output, matrix->values), "means overlaps the matrix's own values");
    average_diagonal_args args = {.dia = *dia, .values = matrix->values.data, .means = means.data};
    if (dia->count > 0) GSP_TRY(o.context->backend->average_diagonals(o.context, args, o.type));
    return gsp_operands_finish(&o);
}
