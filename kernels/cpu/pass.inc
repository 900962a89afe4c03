/* A pass (common/pass.h). A thread takes a range of tiles, and does all of one tile while that is in its cache. */

/* `count` is a constant. `to` may be one of the vectors. */
GSP_INLINE void GSP_TYPED(add_terms)(int count, const scalar *const from[], const scalar factor[], scalar *to,
                                     int64_t begin, int64_t end) {
    const scalar *a = from[0], *b = from[1], *c = from[2], alpha = factor[0], beta = factor[1], gamma = factor[2];
#pragma omp simd
    for (int64_t i = begin; i < end; i++)
        to[i] = count == 1   ? alpha * a[i]
                : count == 2 ? alpha * a[i] + beta * b[i]
                             : alpha * a[i] + beta * b[i] + gamma * c[i];
}

GSP_INLINE void GSP_TYPED(update_tile)(const gsp_pass *p, const gsp_update *update, int64_t begin, int64_t end) {
    const scalar *from[GSP_PASS_TERMS] = {0};
    scalar factor[GSP_PASS_TERMS] = {0}, *to = update->to;
    int count = 0;
    for (; count < GSP_PASS_TERMS && update->terms[count].of; count++) {
        from[count] = update->terms[count].of;
        factor[count] = (scalar)gsp_coefficient(&update->terms[count], p->sums[update->terms[count].divisor]);
    }
    switch (count) {
        BLOCK_CASE(1, GSP_TYPED(add_terms), from, factor, to, begin, end)
        BLOCK_CASE(2, GSP_TYPED(add_terms), from, factor, to, begin, end)
        BLOCK_CASE(3, GSP_TYPED(add_terms), from, factor, to, begin, end)
    default:
        memset(to + begin, 0, (size_t)(end - begin) * sizeof *to);
    }
}

GSP_INLINE void GSP_TYPED(remove_basis)(const gsp_pass *p, int64_t begin, int64_t end) {
    for (int k = 0; k < p->basis_size; k += 2) {
        const scalar *v = (const scalar *)p->basis + k * p->stride;
        bool pair = k + 1 < p->basis_size;
        const scalar *from[] = {p->updates[0].to, v, pair ? v + p->stride : v};
        scalar factor[] = {1, (scalar)-p->sums[p->removed + k], pair ? (scalar)-p->sums[p->removed + k + 1] : 0};
        GSP_TYPED(add_terms)(3, from, factor, p->updates[0].to, begin, end);
    }
}

/* `weighted` and `scaled` are constants. */
GSP_INLINE double GSP_TYPED(dot_term)(bool weighted, bool scaled, const gsp_dot *dot, int64_t i) {
    double a = ((const scalar *)dot->a)[i], b = ((const scalar *)dot->b)[i];
    if (weighted) a *= ((const scalar *)dot->weights)[i], b *= ((const scalar *)dot->weights)[i];
    return scaled ? (a * dot->factor) * (b * dot->factor) : a * b;
}

GSP_INLINE double GSP_TYPED(dot_tile)(bool weighted, bool scaled, gsp_dot dot, int64_t begin, int64_t end) {
    enum {
        CHAINS = 4 * GSP_VECTOR_BYTES / 8 /* so that no addition waits for the last */
    };
    double sum[CHAINS] = {0}, rest = 0;
    for (; begin + CHAINS <= end; begin += CHAINS) {
#pragma omp simd
        for (int n = 0; n < CHAINS; n++)
            sum[n] += GSP_TYPED(dot_term)(weighted, scaled, &dot, begin + n);
    }
    for (; begin < end; begin++)
        rest += GSP_TYPED(dot_term)(weighted, scaled, &dot, begin);
    GSP_UNROLL
    for (int n = CHAINS - 1; n > 0; n--)
        sum[n / 2] += sum[n];
    return sum[0] + rest;
}

GSP_INLINE double GSP_TYPED(any_dot_tile)(gsp_dot dot, int64_t begin, int64_t end) {
    if (!dot.weights && dot.factor == 0) return GSP_TYPED(dot_tile)(false, false, dot, begin, end);
    if (dot.factor == 0) dot.factor = 1;
    return dot.weights ? GSP_TYPED(dot_tile)(true, true, dot, begin, end)
                       : GSP_TYPED(dot_tile)(false, true, dot, begin, end);
}

static void GSP_TYPED(run_pass)(const void *args, gsp_range tiles) {
    const gsp_pass *p = args;
    int64_t count = gsp_divide_up(p->length, GSP_PASS_TILE);

    for (int64_t tile = tiles.begin; tile < tiles.end; tile++) {
        int64_t begin = tile * GSP_PASS_TILE, end = gsp_min(begin + GSP_PASS_TILE, p->length);
        for (int u = 0; u < GSP_PASS_UPDATES && p->updates[u].to; u++) {
            GSP_TYPED(update_tile)(p, &p->updates[u], begin, end);
            if (u == 0 && p->removed) GSP_TYPED(remove_basis)(p, begin, end);
        }
        for (int n = 0; n < p->dot_count; n++) {
            gsp_dot dot = p->dots[p->projected ? 0 : n];
            if (p->projected) dot.a = (const scalar *)p->basis + n * p->stride, dot.b = p->projected;
            p->partials[n * count + tile] = GSP_TYPED(any_dot_tile)(dot, begin, gsp_min(end, p->owned));
        }
    }
}
