/* Writing a file so that it appears whole or not at all. It needs only libc, and the program shares it. */
#ifndef GSP_IO_WHOLE_FILE_H
#define GSP_IO_WHOLE_FILE_H

/* Writes through a file descriptor, which it leaves open. Returns 0 or an errno. */
typedef int gsp_file_writer(int descriptor, void *user);

/* Writes to a new file beside `path` and renames it into place, keeping an old file's permissions and following
 * symbolic links. Devices and pipes are written directly. Returns 0 or an errno. */
int gsp_write_whole_file(const char *path, gsp_file_writer *writer, void *user);

#endif
