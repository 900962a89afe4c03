/* Writing Matrix Market. */
#include "support/sample.h"

#include <float.h>
#include <glob.h>
#include <locale.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *text_of(const char *path) {
    char *text = NEW(char, 4096);
    FILE *file = fopen(path, "rb");
    assert_true(file && fread(text, 1, 4095, file) > 0 && fclose(file) == 0);
    return text;
}

static void every_format_reads_back(void **state) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        seed_random(seed);
        sample s = random_sample((gsp_format)(GSP_FORMAT_CSR + seed % 5), (gsp_type)(seed / 5 % 2));
        for (int64_t k = 0; k < s.value_count; k++)
            s.values[k] = round(s.values[k] * 64) / 8;
        const char *path = scratch_path(seed % 3 ? "out.mtx" : "out.mtx.gz");
        gsp_matrix *matrix = upload(&s), *read;
        OK(gsp_matrix_write(matrix, path));
        assert_int_equal((unsigned char)text_of(path)[0], seed % 3 ? '%' : 0x1f);
        OK(gsp_matrix_read(context, path, &(gsp_read_options){.type = s.type}, &read));
        sample back = download_sample(read);
        assert_true(back.rows == s.rows && back.cols == s.cols);
        assert_int_equal(back.block, s.rows % s.block || s.cols % s.block ? 1 : s.block);
        SAME(dense_of(&back, GSP_NORMAL), dense_of(&s, GSP_NORMAL), s.rows * s.cols);
        gsp_matrix_destroy(matrix);
        gsp_matrix_destroy(read);
    }
}

static void numbers_are_spelt_as_printf_does(void **state) {
    enum {
        NUMBERS = 20000
    };
    double *values = NEW(double, NUMBERS);
    for (int i = 0; i < NUMBERS; i++) {
        char brief[32];
        int power = (int)(i % 4 ? random_below(40) - 20 : random_below(600) - 300);
        snprintf(brief, sizeof brief, "%.*fe%d", (int)random_below(15), 10 * random_value(), power);
        values[i] = strtod(brief, NULL) / (i % 2 ? 3 : 1);
    }
    OK(gsp_dense_write(context, gsp_host_vector(values, NUMBERS), scratch_path("spelt.mtx")));
    FILE *file = fopen(scratch_path("spelt.mtx"), "r");
    char line[64], expected[64];
    assert_true(file && fgets(line, sizeof line, file) && fgets(line, sizeof line, file));
    for (int i = 0; i < NUMBERS; i++) {
        snprintf(expected, sizeof expected, "%.15g\n", values[i]);
        if (strtod(expected, NULL) != values[i]) snprintf(expected, sizeof expected, "%.17g\n", values[i]);
        assert_true(fgets(line, sizeof line, file) && strtod(line, NULL) == values[i]);
        if (fabs(values[i]) < 1e9 || fabs(values[i]) > 1e25) assert_string_equal(line, expected); /* else ties occur */
    }
    fclose(file);
}

static void digits_give_back_the_same_bits(void **state) {
    enum {
        NUMBERS = 5000
    };
    double *values = NEW(double, NUMBERS);
    for (gsp_type type = GSP_DOUBLE; type <= GSP_FLOAT; type++) {
        bool wide = type == GSP_DOUBLE;
        const double special[] = {
            -0.0, NAN, INFINITY, -INFINITY, wide ? DBL_MAX : FLT_MAX, wide ? DBL_TRUE_MIN : FLT_TRUE_MIN, 0.1};
        for (int i = 0; i < NUMBERS; i++)
            values[i] = i < COUNT(special) ? special[i]
                                           : ldexp(random_value() / 7,
                                                   (int)(wide ? random_below(2000) - 1000 : random_below(260) - 135));
        gsp_dense written = to_device(values, NUMBERS, type), read;
        OK(gsp_dense_write(context, written, scratch_path("digits.mtx")));
        OK(gsp_dense_read(context, scratch_path("digits.mtx"), &(gsp_read_options){.type = type}, GSP_HOST, &read));
        SAME(from_view(read), from_view(written), NUMBERS);
        assert_true(signbit(from_view(read)[0]));
        assert_non_null(strstr(text_of(scratch_path("digits.mtx")), "\n0.1\n"));
        gsp_dense_destroy(&read);
    }
}

/* Turkish has a decimal comma, and an I whose lower case is not i. */
static void the_programs_locale_does_not_matter(void **state) {
    if (!setlocale(LC_ALL, "tr_TR.UTF-8")) {
        assert_null(getenv("GSP_TEST_NO_SKIP"));
        SKIP("the locale tr_TR.UTF-8 is missing");
    }
    const char *path = scratch_path("locale.mtx");
    FILE *file = fopen(path, "w");
    fputs("%%MATRIXMARKET MATRIX COORDINATE REAL GENERAL\n1 2 2\n1 1 0.5\n1 2 0.12345678901234567890\n", file);
    fclose(file);
    gsp_matrix *matrix;
    OK(gsp_matrix_read(context, path, NULL, &matrix));
    OK(gsp_matrix_write(matrix, path));
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");
    assert_string_equal(text_of(path),
                        "%%MatrixMarket matrix coordinate real general\n1 2 2\n1 1 0.5\n1 2 0.12345678901234568\n");
    gsp_matrix_destroy(matrix);
}

static void a_failed_write_keeps_the_old_file(void **state) {
    const char *path = scratch_path("kept.mtx");
    gsp_dense small = to_host((double[]){7}, 1, GSP_DOUBLE), large = to_host(random_vector(50000), 50000, GSP_DOUBLE);
    OK(gsp_dense_write(context, small, path));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, usual.rlim_max});
    gsp_status over_old = gsp_dense_write(context, large, path),
               fresh = gsp_dense_write(context, large, scratch_path("fresh.mtx.gz"));
    setrlimit(RLIMIT_FSIZE, &usual);
    FAILS(over_old, GSP_ERROR_FILE, "File too large");
    FAILS(fresh, GSP_ERROR_FILE, "File too large");
    assert_string_equal(text_of(path), "%%MatrixMarket matrix array real general\n1 1\n7\n");
    assert_int_not_equal(access(scratch_path("fresh.mtx.gz"), F_OK), 0);
    glob_t leftovers;
    assert_int_equal(glob(scratch_path(".gsp*"), 0, NULL, &leftovers), GLOB_NOMATCH);
    FAILS(gsp_dense_write(context, small, "/dev/full"), GSP_ERROR_FILE, "No space left");
    FAILS(gsp_dense_write(context, small, scratch_path("absent/out.mtx")), GSP_ERROR_FILE, "No such file");
    FAILS(gsp_dense_write(context, small, scratch_path(".")), GSP_ERROR_FILE, "Is a directory");
}

static void links_and_permissions_survive(void **state) {
    const char *target = scratch_path("target.mtx"), *link = scratch_path("link.mtx");
    struct stat info;
    assert_int_equal(symlink("target.mtx", link), 0);
    OK(gsp_dense_write(context, to_host((double[]){1}, 1, GSP_DOUBLE), link));
    assert_int_equal(chmod(target, 0640), 0);
    OK(gsp_dense_write(context, to_host((double[]){2}, 1, GSP_DOUBLE), link));
    assert_true(lstat(link, &info) == 0 && S_ISLNK(info.st_mode));
    assert_true(stat(target, &info) == 0 && (info.st_mode & 0777) == 0640);
    assert_non_null(strstr(text_of(target), "1 1\n2\n"));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_reads_back),           cmocka_unit_test(numbers_are_spelt_as_printf_does),
        cmocka_unit_test(digits_give_back_the_same_bits),    cmocka_unit_test(the_programs_locale_does_not_matter),
        cmocka_unit_test(a_failed_write_keeps_the_old_file), cmocka_unit_test(links_and_permissions_survive),
    };
    return RUN_TESTS(tests);
}
