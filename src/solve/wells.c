/* The well operator. An update forms G = D^-1 B, so that applying it is two sparse products: t = G x, y -= C^T t. */
#include "solve/wells.h"

#include "matrix/places.h"

#include "core/profile.h"
#include "matrix/order.h"

static gsp_operands operands_of(const gsp_wells *wells) {
    return (gsp_operands){.context = wells->pool.context, .type = wells->c.type};
}

gsp_status gsp_wells_update(gsp_wells *wells, gsp_dense B, gsp_dense C, gsp_dense D) {
    GSP_RANGE(__func__);
    GSP_REQUIRE_POINTER(NULL, wells);
    gsp_operands o = operands_of(wells);
    gsp_context *context = o.context;
    uint32_t well;
    bool singular;
    GSP_TRY(gsp_check_may_wait(context));
    GSP_TRY(gsp_take_input(&o, "B", wells->c.rows, 1, GSP_TIGHT, &B));
    GSP_TRY(gsp_take_input(&o, "D", wells->to_d.count, 1, GSP_TIGHT, &D));
    GSP_TRY(gsp_check_operand(&o, "C", wells->c.rows, 1, &C));
    wells->has_values = false;
    GSP_TRY(gsp_view_copy(context, C, wells->c));
    GSP_TRY(gsp_gather(context, o.type, &wells->to_g, 1, B.data, wells->g->values.data));
    GSP_TRY(gsp_gather(context, o.type, &wells->to_d, 1, D.data, wells->d->values.data));
    GSP_TRY(gsp_batch_factor(wells->d, GSP_LU, NULL));
    GSP_TRY(gsp_batch_solve(wells->d, wells->g, NULL));
    GSP_TRY(gsp_clear_findings(context, wells->findings));
    GSP_TRY(gsp_find_failed_items(wells->d, wells->findings));
    GSP_TRY(gsp_fetch_failure(context, wells->findings, &well, &singular));
    wells->has_values = well == GSP_NONE;
    if (wells->has_values) return GSP_OK;
    return GSP_FAIL(context, GSP_ERROR_SINGULAR, "D of well %u (counted from 0) is %s", well,
                    singular ? "singular" : "not finite");
}

gsp_status gsp_wells_check_values(const gsp_wells *wells) {
    GSP_REQUIRE_POINTER(NULL, wells);
    if (wells->has_values) return GSP_OK;
    return GSP_FAIL(wells->pool.context, GSP_ERROR_STATE, "the wells have no values: call gsp_wells_update first");
}

static gsp_status move_indices(const gsp_reordering *order, const int32_t *from, int32_t count, gsp_pool *pool,
                               const int32_t **moved) {
    int32_t *to;
    GSP_TRY(GSP_ALLOCATE(pool, count, &to));
    *moved = to;
    return GSP_RUN(pool->context, move_index, count, .from = from, .position = order->position, .block = order->block,
                   .to = to);
}

gsp_status gsp_wells_reorder(const gsp_wells *wells, const gsp_reordering *order, gsp_pool *pool,
                             gsp_well_places *places) {
    GSP_TRY(move_indices(order, wells->g_rows.index, wells->g_rows.count, pool, &places->index));
    return move_indices(order, wells->targets, wells->c_rows.rows, pool, &places->targets);
}

/* t = alpha G x + beta t. */
static gsp_status multiply_g(const gsp_wells *wells, const int32_t *index, double alpha, const void *x, double beta) {
    gsp_context *context = wells->pool.context;
    gsp_rows rows = wells->g_rows;
    rows.index = index;
    if (rows.count == 0) return gsp_view_scale(context, beta, wells->t->values);
    gsp_blocks blocks = gsp_make_blocks(wells->g->values.data, 1, GSP_ROW_MAJOR);
    gsp_product product = {.type = wells->c.type,
                           .alpha = alpha,
                           .beta = beta,
                           .x = x,
                           .y = wells->t->values.data,
                           .columns = 1,
                           .x_row = 1,
                           .y_row = 1};
    return context->backend->multiply_rows(context, &rows, NULL, &blocks, &product);
}

/* y -= C^T t. */
static gsp_status subtract_c(const gsp_wells *wells, const int32_t *targets, void *y) {
    return GSP_RUN_TYPED(wells->pool.context, subtract_well_row, wells->c.type, wells->c_rows.rows,
                         .rows = wells->c_rows, .targets = targets, .values = wells->c.data, .t = wells->t->values.data,
                         .y = y);
}

/* t = D^-1 bw. */
static gsp_status solve_d(const gsp_wells *wells, gsp_dense bw) {
    GSP_TRY(gsp_view_copy(wells->pool.context, bw, wells->t->values));
    return bw.rows ? gsp_batch_solve(wells->d, wells->t, NULL) : GSP_OK;
}

gsp_status gsp_wells_subtract(gsp_wells *wells, const gsp_well_places *places, const void *x, void *y) {
    GSP_TRY(multiply_g(wells, places ? places->index : wells->g_rows.index, 1, x, 0));
    return subtract_c(wells, places ? places->targets : wells->targets, y);
}

gsp_status gsp_wells_apply(gsp_wells *wells, gsp_dense x, gsp_dense y) {
    GSP_TRY(gsp_wells_check_values(wells));
    gsp_operands o = operands_of(wells);
    GSP_TRY(gsp_take_input(&o, "x", wells->rows, 1, GSP_TIGHT, &x));
    GSP_TRY(gsp_take_output(&o, "y", wells->rows, 1, GSP_TIGHT | GSP_READ, &y));
    GSP_TRY(gsp_wells_subtract(wells, NULL, x.data, y.data));
    return gsp_operands_finish(&o);
}

gsp_status gsp_wells_reduce(gsp_wells *wells, gsp_dense bw, gsp_dense b) {
    GSP_TRY(gsp_wells_check_values(wells));
    gsp_operands o = operands_of(wells);
    GSP_TRY(gsp_take_input(&o, "bw", wells->g_rows.rows, 1, 0, &bw));
    GSP_TRY(gsp_take_output(&o, "b", wells->rows, 1, GSP_TIGHT | GSP_READ, &b));
    GSP_TRY(solve_d(wells, bw));
    GSP_TRY(subtract_c(wells, wells->targets, b.data));
    return gsp_operands_finish(&o);
}

gsp_status gsp_wells_recover(gsp_wells *wells, gsp_dense x, gsp_dense bw, gsp_dense xw) {
    GSP_TRY(gsp_wells_check_values(wells));
    gsp_operands o = operands_of(wells);
    GSP_TRY(gsp_take_input(&o, "x", wells->rows, 1, GSP_TIGHT, &x));
    GSP_TRY(gsp_take_input(&o, "bw", wells->g_rows.rows, 1, GSP_IN_PLACE, &bw));
    GSP_TRY(gsp_take_output(&o, "xw", wells->g_rows.rows, 1, 0, &xw));
    GSP_TRY(solve_d(wells, bw));
    GSP_TRY(multiply_g(wells, wells->g_rows.index, -1, x.data, 1));
    GSP_TRY(gsp_view_copy(o.context, wells->t->values, xw));
    return gsp_operands_finish(&o);
}
