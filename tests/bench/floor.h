/* The floor of an operation: how long the device takes to move as many bytes. */
#ifndef TESTS_BENCH_FLOOR_H
#define TESTS_BENCH_FLOOR_H

#include <gpusparse/gpusparse.h>

/* A CPU only reads them, from huge pages and on all threads. A GPU reads half and writes half. */
double floor_seconds(gsp_context *context, int64_t bytes);

#endif
