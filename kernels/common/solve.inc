/* The items that solve.h describes, for one scalar type. */

GSP_INLINE void GSP_TYPED(keep_change)(const keep_change_args *a, int64_t k) {
    const scalar *given = (const scalar *)a->given + (int64_t)a->origin[k] * a->elements;
    scalar *own = (scalar *)a->own + k * a->elements;
    for (int e = 0; e < a->elements; e++)
        own[e] = given[e] - own[e];
}

GSP_INLINE void GSP_TYPED(clear_padding)(const clear_padding_args *a, int64_t n) {
    gsp_edge_block edge = a->edge[n];
    int64_t size = a->blocks.size;
    scalar *block = (scalar *)a->blocks.values + edge.block * size * size;
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = i < edge.rows ? edge.cols : 0; j < size; j++)
            block[i * a->blocks.row_stride + j * a->blocks.col_stride] = 0;
}

GSP_INLINE void GSP_TYPED(invert_element)(const invert_element_args *a, int64_t i) {
    scalar value = ((scalar *)a->values)[i], inverse = 1 / value;
    ((scalar *)a->values)[i] = inverse;
    if (0 * value + 0 * inverse != 0)
        gsp_atomic_min(0 * value == 0 ? a->first_singular : a->first_not_finite, (uint32_t)i);
}

GSP_INLINE void GSP_TYPED(set_unit_side)(const set_unit_side_args *a, int64_t item) {
    int64_t rows = a->sides.shapes[2 * item], cols = a->sides.shapes[2 * item + 1], top = a->top[item];
    scalar *side = (scalar *)a->sides.values + a->sides.offsets[item];
    const scalar *factor = a->factors.values ? (const scalar *)a->factors.values + a->factors.offsets[item] : NULL;
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            side[i + j * rows] = factor && i >= top + j ? factor[i + (top + j) * rows] : (scalar)(i == top + j);
}

GSP_INLINE void GSP_TYPED(square_row)(const square_row_args *a, int64_t i) {
    scalar *values = (scalar *)a->values;
    double sum = 0, absent = a->minus_identity;
    for (int64_t k = a->rows.ptr[i]; k < a->rows.ptr[i + 1]; k++) {
        if (a->minus_identity && a->rows.index[k] == i) values[k] -= 1, absent = 0;
        sum += (double)values[k] * values[k];
    }
    a->squares[i] = sum + absent;
}

GSP_INLINE bool GSP_TYPED(gsp_is_new_pick)(const pick_growth_args *a, int64_t i, int32_t picked, int32_t col) {
    int64_t at = gsp_lower_bound(a->pattern.index, a->pattern.ptr[i], a->pattern.ptr[i + 1], col);
    bool known = at < a->pattern.ptr[i + 1] && a->pattern.index[at] == col;
    for (int32_t n = 0; n < picked; n++)
        known |= a->picks[i * a->count + n] == col;
    return !known;
}

GSP_INLINE void GSP_TYPED(pick_growth)(const pick_growth_args *a, int64_t i) {
    for (int32_t picked = 0; picked < a->count; picked++) {
        int32_t pick = -1;
        double best = 0;
        for (int64_t row = i * a->block; row < gsp_min((i + 1) * a->block, a->gains.rows); row++) {
            if (!(a->residuals[row] > a->tolerance * a->tolerance)) continue;
            for (int64_t k = a->gains.ptr[row]; k < a->gains.ptr[row + 1]; k++) {
                double value = ((const scalar *)a->values)[k], gain = value * value / a->lengths[a->gains.index[k]];
                int32_t col = a->gains.index[k] / a->block;
                if (gain > best && GSP_TYPED(gsp_is_new_pick)(a, i, picked, col)) best = gain, pick = col;
            }
        }
        a->picks[i * a->count + picked] = pick;
    }
}

GSP_INLINE void GSP_TYPED(subtract_well_row)(const subtract_well_row_args *a, int64_t i) {
    scalar sum = 0;
    for (int64_t k = a->rows.ptr[i]; k < a->rows.ptr[i + 1]; k++)
        sum += ((const scalar *)a->values)[a->rows.source[k]] * ((const scalar *)a->t)[a->rows.index[k]];
    ((scalar *)a->y)[a->targets[i]] -= sum;
}

GSP_INLINE void GSP_TYPED(spoil_failed_item)(const spoil_failed_item_args *a, int64_t i) {
    if ((a->mask && !a->mask[i]) || (a->holds ? a->holds[i] != 0 : a->statuses[i] == GSP_ITEM_OK)) return;
    for (int64_t k = a->results.offsets[i]; k < a->results.offsets[i + 1]; k++)
        ((scalar *)a->results.values)[k] = (scalar)NAN;
}
