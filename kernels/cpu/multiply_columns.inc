/* Y = alpha op(A) X + beta Y for 2 to 8 columns, on compressed rows. Each value of A is multiplied by four columns of a
 * row of X at a time. Where the columns are not a multiple of four, the last four overlap the first, or repeat one. */

typedef scalar GSP_TYPED(quad) __attribute__((vector_size(4 * SCALAR_BYTES)));

GSP_INLINE GSP_TYPED(quad) GSP_TYPED(load_quad)(bool adjacent, const scalar *from, const int64_t at[4]) {
    GSP_TYPED(quad) q;
    if (!adjacent) return (GSP_TYPED(quad)){from[at[0]], from[at[1]], from[at[2]], from[at[3]]};
    memcpy(&q, from + at[0], sizeof q);
    return q;
}

/* `height` rows of block row i from `top`, in `quads` quads. at[q] are the offsets of quad q's columns in a row of X.
 */
GSP_INLINE void GSP_TYPED(multiply_row_of_columns)(int height, int quads, bool adjacent, const gsp_stored_task *t,
                                                   int64_t size, int64_t i, int64_t top, const int64_t at[2][4]) {
    const gsp_rows *m = &t->rows;
    const gsp_product *p = &t->product;
    GSP_TYPED(quad) sum[4][2];
    GSP_UNROLL
    for (int n = 0; n < height * quads; n++)
        sum[n / quads][n % quads] = (GSP_TYPED(quad)){0};
    for (int64_t k = m->ptr[i], end = m->ptr[i + 1]; k < end; k++) {
        const scalar *a = (const scalar *)t->blocks.values + (m->source ? m->source[k] : k) * size * size +
                          top * t->blocks.row_stride;
        const scalar *x = (const scalar *)p->x + m->index[k] * size * p->x_row;
        for (int64_t j = 0; j < size; j++, a += t->blocks.col_stride, x += p->x_row) {
            GSP_UNROLL
            for (int n = 0; n < height * quads; n++)
                sum[n / quads][n % quads] +=
                    a[n / quads * t->blocks.row_stride] * GSP_TYPED(load_quad)(adjacent, x, at[n % quads]);
        }
    }
    scalar alpha = (scalar)p->alpha, beta = (scalar)p->beta;
    GSP_UNROLL
    for (int r = 0; r < height; r++) {
        scalar *y = (scalar *)p->y + (i * size + top + r) * p->y_row;
        if (adjacent) {
            GSP_UNROLL
            for (int q = 0; q < quads; q++)
                sum[r][q] =
                    beta == 0 ? alpha * sum[r][q] : alpha * sum[r][q] + beta * GSP_TYPED(load_quad)(true, y, at[q]);
            GSP_UNROLL
            for (int q = 0; q < quads; q++)
                memcpy(y + at[q][0], &sum[r][q], sizeof sum[r][q]);
            continue;
        }
        GSP_UNROLL
        for (int c = 0; c < 4 * quads; c++)
            if (c < p->columns) GSP_TYPED(gsp_store)(y + c * p->y_col, sum[r][c / 4][c % 4], alpha, beta);
    }
}

/* Scalar entries as stored, times adjacent columns. Rows are short, so all that can stay in a register does. */
GSP_INLINE void GSP_TYPED(multiply_scalars_across)(int quads, const gsp_stored_task *t, gsp_range rows) {
    const int32_t *ptr = t->rows.ptr, *index = t->rows.index;
    const scalar *a = t->blocks.values, *x = t->product.x, alpha = (scalar)t->product.alpha,
                 beta = (scalar)t->product.beta;
    const int64_t x_row = t->product.x_row, y_row = t->product.y_row, first[4] = {0},
                  last[4] = {t->product.columns - 4};
    scalar *y = (scalar *)t->product.y + rows.begin * y_row;
    for (int64_t i = rows.begin, k = ptr[i]; i < rows.end; i++, y += y_row) {
        GSP_TYPED(quad) sum[4][2]; /* several, so that additions overlap */
        GSP_UNROLL
        for (int n = 0; n < 8; n++)
            sum[n / 2][n % 2] = (GSP_TYPED(quad)){0};
        int64_t end = ptr[i + 1];
        for (; k + 4 <= end; k += 4) {
            GSP_UNROLL
            for (int n = 0; n < 4 * quads; n++)
                sum[n / quads][n % quads] +=
                    a[k + n / quads] *
                    GSP_TYPED(load_quad)(true, x + index[k + n / quads] * x_row, n % quads ? last : first);
        }
        GSP_UNROLL
        for (int n = 0; n < 3; n++) {
            if (k == end) break;
            sum[n][0] += a[k] * GSP_TYPED(load_quad)(true, x + index[k] * x_row, first);
            if (quads == 2) sum[n][1] += a[k] * GSP_TYPED(load_quad)(true, x + index[k] * x_row, last);
            k++;
        }
        GSP_TYPED(quad) left = alpha * (sum[0][0] + sum[1][0] + (sum[2][0] + sum[3][0]));
        GSP_TYPED(quad) right = alpha * (sum[0][1] + sum[1][1] + (sum[2][1] + sum[3][1]));
        if (beta != 0) {
            left += beta * GSP_TYPED(load_quad)(true, y, first);
            right += beta * GSP_TYPED(load_quad)(true, y, last);
        }
        memcpy(y, &left, sizeof left);
        if (quads == 2) memcpy(y + last[0], &right, sizeof right);
    }
}

GSP_INLINE void GSP_TYPED(multiply_rows_of_columns)(int quads, bool adjacent, const gsp_stored_task *t,
                                                    gsp_range rows) {
    int64_t at[2][4], size = t->blocks.size, columns = t->product.columns;
    if (adjacent && size == 1 && !t->rows.source) {
        GSP_TYPED(multiply_scalars_across)(quads, t, rows);
        return;
    }
    for (int c = 0; c < 8; c++)
        at[c / 4][c % 4] = adjacent ? (c < 4 ? 0 : columns - 4) : gsp_min(c, columns - 1) * t->product.x_col;
    int largest_constant = adjacent ? 4 : 1;
    GSP_UNROLL
    for (int constant = 1; constant <= largest_constant; constant++)
        for (int64_t i = rows.begin; i < rows.end && size == constant; i++)
            GSP_TYPED(multiply_row_of_columns)(constant, quads, adjacent, t, constant, i, 0, (const int64_t(*)[4])at);
    for (int64_t i = rows.begin; i < rows.end && size > largest_constant; i++)
        for (int64_t top = 0; top < size; top += 4) {
            GSP_UNROLL
            for (int height = 1; height <= 4; height++)
                if (height == gsp_min(size - top, 4)) GSP_TYPED(multiply_row_of_columns)
            (height, quads, adjacent, t, size, i, top, (const int64_t(*)[4])at);
        }
}

static void GSP_TYPED(multiply_columns)(const void *args, gsp_share share) {
    const gsp_stored_task t = *(const gsp_stored_task *)args;
    gsp_range rows = share_of_rows(share, &t.rows);
    bool adjacent = t.product.x_col == 1 && t.product.y_col == 1 && t.product.columns >= 4;
    GSP_UNROLL
    for (int kind = 0; kind < 4; kind++)
        if (kind == 2 * adjacent + (t.product.columns > 4))
            GSP_TYPED(multiply_rows_of_columns)(1 + kind % 2, kind / 2, &t, rows);
}
