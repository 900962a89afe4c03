/* The public Matrix Market test files of the optional data folder. */
#include "support/sample.h"

static void check_verdict(char *line) {
    char name[256];
    snprintf(name, sizeof name, "format/%s", strsep(&line, "\t"));
    const char *verdict = strsep(&line, "\t");
    gsp_matrix *matrix;
    if (strcmp(verdict, "complex") == 0) {
        FAILS(gsp_matrix_read(context, data_path(name), NULL, &matrix), GSP_ERROR_UNSUPPORTED,
              "complex values are not supported");
    } else if (strcmp(verdict, "refuse") == 0) {
        assert_int_not_equal(gsp_matrix_read(context, data_path(name), NULL, &matrix), GSP_OK);
    } else {
        OK(gsp_matrix_read(context, data_path(name), NULL, &matrix));
        sample s = download_sample(matrix);
        gsp_matrix_destroy(matrix);
        assert_int_equal(s.rows, strtol(line, &line, 10));
        assert_int_equal(s.cols, strtol(line, &line, 10));
        double *expected = NEW(double, s.rows *s.cols);
        while (*line == '\t' || *line == ';') {
            long i = strtol(line + 1, &line, 10) - 1, j = strtol(line, &line, 10) - 1;
            expected[i + j * s.rows] = strtod(line, &line);
        }
        SAME(dense_of(&s, GSP_NORMAL), expected, s.rows * s.cols);
    }
}

static void public_test_files_get_their_verdicts(void **state) {
    FILE *verdicts = fopen(data_path("format/EXPECTED.tsv"), "r");
    char line[8192];
    int files = 0;
    assert_true(verdicts && fgets(line, sizeof line, verdicts));
    for (; fgets(line, sizeof line, verdicts); files++)
        check_verdict(line);
    fclose(verdicts);
    assert_true(files > 50);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(public_test_files_get_their_verdicts)};
    return RUN_TESTS(tests);
}
