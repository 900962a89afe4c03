#include "io/lines.h"

#include "io/numbers.h"
#include "io/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void gsp_lines_report(const gsp_lines *lines, gsp_status status, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (lines->path)
        gsp_report(lines->context, status, "%s:%" PRId64 ": %s", lines->path, gsp_max(lines->number, 1), cause);
}

const char *gsp_lines_start_after(const gsp_lines *lines, const char *at) {
    while (at < lines->end && *at != '\n' && *at != '\r')
        at++;
    return at < lines->end ? at + 1 + (at[0] == '\r' && at[1] == '\n') : lines->end;
}

gsp_status gsp_lines_skip(gsp_lines *lines) {
    const char *stop = lines->next + strcspn(lines->next, "\r\n");
    if (stop - lines->next >= GSP_LONGEST_LINE)
        return GSP_FAIL_AT(lines, GSP_ERROR_LIMIT, "the line is longer than the limit of %d bytes",
                           GSP_LONGEST_LINE - 1);
    if (stop < lines->end && *stop == '\0')
        return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "a NUL byte: this is not a text file in UTF-8 or ASCII");
    lines->next = gsp_lines_start_after(lines, stop);
    return GSP_OK;
}

void gsp_text_read_ahead(gsp_text_file *file) {
    char *buffer = file->buffers[1];
    size_t kept = (size_t)(file->filled - file->cut);
    memcpy(buffer, file->cut, kept);
    int got = gzread(file->file, buffer + kept, (unsigned)file->block_bytes);
    file->system_error = errno;
    gzerror(file->file, &file->error);
    file->is_exhausted = got < file->block_bytes;
    char *filled = memset(buffer + kept + gsp_max(got, 0), 0, 1 + GSP_TEXT_PADDING), *cut = filled;
    /* A CR at the very end may be half of a CRLF. A line that is too long is passed on, to be refused. */
    if (!file->is_exhausted) cut -= cut[-1] == '\r';
    while (!file->is_exhausted && cut > buffer && cut[-1] != '\n' && cut[-1] != '\r')
        cut--;
    file->cut = filled - cut > GSP_LONGEST_LINE ? filled : cut;
    file->filled = filled;
    file->buffers[1] = file->buffers[0];
    file->buffers[0] = buffer;
}

gsp_status gsp_text_advance(gsp_text_file *file) {
    gsp_lines *lines = &file->lines;
    lines->next = file->buffers[0];
    lines->end = file->cut;
    if (file->error == Z_OK) return GSP_OK;
    if (file->error == Z_ERRNO)
        return GSP_FAIL(lines->context, GSP_ERROR_FILE, "%s: %s", lines->path, strerror(file->system_error));
    if (file->error == Z_MEM_ERROR) return GSP_FAIL(lines->context, GSP_ERROR_MEMORY, "%s: out of memory", lines->path);
    return GSP_FAIL(lines->context, GSP_ERROR_FILE, "%s: the gzip data is %s", lines->path,
                    file->error == Z_BUF_ERROR ? "cut off" : "damaged");
}

gsp_status gsp_text_open(gsp_pool *host, const char *path, int64_t block_bytes, gsp_text_file *file) {
    gsp_lines *lines = &file->lines;
    *file = (gsp_text_file){.lines = {.context = host->context, .path = path}, .block_bytes = block_bytes};
    for (int i = 0; i < 2; i++)
        GSP_TRY(GSP_ALLOCATE(host, GSP_LONGEST_LINE + block_bytes + 1 + GSP_TEXT_PADDING, &file->buffers[i]));
    file->cut = file->filled = file->buffers[0];
    int descriptor = gsp_open_file(path, O_RDONLY);
    if (descriptor < 0) return GSP_FAIL(host->context, GSP_ERROR_FILE, "%s: %s", path, strerror(errno));
    file->file = gzdopen(descriptor, "rb");
    if (!file->file) return close(descriptor), GSP_FAIL(host->context, GSP_ERROR_MEMORY, "%s: out of memory", path);
    gzbuffer(file->file, 1 << 15);
    gsp_text_read_ahead(file);
    GSP_TRY(gsp_text_advance(file));
    if (strncmp(lines->next, "\xff\xfe", 2) == 0 || strncmp(lines->next, "\xfe\xff", 2) == 0)
        return GSP_FAIL_AT(lines, GSP_ERROR_SYNTAX, "the file is UTF-16 or UTF-32: save it as UTF-8 or ASCII");
    if (lines->next < lines->end && strncmp(lines->next, "\xef\xbb\xbf", 3) == 0) lines->next += 3;
    return GSP_OK;
}

void gsp_text_close(gsp_text_file *file) {
    if (file->file) gzclose(file->file);
}

gsp_status gsp_text_next_line(gsp_text_file *file, const char **line) {
    gsp_lines *lines = &file->lines;
    while (lines->next == lines->end && !file->is_exhausted) {
        gsp_text_read_ahead(file);
        GSP_TRY(gsp_text_advance(file));
    }
    *line = lines->next < lines->end ? lines->next : NULL;
    lines->number += *line != NULL;
    return *line ? gsp_lines_skip(lines) : GSP_OK;
}
