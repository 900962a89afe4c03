/* columns_mkl PROBLEM COLUMNS: MKL's product with several columns, in both layouts, as CSR and as BSR where it has
 * that, with and without its optimise step. A layout's name comes up several times; the least time counts. */
#include "cases.h"
#include "mkl_matrix.h"

static struct {
    sparse_matrix_t matrix;
    sparse_layout_t layout;
    int columns, rows, cols;
    double *x, *y;
} s;

static sparse_status_t try_product(void) {
    bool by_row = s.layout == SPARSE_LAYOUT_ROW_MAJOR;
    return mkl_sparse_d_mm(SPARSE_OPERATION_NON_TRANSPOSE, 1, s.matrix, general, s.layout, s.x, s.columns,
                           by_row ? s.columns : s.cols, 0, s.y, by_row ? s.columns : s.rows);
}

static void multiply(void *user) {
    (void)user;
    must(try_product());
}

int main(int argc, char **argv) {
    s.columns = bench_number(argc, argv, 2);
    bench_problem p = bench_load(argv[1]);
    s.rows = p.csr.rows;
    s.cols = p.csr.cols;
    s.x = bench_random((int64_t)s.cols * s.columns);
    s.y = bench_random((int64_t)s.rows * s.columns);
    for (int kind = 0; kind < (p.bsr.block ? 8 : 4); kind++) {
        s.layout = kind % 2 ? SPARSE_LAYOUT_ROW_MAJOR : SPARSE_LAYOUT_COLUMN_MAJOR;
        s.matrix = make_matrix(kind < 4 ? &p.csr : &p.bsr);
        if (kind / 2 % 2 && mkl_sparse_set_mm_hint(s.matrix, SPARSE_OPERATION_NON_TRANSPOSE, general, s.layout,
                                                   s.columns, 1000000) == SPARSE_STATUS_SUCCESS)
            must(mkl_sparse_optimize(s.matrix));
        if (try_product() != SPARSE_STATUS_NOT_SUPPORTED)
            bench_report("MKL", kind % 2 ? "by row" : "by column", bench_time(multiply, NULL, NULL));
        must(mkl_sparse_destroy(s.matrix));
    }
}
