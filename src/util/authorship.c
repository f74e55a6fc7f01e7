#include "fabdiag/util/authorship.h"

#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_NAME ".fabdiag-written"

enum {
    MOST_BYTES = 256 * 1024 * 1024
};

/* The caller frees these two. */
static char *record_beside(const char *path)
{
    return text_format("%.*s" RECORD_NAME, (int)(basename(path) - path), path);
}

static char *record_line(const char *path, const char *contents, size_t size)
{
    uint64_t sum = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ (unsigned char)contents[i]) * UINT64_C(0x100000001b3);
    return text_format("%016" PRIx64 " %s\n", sum, basename(path));
}

static bool read_plain_file(const char *path, struct bytes *contents)
{
    struct stat status;
    struct error unread;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           file_read(path, MOST_BYTES, contents, &unread);
}

static bool is_recorded(const char *record, const char *line)
{
    struct bytes lines = {0};
    bool is_there = read_plain_file(record, &lines) && strstr(lines.data, line);
    free(lines.data);
    return is_there;
}

bool authorship_is_users(const char *path)
{
    struct bytes contents = {0};
    if (!read_plain_file(path, &contents))
        return lstat(path, &(struct stat){0}) == 0;
    char *record = record_beside(path);
    char *line = record_line(path, contents.data, contents.size);
    bool is_own = is_recorded(record, line);
    free(line);
    free(record);
    free(contents.data);
    return !is_own;
}

/* It only grows, so that runs which share a folder lose none of each other's lines. */
static bool append(const char *record, const char *line, struct error *error)
{
    int file = open(record, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool ok = (file >= 0 && dprintf(file, "%s", line) >= 0) ||
              error_set(error, "cannot write %s: %s", record, strerror(errno));
    if (file >= 0)
        close(file);
    return ok;
}

bool authorship_write(const char *path, const char *text, struct error *error)
{
    char *record = record_beside(path);
    char *line = record_line(path, text, strlen(text));
    bool ok = (is_recorded(record, line) || append(record, line, error)) &&
              file_replace(path, text, error);
    free(line);
    free(record);
    return ok;
}
