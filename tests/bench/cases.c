#include "cases.h"

#include <stdlib.h>

int bench_number(int argc, char **argv, int index) {
    long number = index < argc ? strtol(argv[index], NULL, 10) : 0;
    bench_require(number > 0 && number <= INT32_MAX, "an argument is missing, or not a positive number");
    return (int)number;
}

bench_batch bench_make_batch(int least, int most, int count) {
    bench_batch b = {.count = count,
                     .shapes = bench_allocate(2 * (int64_t)count, sizeof(int32_t)),
                     .offsets = bench_allocate(count + 1, sizeof(int64_t)),
                     .row_offsets = bench_allocate(count + 1, sizeof(int64_t))};
    double *random = bench_random(count);
    for (int64_t i = 0; i < count; i++) {
        int32_t n = b.shapes[2 * i] = b.shapes[2 * i + 1] = least + (int32_t)((random[i] + 0.5) * (most - least + 1));
        b.offsets[i + 1] = b.offsets[i] + n * n;
        b.row_offsets[i + 1] = b.row_offsets[i] + n;
    }
    free(random);
    b.general = bench_random(b.offsets[count]);
    b.definite = bench_random(b.offsets[count]);
    for (int64_t i = 0; i < count; i++)
        for (int64_t n = b.shapes[2 * i], j = 0; j < n; j++)
            b.definite[b.offsets[i] + j * (n + 1)] = (double)n;
    return b;
}

typedef struct {
    bench_call *restore, *call;
    void *user;
    double seconds;
} restored_call;

static void restore_and_call(void *user) {
    restored_call *r = user;
    r->restore(r->user);
    double start = bench_now();
    r->call(r->user);
    r->seconds += bench_now() - start;
}

static double take_seconds(double start, void *user) {
    (void)start;
    restored_call *r = user;
    double seconds = r->seconds;
    r->seconds = 0;
    return seconds;
}

static double no_wait(double start, void *user) {
    (void)user;
    return bench_now() - start;
}

double bench_time_restored(bench_call *restore, bench_call *call, void *user) {
    if (bench_is_estimated()) return restore(user), bench_time_once(call, no_wait, user);
    return bench_time(restore_and_call, take_seconds, &(restored_call){restore, call, user, 0});
}

bench_matrix bench_make_band(int rows, int diagonals) {
    bench_matrix m = {.block = 1,
                      .rows = rows,
                      .cols = rows,
                      .ptr = bench_allocate(rows + 1, sizeof(int32_t)),
                      .col = bench_allocate((int64_t)rows * diagonals, sizeof(int32_t))};
    for (int32_t i = 0; i < rows; m.ptr[++i] = m.count)
        for (int32_t j = i - diagonals / 2; j < i - diagonals / 2 + diagonals; j++)
            if (j >= 0 && j < rows) m.col[m.count++] = j;
    m.values = bench_random(m.count);
    return m;
}
