/* The command multiply. */
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>

bool run_multiply(const options *o, session *s) {
    if (!load_matrix(o, o->backend, s) || !load_second_matrix(o, s)) return false;
    double start = seconds_now();
    CHECK(gsp_spgemm_create(s->matrix, s->second, NULL, &s->converted));
    double seconds = seconds_now() - start;
    FILE *out = report_stream(o);
    gsp_device_info device;
    gsp_matrix_info info;
    CHECK(gsp_context_get_info(s->context, &device));
    CHECK(gsp_matrix_get_info(s->converted, &info));
    CHECK(gsp_matrix_write(s->converted, o->output));
    fprintf(out, "back end:  %s (%s, %s)\n", device.backend, device.name, device.chip);
    fprintf(out, "product:   %" PRId64 " x %" PRId64 ", %" PRId64 " values\n", info.rows, info.cols, info.value_count);
    fprintf(out, "time:      %s\n", format_seconds(seconds).text);
    return true;
}
