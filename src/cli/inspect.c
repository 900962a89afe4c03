/* The commands devices, info and convert. */
#include "cli/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool run_devices(const options *o, session *s) {
    (void)o, (void)s;
    static const char *const backends[] = {"hip", "cuda", "cpu"};
    for (size_t b = 0; b < sizeof backends / sizeof *backends; b++) {
        int count;
        if (gsp_device_count(backends[b], &count) != GSP_OK) puts(gsp_last_error());
        for (int index = 0; index < count; index++) {
            gsp_device_info device;
            CHECK(gsp_device_get_info(backends[b], index, &device));
            printf("%s:%d: %s (%s), %d %s, %s\n", device.backend, index, device.name, device.chip, device.units,
                   strcmp(backends[b], "cpu") == 0 ? "threads" : "compute units",
                   format_bytes((double)device.memory_bytes).text);
        }
    }
    return true;
}

bool run_info(const options *o, session *s) {
    gsp_matrix_info info;
    gsp_survey survey;
    options as_listed = *o;
    as_listed.ignore_blocks = true;
    if (!load_matrix(&as_listed, "cpu", s)) return false;
    CHECK(gsp_matrix_get_info(s->matrix, &info));
    CHECK(gsp_matrix_survey(s->matrix, &survey));
    printf("shape:              %" PRId64 " x %" PRId64 "\n", info.rows, info.cols);
    printf("entries:            %" PRId64 "\n", survey.entries);
    printf("row lengths:        min %" PRId64 ", mean %.2f, max %" PRId64 "; %" PRId64 " empty\n", survey.shortest_row,
           info.rows ? (double)survey.entries / (double)info.rows : 0, survey.longest_row, survey.empty_rows);
    printf("diagonals:          %" PRId64 "\n", survey.diagonals);
    int size = survey.natural_block_size;
    printf("natural block size: %d", size);
    if (size > 1)
        printf(" (%" PRId64 " blocks, %.0f%% full)", survey.natural_blocks,
               100 * (double)survey.entries / ((double)survey.natural_blocks * size * size));
    puts("\nbytes in each format, as doubles:");
    for (gsp_format format = GSP_FORMAT_CSR; is_known(gsp_format_name(format)); format++)
        printf("  %-6s %20.0f  %s\n", gsp_format_name(format), survey.bytes[format],
               format_bytes(survey.bytes[format]).text);
    return true;
}

bool run_convert(const options *o, session *s) {
    if (!load_matrix(o, "cpu", s)) return false;
    if (o->transpose) CHECK(gsp_matrix_transpose(s->matrix, &s->converted));
    return succeeded(gsp_matrix_write(o->transpose ? s->converted : s->matrix, o->output));
}
