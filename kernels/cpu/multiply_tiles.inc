/* c = beta c + alpha a b^T on the entries of a DIA matrix. A thread takes strips of rows, which are rows of tiles, and
 * walks each diagonal across a whole strip, so that no vector is cut at a tile's edge. */

/* With a and b by column and a row_factor of 1, rows i, i + 1, ... of a diagonal meet consecutive rows of both. This
 * takes 2 * WIDTH rows of `count` diagonals from the k-th, which share their loads of a. */
GSP_INLINE void GSP_TYPED(multiply_along_diagonals)(int count, const gsp_tile_product *p, int64_t k, int64_t i) {
    vector sum[4][2] = {{{0}}};
    const scalar *a = (const scalar *)p->a.data + i, *b = (const scalar *)p->b.data + (i + p->sorted.index[k]);
    int64_t shift[4];
    GSP_UNROLL
    for (int d = 0; d < count; d++)
        shift[d] = (int64_t)p->sorted.index[k + d] - p->sorted.index[k];
    for (int64_t n = 0; n < p->a.cols; n++, a += p->a.col_stride, b += p->b.col_stride) {
        GSP_UNROLL
        for (int v = 0; v < 2 * count; v++)
            sum[v / 2][v % 2] += GSP_TYPED(load)(a + v % 2 * WIDTH) * GSP_TYPED(load)(b + shift[v / 2] + v % 2 * WIDTH);
    }
    GSP_UNROLL
    for (int v = 0; v < 2 * count; v++) {
        int64_t d = k + v / 2, offset = p->sorted.index[d];
        scalar *c =
            (scalar *)p->values + (gsp_diagonal_origin(&p->dia, p->sorted.source[d], offset) + i + v % 2 * WIDTH);
        bool repeats = d > 0 && p->sorted.index[d - 1] == offset;
        GSP_TYPED(store_product)(c, repeats ? (vector){0} : sum[v / 2][v % 2], (scalar)p->alpha, (scalar)p->beta);
    }
}

GSP_INLINE void GSP_TYPED(multiply_by_dots)(const gsp_tile_product *p, int64_t k, int64_t begin, int64_t end) {
    gsp_span rows = gsp_diagonal_rows(&p->dia, p->sorted.index[k]);
    int64_t whole = p->a.col_stride == 1 && p->b.col_stride == 1 ? p->a.cols / WIDTH * WIDTH : 0;
    for (int64_t i = gsp_max(begin, rows.begin); i < gsp_min(end, rows.end); i++) {
        int64_t j = (p->dia.row_factor == 1 ? i : i / p->dia.row_factor) + p->sorted.index[k], n = 0;
        const scalar *a = (const scalar *)p->a.data + i * p->a.row_stride,
                     *b = (const scalar *)p->b.data + j * p->b.row_stride;
        vector sum[PARTS] = {{0}};
        for (; n < whole; n += WIDTH)
            sum[0] += GSP_TYPED(load)(a + n) * GSP_TYPED(load)(b + n);
        scalar dot = GSP_TYPED(sum_of_line)(sum);
        for (; n < p->a.cols; n++)
            dot += a[n * p->a.col_stride] * b[n * p->b.col_stride];
        GSP_TYPED(gsp_store_on_diagonal)(p, k, i, dot);
    }
}

static void GSP_TYPED(multiply_tiles)(const void *args, gsp_share share) {
    enum {
        STRIP = 4 * GSP_DIA_TILE_SIZE,
        TOGETHER = 4
    };
    const gsp_tile_product p = *(const gsp_tile_product *)args;
    bool along = p.dia.row_factor == 1 && p.a.row_stride == 1 && p.b.row_stride == 1;
    int64_t col_end = gsp_diagonals_col_end(&p.dia);
    gsp_range strips = gsp_share_of(share, gsp_divide_up(p.dia.rows, STRIP));
    for (int64_t top = strips.begin * STRIP; top < strips.end * STRIP; top += STRIP)
        for (int64_t k = 0, count; k < p.sorted.count; k += count) {
            count = p.sorted.count - k >= TOGETHER ? TOGETHER : 1;
            bool inside = top + STRIP <= p.dia.rows && top + p.sorted.index[k] >= 0 &&
                          top + STRIP + p.sorted.index[k + count - 1] <= col_end;
            for (int64_t i = top; along && inside && i < top + STRIP; i += 2 * WIDTH)
                if (count == 1)
                    GSP_TYPED(multiply_along_diagonals)(1, &p, k, i);
                else
                    GSP_TYPED(multiply_along_diagonals)(TOGETHER, &p, k, i);
            for (int64_t d = k; !(along && inside) && d < k + count; d++)
                GSP_TYPED(multiply_by_dots)(&p, d, top, top + STRIP);
        }
}
