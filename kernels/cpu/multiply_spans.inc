/* Y = alpha op(A) X + beta Y, where each value of A is multiplied by a span of SPAN columns of a row of X at a time: on
 * compressed rows, and on slices of scalars that are not pieces. Where the columns are not a multiple of four, the last
 * four overlap the first, or repeat one. A span of eight is only for eight adjacent columns. */

typedef scalar SPANNED(span) __attribute__((vector_size(SPAN * SCALAR_BYTES)));

GSP_INLINE SPANNED(span) SPANNED(load_span)(bool adjacent, const scalar *from, const int64_t at[4]) {
    SPANNED(span) q;
    if (!adjacent) return (SPANNED(span)){from[at[0]], from[at[1]], from[at[2]], from[at[3]]};
    memcpy(&q, from + at[0], sizeof q);
    return q;
}

/* `height` rows of block row i from `top`, in `spans` spans. at[q] are the offsets of span q's columns in a row of X.
 */
GSP_INLINE void SPANNED(multiply_row_of_columns)(int height, int spans, bool adjacent, const gsp_stored_task *t,
                                                 int64_t size, int64_t i, int64_t top, const int64_t at[2][4]) {
    const gsp_rows *m = &t->rows;
    const gsp_product *p = &t->product;
    SPANNED(span) sum[4][2];
    GSP_UNROLL
    for (int n = 0; n < height * spans; n++)
        sum[n / spans][n % spans] = (SPANNED(span)){0};
    for (int64_t k = m->ptr[i], end = m->ptr[i + 1]; k < end; k++) {
        const scalar *a = (const scalar *)t->blocks.values + (m->source ? m->source[k] : k) * size * size +
                          top * t->blocks.row_stride;
        for (int e = 0; e < height * height && height > 1 && !m->source; e += LANES)
            gsp_prefetch_next_lines(a + e);
        const scalar *x = (const scalar *)p->x + m->index[k] * size * p->x_row;
        for (int64_t j = 0; j < size; j++, a += t->blocks.col_stride, x += p->x_row) {
            GSP_UNROLL
            for (int n = 0; n < height * spans; n++)
                sum[n / spans][n % spans] +=
                    a[n / spans * t->blocks.row_stride] * SPANNED(load_span)(adjacent, x, at[n % spans]);
        }
    }
    scalar alpha = (scalar)p->alpha, beta = (scalar)p->beta;
    GSP_UNROLL
    for (int r = 0; r < height; r++) {
        scalar *y = (scalar *)p->y + (i * size + top + r) * p->y_row;
        if (adjacent) {
            GSP_UNROLL
            for (int q = 0; q < spans; q++)
                sum[r][q] =
                    beta == 0 ? alpha * sum[r][q] : alpha * sum[r][q] + beta * SPANNED(load_span)(true, y, at[q]);
            GSP_UNROLL
            for (int q = 0; q < spans; q++)
                memcpy(y + at[q][0], &sum[r][q], sizeof sum[r][q]);
            continue;
        }
        GSP_UNROLL
        for (int c = 0; c < 4 * spans; c++)
            if (c < p->columns) GSP_TYPED(gsp_store)(y + c * p->y_col, sum[r][c / 4][c % 4], alpha, beta);
    }
}

/* Scalar entries as stored, times adjacent columns. Rows are short, so all that can stay in a register does. */
GSP_INLINE void SPANNED(multiply_scalars_across)(int spans, const gsp_stored_task *t, gsp_range rows) {
    const int32_t *ptr = t->rows.ptr, *index = t->rows.index;
    const scalar *a = t->blocks.values, *x = t->product.x, alpha = (scalar)t->product.alpha,
                 beta = (scalar)t->product.beta;
    const int64_t x_row = t->product.x_row, y_row = t->product.y_row, first[4] = {0},
                  last[4] = {t->product.columns - SPAN};
    scalar *y = (scalar *)t->product.y + rows.begin * y_row;
    for (int64_t i = rows.begin, k = ptr[i]; i < rows.end; i++, y += y_row) {
        SPANNED(span) sum[4][2]; /* several, so that additions overlap */
        GSP_UNROLL
        for (int n = 0; n < 8; n++)
            sum[n / 2][n % 2] = (SPANNED(span)){0};
        int64_t end = ptr[i + 1];
        for (; k + 4 <= end; k += 4) {
            GSP_UNROLL
            for (int n = 0; n < 4 * spans; n++)
                sum[n / spans][n % spans] +=
                    a[k + n / spans] *
                    SPANNED(load_span)(true, x + index[k + n / spans] * x_row, n % spans ? last : first);
        }
        GSP_UNROLL
        for (int n = 0; n < 3; n++) {
            if (k == end) break;
            sum[n][0] += a[k] * SPANNED(load_span)(true, x + index[k] * x_row, first);
            if (spans == 2) sum[n][1] += a[k] * SPANNED(load_span)(true, x + index[k] * x_row, last);
            k++;
        }
        SPANNED(span) left = alpha * (sum[0][0] + sum[1][0] + (sum[2][0] + sum[3][0]));
        SPANNED(span) right = alpha * (sum[0][1] + sum[1][1] + (sum[2][1] + sum[3][1]));
        if (beta != 0) {
            left += beta * SPANNED(load_span)(true, y, first);
            right += beta * SPANNED(load_span)(true, y, last);
        }
        memcpy(y, &left, sizeof left);
        if (spans == 2) memcpy(y + last[0], &right, sizeof right);
    }
}

GSP_INLINE void SPANNED(multiply_rows_of_columns)(int spans, bool adjacent, const gsp_stored_task *t, gsp_range rows) {
    int64_t at[2][4], size = t->blocks.size, columns = t->product.columns;
    if (adjacent && size == 1 && !t->rows.source) {
        SPANNED(multiply_scalars_across)(spans, t, rows);
        return;
    }
    for (int c = 0; c < 8; c++)
        at[c / 4][c % 4] = adjacent ? (c < 4 ? 0 : columns - SPAN) : gsp_min(c, columns - 1) * t->product.x_col;
    int largest_constant = adjacent ? 4 : 1;
    GSP_UNROLL
    for (int constant = 1; constant <= largest_constant; constant++)
        for (int64_t i = rows.begin; i < rows.end && size == constant; i++)
            SPANNED(multiply_row_of_columns)(constant, spans, adjacent, t, constant, i, 0, (const int64_t(*)[4])at);
    for (int64_t i = rows.begin; i < rows.end && size > largest_constant; i++)
        for (int64_t top = 0; top < size; top += 4) {
            GSP_UNROLL
            for (int height = 1; height <= 4; height++)
                if (height == gsp_min(size - top, 4)) SPANNED(multiply_row_of_columns)
            (height, spans, adjacent, t, size, i, top, (const int64_t(*)[4])at);
        }
}

/* A `careful` sum takes nothing from x for a zero. Any other stores nothing and returns false if a sum is NaN. */
GSP_INLINE bool SPANNED(multiply_slice_by_row)(int32_t kind, bool careful, const gsp_packed *p, int64_t s,
                                               const gsp_product *product, int first) {
    gsp_slice slice = p->slices.slice[s];
    const uint32_t *words = p->slices.words + slice.word + gsp_lead_words(kind, LANES);
    const int64_t x_row = product->x_row, y_row = product->y_row, adjacent[4] = {0};
    const scalar *values = (const scalar *)p->values + (size_t)slice.step * LANES,
                 *x = (const scalar *)product->x + first + (kind == 0 ? slice.column : 0) * x_row;
    SPANNED(span) sum[LANES], all = {0};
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
                sum[lane] += values[lane] * SPANNED(load_span)(true, x + j * x_row, adjacent);
        }
        gsp_prefetch_next_lines(values);
        values += LANES;
        words += gsp_step_words(kind, LANES);
    }
    GSP_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        all += sum[lane];
    scalar total = 0;
    GSP_UNROLL
    for (int c = 0; c < SPAN; c += 2)
        total += all[c] + all[c + 1];
    if (!careful && __builtin_expect(isnan(total), 0)) return false;
    scalar alpha = (scalar)product->alpha, beta = (scalar)product->beta,
           *y = (scalar *)product->y + slice.row * y_row + first;
    const gsp_half_word *distance = (const gsp_half_word *)(p->slices.words + slice.word);
    GSP_UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        if (kind != GSP_SLICE_DIAGONAL && distance[lane] == GSP_NO_ROW) break;
        scalar *to = y + (kind == GSP_SLICE_DIAGONAL ? lane : distance[lane]) * y_row;
        SPANNED(span) result = alpha * sum[lane];
        if (beta != 0) result += beta * SPANNED(load_span)(true, to, adjacent);
        memcpy(to, &result, sizeof result);
    }
    return true;
}

/* Cold, and so compiled for size. */
NOINLINE __attribute__((cold)) void SPANNED(redo_slice_by_row)(int32_t kind, const gsp_packed_task *task, int64_t s,
                                                               int first) {
    SPANNED(multiply_slice_by_row)(kind, true, task->packed, s, task->product, first);
}

/* For a multiple of SPAN columns. */
NOINLINE void SPANNED(multiply_by_row)(const gsp_packed_task *task, gsp_range slices) {
    const gsp_packed p = *task->packed;
    const gsp_product product = *task->product;
    for (int64_t s = slices.begin; s < slices.end; s++)
        for (int first = 0; first < product.columns; first += SPAN) {
            int32_t own = (int32_t)gsp_min(p.slices.slice[s].column, 0);
            bool done = false;
            GSP_UNROLL
            for (int32_t kind = GSP_SLICE_DIAGONAL; kind <= 0; kind++)
                if (kind == own) done = SPANNED(multiply_slice_by_row)(kind, false, &p, s, &product, first);
            if (!done) SPANNED(redo_slice_by_row)(own, task, s, first);
        }
}
