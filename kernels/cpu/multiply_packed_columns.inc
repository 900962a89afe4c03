/* Y = alpha A X + beta Y for four columns at a time, on slices of scalars that are not pieces. The four share each load
 * of a value or an index. By column, a vector holds one column's sums in several lanes. By row, it holds one lane's
 * sums in the four columns. */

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

/* A `careful` sum takes nothing from x for a zero. Any other stores nothing and returns false if a sum is NaN. */
GSP_INLINE bool GSP_TYPED(multiply_slice_by_row)(int32_t kind, bool careful, const gsp_packed *p, int64_t s,
                                                 const gsp_product *product, int first) {
    gsp_slice slice = p->slices.slice[s];
    const uint32_t *words = p->slices.words + slice.word + gsp_lead_words(kind, LANES);
    const int64_t x_row = product->x_row, y_row = product->y_row, adjacent[4] = {0};
    const scalar *values = (const scalar *)p->values + (size_t)slice.step * LANES,
                 *x = (const scalar *)product->x + first + (kind == 0 ? slice.column : 0) * x_row;
    GSP_TYPED(quad) sum[LANES], all = {0};
    GSP_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        sum[lane] = all;
    for (int64_t step = slice.step, end = p->slices.slice[s + 1].step; step < end; step++) {
        GSP_UNROLL
        for (int lane = 0; lane < LANES; lane++) {
            int64_t j = kind == GSP_SLICE_DIAGONAL ? (int64_t)words[0] + lane
                        : kind == GSP_SLICE_FAR    ? words[lane]
                                                   : ((const gsp_half_word *)words)[lane];
            if (!careful || values[lane] != 0)
                sum[lane] += values[lane] * GSP_TYPED(load_quad)(true, x + j * x_row, adjacent);
        }
        values += LANES;
        words += gsp_step_words(kind, LANES);
    }
    GSP_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        all += sum[lane];
    if (!careful && __builtin_expect(isnan(all[0] + all[1] + (all[2] + all[3])), 0)) return false;
    scalar alpha = (scalar)product->alpha, beta = (scalar)product->beta,
           *y = (scalar *)product->y + slice.row * y_row + first;
    const gsp_half_word *distance = (const gsp_half_word *)(p->slices.words + slice.word);
    GSP_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        if (kind != GSP_SLICE_DIAGONAL && distance[lane] == GSP_NO_ROW) break;
        scalar *to = y + (kind == GSP_SLICE_DIAGONAL ? lane : distance[lane]) * y_row;
        GSP_TYPED(quad) result = alpha * sum[lane];
        if (beta != 0) result += beta * GSP_TYPED(load_quad)(true, to, adjacent);
        memcpy(to, &result, sizeof result);
    }
    return true;
}

/* Cold, and so compiled for size. */
NOINLINE __attribute__((cold)) void GSP_TYPED(redo_slice_by_row)(int32_t kind, const gsp_packed_task *task, int64_t s,
                                                                 int first) {
    GSP_TYPED(multiply_slice_by_row)(kind, true, task->packed, s, task->product, first);
}

/* For four or eight columns. */
NOINLINE void GSP_TYPED(multiply_by_row)(const gsp_packed_task *task, gsp_range slices) {
    const gsp_packed p = *task->packed;
    const gsp_product product = *task->product;
    for (int64_t s = slices.begin; s < slices.end; s++)
        for (int first = 0; first < product.columns; first += 4) {
            int32_t own = (int32_t)gsp_min(p.slices.slice[s].column, 0);
            bool done = false;
            GSP_UNROLL
            for (int32_t kind = GSP_SLICE_DIAGONAL; kind <= 0; kind++)
                if (kind == own) done = GSP_TYPED(multiply_slice_by_row)(kind, false, &p, s, &product, first);
            if (!done) GSP_TYPED(redo_slice_by_row)(own, task, s, first);
        }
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
