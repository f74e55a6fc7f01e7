#include "fabdiag/util/file.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

bool file_read(const char *path, size_t limit, struct bytes *contents, struct error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    ARRAY(char) bytes = {0};
    for (size_t got = 1; got; bytes.count += got) {
        size_t wanted = SMALLER(LARGER(bytes.count, BUFSIZ), limit + 1 - bytes.count);
        ARRAY_RESERVE(bytes, bytes.count + wanted + 1);
        got = fread(bytes.items + bytes.count, 1, wanted, stream);
    }
    int cause = ferror(stream) ? errno : 0;
    fclose(stream);
    if (cause) {
        free(bytes.items);
        return error_set(error, "cannot read %s: %s", path, strerror(cause));
    }
    bytes.items[bytes.count] = '\0';
    *contents = (struct bytes){bytes.items, bytes.count};
    return true;
}

bool file_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_make_folder(const char *path, mode_t mode)
{
    char *copy = text_copy(path);
    for (char *slash = copy; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(copy, mode);
    }
    free(copy);
    return mkdir(path, mode) == 0 || errno == EEXIST;
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* Renaming onto a symbolic link would replace the link, not the file that it names. */
static char *final_target(const char *path)
{
    char *target = realpath(path, NULL);
    return target ? target : text_copy(path);
}

static char *full_path(const char *path)
{
    char *target = final_target(path);
    char *name = text_copy(target);
    char *folder = final_target(dirname(target));
    char *full = text_format("%s/%s", folder, basename(name));
    free(folder);
    free(name);
    free(target);
    return full;
}

bool file_is_same(const char *one, const char *other)
{
    if (!one || !other)
        return false;
    char *paths[] = {full_path(one), full_path(other)};
    bool is_same = text_equal(paths[0], paths[1]);
    free(paths[0]);
    free(paths[1]);
    return is_same;
}

bool file_is_same_regular(const char *one, const char *other)
{
    struct stat first;
    struct stat second;
    return one && other && stat(one, &first) == 0 && stat(other, &second) == 0 &&
           S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool file_check_writable(const char *path, struct error *error)
{
    char *target = final_target(path);
    int cause = 0;
    if (file_is_directory(path))
        cause = EISDIR;
    else if ((access(path, W_OK) != 0 && (errno != ENOENT || !*path)) ||
             (!is_special(path) && access(dirname(target), W_OK | X_OK) != 0))
        cause = errno;
    free(target);
    return !cause || error_set(error, "cannot write %s: %s", path, strerror(cause));
}

/* Where a step is refused, the draft stays the more private. */
static void copy_rights(int draft, const char *target, const struct stat *old)
{
    char list[4096];
    ssize_t size = getxattr(target, ACCESS_LIST, list, sizeof list);
    bool has_group =
        fchown(draft, old->st_uid, old->st_gid) == 0 || fchown(draft, (uid_t)-1, old->st_gid) == 0;
    fremovexattr(draft, ACCESS_LIST); /* which the folder may have handed down */
    /* With a list, the group's bits are those of its widest entry. */
    bool keeps_group_bits =
        has_group && (size < 0 || fsetxattr(draft, ACCESS_LIST, list, (size_t)size, 0) == 0);
    mode_t others_as_group = (old->st_mode & S_IRWXO) << 3;
    fchmod(draft,
           old->st_mode & (S_IRWXU | S_IRWXO | (keeps_group_bits ? S_IRWXG : others_as_group)));
}

/* With the rights of the file that it is to replace, before it has any text. */
static FILE *open_draft(const char *draft, const char *target)
{
    struct stat old;
    bool replaces = stat(target, &old) == 0;
    int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? 0600 : 0666);
    if (file < 0)
        return NULL;
    if (replaces)
        copy_rights(file, target, &old);
    return allocated(fdopen(file, "w"));
}

FILE *file_begin(const char *path, const char *text, struct error *error)
{
    bool is_direct = is_special(path);
    char *target = final_target(path);
    char *draft = text_format("%s.%d.tmp", target, (int)getpid());
    FILE *stream = is_direct ? fopen(path, "we") : open_draft(draft, target);
    if (!stream || fputs(text, stream) < 0 || fflush(stream) != 0 ||
        (!is_direct &&
         ((fsync(fileno(stream)) != 0 && errno != EINVAL) || rename(draft, target) != 0))) {
        error_describe(error, NULL, "cannot write %s: %s", path, strerror(errno));
        if (stream && !is_direct)
            unlink(draft);
        if (stream)
            fclose(stream);
        stream = NULL;
    }
    free(draft);
    free(target);
    return stream;
}

bool file_replace(const char *path, const char *text, struct error *error)
{
    FILE *stream = file_begin(path, text, error);
    return stream &&
           (fclose(stream) == 0 || error_set(error, "cannot write %s: %s", path, strerror(errno)));
}

char *file_beside_program(const char *relative_path)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    char *path = text_format("%s/%s", dirname(program), relative_path);
    char *found = realpath(path, NULL);
    free(path);
    free(program);
    return found;
}

char *file_of_own_program(const char *name)
{
    char *in_build_folder = file_beside_program(name);
    return in_build_folder ? in_build_folder
                           : file_beside_program(phrase("../libexec/fabdiag/%s", name).text);
}

char *file_shipped(const char *name)
{
    char *in_build_folder = file_beside_program(phrase("share/%s", name).text);
    return in_build_folder ? in_build_folder
                           : file_beside_program(phrase("../share/fabdiag/%s", name).text);
}
