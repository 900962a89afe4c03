/* blocks_rocsparse columns PROBLEM COLUMNS, or band ROWS DIAGONALS TERMS: rocSPARSE's csrmm or bsrmm, and its SDDMM. */
#include "cases.h"
#include "vendor.h"

#include <cstring>
#include <rocsparse/rocsparse.h>

static double *random_on_device(int64_t count) {
    return to_device(bench_random(count), count);
}

/* X by row is X^T by column. These routines write Y by column only. */
static void measure_columns(rocsparse_handle handle, const bench_problem &p, int columns) {
    const auto plain = rocsparse_operation_none;
    bench_matrix m = to_device(p.declares_blocks ? p.bsr : p.csr);
    double *x = random_on_device(int64_t{p.csr.cols} * columns), *y = random_on_device(int64_t{p.csr.rows} * columns);
    rocsparse_mat_descr general;
    must(rocsparse_create_mat_descr(&general));
    for (rocsparse_operation op : {plain, rocsparse_operation_transpose}) {
        int ld = op == plain ? p.csr.cols : columns;
        measure_call("rocSPARSE", op == plain ? "by column" : "by row", [&] {
            must(m.block == 1
                     ? rocsparse_dcsrmm(handle, plain, op, m.rows, columns, m.cols, m.count, &one, general, m.values,
                                        m.ptr, m.col, x, ld, &zero, y, p.csr.rows)
                     : rocsparse_dbsrmm(handle, rocsparse_direction_row, plain, op, m.rows, columns, m.cols, m.count,
                                        &one, general, m.values, m.ptr, m.col, m.block, x, ld, &zero, y, p.csr.rows));
        });
    }
}

static void measure_band(rocsparse_handle handle, int rows, int diagonals, int terms) {
    const auto type = rocsparse_datatype_f64_r;
    const auto plain = rocsparse_operation_none;
    bench_matrix m = to_device(bench_make_band(rows, diagonals));
    rocsparse_spmat_descr c;
    must(rocsparse_create_csr_descr(&c, rows, rows, m.count, m.ptr, m.col, m.values, rocsparse_indextype_i32,
                                    rocsparse_indextype_i32, rocsparse_index_base_zero, type));
    for (bool by_row : {false, true}) {
        rocsparse_dnmat_descr a, b; /* b is B^T, so it has the other order */
        int ld = by_row ? terms : rows;
        size_t bytes;
        must(rocsparse_create_dnmat_descr(&a, rows, terms, ld, random_on_device(int64_t{rows} * terms), type,
                                          by_row ? rocsparse_order_row : rocsparse_order_column));
        must(rocsparse_create_dnmat_descr(&b, terms, rows, ld, random_on_device(int64_t{rows} * terms), type,
                                          by_row ? rocsparse_order_column : rocsparse_order_row));
        must(rocsparse_sddmm_buffer_size(handle, plain, plain, &one, a, b, &zero, c, type, rocsparse_sddmm_alg_default,
                                         &bytes));
        void *buffer = to_device<char>(nullptr, bytes);
        must(rocsparse_sddmm_preprocess(handle, plain, plain, &one, a, b, &zero, c, type, rocsparse_sddmm_alg_default,
                                        buffer));
        measure_call("rocSPARSE", by_row ? "by row" : "by column", [&] {
            must(
                rocsparse_sddmm(handle, plain, plain, &one, a, b, &zero, c, type, rocsparse_sddmm_alg_default, buffer));
        });
    }
}

int main(int argc, char **argv) {
    rocsparse_handle handle;
    int last = bench_number(argc, argv, argc > 3 ? argc - 1 : argc);
    must(rocsparse_create_handle(&handle));
    if (strcmp(argv[1], "columns") == 0)
        measure_columns(handle, bench_load(argv[2]), last);
    else
        measure_band(handle, bench_number(argc, argv, 2), bench_number(argc, argv, 3), last);
}
