/* c = alpha op(a) op(b) + beta c for one item of a batch. A tile of c stays in registers while the columns of a pass:
 * 12 rows of four columns, or 32 rows of one. Rows come in quads (the spans of four of multiply_spans.inc), of which a
 * tile's last may overlap the one before. */

/* `quads` quads cover the tile's `height` rows. */
GSP_INLINE void GSP_TYPED(multiply_item_tile)(int quads, int columns, int height, const gsp_batch_job *job,
                                              const gsp_item_product *p, const scalar *a, const scalar *b, scalar *c) {
    GSP_TYPED(span_4) sum[12];
    int64_t top[12];
    GSP_UNROLL
    for (int v = 0; v < columns * quads; v++) {
        sum[v] = (GSP_TYPED(span_4)){0};
        top[v] = v % quads == quads - 1 ? height - 4 : v % quads * 4;
    }
    for (int64_t n = 0, a_col = p->a_col, b_row = p->b_row, b_col = p->b_col; n < p->k; n++, a += a_col, b += b_row) {
        GSP_TYPED(span_4) column[8];
        GSP_UNROLL
        for (int q = 0; q < quads; q++) {
            column[q] = GSP_TYPED(load_span_4)(true, a, top + q);
#ifdef __AVX2__
            if (columns > 1) __asm__("" : "+x"(column[q])); /* or GCC loads it again for each use */
#endif
        }
        GSP_UNROLL
        for (int v = 0; v < columns * quads; v++)
            sum[v] += column[v % quads] * b[v / quads * b_col];
    }
    scalar alpha = (scalar)job->alpha, beta = (scalar)job->beta;
    int64_t ld = p->m;
    GSP_UNROLL
    for (int v = 0; v < columns * quads; v++)
        sum[v] *= alpha;
    if (beta != 0) {
        GSP_UNROLL
        for (int v = 0; v < columns * quads; v++)
            sum[v] += beta * GSP_TYPED(load_span_4)(true, c + v / quads * ld, top + v);
    }
    GSP_UNROLL
    for (int v = 0; v < columns * quads; v++)
        memcpy(c + v / quads * ld + top[v], &sum[v], sizeof sum[v]);
}

GSP_INLINE void GSP_TYPED(multiply_item_columns)(int most_quads, int columns, const gsp_batch_job *job,
                                                 const gsp_item_product *p, const scalar *a, const scalar *b,
                                                 scalar *c) {
    for (int left = p->m, height; left > 0; left -= height, a += height, c += height) {
        /* The last tile needs a whole quad of its own. */
        height = left <= 4 * most_quads ? left : left <= 4 * most_quads + 4 ? 4 * most_quads - 4 : 4 * most_quads;
        GSP_UNROLL
        for (int quads = 1; quads <= most_quads; quads++)
            if (quads == (height + 3) / 4) GSP_TYPED(multiply_item_tile)(quads, columns, height, job, p, a, b, c);
    }
}

/* Not inlined, so that its pointers get registers. */
NOINLINE void GSP_TYPED(multiply_in_fours)(const gsp_batch_job *job, const gsp_item_product *p, const scalar *a,
                                           const scalar *b, scalar *c) {
    for (int j = 0; j + 4 <= p->n; j += 4)
        GSP_TYPED(multiply_item_columns)(3, 4, job, p, a, b + j * p->b_col, c + j * p->m);
}

/* For a transposed or very short a: three rows at a time, of which those beyond the last repeat it. */
GSP_INLINE void GSP_TYPED(multiply_item_by_scalars)(const gsp_batch_job *job, const gsp_item_product *p,
                                                    const scalar *a, const scalar *b, scalar *c) {
    enum {
        ROWS = 3
    };
    scalar alpha = (scalar)job->alpha, beta = (scalar)job->beta;
    for (int64_t top = 0; top < p->m; top += ROWS)
        for (int64_t j = 0; j < p->n; j++) {
            scalar sum[ROWS] = {0};
            for (int64_t n = 0; n < p->k; n++) {
                GSP_UNROLL
                for (int i = 0; i < ROWS; i++)
                    sum[i] += a[gsp_min(top + i, p->m - 1) * p->a_row + n * p->a_col] * b[n * p->b_row + j * p->b_col];
            }
            GSP_UNROLL
            for (int i = 0; i < ROWS; i++)
                if (top + i < p->m) GSP_TYPED(gsp_store)(c + top + i + j * p->m, sum[i], alpha, beta);
        }
}

GSP_INLINE void GSP_TYPED(multiply_item)(const gsp_batch_job *job, int64_t item) {
    gsp_item_product p = gsp_product_of_item(job, item);
    const scalar *a = (const scalar *)job->a.values + job->a.offsets[item],
                 *b = (const scalar *)job->b.values + job->b.offsets[item];
    scalar *c = (scalar *)job->c.values + job->c.offsets[item];
    if (p.a_row != 1 || p.m < 4) {
        GSP_TYPED(multiply_item_by_scalars)(job, &p, a, b, c);
        return;
    }
    if (p.n >= 4) GSP_TYPED(multiply_in_fours)(job, &p, a, b, c);
    for (int j = p.n / 4 * 4; j < p.n; j++)
        GSP_TYPED(multiply_item_columns)(8, 1, job, &p, a, b + j * p.b_col, c + j * p.m);
}

/* Square items of one small size times vectors, as in block Jacobi. Returns the first item that is not such. */
GSP_INLINE int64_t GSP_TYPED(multiply_alike_items)(int size, const gsp_batch_job *job, int64_t item, int64_t end) {
    const scalar *a = (const scalar *)job->a.values + job->a.offsets[item], alpha = (scalar)job->alpha,
                 beta = (scalar)job->beta;
    const scalar *x = (const scalar *)job->b.values + job->b.offsets[item];
    scalar *y = (scalar *)job->c.values + job->c.offsets[item];
    const int32_t shape[] = {size, size}, *shapes = job->a.shapes;
    for (; item < end && memcmp(shapes + 2 * item, shape, sizeof shape) == 0;
         item++, a += size * size, x += size, y += size) {
        scalar sum[GSP_SMALL_BLOCK] = {0};
        GSP_UNROLL
        for (int e = 0; e < size * size; e++)
            sum[e % size] += a[e] * x[e / size];
        GSP_UNROLL
        for (int i = 0; i < size; i++)
            GSP_TYPED(gsp_store)(y + i, sum[i], alpha, beta);
    }
    return item;
}

NOINLINE void GSP_TYPED(multiply_items)(const gsp_batch_job *job, int64_t item, int64_t end) {
    bool is_plain = !job->mask && !job->c.shapes && !job->transpose_a && job->alpha != 0;
    while (item < end) {
        const int32_t *shape = job->a.shapes + 2 * item;
        int64_t first = item;
        GSP_UNROLL
        for (int size = 1; size <= GSP_SMALL_BLOCK; size++)
            if (is_plain && shape[0] == size) item = GSP_TYPED(multiply_alike_items)(size, job, item, end);
        if (item > first) continue;
        if (!job->mask || job->mask[item]) GSP_TYPED(multiply_item)(job, item);
        item++;
    }
}
