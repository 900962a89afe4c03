#include "support/harness.h"

#include "support/random.h"

#include <errno.h>
#include <fenv.h>
#include <ftw.h>
#include <inttypes.h>
#include <unistd.h>

gsp_context *context;
const char *device_name;

typedef struct leftover {
    struct leftover *next;
    void *memory;
    gsp_dense dense;
} leftover;

static leftover *leftovers;
static char folder[] = "/tmp/gpusparse-test-XXXXXX";
static uint64_t random_state, current_seed;
static int unchecked_calls, tests_begun, tests_skipped;

enum {
    TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW
};

bool on_gpu(void) {
    return strncmp(device_name, "cpu", 3) != 0;
}

static leftover *add_leftover(void) {
    leftover *added = calloc(1, sizeof *added);
    if (!added) abort();
    added->next = leftovers;
    return leftovers = added;
}

void *scratch(int64_t count, size_t element_bytes) {
    void *memory = add_leftover()->memory = calloc(count ? (size_t)count : 1, element_bytes);
    if (!memory) abort();
    return memory;
}

static int begin_test(void **state) {
    (void)state;
    seed_random(0);
    tests_begun++;
    unchecked_calls = 0;
    fedisableexcept(TRAPS);
    return gsp_context_create(device_name, &context) != GSP_OK;
}

void release_leftovers(void) {
    while (leftovers) {
        leftover *done = leftovers;
        leftovers = done->next;
        gsp_dense_destroy(&done->dense);
        free(done->memory);
        free(done);
    }
}

static int end_test(void **state) {
    (void)state;
    gsp_context_destroy(context);
    release_leftovers();
    return 0;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

int run_tests_on_device(int argc, char **argv, const struct CMUnitTest *tests, size_t count) {
    device_name = argc > 1 ? argv[1] : "cpu";
    if (argc > 2) cmocka_set_test_filter(argv[2]);
    gsp_status status = gsp_context_create(device_name, &context);
    gsp_context_destroy(context);
    if (status != GSP_OK) {
        bool skips = (status == GSP_ERROR_NO_DEVICE || status == GSP_ERROR_NO_DRIVER) && !getenv("GSP_TEST_NO_SKIP");
        printf("%s: %s\n", skips ? "SKIPPED" : "FAILED", gsp_last_error());
        return skips ? 77 : 1;
    }
    struct CMUnitTest *wrapped = calloc(count, sizeof *wrapped);
    if (!wrapped || !mkdtemp(folder)) abort();
    for (size_t i = 0; i < count; i++)
        wrapped[i] = (struct CMUnitTest){tests[i].name, tests[i].test_func, begin_test, end_test, NULL};
    int failures = _cmocka_run_group_tests(argv[0], wrapped, count, NULL, NULL);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(wrapped);
    return failures ? 1 : tests_skipped == tests_begun ? 77 : 0;
}

void note_skip(const char *test, const char *reason) {
    const char *list = getenv("GSP_TEST_SKIPS");
    FILE *file = list ? fopen(list, "a") : NULL;
    tests_skipped++;
    fprintf(file ? file : stdout, "Skipped case: %s %s: %s: %s\n", device_name, program_invocation_short_name, test,
            reason);
    if (file) fclose(file);
}

static _Noreturn void fail_at(const char *file, int line) {
    print_error("(seed %" PRIu64 ")\n", current_seed);
    _fail(file, line);
    abort();
}

void trap_until_checked(void) {
    if (on_gpu() || unchecked_calls++ > 0) return;
    feclearexcept(TRAPS);
    feenableexcept(TRAPS);
}

void check_range(int64_t value, int64_t least, int64_t most, const char *file, int line) {
    if (value >= least && value <= most) return;
    print_error("%" PRId64 " is not from %" PRId64 " to %" PRId64 "\n", value, least, most);
    fail_at(file, line);
}

void check_status(gsp_status status, gsp_status expected, const char *text, const char *file, int line) {
    if (unchecked_calls > 0 && --unchecked_calls == 0) fedisableexcept(TRAPS);
    if (status == expected && (status == GSP_OK || strstr(gsp_last_error(), text))) return;
    print_error("expected %s \"%s\", got %s \"%s\"\n", gsp_status_name(expected), text, gsp_status_name(status),
                status == GSP_OK ? "" : gsp_last_error());
    fail_at(file, line);
}

void check_equal(const double *actual, const double *expected, int64_t count, const char *file, int line) {
    for (int64_t i = 0; i < count; i++)
        if (actual[i] != expected[i] && !(isnan(actual[i]) && isnan(expected[i]))) {
            print_error("element %" PRId64 " is %.17g, not %.17g\n", i, actual[i], expected[i]);
            fail_at(file, line);
        }
}

void check_close(const double *actual, const double *expected, int64_t count, double tolerance, const char *file,
                 int line) {
    for (int64_t i = 0; i < count; i++)
        if (!(fabs(actual[i] - expected[i]) <= tolerance)) {
            print_error("element %" PRId64 " is %.17g, not within %g of %.17g\n", i, actual[i], tolerance, expected[i]);
            fail_at(file, line);
        }
}

static const char *join_path(const char *parent, const char *name) {
    char **path = (char **)&add_leftover()->memory;
    if (asprintf(path, "%s/%s", parent, name) < 0) abort();
    return *path;
}

const char *scratch_path(const char *name) {
    return join_path(folder, name);
}

const char *data_path(const char *name) {
    const char *data = getenv("GSP_TEST_DATA");
    if (!data || access(data, R_OK) != 0) {
        if (getenv("GSP_TEST_NO_SKIP")) fail_msg("GSP_TEST_DATA names no folder");
        note_skip(name, "GSP_TEST_DATA names no folder");
        skip();
    }
    return join_path(data ? data : "", name);
}

void seed_random(uint64_t seed) {
    random_state = current_seed = seed;
}

uint64_t current_random_seed(void) {
    return current_seed;
}

int64_t random_below(int64_t bound) {
    return (int64_t)(next_random(&random_state) % (uint64_t)bound);
}

bool one_in(int64_t n) {
    return random_below(n) == 0;
}

double random_value(void) {
    return (double)(2 * random_below(1 << 23) + 1 - (1 << 23)) / (1 << 23);
}

gsp_dense to_host(const double *values, int64_t count, gsp_type type) {
    if (type == GSP_DOUBLE) {
        double *copy = NEW(double, count);
        return gsp_host_vector(count ? (double *)memcpy(copy, values, (size_t)count * sizeof *copy) : copy, count);
    }
    float *narrow = NEW(float, count);
    for (int64_t i = 0; i < count; i++)
        narrow[i] = (float)values[i];
    return gsp_host_vector(narrow, count);
}

gsp_dense to_device(const double *values, int64_t count, gsp_type type) {
    gsp_dense *device = &add_leftover()->dense;
    OK(gsp_dense_create(context, type, GSP_DEVICE, count, 1, device));
    OK(gsp_dense_copy(context, to_host(values, count, type), *device));
    return gsp_dense_view(device->data, type, GSP_DEVICE, count, 1, 0);
}

gsp_dense random_layout(const double *by_column, int64_t rows, int64_t cols, gsp_type type) {
    bool transposed = one_in(2);
    int64_t ld = (transposed ? cols : rows) + random_below(3), count = ld * (transposed ? rows : cols);
    double *values = memset(NEW(double, count), 0xff, (size_t)count * sizeof *values);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = 0; i < rows; i++)
            values[transposed ? j + i * ld : i + j * ld] = by_column[i + j * rows];
    gsp_dense view = (one_in(3) ? to_host : to_device)(values, count, type);
    return (gsp_dense){.data = view.data,
                       .rows = rows,
                       .cols = cols,
                       .ld = ld,
                       .type = type,
                       .memory = view.memory,
                       .transposed = transposed};
}

double *from_view(gsp_dense view) {
    int64_t count = view.rows * view.cols;
    double *wide = NEW(double, count);
    float *narrow = NEW(float, count);
    void *host = view.type == GSP_DOUBLE ? (void *)wide : narrow;
    OK(gsp_dense_copy(context, view, gsp_dense_view(host, view.type, GSP_HOST, view.rows, view.cols, 0)));
    for (int64_t i = 0; i < count && view.type == GSP_FLOAT; i++)
        wide[i] = narrow[i];
    return wide;
}

void *bytes_to_device(const void *bytes, size_t size, size_t offset) {
    if (!bytes || size == 0) return NULL;
    gsp_dense *device = &add_leftover()->dense;
    int64_t words = (int64_t)(size / sizeof(float)), skipped = (int64_t)(offset / sizeof(float));
    OK(gsp_dense_create(context, GSP_FLOAT, GSP_DEVICE, skipped + words, 1, device));
    float *start = (float *)device->data + skipped;
    OK(gsp_dense_copy(context, gsp_host_vector((const float *)bytes, words), gsp_device_vector(start, words)));
    return start;
}

gsp_matrix_info info_of(const gsp_matrix *matrix) {
    gsp_matrix_info info;
    OK(gsp_matrix_get_info(matrix, &info));
    return info;
}
