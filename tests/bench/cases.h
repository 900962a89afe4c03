/* The generated inputs of the block benchmarks, so that every library gets the same. */
#ifndef TESTS_BENCH_CASES_H
#define TESTS_BENCH_CASES_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Argument `index` as a positive number. */
int bench_number(int argc, char **argv, int index);

/* Square items of `least` to `most` rows: random ones, which pivot, and positive definite ones. */
typedef struct bench_batch {
    int32_t count, *shapes;
    int64_t *offsets, *row_offsets;
    double *general, *definite;
} bench_batch;
bench_batch bench_make_batch(int least, int most, int count);

/* The time of a call that overwrites its input. `restore` runs before each call, and is not timed. Both must wait for
 * their work. */
double bench_time_restored(bench_call *restore, bench_call *call, void *user);

/* The CSR pattern of `diagonals` neighbouring diagonals, from the offset -diagonals / 2. */
bench_matrix bench_make_band(int rows, int diagonals);

#ifdef __cplusplus
}
#endif
#endif
