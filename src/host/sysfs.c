#include "sysfs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

struct listing sysfs_list(const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, versionsort);
    return count < 0 ? (struct listing){0} : (struct listing){entries, (size_t)count};
}

void sysfs_free_listing(struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->items[i]);
    free(listing->items);
}

struct phrase sysfs_line(const char *folder, const char *file)
{
    struct phrase line = {""};
    char *path = text_format("%s/%s", folder, file);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    if (descriptor < 0)
        return line;
    /* One read is enough: sysfs makes up the whole text at the first. */
    if (read(descriptor, line.text, sizeof line.text - 1) > 0)
        line.text[strcspn(line.text, "\n")] = '\0';
    close(descriptor);
    return line;
}

struct phrase sysfs_link_name(const char *folder, const char *link)
{
    char target[PATH_MAX];
    char *path = text_format("%s/%s", folder, link);
    ssize_t length = readlink(path, target, sizeof target - 1);
    free(path);
    target[LARGER(length, 0)] = '\0';
    return phrase("%s", basename(target));
}

int64_t sysfs_count(const char *folder, const char *file)
{
    return sysfs_parse_count(sysfs_line(folder, file).text, "");
}

int64_t sysfs_parse_count(const char *text, const char *terminators)
{
    if (!isdigit((unsigned char)*text))
        return NO_COUNT;
    char *end = NULL;
    errno = 0;
    int64_t count = strtoll(text, &end, 10);
    return !errno && (!*end || strchr(terminators, *end)) ? count : NO_COUNT;
}

int64_t sysfs_sum(int64_t a, int64_t b)
{
    return a < 0 || b < 0 || a > INT64_MAX - b ? NO_COUNT : a + b;
}

int64_t sysfs_scale(int64_t count, int64_t factor)
{
    return count < 0 || count > INT64_MAX / factor ? NO_COUNT : count * factor;
}
