/* band_graphblas ROWS DIAGONALS TERMS: GraphBLAS's masked product C<M> = A B^T, with A and B full and by row, which is
 * what its dot-product method wants. */
#include "cases.h"

#include <GraphBLAS.h>

static GrB_Matrix a, b, c, mask;

static void must(GrB_Info info) {
    bench_require(info == GrB_SUCCESS, "GraphBLAS");
}

static void multiply(void *user) {
    (void)user;
    must(GrB_mxm(c, mask, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, a, b, GrB_DESC_RST1));
    must(GrB_Matrix_wait(c, GrB_MATERIALIZE));
}

static GrB_Matrix full_matrix(int rows, int terms) {
    GrB_Matrix matrix;
    void *values = bench_random((int64_t)rows * terms);
    must(GrB_Matrix_new(&matrix, GrB_FP64, rows, terms));
    must(GxB_Matrix_pack_FullR(matrix, &values, sizeof(double) * rows * terms, false, NULL));
    return matrix;
}

int main(int argc, char **argv) {
    int rows = bench_number(argc, argv, 1), terms = bench_number(argc, argv, 3);
    bench_matrix band = bench_make_band(rows, bench_number(argc, argv, 2));
    must(GrB_init(GrB_NONBLOCKING));
    must(GrB_Matrix_new(&mask, GrB_BOOL, rows, rows));
    must(GrB_Matrix_new(&c, GrB_FP64, rows, rows));
    for (int i = 0; i < rows; i++)
        for (int k = band.ptr[i]; k < band.ptr[i + 1]; k++)
            must(GrB_Matrix_setElement_BOOL(mask, true, i, band.col[k]));
    must(GrB_Matrix_wait(mask, GrB_MATERIALIZE));
    a = full_matrix(rows, terms);
    b = full_matrix(rows, terms);
    bench_report("GraphBLAS", "by row", bench_time(multiply, NULL, NULL));
}
