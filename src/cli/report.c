/* Messages and quantities for people. */
#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

bool complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gpusparse: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

bool succeeded(gsp_status status) {
    return status == GSP_OK || complain("%s", gsp_last_error());
}

FILE *report_stream(const options *o) {
    return o->output && strcmp(o->output, "/dev/stdout") == 0 ? stderr : stdout;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static quantity format_scaled(double value, double step, const char *const *units) {
    for (; value >= 999.5 && units[1]; units++)
        value /= step;
    quantity q;
    snprintf(q.text, sizeof q.text, "%.3g %s", value, *units);
    return q;
}

quantity format_bytes(double bytes) {
    return format_scaled(bytes, 1000, (const char *const[]){"B", "kB", "MB", "GB", "TB", "PB", "EB", NULL});
}

quantity format_seconds(double seconds) {
    return format_scaled(seconds * 1e6, 1000, (const char *const[]){"us", "ms", "s", NULL});
}
