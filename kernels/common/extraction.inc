/* The items of extraction.h that touch values, for one scalar type. */

GSP_INLINE void GSP_TYPED(gather_values)(const gather_values_args *a, int64_t item) {
    const scalar *from = (const scalar *)a->from;
    if (a->elements == 1 && !a->map.ptr) {
        int64_t at = gsp_map_at(&a->map, item);
        ((scalar *)a->to)[item] = at < 0 ? 0 : from[at];
        return;
    }
    int64_t elements = a->elements, t = a->per_item == elements ? item : item / elements;
    int64_t first = a->per_item == elements ? 0 : item - t * elements;
    gsp_span span = gsp_map_span(&a->map, t);
    for (int64_t e = first; e < first + a->per_item; e++) {
        scalar sum = span.begin < span.end ? from[gsp_map_at(&a->map, span.begin) * elements + e] : 0;
        for (int64_t k = span.begin + 1; k < span.end; k++)
            sum += from[gsp_map_at(&a->map, k) * elements + e];
        ((scalar *)a->to)[t * elements + e] = sum;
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
                k == diagonal && col == row;
    }
}
