/* Reading Matrix Market. In the texts below, "/" stands for a line break. */
#include "support/sample.h"

#include <unistd.h>
#include <zlib.h>

#define GENERAL "%%MatrixMarket matrix coordinate real general/"

static const char *file_of_bytes(const char *bytes, size_t size) {
    const char *path = scratch_path("input.mtx");
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

static const char *file_of(const char *text) {
    char *bytes =
        strcpy(NEW(char, (int64_t)strlen(text) + 1), text); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    for (char *slash = bytes; (slash = strchr(slash, '/'));)
        *slash = '\n';
    return file_of_bytes(bytes, strlen(bytes));
}

static sample read_sample(const char *path, const gsp_read_options *options) {
    gsp_matrix *matrix;
    OK(gsp_matrix_read(context, path, options, &matrix));
    sample s = download_sample(matrix);
    gsp_matrix_destroy(matrix);
    return s;
}

/* By row. */
static double *table_of(const char *text) {
    sample s = read_sample(file_of(text), NULL);
    return dense_of(&s, GSP_TRANSPOSE);
}

static void every_field_and_symmetry(void **state) {
    EQUAL(table_of("%%MatrixMarket matrix coordinate real symmetric/2 2 3/1 1 1/2 1 2/2 2 3/"), 1, 2, 2, 3);
    EQUAL(table_of("%%MatrixMarket matrix coordinate real symmetric/2 2 2/1 1 1/1 2 2/"), 1, 2, 2, 0);
    EQUAL(table_of("%%MatrixMarket matrix coordinate integer skew-symmetric/2 2 1/2 1 7/"), 0, -7, 7, 0);
    EQUAL(table_of("%%MatrixMarket matrix coordinate double hermitian/2 2 1/2 1 7/"), 0, 7, 7, 0);
    EQUAL(table_of("%%MatrixMarket matrix coordinate pattern symmetric/2 2 2/2 1/2 2/"), 0, 1, 1, 1);
    EQUAL(table_of("%%MatrixMarket matrix array real general/2 3/1/2/3/4/5/6/"), 1, 3, 5, 2, 4, 6);
    EQUAL(table_of("%%MatrixMarket matrix array integer symmetric/2 2/1/2/3/"), 1, 2, 2, 3);
    EQUAL(table_of("%%MatrixMarket matrix array real skew-symmetric/3 3/1/2/3/"), 0, -1, -2, 1, 0, -3, 2, 3, 0);
    EQUAL(table_of("%%MatrixMarket vector array real general/2/8/9/"), 8, 9);
    EQUAL(table_of("%%MatrixMarket vector coordinate real general/3 3/3 1/1 5/3 2/"), 5, 0, 3);
    assert_int_equal(read_sample(file_of(GENERAL "0 0 0/"), NULL).rows, 0);
}

static void files_as_people_save_them(void **state) {
    static const char *const texts[] = {
        GENERAL "2 2 2/1 1 0.5/2 1 -1500/",
        GENERAL "2 2 2/1 1 0.5/2 1 -1500",
        "%%MatrixMarket matrix coordinate real general\r/2 2 2\r/1 1 0.5\r/2 1 -1500\r/",
        "%%MatrixMarket matrix coordinate real general\r2 2 2\r1 1 0.5\r2 1 -1500\r",
        "\xef\xbb\xbf" GENERAL "% caf\xe9/2 2 2/1 1 0.5/2 1 -1500/\x1a",
        "/ %%matrixmarket MATRIX Coordinate Real General //%//  2 2 2//\t1\t1\t.5\t/% between/   2 1 -1500. % note///",
        GENERAL "2 2 2/1 1 5.0D-01/2 1 -1.5d+03/",
        GENERAL "2 2 2/+1 01 +5E-1/2 1 -0.15000000000000000000000000000D+004/",
        GENERAL "2 2 2/1 1 0.5+000/2 1 -1.5+003/",
    };
    for (int64_t i = 0; i < COUNT(texts); i++)
        EQUAL(table_of(texts[i]), 0.5, 0, -1500, 0);
}

static void broken_files_get_their_line_and_cause(void **state) {
    static const struct {
        const char *text;
        gsp_status status;
        const char *message;
    } cases[] = {
        {"", GSP_ERROR_SYNTAX, ":1: the file is empty"},
        {"1 1 1/", GSP_ERROR_SYNTAX, ":1: not a Matrix Market file"},
        {"\xff\xfe%", GSP_ERROR_SYNTAX, "UTF-16"},
        {"%%MatrixMarket matrix coordinate complex general/", GSP_ERROR_UNSUPPORTED,
         ":1: complex values are not supported"},
        {"%%MatrixMarket matrix coordinate real/", GSP_ERROR_SYNTAX, "lacks its symmetry"},
        {"%%MatrixMarket matrix sparse real general/", GSP_ERROR_SYNTAX, "format is \"sparse\""},
        {"%%MatrixMarket matrix array pattern general/1 1/", GSP_ERROR_SYNTAX, "cannot be a pattern"},
        {GENERAL "% only a comment/", GSP_ERROR_SYNTAX, ":2: the file ends before its sizes"},
        {GENERAL "2 x 1/", GSP_ERROR_SYNTAX, ":2: the number of columns is \"x\""},
        {GENERAL "2 2/", GSP_ERROR_SYNTAX, ":2: the number of entries is missing"},
        {GENERAL "-2 2 1/", GSP_ERROR_SYNTAX, "negative"},
        {GENERAL "2 2 2147483648/", GSP_ERROR_LIMIT, ":2: the number of entries is 2147483648"},
        {GENERAL "99999999999999999999999 2 1/", GSP_ERROR_LIMIT, "beyond the limit"},
        {GENERAL "2000000000 2000000000 2000000000/1 1 1/", GSP_ERROR_SYNTAX, "ends after 1 of the 2000000000"},
        {"%%MatrixMarket matrix array real general/2000000000 2000000000/1/", GSP_ERROR_SYNTAX, "ends after 1 of"},
        {GENERAL "2 2 1/3 1 1/", GSP_ERROR_SYNTAX, ":3: the row is 3, outside the range 1 to 2"},
        {GENERAL "2 2 1\r/\r/1 0 1\r/", GSP_ERROR_SYNTAX, ":4: the column is 0"},
        {GENERAL "2 2 1/1.5 1 1/", GSP_ERROR_SYNTAX, "not a whole number"},
        {GENERAL "2 2 1/1 1/", GSP_ERROR_SYNTAX, ":3: the value is missing"},
        {GENERAL "2 2 1/1 1 0,5/", GSP_ERROR_SYNTAX, "decimal point"},
        {GENERAL "2 2 1/1 1 1e/", GSP_ERROR_SYNTAX, "not a number"},
        {GENERAL "2 2 1/1 1 1-2/", GSP_ERROR_SYNTAX, "not a number"},
        {GENERAL "2 2 1/1 1 \x1b[2J/", GSP_ERROR_SYNTAX, "\"?[2J\""},
        {GENERAL "2 2 1/1 1 1e999/", GSP_ERROR_LIMIT, "too large for a double"},
        {GENERAL "2 2 1/1 1 1 2/", GSP_ERROR_SYNTAX, "unexpected \"2\" after the value"},
        {GENERAL "2 2 1/1 1 1/2 2 1/", GSP_ERROR_SYNTAX, ":4: more entries than the 1 declared"},
        {"%%MatrixMarket matrix coordinate real symmetric/2 3 1/", GSP_ERROR_SYNTAX, "must be square"},
        {"%%MatrixMarket matrix coordinate real symmetric/2 2 2/2 1 1/1 2 1/", GSP_ERROR_SYNTAX,
         ":4: entries lie on both sides"},
        {"%%MatrixMarket matrix coordinate real skew-symmetric/2 2 1/1 1 1/", GSP_ERROR_SYNTAX,
         "zeros on its diagonal"},
    };
    gsp_matrix *matrix;
    for (int64_t i = 0; i < COUNT(cases); i++) {
        FAILS(gsp_matrix_read(context, file_of(cases[i].text), NULL, &matrix), cases[i].status, cases[i].message);
        assert_non_null(strstr(gsp_last_error(), "input.mtx"));
        assert_null(matrix);
    }
    gsp_read_options as_float = {.type = GSP_FLOAT};
    FAILS(gsp_matrix_read(context, file_of(GENERAL "1 1 1/1 1 1e39/"), &as_float, &matrix), GSP_ERROR_LIMIT,
          "too large for a float");
    FAILS(gsp_matrix_read(context, scratch_path("absent"), NULL, &matrix), GSP_ERROR_FILE, "No such file");
    FAILS(gsp_matrix_read(context, scratch_path("."), NULL, &matrix), GSP_ERROR_FILE, "Is a directory");
    FAILS(gsp_matrix_read(context, "/dev/zero", NULL, &matrix), GSP_ERROR_SYNTAX, "NUL byte");
    FAILS(gsp_matrix_read(context, file_of_bytes(memset(NEW(char, 3 << 20), '%', 3 << 20), 3 << 20), NULL, &matrix),
          GSP_ERROR_LIMIT, ":1: the line is longer");
}

static void numbers_round_as_the_c_library_does(void **state) {
    enum {
        NUMBERS = 20000,
        WIDTH = 40
    };
    char *text = NEW(char, (int64_t)NUMBERS *WIDTH),
         *end = text + sprintf(text, "%%%%MatrixMarket vector array real general\n%d\n", NUMBERS);
    double *expected[2] = {NEW(double, NUMBERS), NEW(double, NUMBERS)};
    for (int i = 0; i < NUMBERS; i++) {
        const char *number = end;
        double value = random_value() / 3 * pow(10, (double)(random_below(70) - 35));
        /* Every other one lies next to the middle between two floats, where rounding twice goes wrong. */
        if (i % 2) value = ((double)(float)value + nextafterf((float)value, 0)) / 2;
        end += sprintf(end, "%.*e\n", i % 2 ? 14 : (int)random_below(20), value);
        expected[GSP_DOUBLE][i] = strtod(number, NULL);
        expected[GSP_FLOAT][i] = strtof(number, NULL);
    }
    const char *path = file_of_bytes(text, (size_t)(end - text));
    for (gsp_type type = GSP_DOUBLE; type <= GSP_FLOAT; type++) {
        gsp_dense vector;
        OK(gsp_dense_read(context, path, &(gsp_read_options){.type = type}, GSP_DEVICE, &vector));
        SAME(from_view(vector), expected[type], NUMBERS);
        gsp_dense_destroy(&vector);
    }
}

static void the_format_follows_the_file_and_the_options(void **state) {
    const char *path = file_of(GENERAL "% ISTL_STRUCT blocked 2 2/4 4 2/1 2 5/4 3 6/");
    sample s = read_sample(path, NULL);
    assert_true(s.format == GSP_FORMAT_BSR && s.block == 2);
    EQUAL(s.values, 0, 5, 0, 0, 0, 0, 6, 0);
    EQUAL(read_sample(path, &(gsp_read_options){.block_order = GSP_COLUMN_MAJOR}).values, 0, 0, 5, 0, 0, 6, 0, 0);
    assert_int_equal(read_sample(path, &(gsp_read_options){.block_size = 3}).block, 3);
    assert_int_equal(read_sample(path, &(gsp_read_options){.format = GSP_FORMAT_COO}).count, 2);
    path = file_of(GENERAL "2 2 4/1 1 1/1 2 1/2 1 1/2 2 1/");
    assert_int_equal(read_sample(path, NULL).format, GSP_FORMAT_CSR);
    assert_int_equal(read_sample(path, &(gsp_read_options){.format = GSP_FORMAT_BSR}).block, 2);
    assert_int_equal(read_sample(file_of(GENERAL "2147483647 2147483647 1/9 9 1/"), NULL).format, GSP_FORMAT_COO);

    gsp_dense vector;
    OK(gsp_dense_read(context, file_of(GENERAL "% ISTL_STRUCT blocked 3 1/3 1 1/2 1 4/"), NULL, GSP_HOST, &vector));
    EQUAL(vector.data, 0, 4, 0);
    gsp_dense_destroy(&vector);
}

static void note_progress(double fraction, void *user) {
    double *seen = user;
    assert_true(fraction > seen[0] && fraction <= 1);
    seen[0] = fraction;
    seen[1]++;
}

/* Long enough that lines straddle the reader's buffer. */
static void a_long_gzipped_file_in_reverse_order(void **state) {
    enum {
        N = 100000
    };
    const char *path = scratch_path("no extension; 100% 'odd' name");
    gzFile file = gzopen(path, "wb1");
    gzprintf(file, "%%%%MatrixMarket matrix coordinate integer general\r\n%d %d %d\r\n", N, N, N);
    for (int i = N; i > 0; i--)
        gzprintf(file, "%d %d %d\r\n", i, i, i);
    assert_int_equal(gzclose(file), Z_OK);
    double seen[2] = {0};
    sample s = read_sample(path, &(gsp_read_options){.progress = note_progress, .user = seen});
    EQUAL(seen, 1, 2);
    for (int i = 0; i < N; i++)
        assert_true(s.col[i] == i && s.values[i] == i + 1);
    gsp_matrix *matrix;
    assert_int_equal(truncate(path, 200000), 0);
    FAILS(gsp_matrix_read(context, path, NULL, &matrix), GSP_ERROR_FILE, "cut off");
}

/* Threads parse apart, so each fault is planted far from the start, with another behind it. */
static void the_first_fault_of_a_long_file_is_the_one_reported(void **state) {
    enum {
        N = 150000
    };
    static const struct {
        int declared;
        const char *line, *ending, *message;
    } cases[] = {
        {N, "2 1 x", "\n", ":100003: the value is \"x\""},
        {N, "1 2 1", "\r\n", ":100003: entries lie on both sides"},
        {100000, "2 1 1", "\r", ":100003: more entries than the 100000"},
    };
    for (int64_t i = 0; i < COUNT(cases); i++) {
        char *text = NEW(char, 16L * N), *end = text;
        end += sprintf(end, "%%%%MatrixMarket matrix coordinate real symmetric\n2 2 %d\n", cases[i].declared);
        for (int k = 0; k < N; k++)
            end += sprintf(end, "%s%s",
                           k == 0        ? "2 1 1"
                           : k == 100000 ? cases[i].line
                           : k == 120000 ? "?"
                                         : "1 1 0.25",
                           cases[i].ending);
        gsp_matrix *matrix;
        FAILS(gsp_matrix_read(context, file_of_bytes(text, (size_t)(end - text)), NULL, &matrix), GSP_ERROR_SYNTAX,
              cases[i].message);
    }
}

static void long_comments_may_lie_between_the_shortest_lines(void **state) {
    enum {
        N = 500000,
        COMMENT = (1 << 20) - 1
    };
    char *text = NEW(char, 2L * N + 3L * COMMENT + 100), *end = text;
    end += sprintf(end, "%%%%MatrixMarket vector array integer general\n%d\n", N);
    for (int k = 0; k < N; k++) {
        if (k % 200000 == 0) end = stpcpy((char *)memset(end, '%', COMMENT) + COMMENT, "\r\n");
        end += sprintf(end, "%d\n", k % 10);
    }
    gsp_dense vector;
    OK(gsp_dense_read(context, file_of_bytes(text, (size_t)(end - text)), NULL, GSP_HOST, &vector));
    for (int k = 0; k < N; k++)
        assert_true(((const double *)vector.data)[k] == k % 10);
    gsp_dense_destroy(&vector);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_and_symmetry),
        cmocka_unit_test(files_as_people_save_them),
        cmocka_unit_test(broken_files_get_their_line_and_cause),
        cmocka_unit_test(numbers_round_as_the_c_library_does),
        cmocka_unit_test(the_format_follows_the_file_and_the_options),
        cmocka_unit_test(a_long_gzipped_file_in_reverse_order),
        cmocka_unit_test(the_first_fault_of_a_long_file_is_the_one_reported),
        cmocka_unit_test(long_comments_may_lie_between_the_shortest_lines),
    };
    return RUN_TESTS(tests);
}
