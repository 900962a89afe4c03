/* Y = alpha A X + beta Y for four columns stored by column, on slices of scalars that are not pieces. The four share
 * each load of a value or an index, and a vector holds one column's sums in several lanes. */

/* Stores nothing and returns false if a sum is NaN, which padding can cause. */
GSP_INLINE bool GSP_TYPED(multiply_slice_by_column)(int32_t kind, const gsp_packed *p, int64_t s,
                                                    const gsp_product *product, int first) {
    gsp_slice slice = p->slices.slice[s];
    const uint32_t *words = p->slices.words + slice.word + gsp_lead_words(kind, LANES);
    const scalar *values = (const scalar *)p->values + (size_t)slice.step * LANES,
                 *x = (const scalar *)product->x + first * product->x_col + (kind == 0 ? slice.column : 0);
    GSP_TYPED(slice_sums) sum;
    GSP_UNROLL
    for (int v = 0; v < 4 * PARTS; v++)
        sum[v / PARTS][v % PARTS] = (vector){0};
    for (int64_t step = slice.step, end = p->slices.slice[s + 1].step, x_col = product->x_col; step < end; step++) {
        size_t at[LANES];
        GSP_TYPED(find_columns)(1, kind, words, at);
        GSP_UNROLL
        for (int v = 0; v < 4 * PARTS; v++) {
            int c = v % 4, lane = v / 4 * WIDTH;
            sum[c][v / 4] += GSP_TYPED(load)(values + lane) * (kind == GSP_SLICE_DIAGONAL
                                                                   ? GSP_TYPED(load)(x + c * x_col + words[0] + lane)
                                                                   : GSP_TYPED(gather)(x + c * x_col, at + lane));
        }
        gsp_prefetch_next_lines(values);
        values += LANES;
        words += gsp_step_words(kind, LANES);
    }
    vector all = sum[0][0];
    GSP_UNROLL
    for (int v = 1; v < 4 * PARTS; v++)
        all += sum[v / PARTS][v % PARTS];
    if (__builtin_expect(GSP_TYPED(has_nan)(all), 0)) return false;
    GSP_UNROLL
    for (int c = 0; c < 4; c++) {
        gsp_product column = GSP_TYPED(gsp_product_column)(product, first + c);
        GSP_TYPED(store_slice)(1, kind == GSP_SLICE_DIAGONAL, p, s, 0, sum + c, &column);
    }
    return true;
}

NOINLINE void GSP_TYPED(multiply_four_columns)(const gsp_packed_task *task, int first, gsp_range slices) {
    const gsp_packed p = *task->packed;
    const gsp_product product = *task->product;
    for (int64_t s = slices.begin; s < slices.end; s++) {
        bool done = false;
        GSP_UNROLL
        for (int32_t kind = GSP_SLICE_DIAGONAL; kind <= 0; kind++)
            if (kind == gsp_min(p.slices.slice[s].column, 0))
                done = GSP_TYPED(multiply_slice_by_column)(kind, &p, s, &product, first);
        for (int c = first; !done && c < first + 4; c++) {
            gsp_product column = GSP_TYPED(gsp_product_column)(task->product, c);
            GSP_TYPED(multiply_column)(&(gsp_packed_task){task->packed, &column, NULL}, (gsp_range){s, s + 1});
        }
    }
}
