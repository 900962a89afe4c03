/* What every test program shares. Each takes a device name, such as cpu:avx2 or hip, and tests that device. */
#ifndef TESTS_SUPPORT_HARNESS_H
#define TESTS_SUPPORT_HARNESS_H

#include <gpusparse/gpusparse.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) ((int64_t)(sizeof(array) / sizeof *(array)))

extern gsp_context *context;
extern const char *device_name;
bool on_gpu(void);

/* Returns the exit status: 77, which CTest shows as a skip, if every test skips, or if the device is missing and
 * GSP_TEST_NO_SKIP is not set. A second argument selects tests by a pattern of their names. */
int run_tests_on_device(int argc, char **argv, const struct CMUnitTest *tests, size_t count);
#define RUN_TESTS(tests) run_tests_on_device(argc, argv, tests, COUNT(tests))

/* Ends a test that cannot run here. CTest lists the reasons after its summary, from the file GSP_TEST_SKIPS. */
#define SKIP(reason) (note_skip(__func__, reason), _skip(__FILE__, __LINE__))
void note_skip(const char *test, const char *reason);

/* For work that takes minutes on a simulated GPU. */
#define SKIP_ON_GPU_UNLESS_LONG()                                                                                      \
    if (on_gpu() && !getenv("GSP_TEST_LONG")) SKIP("it is long: set GSP_TEST_LONG")

/* The library is called with floating-point traps on, as OpenFOAM and debug builds of Fortran call it. A simulated GPU
 * computes on the calling thread, so that is only on the CPU. check_status turns them off again. */
void trap_until_checked(void);
void check_status(gsp_status status, gsp_status expected, const char *text, const char *file, int line);
#define OK(call) FAILS(call, GSP_OK, "")
/* The call fails with this status, and with `text` in its message. */
#define FAILS(call, status, text) (trap_until_checked(), check_status(call, status, text, __FILE__, __LINE__))

/* From `least` to `most`. cmocka's own macro for this differs between its versions. */
#define IN_RANGE(value, least, most) check_range(value, least, most, __FILE__, __LINE__)
void check_range(int64_t value, int64_t least, int64_t most, const char *file, int line);

/* Exact equality, in which NaN equals NaN. */
void check_equal(const double *actual, const double *expected, int64_t count, const char *file, int line);
#define EQUAL(actual, ...)                                                                                             \
    check_equal(actual, (const double[]){__VA_ARGS__}, COUNT(((const double[]){__VA_ARGS__})), __FILE__, __LINE__)
/* Equality to within `tolerance`, which a NaN fails. */
void check_close(const double *actual, const double *expected, int64_t count, double tolerance, const char *file,
                 int line);
#define CLOSE(actual, expected, count, tolerance) check_close(actual, expected, count, tolerance, __FILE__, __LINE__)
#define EPSILON(type) ((type) == GSP_FLOAT ? 0x1p-23 : 0x1p-52)
#define SAME(actual, expected, count) check_equal(actual, expected, count, __FILE__, __LINE__)

/* Zeroed memory that lasts until the test ends. */
void *scratch(int64_t count, size_t element_bytes);
#define NEW(type, count) ((type *)scratch(count, sizeof(type)))

/* Frees at once all that would last until the test ends. */
void release_leftovers(void);

/* A file in a folder that is removed when the program ends. */
const char *scratch_path(const char *name);

/* The path of a file of the optional data folder, GSP_TEST_DATA. Skips the test if there is none, or with
 * GSP_TEST_NO_SKIP fails it. */
const char *data_path(const char *name);

/* The seed is named in the message of any failure that follows. */
void seed_random(uint64_t seed);
uint64_t current_random_seed(void);
int64_t random_below(int64_t bound);
bool one_in(int64_t n);
double random_value(void); /* in (-1, 1), and exact as a float */

/* Views of `type` that last until the test ends. */
gsp_dense to_host(const double *values, int64_t count, gsp_type type);
gsp_dense to_device(const double *values, int64_t count, gsp_type type);
/* A copy of a matrix given by column, in a random order and memory, with gaps that hold NaN. */
gsp_dense random_layout(const double *by_column, int64_t rows, int64_t cols, gsp_type type);
/* By column. */
double *from_view(gsp_dense view);
/* Raw bytes in device memory, `offset` bytes into their allocation. */
void *bytes_to_device(const void *bytes, size_t size, size_t offset);

gsp_matrix_info info_of(const gsp_matrix *matrix);

#endif
