/* Reading a text file, gzipped or not, a line at a time. */
#ifndef GSP_IO_LINES_H
#define GSP_IO_LINES_H

#include "core/context.h"

#include <zlib.h>

enum {
    GSP_LONGEST_LINE = 1 << 20
};

typedef struct gsp_lines {
    const gsp_context *context;
    const char *path;
    gzFile file;
    char *buffer, *next, *end;
    bool at_end_of_file;
    int64_t number; /* of the line last read, from 1 */
} gsp_lines;

/* Close it whether or not this succeeds. */
gsp_status gsp_lines_open(const gsp_context *context, const char *path, gsp_lines *lines);
void gsp_lines_close(gsp_lines *lines);

/* The next line without its ending (LF, CRLF or CR), or NULL after the last. It lasts until the next call. */
gsp_status gsp_lines_next(gsp_lines *lines, const char **line);

/* Reports "path:line: cause". */
__attribute__((format(printf, 3, 4))) void gsp_lines_report(const gsp_lines *lines, gsp_status status,
                                                            const char *format, ...);
#define GSP_FAIL_AT(lines, status, ...) (gsp_lines_report(lines, status, __VA_ARGS__), (status))

#endif
