#include "io/lines.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    READ_BYTES = 1 << 17,
    BUFFER_BYTES = GSP_LONGEST_LINE + READ_BYTES + 1
};

void gsp_lines_report(const gsp_lines *lines, gsp_status status, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    gsp_report(lines->context, status, "%s:%" PRId64 ": %s", lines->path, gsp_max(lines->number, 1), cause);
}

static gsp_status refill(gsp_lines *lines) {
    size_t kept = (size_t)(lines->end - lines->next);
    lines->next = memmove(lines->buffer, lines->next, kept);
    int got = gzread(lines->file, lines->buffer + kept, READ_BYTES), error;
    lines->end = lines->buffer + kept + gsp_max(got, 0);
    *lines->end = '\0';
    lines->at_end_of_file = got < READ_BYTES;
    gzerror(lines->file, &error);
    if (error == Z_OK) return GSP_OK;
    if (error == Z_ERRNO) return GSP_FAIL(lines->context, GSP_ERROR_FILE, "%s: %s", lines->path, strerror(errno));
    if (error == Z_MEM_ERROR) return GSP_FAIL(lines->context, GSP_ERROR_MEMORY, "%s: out of memory", lines->path);
    return GSP_FAIL(lines->context, GSP_ERROR_FILE, "%s: the gzip data is %s", lines->path,
                    error == Z_BUF_ERROR ? "cut off" : "damaged");
}

gsp_status gsp_lines_open(const gsp_context *context, const char *path, gsp_lines *lines) {
    *lines = (gsp_lines){.context = context, .path = path};
    GSP_TRY(gsp_host_allocate(context, BUFFER_BYTES, 1, &lines->buffer));
    lines->next = lines->end = lines->buffer;
    lines->file = gzopen(path, "rbe");
    if (!lines->file) return GSP_FAIL(context, GSP_ERROR_FILE, "%s: %s", path, strerror(errno));
    gzbuffer(lines->file, READ_BYTES / 2);
    GSP_TRY(refill(lines));
    if (strncmp(lines->next, "\xff\xfe", 2) == 0 || strncmp(lines->next, "\xfe\xff", 2) == 0)
        return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "the file is UTF-16 or UTF-32: save it as UTF-8 or ASCII");
    if (strncmp(lines->next, "\xef\xbb\xbf", 3) == 0) lines->next += 3;
    return GSP_OK;
}

void gsp_lines_close(gsp_lines *lines) {
    if (lines->file) gzclose(lines->file);
    free(lines->buffer);
}

gsp_status gsp_lines_next(gsp_lines *lines, const char **line) {
    *line = NULL;
    size_t length = strcspn(lines->next, "\r\n");
    /* One byte beyond the ending must be at hand, to tell CR from CRLF. */
    while (lines->next + length + 1 >= lines->end && !lines->at_end_of_file && length < GSP_LONGEST_LINE) {
        GSP_TRY(refill(lines));
        length += strcspn(lines->next + length, "\r\n");
    }
    if (lines->next == lines->end) return GSP_OK;
    lines->number++;
    char *stop = lines->next + length;
    if (length >= GSP_LONGEST_LINE)
        return GSP_FAIL_AT(lines, GSP_ERROR_LIMIT, "the line is longer than the limit of %d bytes",
                           GSP_LONGEST_LINE - 1);
    if (stop < lines->end && *stop == '\0')
        return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "a NUL byte: this is not a text file in UTF-8 or ASCII");
    *line = lines->next;
    lines->next = stop + (stop < lines->end) + (stop[0] == '\r' && stop[1] == '\n');
    *stop = '\0';
    return GSP_OK;
}
