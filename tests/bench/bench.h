/* What the benchmark's programs share. Each library runs in a process of its own, so that their thread pools and BLAS
 * builds do not meet, and prints one line a measurement: library, variant, seconds. tests/bench/run compares them. */
#ifndef TESTS_BENCH_BENCH_H
#define TESTS_BENCH_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sorted BSR with blocks by row; CSR where `block` is 1. */
typedef struct bench_matrix {
    int32_t block, rows, cols, count; /* in blocks */
    int32_t *ptr, *col;
    double *values;
} bench_matrix;

/* One matrix in both forms, with the same stored values. `bsr` is empty where the matrix has no blocks. */
typedef struct bench_problem {
    bench_matrix csr, bsr;
    bool declares_blocks; /* else they were found, and gpusparse has to find them too */
    double *x, *y;
    double *rhs; /* NULL unless it is a system to solve */
} bench_problem;

/* These exit with a message on failure. */
void *bench_allocate(int64_t count, size_t element_bytes);
void bench_require(bool condition, const char *what);
void bench_save(const bench_problem *problem, const char *path);
bench_problem bench_load(const char *path);

/* Exits unless y holds rows `first` to first + count - 1 of A x. */
void bench_check(const bench_problem *problem, const double *y, int64_t first, int64_t count);

double bench_now(void);

/* Under the simulator's clock (amdsim/estimate), times are its estimates. */
bool bench_is_estimated(void);

/* The time of one call; and its mean time in the fastest of several batches. `finish`, if there is one, ends a batch,
 * and returns the time to use for it, given this process's: it waits for a GPU, or agrees with other ranks. */
typedef void bench_call(void *user);
typedef double bench_finish(double start, void *user);
double bench_time_once(bench_call *call, bench_finish *finish, void *user);
double bench_time(bench_call *call, bench_finish *finish, void *user);

/* Reports the second, and names it in the simulator's table. */
void bench_measure(const char *library, const char *variant, bench_call *call, bench_finish *finish, void *user);

/* In (-0.5, 0.5), the same in every program. */
double *bench_random(int64_t count);

void bench_report(const char *library, const char *variant, double value);

#ifdef __cplusplus
}
#endif
#endif
