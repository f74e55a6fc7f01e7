#include "fabdiag/host/likeness.h"

#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_BYTES = 64 * 1024 * 1024
};

/* What libfabric, its providers and their drivers read. */
static bool is_setting(const char *entry)
{
    static const char *const prefixes[] = {"FI_",
                                           "PSM2_",
                                           "PSM3_",
                                           "HFI_",
                                           "GNIX_",
                                           "RDMAV_",
                                           "IBV_",
                                           "MLX5_",
                                           "UCX_",
                                           "SLINGSHOT_",
                                           "CUDA_VISIBLE_DEVICES=",
                                           "LD_LIBRARY_PATH="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(entry, prefixes[i]))
            return true;
    return false;
}

static bool read_of(pid_t process, const char *name, struct bytes *contents, struct error *error)
{
    return file_read(phrase("/proc/%d/%s", (int)process, name).text, MOST_BYTES, contents, error);
}

/* Its settings can name code to load, so they are taken from nobody else. */
static bool is_own(pid_t process)
{
    struct stat status;
    return stat(phrase("/proc/%d", (int)process).text, &status) == 0 && status.st_uid == geteuid();
}

static char *find_libfabric(pid_t process, struct error *error)
{
    struct bytes maps;
    if (!read_of(process, "maps", &maps, error))
        return NULL;
    char *folder = NULL;
    error_describe(error, NULL, "process %d has not loaded libfabric", (int)process);
    for (char *rest = maps.data, *line; !folder && (line = strsep(&rest, "\n"));) {
        char *path = strchr(line, '/');
        if (!path || !text_starts_with(strrchr(path, '/'), "/libfabric.so"))
            continue;
        if (text_ends_with(path, " (deleted)"))
            error_describe(error, NULL,
                           "the libfabric of process %d has been replaced since it started: %s",
                           (int)process, path);
        else
            folder = text_copy(dirname(path));
    }
    free(maps.data);
    return folder;
}

/* The first of that name that uses libfabric, or 0. */
static pid_t find_by_name(const char *name)
{
    DIR *processes = opendir("/proc");
    pid_t found = 0;
    for (const struct dirent *entry; processes && !found && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        struct bytes own_name = {0};
        struct error none;
        char *folder = process > 0 && is_own(process) &&
                               read_of(process, "comm", &own_name, &none) &&
                               text_equal(own_name.data, phrase("%.15s\n", name).text)
                           ? find_libfabric(process, &none)
                           : NULL;
        found = folder ? process : 0;
        free(folder);
        free(own_name.data);
    }
    if (processes)
        closedir(processes);
    return found;
}

static bool adopt_settings(pid_t process, struct error *error)
{
    struct bytes theirs;
    if (!read_of(process, "environ", &theirs, error))
        return false;
    for (size_t i = 0; environ[i];) {
        const char *entry = environ[i];
        if (!is_setting(entry) ||
            unsetenv(phrase("%.*s", (int)strcspn(entry, "="), entry).text) != 0 ||
            environ[i] == entry)
            i++;
    }
    for (const char *entry = theirs.data; entry < theirs.data + theirs.size;
         entry += strlen(entry) + 1)
        if (is_setting(entry) && strchr(entry, '='))
            setenv(phrase("%.*s", (int)strcspn(entry, "="), entry).text, strchr(entry, '=') + 1,
                   true);
    free(theirs.data);
    return true;
}

static bool adopt_limits(pid_t process, struct error *error)
{
    static const struct {
        int resource;
        const char *name;
    } limits[] = {{RLIMIT_MEMLOCK, "locked memory"}, {RLIMIT_NOFILE, "open files"}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct rlimit limit;
        if (prlimit(process, limits[i].resource, NULL, &limit) != 0 ||
            setrlimit(limits[i].resource, &limit) != 0)
            return error_set(
                error, "cannot take the limit of process %d on %s: %s; run this inside its job",
                (int)process, limits[i].name, strerror(errno));
    }
    return true;
}

char *likeness_adopt(const char *which, struct error *error)
{
    bool is_number = *which && !which[strspn(which, "0123456789")];
    pid_t process = is_number ? (pid_t)SMALLER(strtoul(which, NULL, 10), INT32_MAX)
                              : find_by_name(strrchr(which, '/') ? strrchr(which, '/') + 1 : which);
    if (!process || !is_own(process)) {
        error_describe(error, NULL,
                       is_number
                           ? "you have no process %s on this node"
                           : "no process of yours on this node is called '%s' and uses libfabric",
                       which);
        return NULL;
    }
    char *folder = find_libfabric(process, error);
    if (folder && adopt_settings(process, error) && adopt_limits(process, error))
        return folder;
    free(folder);
    return NULL;
}
