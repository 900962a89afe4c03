/* The items that row_sums.h describes, for one scalar type. */

GSP_INLINE void GSP_TYPED(gsp_add_term)(gsp_row_summation how, double a, const scalar *x, gsp_row_sums *sums) {
    if (how == GSP_ROW_MEASURED) {
        double term = a * *x;
        sums->total.sum += term;
        sums->magnitude += fabs(term);
        sums->scale += fabs(a);
    } else if (how == GSP_ROW_BEYOND_FLOAT) {
        if (gsp_is_beyond_float(a)) sums->total.sum += x ? a * *x : 1;
    } else if (SCALAR_BYTES == sizeof(float)) {
        gsp_add_exactly(&sums->total, a * *x); /* a product of floats is exact in double */
    } else {
        gsp_add_product_exactly(&sums->total, a, *x);
    }
}

/* `constant` is the size of blocks that are all whole, or 0. Without x, the values beyond float are counted. */
GSP_INLINE gsp_row_sums GSP_TYPED(gsp_sum_row)(gsp_row_summation how, int constant, const gsp_finder *f, int32_t row,
                                               const scalar *x) {
    const gsp_rows *m = &f->sorted;
    const gsp_blocks *blocks = &f->slots.blocks;
    const scalar *values = (const scalar *)blocks->values;
    bool counts = how == GSP_ROW_BEYOND_FLOAT && !x;
    gsp_row_sums sums = {{0, 0}, 0, 0, 0, 0};
    if (!constant && (f->slots.format == GSP_FORMAT_DIA || f->slots.format == GSP_FORMAT_DENSE)) {
        gsp_span span = gsp_find_span(f, row, 0, f->slots.cols);
        for (int64_t k = span.begin; k < span.end; k++) {
            int32_t col = (int32_t)gsp_candidate_col(f, row, k);
            double value = values[gsp_candidate_position(f, row, col, k)];
            GSP_TYPED(gsp_add_term)(how, value, counts ? NULL : x + col, &sums);
            if (col == row) sums.diagonal += fabs(value);
        }
        sums.terms = span.end - span.begin;
        return sums;
    }
    int32_t size = constant ? constant : blocks->size, block_row = row / size, i = row - block_row * size;
    int64_t col_stride = constant == 1 ? 1 : blocks->col_stride, begin = m->ptr[block_row], end = m->ptr[block_row + 1];
    const scalar *diagonal = NULL;
    for (int64_t k = begin; k < end; k++) {
        const scalar *line = values + (m->source ? m->source[k] : k) * size * size + i * blocks->row_stride;
        int64_t left = (int64_t)m->index[k] * size, width = constant ? constant : gsp_min(size, f->slots.cols - left);
        for (int64_t j = 0; j < width; j++)
            GSP_TYPED(gsp_add_term)(how, line[j * col_stride], counts ? NULL : x + left + j, &sums);
        diagonal = m->index[k] == block_row ? line : diagonal;
    }
    if (how == GSP_ROW_MEASURED && diagonal) sums.diagonal = fabs((double)diagonal[i * col_stride]);
    sums.terms = (end - begin) * size;
    return sums;
}

/* The last step is compensated too: in a residual b - A x, it is the one that cancels. */
GSP_OWN_REGISTERS double GSP_TYPED(gsp_compensated_row)(const gsp_finder *f, int32_t row, double alpha, const scalar *x,
                                                        double beta, const scalar *y) {
    gsp_total sum = GSP_TYPED(gsp_sum_row)(GSP_ROW_COMPENSATED, 0, f, row, x).total, result = {0, 0};
    gsp_add_product_exactly(&result, alpha, sum.sum);
    result.error += alpha * sum.error;
    if (beta != 0) gsp_add_product_exactly(&result, beta, y[row]);
    return gsp_total_value(result);
}

GSP_INLINE void GSP_TYPED(multiply_compensated)(const multiply_compensated_args *a, int64_t row) {
    const gsp_product *p = &a->product;
    scalar *y = (scalar *)p->y;
    y[row] =
        (scalar)GSP_TYPED(gsp_compensated_row)(&a->matrix, (int32_t)row, p->alpha, (const scalar *)p->x, p->beta, y);
}

GSP_INLINE void GSP_TYPED(finish_ragged_row)(const finish_ragged_row_args *a, int64_t row) {
    const gsp_product *p = &a->product;
    for (int c = 0; c < p->columns; c++) {
        scalar sum = ((const scalar *)a->sums)[row + c * (int64_t)a->matrix.sorted.rows * a->matrix.slots.blocks.size];
        if (sum != sum) // NOLINT(misc-redundant-expression)
            sum = (scalar)GSP_TYPED(gsp_compensated_row)(&a->matrix, (int32_t)row, 1,
                                                         (const scalar *)p->x + c * p->x_col, 0, (const scalar *)p->y);
        GSP_TYPED(gsp_store)((scalar *)p->y + row * p->y_row + c * p->y_col, sum, (scalar)p->alpha, (scalar)p->beta);
    }
}

GSP_INLINE void GSP_TYPED(mark_unrounded_rows)(const mark_unrounded_rows_args *a, int64_t item) {
    int64_t end = a->flags[0] ? gsp_min((item + 1) * a->per_item, a->matrix.slots.rows) : 0;
    for (int64_t row = item * a->per_item; row < end; row++)
        a->flags[1 + row] =
            GSP_TYPED(gsp_sum_row)(GSP_ROW_BEYOND_FLOAT, 0, &a->matrix, (int32_t)row, NULL).total.sum > 0;
}

GSP_INLINE void GSP_TYPED(add_unrounded_values)(const add_unrounded_values_args *a, int64_t item) {
    int64_t end = a->flags[0] ? gsp_min((item + 1) * a->per_item, a->matrix.slots.rows) : 0;
    const scalar *x = (const scalar *)a->product.x;
    for (int64_t row = item * a->per_item; row < end; row++)
        if (a->flags[1 + row])
            ((scalar *)a->product.y)[row] +=
                (scalar)(a->product.alpha *
                         GSP_TYPED(gsp_sum_row)(GSP_ROW_BEYOND_FLOAT, 0, &a->matrix, (int32_t)row, x).total.sum);
}

GSP_INLINE void GSP_TYPED(gsp_store_measures)(const gsp_row_measures *to, int64_t row, double magnitude, double scale,
                                              bool is_boundary) {
    ((scalar *)to->magnitudes)[row] = (scalar)magnitude;
    ((scalar *)to->weights)[row] = scale >= SCALAR_LIMIT(MIN) ? (scalar)(1 / scale) : 0;
    ((scalar *)to->interior_b)[row] = is_boundary ? 0 : ((const scalar *)to->b)[row];
}

GSP_INLINE void GSP_TYPED(gsp_finish_measuring)(const measure_row_args *a, int64_t row, gsp_row_sums sums) {
    const scalar *b = (const scalar *)a->measures.b;
    GSP_TYPED(gsp_store_measures)
    (&a->measures, row, sums.magnitude, sums.scale, sums.diagonal > (1 - GSP_BOUNDARY_COUPLING) * sums.scale);
    if (!a->defect) return;
    double defect = sums.total.sum - b[row], error = (double)sums.terms * (DBL_EPSILON / 2) * sums.magnitude;
    if (error > GSP_RESIDUAL_ERROR / 2 * fabs(defect))
        defect = GSP_TYPED(gsp_compensated_row)(&a->matrix, (int32_t)row, 1, (const scalar *)a->x, -1, b);
    ((scalar *)a->defect)[row] = (scalar)defect;
}

GSP_INLINE void GSP_TYPED(measure_row)(const measure_row_args *a, int64_t row) {
    GSP_TYPED(gsp_finish_measuring)
    (a, row, GSP_TYPED(gsp_sum_row)(GSP_ROW_MEASURED, 0, &a->matrix, (int32_t)row, (const scalar *)a->x));
}

GSP_INLINE void GSP_TYPED(make_probe)(const make_probe_args *a, int64_t i) {
    ((scalar *)a->to)[i] = (scalar)gsp_probe_element(a->probe, i) * (a->x ? ((const scalar *)a->x)[i] : 1);
}

GSP_INLINE void GSP_TYPED(scale_exactly)(const scale_exactly_args *a, int64_t i) {
    scalar x = ((const scalar *)a->x)[i], high = (scalar)a->factor * x;
    ((scalar *)a->high)[i] = high;
    ((scalar *)a->low)[i] = (scalar)fma(a->factor, (double)x, -(double)high);
}

/* A boundary row gives each probe's element back, times the same number. */
GSP_INLINE void GSP_TYPED(measure_probed_row)(const measure_probed_row_args *a, int64_t i) {
    double first = ((const scalar *)a->plain[0])[i], second = ((const scalar *)a->plain[1])[i];
    double diagonal = first / gsp_probe_element(0, i);
    bool is_boundary = fabs(second / gsp_probe_element(1, i) - diagonal) < GSP_BOUNDARY_COUPLING * fabs(diagonal);
    double magnitude =
        fabs((double)((const scalar *)a->times_x[0])[i]) + fabs((double)((const scalar *)a->times_x[1])[i]);
    GSP_TYPED(gsp_store_measures)
    (&a->measures, i, magnitude, is_boundary ? fabs(diagonal) : fabs(first) + fabs(second), is_boundary);
}
