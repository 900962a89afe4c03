/* bench_problem SOURCE OUTPUT [RHS]: makes the file that the other programs read, with a right-hand side from the file
 * RHS or, for "random", of random numbers. SOURCE is a Matrix Market file, or a name from generators.h. */
#include "generators.h"
#include "library.h"

#include <string.h>

static gsp_matrix *make_source(gsp_context *context, const char *source) {
    gsp_matrix *matrix;
    bench_matrix m = bench_generate(source);
    if (m.block) return upload(context, &m);
    must(gsp_matrix_read(context, source, NULL, &matrix));
    return matrix;
}

/* The converted matrix lives until the program ends. */
static bench_matrix in_blocks_of(gsp_matrix *matrix, int32_t block) {
    gsp_matrix *converted;
    gsp_matrix_info info;
    gsp_matrix_arrays arrays;
    must(gsp_matrix_convert(
        matrix, &(gsp_conversion){.format = GSP_FORMAT_BSR, .block_size = block, .block_order = GSP_ROW_MAJOR},
        &converted));
    must(gsp_matrix_get_info(converted, &info));
    must(gsp_matrix_get_arrays(converted, &arrays));
    return (bench_matrix){block,
                          (int32_t)info.block_rows,
                          (int32_t)info.block_cols,
                          (int32_t)info.count,
                          (int32_t *)arrays.row_ptr,
                          (int32_t *)arrays.col_index,
                          arrays.values.data};
}

static double *make_rhs(gsp_context *context, const char *source, int64_t rows) {
    gsp_dense rhs;
    if (strcmp(source, "random") == 0) return bench_random(rows);
    must(gsp_dense_read(context, source, NULL, GSP_HOST, &rhs));
    bench_require(rhs.rows == rows, "the right-hand side does not fit the matrix");
    return rhs.data;
}

int main(int argc, char **argv) {
    bench_require(argc == 3 || argc == 4, "usage: bench_problem SOURCE OUTPUT [RHS]");
    gsp_context *context;
    gsp_matrix_info info;
    gsp_survey survey;
    must(gsp_context_create("cpu", &context));
    gsp_matrix *matrix = make_source(context, argv[1]);
    must(gsp_matrix_get_info(matrix, &info));
    bench_problem problem = {.csr = in_blocks_of(matrix, 1), .declares_blocks = info.block_size > 1};
    int32_t block = info.block_size;
    if (block == 1) must(gsp_matrix_survey(matrix, &survey)), block = survey.natural_block_size;
    if (block > 1 && info.rows % block == 0 && info.cols % block == 0) problem.bsr = in_blocks_of(matrix, block);
    if (argc == 4) problem.rhs = make_rhs(context, argv[3], info.rows);
    bench_save(&problem, argv[2]);
    bench_report("problem", "values", problem.csr.count);
    bench_report("problem", "declares blocks", problem.declares_blocks);
}
