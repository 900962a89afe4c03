/* Y = alpha op(A) X + beta Y for 2 to 8 columns: picks the kernel of multiply_spans.inc. */

#define SPAN 4
#define SPANNED(name) GSP_TYPED(name##_4)
#include "cpu/multiply_spans.inc"
#undef SPAN
#undef SPANNED

#if WIDTH >= 8
#define SPAN 8
#define SPANNED(name) GSP_TYPED(name##_8)
#include "cpu/multiply_spans.inc"
#undef SPAN
#undef SPANNED

NOINLINE void GSP_TYPED(multiply_eight_columns)(gsp_stored_task t, gsp_range rows) {
    GSP_TYPED(multiply_rows_of_columns_8)(1, true, &t, rows);
}
#endif

static void GSP_TYPED(multiply_columns)(const void *args, gsp_share share) {
    const gsp_stored_task t = *(const gsp_stored_task *)args;
    gsp_range rows = share_of_rows(share, &t.rows);
    bool adjacent = t.product.x_col == 1 && t.product.y_col == 1 && t.product.columns >= 4;
#if WIDTH >= 8
    if (adjacent && t.product.columns == 8) {
        GSP_TYPED(multiply_eight_columns)(t, rows);
        return;
    }
#endif
    GSP_UNROLL
    for (int kind = 0; kind < 4; kind++)
        if (kind == 2 * adjacent + (t.product.columns > 4))
            GSP_TYPED(multiply_rows_of_columns_4)(1 + kind % 2, kind / 2, &t, rows);
}

static void GSP_TYPED(multiply_packed_by_row)(const gsp_packed_task *task, gsp_range slices) {
#if WIDTH >= 8
    if (task->product->columns == 8) {
        GSP_TYPED(multiply_by_row_8)(task, slices);
        return;
    }
#endif
    GSP_TYPED(multiply_by_row_4)(task, slices);
}
