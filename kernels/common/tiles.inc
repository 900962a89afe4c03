/* Stores element (i, j) of a b^T on the k-th of the sorted diagonals. */
GSP_INLINE void GSP_TYPED(gsp_store_on_diagonal)(const gsp_tile_product *p, int64_t k, int64_t i, scalar dot) {
    int32_t offset = p->sorted.index[k];
    scalar *c = (scalar *)p->values + (gsp_diagonal_origin(&p->dia, p->sorted.source[k], offset) + i);
    GSP_TYPED(gsp_store)(c, k > 0 && p->sorted.index[k - 1] == offset ? 0 : dot, (scalar)p->alpha, (scalar)p->beta);
}

GSP_INLINE void GSP_TYPED(sum_diagonal_part)(const sum_diagonal_part_args *a, int64_t item) {
    int64_t d = item / a->parts, part = item % a->parts, offset = a->dia.offsets[d];
    gsp_span rows = gsp_diagonal_rows(&a->dia, offset);
    int64_t length = gsp_divide_up(rows.end - rows.begin, a->parts), origin = gsp_diagonal_origin(&a->dia, d, offset);
    int64_t i = rows.begin + part * length;
    double sum = 0;
    for (int64_t end = gsp_min(i + length, rows.end); i < end; i++)
        sum += ((const scalar *)a->values)[origin + i];
    a->sums[item] = sum;
}

GSP_INLINE void GSP_TYPED(average_diagonal)(const average_diagonal_args *a, int64_t d) {
    gsp_span rows = gsp_diagonal_rows(&a->dia, a->dia.offsets[d]);
    double sum = 0;
    for (int64_t part = 0; part < a->parts; part++)
        sum += a->sums[d * a->parts + part];
    ((scalar *)a->means)[d] = (scalar)(sum / (double)gsp_max(rows.end - rows.begin, 1));
}
