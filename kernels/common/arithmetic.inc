/* The items that arithmetic.h describes, for one scalar type. */

GSP_INLINE scalar GSP_TYPED(gsp_combine)(gsp_combination how, scalar alpha, const scalar *a, scalar beta,
                                         const scalar *b) {
    if (how == GSP_COMBINE_ADD) return *a + *b;
    if (how == GSP_COMBINE_SUBTRACT) return *a - *b;
    if (how == GSP_COMBINE_MULTIPLY) return *a * *b;
    if (how == GSP_COMBINE_DIVIDE) return *a / *b;
    if (how == GSP_COMBINE_FILL) return alpha;
    if (how == GSP_COMBINE_COPY) return *a;
    return how == GSP_COMBINE_SCALE ? alpha * *a : alpha * *a + beta * *b;
}

GSP_INLINE scalar *GSP_TYPED(gsp_element)(const gsp_strided *m, int64_t i, int64_t j) {
    return (scalar *)m->data + i * m->row_stride + j * m->col_stride;
}

GSP_INLINE void GSP_TYPED(gsp_combine_item)(gsp_combination how, const combine_values_args *v, int64_t item) {
    int64_t k = item * v->per_item, left = gsp_min(v->per_item, v->c.rows * v->c.cols - k);
    scalar alpha = (scalar)v->alpha, beta = (scalar)v->beta;
    for (int64_t j = v->c.cols == 1 ? 0 : k / v->c.rows, i = k - j * v->c.rows; left > 0; i = 0, j++) {
        int64_t count = gsp_min(left, v->c.rows - i);
        const scalar *a = GSP_TYPED(gsp_element)(&v->a, i, j), *b = GSP_TYPED(gsp_element)(&v->b, i, j);
        scalar *c = GSP_TYPED(gsp_element)(&v->c, i, j);
        for (int64_t n = 0; n < count; n++)
            c[n * v->c.row_stride] =
                GSP_TYPED(gsp_combine)(how, alpha, a + n * v->a.row_stride, beta, b + n * v->b.row_stride);
        left -= count;
    }
}

/* Unrolled, this gives each combination a loop of its own. */
GSP_INLINE void GSP_TYPED(combine_values)(const combine_values_args *v, int64_t item) {
    GSP_UNROLL
    for (int how = 0; how <= GSP_COMBINE_AXPBY; how++)
        if (how == (int)v->how) GSP_TYPED(gsp_combine_item)((gsp_combination)how, v, item);
}

GSP_INLINE gsp_partial GSP_TYPED(gsp_reduce_item)(gsp_reduction what, const reduce_values_args *r, int64_t item) {
    gsp_partial even = {{0, 0}, 0, 0}, odd = even; /* two, so that one addition need not wait for the last */
    int64_t rows = r->a.rows, k = item * GSP_REDUCED_ELEMENTS,
            end = gsp_min(k + GSP_REDUCED_ELEMENTS, rows * r->a.cols);
    while (k < end) {
        int64_t j = r->a.cols == 1 ? 0 : k / rows, i = k - j * rows, stop = gsp_min(end - j * rows, rows);
        for (; i < stop; i++) {
            gsp_partial next = odd;
            gsp_accumulate(what, r->exactly, *GSP_TYPED(gsp_element)(&r->a, i, j), *GSP_TYPED(gsp_element)(&r->b, i, j),
                           &even);
            odd = even;
            even = next;
        }
        k = j * rows + i;
    }
    gsp_merge_partial(what, odd, &even);
    return even;
}

GSP_INLINE void GSP_TYPED(reduce_values)(const reduce_values_args *r, int64_t item) {
    GSP_UNROLL
    for (int what = 0; what <= GSP_REDUCE_DOT; what++)
        if (what == (int)r->what) r->partials[item] = GSP_TYPED(gsp_reduce_item)((gsp_reduction)what, r, item);
}

GSP_INLINE void GSP_TYPED(reduce_partials)(const reduce_partials_args *r, int64_t item) {
    gsp_partial all = {{0, 0}, 0, 0};
    for (int64_t k = item * GSP_FAN_IN; k < gsp_min((item + 1) * GSP_FAN_IN, r->count); k++)
        gsp_merge_partial(r->what, r->partials[k], &all);
    if (r->count > GSP_FAN_IN)
        r->merged[item] = all;
    else
        *(scalar *)r->result = (scalar)gsp_finish_partial(r->what, all);
}
