#include "dense/vectors.h"

gsp_status gsp_allocate_vector(gsp_pool *pool, gsp_type type, int64_t length, gsp_dense *vector) {
    GSP_TRY(gsp_view_shape(pool->context, type, length, 1, vector));
    return gsp_pool_allocate(pool, length, gsp_type_bytes(type), &vector->data);
}

gsp_status gsp_move_vector(gsp_context *context, gsp_dense from, const int32_t *map, int32_t block, gsp_dense to) {
    return gsp_move_scaled_vector(context, from, map, block, to, NULL, false);
}

gsp_status gsp_move_scaled_vector(gsp_context *context, gsp_dense from, const int32_t *map, int32_t block, gsp_dense to,
                                  const double *norm, bool divides) {
    move_vector_args args = {
        .from = from.data,
        .to = to.data,
        .map = map,
        .from_type = from.type,
        .block = block,
        .per_item = gsp_elements_per_item(context, (int32_t)gsp_divide_up(GSP_RUN_ELEMENTS, block)),
        .from_length = from.rows,
        .to_length = to.rows,
        .is_plain = from.type == to.type && from.rows % block == 0 && to.rows % block == 0 && !norm,
        .norm = norm,
        .divides = divides};
    return gsp_run(context, GSP_ITEM_move_vector, to.type, gsp_divide_up(to.rows, (int64_t)args.per_item * block),
                   &args);
}

gsp_status gsp_round_vector(gsp_context *context, gsp_dense from, gsp_dense to, int32_t *beyond, int32_t *overflows) {
    int32_t per_item = gsp_elements_per_item(context, GSP_RUN_ELEMENTS);
    GSP_TRY(gsp_fill_bytes(context, beyond ? beyond : overflows, 0, sizeof *beyond));
    return GSP_RUN(context, round_values, gsp_divide_up(from.rows, per_item), .values = from.data, .rounded = to.data,
                   .count = from.rows, .per_item = per_item, .beyond = beyond, .overflows = overflows);
}

gsp_status gsp_hold_vector(gsp_pool *pool, gsp_dense *room, bool read, gsp_dense *vector) {
    gsp_dense given = *vector;
    if (given.memory == GSP_DEVICE && gsp_view_is_contiguous(given)) return GSP_OK;
    if (!room->data) GSP_TRY(gsp_allocate_vector(pool, given.type, given.rows, room));
    *vector = *room;
    return read ? gsp_view_copy(pool->context, given, *room) : GSP_OK;
}
