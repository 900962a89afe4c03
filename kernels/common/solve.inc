/* The items that solve.h describes, for one scalar type. */

GSP_INLINE scalar GSP_TYPED(gsp_read_as)(gsp_type type, const void *from, int64_t at) {
    return type == GSP_FLOAT ? (scalar)((const float *)from)[at] : (scalar)((const double *)from)[at];
}

/* The usual case: one type, and whole blocks of a size that is a constant here. */
GSP_INLINE void GSP_TYPED(gsp_move_whole_blocks)(int block, const move_vector_args *a, int64_t i) {
    enum {
        AHEAD = 32
    };
    const scalar *from = (const scalar *)a->from;
    scalar *to = (scalar *)a->to;
    for (int64_t count = a->to_length / block, end = gsp_min(i + a->per_item, count); i < end; i++) {
        int64_t at = a->map[i];
        if (i + AHEAD < end) GSP_PREFETCH(from + gsp_max(a->map[i + AHEAD], 0) * block);
        GSP_UNROLL
        for (int n = 0; n < block; n++)
            to[i * block + n] = at < 0 ? 0 : from[at * block + n];
    }
}

GSP_INLINE void GSP_TYPED(move_vector)(const move_vector_args *a, int64_t item) {
    enum {
        LARGEST_CONSTANT = 4
    };
    int64_t i = item * a->per_item, block = a->block, end = gsp_min((i + a->per_item) * block, a->to_length);
    scalar *to = (scalar *)a->to;
    if (!a->map) {
        for (int64_t k = i * block; k < end; k++)
            to[k] = GSP_TYPED(gsp_read_as)(a->from_type, a->from, k);
    } else if (a->is_plain && block <= LARGEST_CONSTANT) {
        GSP_UNROLL
        for (int constant = 1; constant <= LARGEST_CONSTANT; constant++)
            if (constant == block) GSP_TYPED(gsp_move_whole_blocks)(constant, a, i);
    } else {
        for (int64_t k = i * block; k < end; k += block, i++)
            for (int64_t n = 0, at = a->map[i] * block; n < block && k + n < end; n++)
                to[k + n] =
                    at < 0 || at + n >= a->from_length ? 0 : GSP_TYPED(gsp_read_as)(a->from_type, a->from, at + n);
    }
}

GSP_INLINE void GSP_TYPED(keep_change)(const keep_change_args *a, int64_t k) {
    const scalar *given = (const scalar *)a->given + (int64_t)a->origin[k] * a->elements;
    scalar *own = (scalar *)a->own + k * a->elements;
    for (int e = 0; e < a->elements; e++)
        own[e] = given[e] - own[e];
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
