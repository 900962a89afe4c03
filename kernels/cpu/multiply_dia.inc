/* y = alpha op(A) x + beta y on DIA with a row_factor of 1. Along one diagonal, y[t] gains
 * values[t + value_shift] * x[t + x_shift], so a tile of y stays in the cache while every diagonal passes over it. */

static void GSP_TYPED(multiply_dia)(const void *args, gsp_share share) {
    enum {
        TILE = 2048 / SCALAR_BYTES
    };
    const multiply_diagonals_args a = *(const multiply_diagonals_args *)args;
    scalar alpha = (scalar)a.product.alpha, beta = (scalar)a.product.beta, sum[TILE];
    int64_t length = a.transposed ? a.dia.cols : a.dia.rows, col_end = gsp_diagonals_col_end(&a.dia);
    int64_t y_end = a.transposed ? col_end : a.dia.rows, x_end = a.transposed ? a.dia.rows : col_end;
    gsp_range tiles = gsp_share_of(share, gsp_divide_up(length, TILE));
    for (int64_t n = tiles.begin * a.product.columns; n < tiles.end * a.product.columns; n++) {
        int64_t top = n / a.product.columns * TILE;
        gsp_product column = GSP_TYPED(gsp_product_column)(&a.product, (int)(n % a.product.columns));
        const scalar *x = column.x;
        scalar *y = column.y;
        memset(sum, 0, sizeof sum);
        for (int64_t d = 0; d < a.dia.count; d++) {
            int64_t x_shift = a.transposed ? -(int64_t)a.dia.offsets[d] : a.dia.offsets[d];
            int64_t value_shift = d * a.dia.stride + (a.transposed == a.dia.column_aligned ? 0 : x_shift);
            int64_t end = gsp_min(gsp_min(top + TILE, y_end), x_end - x_shift);
            for (int64_t t = gsp_max(top, -x_shift); t < end; t++)
                sum[t - top] += ((const scalar *)a.values)[t + value_shift] * x[t + x_shift];
        }
        for (int64_t t = top; t < gsp_min(top + TILE, length); t++)
            GSP_TYPED(gsp_store)(y + t, sum[t - top], alpha, beta);
    }
}
