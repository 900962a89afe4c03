/* files_cholmod FILE: reads a Matrix Market file with CHOLMOD, and writes it to FILE.out. */
#include "survey.h"

#include <stdio.h>
#include <suitesparse/cholmod.h>

static cholmod_common common;
static cholmod_sparse *matrix;

static void read_file(void *path) {
    FILE *file = fopen(path, "r");
    bench_require(file, path);
    cholmod_free_sparse(&matrix, &common);
    matrix = cholmod_read_sparse(file, &common);
    bench_require(matrix && fclose(file) == 0, path);
}

static void write_file(void *path) {
    FILE *file = fopen(path, "w");
    bench_require(file && cholmod_write_sparse(file, matrix, NULL, NULL, &common) >= 0 && fclose(file) == 0, path);
}

int main(int argc, char **argv) {
    char output[4096];
    bench_require(argc == 2 && cholmod_start(&common), "usage: files_cholmod FILE");
    snprintf(output, sizeof output, "%s.out", argv[1]);
    if (survey_wants("reading")) bench_report("CHOLMOD", "reading", bench_time(read_file, NULL, argv[1]));
    if (!matrix || !survey_wants("writing") || matrix->nzmax > 1000000) return 0; /* that would take minutes */
    bench_report("CHOLMOD", "writing", bench_time(write_file, NULL, output));
}
