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

double bench_time(bench_call *call, bench_finish *finish, void *user) {
    const double batch_seconds = 0.003, total_seconds = 0.05, most_seconds = 0.5;
    enum {
        FEWEST_BATCHES = 6
    };
    double best = INFINITY, spent = 0;
    call(user);
    if (finish) finish(0, user);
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

static void label_trace(const char *trace, const char *library, const char *variant) {
    FILE *file = fopen(trace, "a");
    bench_require(file && fprintf(file, "step\t%s\t%s\n", library, variant) > 0 && fclose(file) == 0, trace);
}

void bench_measure(const char *library, const char *variant, bench_call *call, bench_finish *finish, void *user) {
    const char *trace = getenv("AMDSIM_TRACE");
    if (!trace) {
        bench_report(library, variant, bench_time(call, finish, user));
        return;
    }
    finish(0, user);
    label_trace(trace, library, variant);
    call(user);
    finish(0, user);
    label_trace(trace, "other", "other");
}

double *bench_random(int64_t count) {
    double *values = bench_allocate(count, sizeof *values);
    uint64_t seed = 1;
    for (int64_t k = 0; k < count; k++)
        values[k] = random_fraction(&seed) - 0.5;
    return values;
}
