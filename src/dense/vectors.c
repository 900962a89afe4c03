#include "dense/vectors.h"

gsp_status gsp_allocate_vector(gsp_pool *pool, gsp_type type, int64_t length, gsp_dense *vector) {
    GSP_TRY(gsp_view_shape(pool->context, type, length, 1, vector));
    return gsp_pool_allocate(pool, length, gsp_type_bytes(type), &vector->data);
}

gsp_status gsp_move_vector(gsp_context *context, gsp_dense from, const int32_t *map, int32_t block, gsp_dense to) {
    move_vector_args args = {
        from.data, to.data, map,
        from.type, block,   gsp_elements_per_item(context, (int32_t)gsp_divide_up(GSP_RUN_ELEMENTS, block)),
        from.rows, to.rows, from.type == to.type && from.rows % block == 0 && to.rows % block == 0};
    return gsp_run(context, GSP_ITEM_move_vector, to.type, gsp_divide_up(to.rows, (int64_t)args.per_item * block),
                   &args);
}

gsp_status gsp_hold_vector(gsp_pool *pool, gsp_dense *room, bool read, gsp_dense *vector) {
    gsp_dense given = *vector;
    if (given.memory == GSP_DEVICE && gsp_view_is_contiguous(given)) return GSP_OK;
    if (!room->data) GSP_TRY(gsp_allocate_vector(pool, given.type, given.rows, room));
    *vector = *room;
    return read ? gsp_view_copy(pool->context, given, *room) : GSP_OK;
}
