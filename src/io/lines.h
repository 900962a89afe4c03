/* Reading a text file, gzipped or not, in blocks of whole lines. Lines end in LF, CRLF or CR. */
#ifndef GSP_IO_LINES_H
#define GSP_IO_LINES_H

#include "core/context.h"

#include <zlib.h>

enum {
    GSP_LONGEST_LINE = 1 << 20
};

/* Whole lines in memory, and where they are in their file. */
typedef struct gsp_lines {
    const gsp_context *context;
    const char *path; /* NULL: failures go unreported */
    const char *next, *end;
    int64_t number; /* of the line last begun, from 1 */
} gsp_lines;

/* Has two buffers, so that one block can be read while another is parsed. */
typedef struct gsp_text_file {
    gsp_lines lines;
    gzFile file;
    int64_t block_bytes;
    char *buffers[2];
    const char *cut, *filled; /* in buffers[0], which was read last: the ends of its whole lines and of its text */
    bool is_exhausted;
    int error, system_error; /* zlib's and errno, of the last read */
} gsp_text_file;

/* Gives file->lines the first block. Close the file whether or not this succeeds. */
gsp_status gsp_text_open(gsp_pool *host, const char *path, int64_t block_bytes, gsp_text_file *file);
void gsp_text_close(gsp_text_file *file);

/* The first reads the next block, on any thread, and leaves file->lines alone. The second moves them to it. */
void gsp_text_read_ahead(gsp_text_file *file);
gsp_status gsp_text_advance(gsp_text_file *file);

/* The start of the next line, or NULL after the last. It lasts until the next call. */
gsp_status gsp_text_next_line(gsp_text_file *file, const char **line);

/* Moves past the line at lines->next, unless it is too long or not text. */
gsp_status gsp_lines_skip(gsp_lines *lines);

/* The first start of a line after `at`, or the end. */
const char *gsp_lines_start_after(const gsp_lines *lines, const char *at);

/* Reports "path:line: cause". */
__attribute__((cold, format(printf, 3, 4))) void gsp_lines_report(const gsp_lines *lines, gsp_status status,
                                                                  const char *format, ...);
#define GSP_FAIL_AT(lines, status, ...) (gsp_lines_report(lines, status, __VA_ARGS__), (status))

#endif
