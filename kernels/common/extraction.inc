/* The items of extraction.h that touch values, for one scalar type. */

/* The common cases, scalars with 32-bit positions, in loops of their own. Instructions limit both, not memory. */
GSP_OWN_REGISTERS void GSP_TYPED(gsp_gather_scalars)(const int32_t *at, int64_t count, const scalar *from, scalar *to,
                                                     int64_t t, int64_t end) {
    enum {
        AHEAD = 128,
        TOGETHER = 8
    };
    for (int64_t stop = gsp_min(end - TOGETHER, count - AHEAD - 1); t <= stop; t += TOGETHER) {
        GSP_PREFETCH(from + gsp_max(at[t + AHEAD], 0));
        GSP_UNROLL
        for (int n = 0; n < TOGETHER; n++)
            to[t + n] = __builtin_expect(at[t + n] < 0, 0) ? 0 : from[at[t + n]];
    }
    for (; t < end; t++)
        to[t] = at[t] < 0 ? 0 : from[at[t]];
}

GSP_OWN_REGISTERS void GSP_TYPED(gsp_gather_sums)(const int32_t *ptr, const int32_t *at, const scalar *from, scalar *to,
                                                  int64_t t, int64_t end) {
    for (int64_t k = ptr[t]; t < end; t++) {
        int64_t stop = ptr[t + 1];
        if (__builtin_expect(k + 1 == stop, 1)) {
            to[t] = from[at[k++]];
            continue;
        }
        scalar sum = k < stop ? from[at[k++]] : 0;
        for (; k < stop; k++)
            sum += from[at[k]];
        to[t] = sum;
    }
}

GSP_INLINE void GSP_TYPED(gather_values)(const gather_values_args *a, int64_t item) {
    int64_t elements = a->elements, k = item * a->per_item, end = gsp_min(k + a->per_item, a->map.count * elements);
    if (elements == 1 && !a->map.at64) {
        if (a->map.ptr)
            GSP_TYPED(gsp_gather_sums)(a->map.ptr, a->map.at32, (const scalar *)a->from, (scalar *)a->to, k, end);
        else
            GSP_TYPED(gsp_gather_scalars)(a->map.at32, a->map.count, (const scalar *)a->from, (scalar *)a->to, k, end);
        return;
    }
    for (int64_t t = k / elements; k < end; k = ++t * elements) {
        int64_t count = gsp_min(end, (t + 1) * elements) - k;
        gsp_span span = gsp_map_span(&a->map, t);
        scalar *to = (scalar *)a->to + k;
        for (int64_t e = 0; e < count && span.begin == span.end; e++)
            to[e] = 0;
        for (int64_t n = span.begin; n < span.end; n++) {
            const scalar *from = (const scalar *)a->from + ((gsp_map_at(&a->map, n) - t) * elements + k);
            for (int64_t e = 0; e < count; e++)
                to[e] = n == span.begin ? from[e] : to[e] + from[e];
        }
    }
}

GSP_INLINE void GSP_TYPED(find_lost_value)(const find_lost_value_args *a, int64_t t) {
    gsp_span span = gsp_map_span(&a->map, t);
    if (span.begin == span.end && ((const scalar *)a->from)[t] != 0) gsp_atomic_min(a->first_lost, (uint32_t)t);
}

/* Where an entry is stored more than once, the first copy takes the change, and setting clears the others. */
GSP_INLINE void GSP_TYPED(insert_values)(const insert_values_args *a, int64_t group) {
    const scalar *from = (const scalar *)a->from;
    scalar *values = (scalar *)a->values;
    int64_t begin = a->groups.ptr ? a->groups.ptr[group] : group,
            end = a->groups.ptr ? a->groups.ptr[group + 1] : group + 1;
    int64_t last = a->groups.ptr ? a->groups.at32[end - 1] : group;
    gsp_span copies = gsp_map_span(&a->map, last);
    if (copies.begin == copies.end) return;
    scalar *first = values + gsp_map_at(&a->map, copies.begin);
    if (a->add) {
        for (int64_t k = begin; k < end; k++)
            *first += from[a->groups.ptr ? a->groups.at32[k] : k];
        return;
    }
    *first = from[last];
    for (int64_t k = copies.begin + 1; k < copies.end; k++)
        values[gsp_map_at(&a->map, k)] = 0;
}

GSP_INLINE void GSP_TYPED(scale_entries)(const scale_entries_args *a, int64_t item) {
    const gsp_slots *m = &a->slots;
    const scalar *factors = (const scalar *)a->factors;
    scalar *values = (scalar *)m->blocks.values;
    int64_t k = item * a->per_item, end = gsp_min(k + a->per_item, a->count), size = m->blocks.size;
    int64_t next_row = a->ptr && a->by_row ? gsp_lower_bound(a->ptr, 0, a->block_rows, k + 1) : 0;
    for (; k < end && !m->col; k++) {
        int64_t row, col, at;
        if (gsp_locate_slot(m, k, &row, &col, &at)) values[at] *= factors[a->by_row ? row : col];
    }
    int64_t across = a->by_row ? m->blocks.row_stride : m->blocks.col_stride;
    int64_t along = a->by_row ? m->blocks.col_stride : m->blocks.row_stride;
    for (; k < end; k++) {
        if (next_row) next_row = gsp_gallop(a->ptr, next_row, a->block_rows, k + 1);
        int64_t first = (next_row ? next_row - 1 : a->by_row ? m->row[k] : m->col[k]) * size;
        for (int64_t i = 0; i < gsp_min(size, (a->by_row ? m->rows : m->cols) - first); i++)
            for (int64_t j = 0; j < size; j++)
                values[k * size * size + i * across + j * along] *= factors[first + i];
    }
}

/* Each value is written once, with its final value, so a row that is listed twice is safe. */
GSP_INLINE void GSP_TYPED(set_identity_row)(const set_identity_row_args *a, int64_t i) {
    const gsp_finder *f = &a->finder;
    int32_t row = a->rows[i];
    gsp_span all = gsp_find_span(f, row, 0, f->slots.cols);
    int64_t diagonal = gsp_find_span(f, row, row, (int64_t)row + 1).begin;
    for (int64_t k = all.begin; k < all.end; k++) {
        int64_t left = gsp_candidate_col(f, row, k);
        for (int64_t col = left; col < left + f->slots.blocks.size; col++)
            ((scalar *)f->slots.blocks.values)[gsp_candidate_position(f, row, (int32_t)col, k)] =
                (scalar)(k == diagonal && col == row);
    }
}
