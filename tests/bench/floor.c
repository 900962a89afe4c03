#include "floor.h"

#include "library.h"

#include <string.h>

typedef struct {
    gsp_context *context;
    gsp_dense all;
} buffer;

static volatile uint64_t sink;

static void read_all(void *user) {
    enum {
        STREAMS = 4 /* one stream a thread leaves memory idle */
    };
    const buffer *b = user;
    const uint64_t *words = b->all.data;
    int64_t length = b->all.rows / STREAMS;
    uint64_t sum = 0;
    if (length <= 4096) { /* even a team of one costs more */
        for (int64_t i = 0; i < b->all.rows; i++)
            sum ^= words[i];
    } else {
#pragma omp parallel for simd reduction(^ : sum)
        for (int64_t i = 0; i < length; i++)
            sum ^= words[i] ^ words[i + length] ^ words[i + 2 * length] ^ words[i + 3 * length];
    }
    sink = sum;
}

static void copy_half(void *user) {
    const buffer *b = user;
    int64_t half = b->all.rows / 2;
    gsp_dense from = b->all, to = b->all;
    from.rows = to.rows = half;
    to.data = (double *)from.data + half;
    must(gsp_dense_copy(b->context, from, to));
}

static double finish(double start, void *user) {
    return seconds_until_done(((const buffer *)user)->context, start);
}

double floor_seconds(gsp_context *context, int64_t bytes) {
    buffer b = {.context = context};
    gsp_device_info device;
    must(gsp_context_get_info(context, &device));
    must(gsp_dense_create(context, GSP_DOUBLE, GSP_DEVICE, bytes / (int64_t)sizeof(double) + 2, 1, &b.all));
    must(gsp_dense_fill(context, 1, b.all));
    double seconds = bench_time(strcmp(device.backend, "cpu") == 0 ? read_all : copy_half, finish, &b);
    gsp_dense_destroy(&b.all);
    return seconds;
}
