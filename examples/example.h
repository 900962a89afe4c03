/* What the examples share. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <gpusparse/gpusparse.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline void check(gsp_status status) {
    if (status == GSP_OK) return;
    fprintf(stderr, "%s\n", gsp_last_error());
    exit(EXIT_FAILURE);
}

static inline void *zeros(int64_t count, size_t element_bytes) {
    void *memory = calloc((size_t)count, element_bytes);
    if (memory) return memory;
    fputs("out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

/* The device that the first argument names, or the best one. */
static inline gsp_context *open_device(int argc, char **argv) {
    gsp_context *context;
    gsp_device_info device;
    check(gsp_context_create(argc > 1 ? argv[1] : "auto", &context));
    check(gsp_context_get_info(context, &device));
    printf("device: %s (%s, %s)\n", device.backend, device.name, device.chip);
    return context;
}

/* The larger error. Unlike fmax, it keeps a NaN. */
static inline double worse(double error, double other) {
    return isnan(error) || error > other ? error : other;
}

/* Prints the verdict and returns the exit status. */
static inline int conclude(double error, double tolerance) {
    printf("largest error: %.1e, %s\n", error, error <= tolerance ? "correct" : "WRONG");
    return error <= tolerance ? EXIT_SUCCESS : EXIT_FAILURE;
}

static inline double milliseconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

#endif
