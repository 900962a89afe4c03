/* Input at and beyond the limits, and the resources that a call may take. */
#include "support/sample.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* To one more gigabyte of address space. A GPU's runtime reserves that as it goes, so it gets no cap. */
static struct rlimit cap_memory(void) {
    struct rlimit before, capped;
    char line[128];
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_true(sizes && fgets(line, sizeof line, sizes) && fclose(sizes) == 0);
    assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
    capped = (struct rlimit){strtoul(line, NULL, 10) * (rlim_t)getpagesize() + (1 << 30), before.rlim_max};
    if (!on_gpu()) assert_int_equal(setrlimit(RLIMIT_AS, &capped), 0);
    return before;
}

static void false_sizes_are_refused_in_little_memory(void **state) {
    static const struct {
        const char *text, *message;
        gsp_status status;
    } cases[] = {
        {"coordinate real general\n9 9 2147483647\n1 1 1", "ends after 1 of", GSP_ERROR_SYNTAX},
        {"coordinate real symmetric\n2147483647 2147483647 2147483647\n2 1 1", "ends after 1 of", GSP_ERROR_SYNTAX},
        {"array real symmetric\n2147483647 2147483647\n1", "ends after 1 of", GSP_ERROR_SYNTAX},
        {"coordinate real general\n2147483648 1 0", "beyond the limit", GSP_ERROR_LIMIT},
        {"coordinate real general\n% ISTL_STRUCT blocked 32768 32768\n32768 32768 1\n1 1 1", "allowed",
         GSP_ERROR_LIMIT},
    };
    gsp_matrix *matrix;
    struct rlimit before = cap_memory();
    for (int64_t i = 0; i < COUNT(cases); i++) {
        const char *path = scratch_path("false.mtx");
        FILE *file = fopen(path, "w");
        assert_true(file && fprintf(file, "%%%%MatrixMarket matrix %s\n", cases[i].text) > 0 && fclose(file) == 0);
        FAILS(gsp_matrix_read(context, path, NULL, &matrix), cases[i].status, cases[i].message);
    }
    gsp_csr csr = {1, 1, INT32_MAX, (int32_t[]){0, 1}, (int32_t[]){0}, .values = (double[]){1}};
    FAILS(gsp_matrix_upload_csr(context, &csr, &matrix), GSP_ERROR_PATTERN, "make it end at 2147483647");
    csr.rows = (int64_t)INT32_MAX + 1;
    FAILS(gsp_matrix_upload_csr(context, &csr, &matrix), GSP_ERROR_LIMIT, "rows is 2147483648");
    assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
}

static void *write_digits(void *descriptor) {
    static const char header[] = "%%MatrixMarket matrix array real general\n1 1\n";
    char digits[4096];
    memset(digits, '1', sizeof digits);
    for (ssize_t written = write(*(int *)descriptor, header, strlen(header)); written > 0;)
        written = write(*(int *)descriptor, digits, sizeof digits);
    return NULL;
}

static void an_endless_line_is_refused(void **state) {
    int ends[2];
    pthread_t writer;
    char path[32];
    gsp_matrix *matrix;
    signal(SIGPIPE, SIG_IGN);
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(pthread_create(&writer, NULL, write_digits, ends + 1), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    struct rlimit before = cap_memory();
    FAILS(gsp_matrix_read(context, path, NULL, &matrix), GSP_ERROR_LIMIT, ":3: the line is longer");
    assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
    close(ends[0]);
    pthread_join(writer, NULL);
    close(ends[1]);
}

static void a_full_disk_is_an_error(void **state) {
    for (int64_t length = 1; length < 1000000; length *= 300)
        FAILS(gsp_dense_write(context, gsp_host_vector(random_vector(length), length), "/dev/full"), GSP_ERROR_FILE,
              "No space left");
}

/* Blocks of 8 x 8 on three diagonals, whose last row lies beyond value 2^31. It needs 18 GiB. */
static void more_than_2_to_the_31_values(void **state) {
    enum {
        SIZE = 8,
        PER_ROW = 3,
        ROWS = (1 << 25) / PER_ROW + 64,
        BLOCKS = ROWS * PER_ROW
    };
    if (!getenv("GSP_TEST_HUGE")) SKIP("it takes 18 GiB: set GSP_TEST_HUGE");
    int32_t *ptr = NEW(int32_t, ROWS + 1), *col = NEW(int32_t, BLOCKS), last = ROWS * SIZE - 1;
    for (int32_t k = 0; k < BLOCKS; k++)
        ptr[k / PER_ROW + 1] = k + 1, col[k] = (k < BLOCKS - 2 * PER_ROW ? k / PER_ROW : ROWS - PER_ROW) + k % PER_ROW;
    gsp_dense values, tail, x, y, element;
    OK(gsp_dense_create(context, GSP_FLOAT, GSP_DEVICE, (int64_t)BLOCKS * SIZE * SIZE, 1, &values));
    OK(gsp_dense_create(context, GSP_FLOAT, GSP_DEVICE, last + 1, 1, &x));
    OK(gsp_dense_create(context, GSP_FLOAT, GSP_DEVICE, last + 1, 1, &y));
    OK(gsp_dense_fill(context, 1, values));
    OK(gsp_dense_fill(context, 1, x));
    OK(gsp_dense_row(values, values.rows - 1, &tail));
    OK(gsp_dense_fill(context, 100, tail));
    OK(gsp_dense_row(y, last, &element));
    gsp_matrix *matrix;
    gsp_bsr bsr = {ROWS,
                   ROWS,
                   BLOCKS,
                   SIZE,
                   GSP_ROW_MAJOR,
                   bytes_to_device(ptr, (ROWS + 1) * sizeof *ptr, 0),
                   bytes_to_device(col, BLOCKS * sizeof *col, 0),
                   .values_float = values.data,
                   .memory = GSP_DEVICE};
    OK(gsp_matrix_wrap_bsr(context, &bsr, &matrix));
    assert_true(info_of(matrix).value_count > INT32_MAX);
    for (int way = 0; way < 3; way++) {
        if (way == 2) OK(gsp_matrix_optimize(matrix, 0));
        OK(gsp_spmv(matrix, way == 1 ? GSP_TRANSPOSE : GSP_NORMAL, 1, x, 0, y));
        EQUAL(from_view(element), 99 + PER_ROW * SIZE);
    }
    assert_int_equal(info_of(matrix).path[GSP_NORMAL], GSP_PATH_PACKED);
    OK(gsp_matrix_optimize(matrix, GSP_OPTIMIZE_VENDOR));
    gsp_extraction *diagonal;
    gsp_matrix *scalars;
    OK(gsp_extraction_create_diagonal(matrix, &diagonal));
    OK(gsp_extract_dense(diagonal, matrix, y));
    EQUAL(from_view(element), 100);
    FAILS(gsp_matrix_convert(matrix, &(gsp_conversion){.format = GSP_FORMAT_CSR}, &scalars), GSP_ERROR_LIMIT,
          "beyond the limit");
    gsp_extraction_destroy(diagonal);
    gsp_matrix_destroy(matrix);
    gsp_dense_destroy(&values), gsp_dense_destroy(&x), gsp_dense_destroy(&y);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(false_sizes_are_refused_in_little_memory),
        cmocka_unit_test(an_endless_line_is_refused),
        cmocka_unit_test(a_full_disk_is_an_error),
        cmocka_unit_test(more_than_2_to_the_31_values),
    };
    return RUN_TESTS(tests);
}
