/* What a sample means, in extended precision. */
#include "support/sample.h"

#include <float.h>
#include <inttypes.h>

/* Where value k belongs. `block_row` follows the row pointers as k grows. */
static entry locate(const sample *s, int64_t k, int64_t *block_row) {
    if (s->format == GSP_FORMAT_DENSE)
        return s->order == GSP_ROW_MAJOR ? (entry){k / s->cols, k % s->cols, 0} : (entry){k % s->rows, k / s->rows, 0};
    if (s->format == GSP_FORMAT_DIA) {
        int64_t offset = s->offsets[k / s->stride], at = k % s->stride;
        return s->column_aligned ? (entry){at - offset, at, 0} : (entry){at, at / s->row_factor + offset, 0};
    }
    int64_t b = s->block, block = k / (b * b), slow = k % (b * b) / b, fast = k % b;
    while (s->ptr && s->ptr[*block_row + 1] <= block)
        ++*block_row;
    int64_t top = (s->ptr ? *block_row : s->row[block]) * b, left = s->col[block] * b;
    return s->order == GSP_ROW_MAJOR ? (entry){top + slow, left + fast, 0} : (entry){top + fast, left + slow, 0};
}

void spoil_padding(sample *s) {
    for (int64_t k = 0, block_row = 0; k < s->value_count && s->format == GSP_FORMAT_BSR; k++) {
        entry e = locate(s, k, &block_row);
        if (e.row >= s->rows || e.col >= s->cols) s->values[k] = k % 3 ? NAN : INFINITY;
    }
}

entry *list_entries(const sample *s, gsp_op op, int64_t *count) {
    entry *entries = NEW(entry, s->value_count);
    *count = 0;
    for (int64_t k = 0, block_row = 0; k < s->value_count; k++) {
        entry e = locate(s, k, &block_row);
        if (e.row < 0 || e.row >= s->rows || e.col < 0 || e.col >= s->cols) continue;
        entries[(*count)++] =
            op == GSP_NORMAL ? (entry){e.row, e.col, s->values[k]} : (entry){e.col, e.row, s->values[k]};
    }
    return entries;
}

double *dense_of(const sample *s, gsp_op op) {
    int64_t count, height = op == GSP_NORMAL ? s->rows : s->cols;
    const entry *entries = list_entries(s, op, &count);
    long double *sums = NEW(long double, s->rows * s->cols);
    double *dense = NEW(double, s->rows * s->cols);
    for (int64_t k = 0; k < count; k++) {
        int64_t at = entries[k].row + entries[k].col * height;
        dense[at] = (double)(sums[at] += entries[k].value);
    }
    return dense;
}

void check_result(const sample *s, gsp_op op, double alpha, const double *x, double beta, const double *old_y,
                  const double *y) {
    typedef struct {
        long double sum, magnitude;
        int64_t terms;
    } row_sum;
    int64_t count, length = op == GSP_NORMAL ? s->rows : s->cols;
    const entry *entries = list_entries(s, op, &count);
    row_sum *rows = NEW(row_sum, length);
    for (int64_t k = 0; k < count && alpha != 0; k++) {
        long double term = (long double)alpha * entries[k].value * x[entries[k].col];
        row_sum *row = &rows[entries[k].row];
        *row = (row_sum){row->sum + term, row->magnitude + fabsl(term), row->terms + 1};
    }
    for (int64_t i = 0; i < length; i++) {
        long double kept = beta == 0 ? 0 : (long double)beta * old_y[i], expected = rows[i].sum + kept;
        long double bound = (rows[i].terms + 4) * (rows[i].magnitude + fabsl(kept)) *
                            (s->type == GSP_FLOAT ? FLT_EPSILON : DBL_EPSILON) / 2;
        if (!(fabsl(y[i] - expected) <= bound))
            fail_msg("%s%s, %" PRId64 " x %" PRId64 ", block %d, seed %" PRIu64 ": y[%" PRId64 "] is %.17g, not %.17Lg",
                     gsp_format_name(s->format), op == GSP_NORMAL ? "" : " transposed", s->rows, s->cols, s->block,
                     current_random_seed(), i, y[i], expected);
    }
}

void check_product(gsp_matrix *matrix, const sample *s, gsp_op op, double alpha, double beta) {
    int64_t x_length = op == GSP_NORMAL ? s->cols : s->rows, y_length = op == GSP_NORMAL ? s->rows : s->cols;
    double *x = random_vector(x_length), *old_y = random_vector(y_length);
    for (int64_t i = 0; i < y_length && beta == 0; i++)
        old_y[i] = NAN;
    gsp_dense y = to_device(old_y, y_length, s->type);
    OK(gsp_spmv(matrix, op, alpha, to_device(x, x_length, s->type), beta, y));
    check_result(s, op, alpha, x, beta, old_y, from_view(y));
}

double *reference_product(int64_t m, int64_t n, int64_t k, double alpha, const double *a, const double *b, double beta,
                          const double *c) {
    double *result = NEW(double, m *n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++) {
            long double sum = 0;
            for (int64_t p = 0; p < k; p++)
                sum += (long double)a[i + p * m] * b[p + j * k];
            result[i + j * m] = (double)(alpha * sum + (beta == 0 ? 0 : beta * c[i + j * m]));
        }
    return result;
}

double *transposed(const double *a, int64_t rows, int64_t cols) {
    double *result = NEW(double, rows *cols);
    for (int64_t k = 0; k < rows * cols; k++)
        result[k / rows + k % rows * cols] = a[k];
    return result;
}

double *dense_of_matrix(gsp_matrix *matrix) {
    sample s = download_sample(matrix);
    return dense_of(&s, GSP_NORMAL);
}
