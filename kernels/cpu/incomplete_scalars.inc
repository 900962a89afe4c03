/* ILU(0) of scalars whose factors have storage of their own (common/incomplete.h), a row at a time. There is so little
 * arithmetic that branches and waits decide the time. */

/* The row at work, by gsp_table_slot. An update that has no entry goes to one of the values before slot 0: a single one
 * would make each wait for the last. */
typedef struct {
    int32_t col[GSP_TABLE_SLOTS]; /* -1 in an empty slot */
    scalar values[LANES + GSP_TABLE_SLOTS];
} GSP_TYPED(open_row);

/* Returns whether the slot was taken. */
GSP_INLINE bool GSP_TYPED(put_entry)(GSP_TYPED(open_row) * row, int32_t col, scalar value) {
    uint32_t slot = gsp_table_slot(col);
    bool collides = row->col[slot] >= 0;
    row->col[slot] = col;
    row->values[LANES + slot] = value;
    return collides;
}

GSP_INLINE scalar GSP_TYPED(take_entry)(GSP_TYPED(open_row) * row, int32_t col) {
    row->col[gsp_table_slot(col)] = -1;
    return row->values[LANES + gsp_table_slot(col)];
}

/* The rows of a level lie all over the matrix, so the hardware cannot foresee them. */
GSP_INLINE void GSP_TYPED(prefetch_scalar_row)(const gsp_factoring *f, int64_t i) {
    enum {
        AHEAD = 6
    };
    if (i + AHEAD >= f->factors.lower.rows || f->factors.diagonal[i + AHEAD] < LANES) return;
    const scalar *diagonal = (const scalar *)f->matrix.values + f->factors.diagonal[i + AHEAD];
    __builtin_prefetch(diagonal - LANES / 2);
    __builtin_prefetch(diagonal + LANES / 2);
}

/* For a row whose columns share a slot, or that meets a long row. */
NOINLINE void GSP_TYPED(factor_by_search)(const gsp_factoring *f, int32_t i) {
    GSP_TYPED(gsp_factor_sized_row)(1, f, i, NULL);
}

NOINLINE void GSP_TYPED(factor_scalars)(const gsp_factoring *args, gsp_range rows) {
    const gsp_factoring f = *args;
    const gsp_rows lower = f.factors.lower, upper = f.factors.upper;
    const scalar *given = f.matrix.values, *inverses = f.factors.inverses;
    scalar *l = f.factors.own, *u = l + lower.count;
    GSP_TYPED(open_row) row;
    memset(row.col, 0xff, sizeof row.col);
    memset(row.values, 0, LANES * sizeof(scalar));
    for (int32_t i = (int32_t)rows.begin; i < rows.end; i++) {
        int32_t source = f.factors.diagonal[i];
        if (source == GSP_FILLER_ROW) continue;
        GSP_TYPED(prefetch_scalar_row)(&f, i);
        int64_t l_begin = lower.ptr[i], l_end = lower.ptr[i + 1], u_begin = upper.ptr[i], u_end = upper.ptr[i + 1];
        bool searches = GSP_TYPED(put_entry)(&row, i, source == GSP_NO_BLOCK ? 0 : given[source]);
        for (int64_t k = l_begin; k < l_end; k++) {
            searches |= gsp_row_length(&upper, lower.index[k]) > GSP_LONGEST_TABLE_ROW;
            searches |= GSP_TYPED(put_entry)(&row, lower.index[k], given[f.origin[k]]);
        }
        for (int64_t k = u_begin; k < u_end; k++)
            searches |= GSP_TYPED(put_entry)(&row, upper.index[k], given[f.origin[lower.count + k]]);
        for (int64_t k = l_begin; k < l_end; k++) {
            int32_t j = lower.index[k];
            l[k] = GSP_TYPED(take_entry)(&row, j);
            scalar multiplier = l[k] * inverses[j];
            for (int64_t n = upper.ptr[j], end = searches ? n : upper.ptr[j + 1]; n < end; n++) {
                int64_t slot = gsp_table_slot(upper.index[n]), absent = -(int64_t)(row.col[slot] != upper.index[n]);
                row.values[LANES + (slot | (absent & -LANES))] -= multiplier * u[n];
            }
        }
        for (int64_t k = u_begin; k < u_end; k++)
            u[k] = GSP_TYPED(take_entry)(&row, upper.index[k]);
        scalar d = GSP_TYPED(take_entry)(&row, i), size, pivot;
        if (searches)
            GSP_TYPED(factor_by_search)(args, i);
        else
            GSP_TYPED(gsp_finish_row)(1, &f, i, source == GSP_NO_BLOCK ? NULL : given + source, &d, &size, &pivot);
    }
}

/* In a chain each row waits for the one before. So that result stays in a register, and one multiply-add lies between
 * the two. */
GSP_INLINE void GSP_TYPED(sweep_scalars)(bool backward, const gsp_sweep *s, gsp_range rows) {
    const gsp_rows side = backward ? s->factors.upper : s->factors.lower;
    const scalar *values = (const scalar *)s->factors.own + (backward ? s->factors.lower.count : 0),
                 *inverses = s->factors.inverses, *r = s->r;
    scalar *z = s->z, last = 0;
    const int64_t way = backward ? -1 : 1, stop = backward ? rows.begin - 1 : rows.end;
    for (int64_t i = backward ? rows.end - 1 : rows.begin, before = -1; i != stop; before = i, i += way) {
        int64_t k = side.ptr[i + backward] - backward, end = side.ptr[i + !backward] - backward;
        __builtin_prefetch(gsp_lines_from(values + side.ptr[i], way * AHEAD_OF_SEVERAL));
        __builtin_prefetch(gsp_lines_from(side.index + side.ptr[i], way * AHEAD_OF_SEVERAL / 2));
        bool follows = k != end && side.index[end - way] == before;
        scalar sum = backward ? 0 : r[i];
#pragma GCC unroll 1
        for (end -= follows ? way : 0; k != end; k += way)
            sum -= values[k] * z[side.index[k]];
        sum = backward ? z[i] + inverses[i] * sum : inverses[i] * sum;
        z[i] = last = follows ? sum - inverses[i] * values[k] * last : sum;
    }
}
