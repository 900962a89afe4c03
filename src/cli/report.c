/* Messages and quantities for people. */
#include "cli/cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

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
    struct stat result, standard;
    bool is_same_file = o->output && stat(o->output, &result) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                        result.st_dev == standard.st_dev && result.st_ino == standard.st_ino;
    return is_same_file ? stderr : stdout;
}

bool report_matrix(const options *o, const session *s) {
    FILE *out = report_stream(o);
    gsp_device_info device;
    gsp_matrix_info info;
    CHECK(gsp_context_get_info(s->context, &device));
    CHECK(gsp_matrix_get_info(s->matrix, &info));
    fprintf(out, "back end:  %s (%s, %s)\n", device.backend, device.name, device.chip);
    fprintf(out, "matrix:    %" PRId64 " x %" PRId64 ", %s", info.rows, info.cols, gsp_format_name(info.format));
    if (info.format == GSP_FORMAT_BSR) fprintf(out, " with blocks of %d", info.block_size);
    fprintf(out, ", %" PRId64 " %s values, %s on the device\n", info.value_count, o->use_float ? "float" : "double",
            format_bytes((double)info.total_bytes).text);
    return true;
}

static const double SECONDS_BETWEEN_REPORTS = 0.1;

progress begin_progress(void) {
    return (progress){isatty(STDERR_FILENO) ? seconds_now() + SECONDS_BETWEEN_REPORTS : INFINITY, 0};
}

void show_progress(progress *p, const char *format, ...) {
    if (seconds_now() < p->next_time) return;
    va_list arguments;
    va_start(arguments, format);
    fputc('\r', stderr);
    int width = vfprintf(stderr, format, arguments);
    va_end(arguments);
    *p = (progress){seconds_now() + SECONDS_BETWEEN_REPORTS, width > p->width ? width : p->width};
}

void end_progress(const progress *p) {
    if (p->width > 0) fprintf(stderr, "\r%*s\r", p->width, "");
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
