#include "io/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* Puts `name` in place of the last part of `path`. */
static int replace_name(char path[PATH_MAX], const char *name) {
    const char *slash = strrchr(path, '/');
    size_t kept = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    return snprintf(path + kept, PATH_MAX - kept, "%s", name) < (int)(PATH_MAX - kept) ? 0 : ENAMETOOLONG;
}

/* Unlike realpath, this also follows a link to a file that is still to be made. It stops with EBUSY at a link that
 * stands for an open descriptor, as /dev/stdout does: replacing that file would lose what else is written to it. */
static int follow_links(char path[PATH_MAX]) {
    enum {
        MOST_LINKS = 40
    };
    struct stat link, proc;
    for (int i = 0; i < MOST_LINKS; i++) {
        char target[PATH_MAX] = {0};
        if (lstat(path, &link) != 0 || readlink(path, target, sizeof target - 1) < 0) return 0;
        if (stat("/proc/self", &proc) == 0 && link.st_dev == proc.st_dev) return EBUSY;
        int error = replace_name(path, target);
        if (error) return error;
    }
    return ELOOP;
}

int gsp_open_file(const char *path, int flags) {
    char target[PATH_MAX] = "";
    int own = -1, end = 0;
    if (replace_name(target, path) || follow_links(target) != EBUSY) return open(path, flags | O_CLOEXEC);
    // NOLINTNEXTLINE(cert-err34-c): `end` shows whether all of it parsed
    if (sscanf(target, "/proc/self/fd/%d%n", &own, &end) != 1) sscanf(target, "/dev/fd/%d%n", &own, &end);
    return end && !target[end] ? fcntl(own, F_DUPFD_CLOEXEC, 0) : open(path, flags | O_CLOEXEC);
}

static int write_directly(const char *path, gsp_file_writer *writer, void *user) {
    int descriptor = gsp_open_file(path, O_WRONLY | O_APPEND);
    if (descriptor < 0) return errno;
    int error = writer(descriptor, user);
    return close(descriptor) != 0 && !error ? errno : error;
}

static int name_file(int descriptor, const char *path) {
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
}

static int write_and_rename(const char *target, const struct stat *old, gsp_file_writer *writer, void *user) {
    char folder[PATH_MAX], temporary[PATH_MAX], name[32];
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0) return errno;
    snprintf(name, sizeof name, ".gsp-%016llx", (unsigned long long)unique);
    memcpy(temporary, target, strlen(target) + 1);
    memcpy(folder, target, strlen(target) + 1);
    if (replace_name(temporary, name) || replace_name(folder, ".")) return ENAMETOOLONG;
    /* A file without a name vanishes if the process is killed. Network file systems have none, so there it gets its
     * name at once. Not mkstemp, whose mode ignores the umask. */
    int mode = old ? 0600 : 0666, descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    bool nameless = descriptor >= 0;
    if (!nameless) descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0) return errno;
    /* As far as this user and this file system allow. */
    if (old && fchown(descriptor, old->st_uid, old->st_gid) != 0) (void)!fchown(descriptor, (uid_t)-1, old->st_gid);
    if (old) fchmod(descriptor, old->st_mode & 0777);
    int error = writer(descriptor, user);
    if (!error && fsync(descriptor) != 0) error = errno;
    if (!error && nameless) error = name_file(descriptor, temporary);
    if (close(descriptor) != 0 && !error) error = errno;
    if (!error && rename(temporary, target) != 0) error = errno;
    if (error) unlink(temporary);
    return error;
}

int gsp_write_whole_file(const char *path, gsp_file_writer *writer, void *user) {
    char target[PATH_MAX] = "";
    struct stat old;
    int exists = stat(path, &old) == 0, error = replace_name(target, path);
    if (!error) error = follow_links(target);
    if (error == EBUSY || (exists && !S_ISREG(old.st_mode))) return write_directly(path, writer, user);
    if (!error && exists && access(target, W_OK) != 0) error = errno; /* renaming would pass over its protection */
    return error ? error : write_and_rename(target, exists ? &old : NULL, writer, user);
}
