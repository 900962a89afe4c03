/* Opening files, and writing one so that it appears whole or not at all. It needs only libc, and the program shares it.
 */
#ifndef GSP_IO_WHOLE_FILE_H
#define GSP_IO_WHOLE_FILE_H

/* As open does, but a name for one of this process's descriptors, such as /dev/stdin, gives a duplicate of it. Opening
 * that again would start a second position in its file, and fails for a socket or another user's pipe. */
int gsp_open_file(const char *path, int flags);

/* Writes through a file descriptor, which it leaves open. Returns 0 or an errno. */
typedef int gsp_file_writer(int descriptor, void *user);

/* Writes to a new file beside `path` and renames it into place, keeping an old file's permissions and following
 * symbolic links. Devices and pipes are written directly. Returns 0 or an errno. */
int gsp_write_whole_file(const char *path, gsp_file_writer *writer, void *user);

#endif
