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
            to[k] = (scalar)gsp_get_value(a->from, a->from_type, k);
    } else if (a->is_plain && block <= LARGEST_CONSTANT) {
        GSP_UNROLL
        for (int constant = 1; constant <= LARGEST_CONSTANT; constant++)
            if (constant == block) GSP_TYPED(gsp_move_whole_blocks)(constant, a, i);
    } else {
        double factor = gsp_move_factor(a);
        for (int64_t k = i * block; k < end; k += block, i++)
            for (int64_t n = 0, at = a->map[i] * block; n < block && k + n < end; n++)
                to[k + n] = at < 0 || at + n >= a->from_length
                                ? 0
                                : (scalar)(factor * gsp_get_value(a->from, a->from_type, at + n));
    }
}
