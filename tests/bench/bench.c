#include "bench.h"

#include "support/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void bench_require(bool condition, const char *what) {
    if (condition) return;
    fprintf(stderr, "benchmark failed: %s\n", what);
    exit(EXIT_FAILURE);
}

void *bench_allocate(int64_t count, size_t element_bytes) {
    size_t bytes = ((size_t)count * element_bytes / 64 + 1) * 64;
    void *memory = aligned_alloc(64, bytes);
    bench_require(memory, "out of memory");
    return memset(memory, 0, bytes);
}

static void transfer(FILE *file, bool loading, void *pointer, int64_t count, size_t element_bytes) {
    void *array = loading ? bench_allocate(count, element_bytes) : NULL;
    memcpy(loading ? pointer : &array, loading ? &array : pointer, sizeof array);
    size_t done =
        loading ? fread(array, element_bytes, (size_t)count, file) : fwrite(array, element_bytes, (size_t)count, file);
    bench_require(done == (size_t)count, "the problem file is cut short");
}

static void transfer_matrix(FILE *file, bool loading, bench_matrix *m) {
    if (m->block == 0) return;
    transfer(file, loading, &m->ptr, m->rows + 1, sizeof *m->ptr);
    transfer(file, loading, &m->col, m->count, sizeof *m->col);
    transfer(file, loading, &m->values, (int64_t)m->count * m->block * m->block, sizeof *m->values);
}

void bench_save(const bench_problem *problem, const char *path) {
    bench_problem p = *problem;
    FILE *file = fopen(path, "wb");
    bench_require(file && fwrite(&p, sizeof p, 1, file) == 1, path);
    transfer_matrix(file, false, &p.csr);
    transfer_matrix(file, false, &p.bsr);
    if (p.rhs) transfer(file, false, &p.rhs, p.csr.rows, sizeof *p.rhs);
    bench_require(fclose(file) == 0, path);
}

bench_problem bench_load(const char *path) {
    bench_problem p = {0};
    FILE *file = path ? fopen(path, "rb") : NULL;
    bench_require(file && fread(&p, sizeof p, 1, file) == 1, "the first argument must be a file from bench_problem");
    transfer_matrix(file, true, &p.csr);
    transfer_matrix(file, true, &p.bsr);
    if (p.rhs) transfer(file, true, &p.rhs, p.csr.rows, sizeof *p.rhs);
    fclose(file);
    p.x = bench_random(p.csr.cols);
    p.y = bench_allocate(p.csr.rows, sizeof *p.y);
    return p;
}

void bench_check(const bench_problem *problem, const double *y, int64_t first, int64_t count) {
    const bench_matrix *m = &problem->csr;
    for (int64_t i = first; i < first + count; i++) {
        double sum = 0, magnitude = 0;
        for (int64_t k = m->ptr[i]; k < m->ptr[i + 1]; k++) {
            sum += m->values[k] * problem->x[m->col[k]];
            magnitude += fabs(m->values[k] * problem->x[m->col[k]]);
        }
        bench_require(fabs(y[i - first] - sum) <= 1e-12 * magnitude, "a wrong product");
    }
}

double bench_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool bench_is_estimated(void) {
    return getenv("AMDSIM_TRACE");
}

/* Adds up the estimates that the simulator has traced since the last call, and labels what follows. */
static double read_estimates(const char *next) {
    static long position;
    double microseconds = 0;
    char *line = NULL;
    size_t room = 0;
    FILE *trace = fopen(getenv("AMDSIM_TRACE"), "a+");
    bench_require(trace && fseek(trace, position, SEEK_SET) == 0, "the simulator's trace");
    while (getline(&line, &room, trace) > 0)
        if (strncmp(line, "estimate\t", strlen("estimate\t")) == 0) microseconds += strtod(strchr(line, '\t'), NULL);
    position = ftell(trace);
    bench_require(fprintf(trace, "step\t%s\t\n", next) > 0 && fclose(trace) == 0, "the simulator's trace");
    free(line);
    return 1e-6 * microseconds;
}

static const char *label = "unnamed";

double bench_time_once(bench_call *call, bench_finish *finish, void *user) {
    if (!bench_is_estimated() || !finish) { /* only work on a GPU has estimates */
        double start = bench_now();
        call(user);
        return finish ? finish(start, user) : bench_now() - start;
    }
    finish(0, user);
    read_estimates("other");
    finish(0, user);
    double last_wait = read_estimates(label);
    call(user);
    finish(0, user);
    return read_estimates("other") - last_wait;
}

double bench_time(bench_call *call, bench_finish *finish, void *user) {
    const double batch_seconds = 0.003, total_seconds = 0.05, most_seconds = 0.5;
    enum {
        FEWEST_BATCHES = 6
    };
    double best = INFINITY, spent = 0;
    call(user);
    if (finish) finish(0, user);
    if (bench_is_estimated()) return bench_time_once(call, finish, user);
    for (int64_t calls = 1, batches = 0; (batches < FEWEST_BATCHES || spent < total_seconds) && spent < most_seconds;) {
        double start = bench_now();
        for (int64_t i = 0; i < calls; i++)
            call(user);
        double seconds = finish ? finish(start, user) : bench_now() - start;
        if (seconds < batch_seconds) {
            calls *= 2;
            continue;
        }
        best = fmin(best, seconds / (double)calls);
        spent += seconds;
        batches++;
    }
    return best;
}

void bench_report(const char *library, const char *variant, double value) {
    printf("%s\t%s\t%.6g\n", library, variant, value);
}

void bench_measure(const char *library, const char *variant, bench_call *call, bench_finish *finish, void *user) {
    label = variant;
    bench_report(library, variant, bench_time(call, finish, user));
    label = "unnamed";
}

double *bench_random(int64_t count) {
    double *values = bench_allocate(count, sizeof *values);
    uint64_t seed = 1;
    for (int64_t k = 0; k < count; k++)
        values[k] = random_fraction(&seed) - 0.5;
    return values;
}
