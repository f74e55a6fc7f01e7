#include "fabdiag/protocol/run_file.h"

#include "fabdiag/protocol/frame.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/sockets.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

char *run_file_folder(const struct params *params)
{
    const char *chosen = params_text(params, PARAM_VIEW_FOLDER);
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    /* No shell expands these in a config file, or after --set. */
    if (home && (text_starts_with(chosen, "~/") || text_starts_with(chosen, "$HOME/")))
        return text_format("%s%s", home, strchr(chosen, '/'));
    return *chosen           ? text_copy(chosen)
           : state && *state ? text_format("%s/fabdiag", state)
           : home && *home   ? text_format("%s/.local/state/fabdiag", home)
                             : NULL;
}

static bool write_privately(const char *path, const json_t *description)
{
    unlink(path); /* of a dead process that had this id */
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    bool written = json_dumpfd(description, file, JSON_COMPACT) == 0;
    return close(file) == 0 && written;
}

/* Running out of memory ends the process with quick_exit, whose handlers take no argument. */
static struct {
    pid_t owner;
    char path[PATH_MAX];
} published;

static void remove_published(void)
{
    if (published.owner == getpid())
        unlink(published.path);
}

static void remove_at_quick_exit(const char *path)
{
    if (!published.owner)
        at_quick_exit(remove_published);
    published.owner = getpid();
    TEXT_SET(published.path, path);
}

char *run_file_publish(const struct params *params, json_t *description, struct error *error)
{
    char *folder = run_file_folder(params);
    if (!folder) {
        error_describe(error, NULL, "HOME is not set, and nor is the parameter view.folder");
        return NULL;
    }
    json_set_text(description, "format", RUN_FILE_FORMAT);
    json_set_text(description, "host", host_name().text);
    json_set_text(description, "build", BUILD_IDENTITY);
    char *path = text_format("%s/%s-%d" RUN_FILE_SUFFIX, folder, host_name().text, (int)getpid());
    remove_at_quick_exit(path);
    if (!file_make_folder(folder, 0700) || !write_privately(path, description)) {
        error_describe(error, NULL, "cannot write %s: %s", path, strerror(errno));
        unlink(path);
        free(path);
        path = NULL;
    }
    free(folder);
    return path;
}

json_t *run_file_read(const char *path, struct error *error)
{
    json_error_t cause;
    json_t *description = json_load_file(path, 0, &cause);
    if (text_equal(json_get_text(description, "format"), RUN_FILE_FORMAT)) {
        json_set_text(description, "path", path);
        return description;
    }
    if (!description && access(path, R_OK) != 0)
        error_describe(error, NULL, "cannot read %s: %s", path, strerror(errno));
    else
        error_describe(error, &(struct position){path, 1, 1},
                       "this is not a run file of the format " RUN_FILE_FORMAT);
    json_decref(description);
    return NULL;
}

static bool is_dead(const json_t *description)
{
    pid_t process = (pid_t)json_get_integer(description, "pid");
    return text_equal(json_get_text(description, "host"), host_name().text) && process > 0 &&
           kill(process, 0) != 0 && errno == ESRCH;
}

static void insert_by_age(json_t *runs, json_t *description)
{
    size_t place = json_array_size(runs);
    while (place && json_get_integer(json_array_get(runs, place - 1), "started") >
                        json_get_integer(description, "started"))
        place--;
    json_array_insert(runs, place, description);
}

json_t *run_file_list(const struct params *params)
{
    json_t *runs = json_array();
    char *folder = run_file_folder(params);
    DIR *directory = folder ? opendir(folder) : NULL;
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        char *path = text_format("%s/%s", folder, entry->d_name);
        struct error being_written;
        json_t *description =
            text_ends_with(path, RUN_FILE_SUFFIX) ? run_file_read(path, &being_written) : NULL;
        if (description && is_dead(description))
            unlink(path);
        else if (description)
            insert_by_age(runs, description);
        json_decref(description);
        free(path);
    }
    if (directory)
        closedir(directory);
    free(folder);
    return runs;
}

struct phrase run_file_id(const json_t *description)
{
    return phrase("%s-%d", json_get_text(description, "host"),
                  (int)json_get_integer(description, "pid"));
}

struct phrase run_file_line(const json_t *description)
{
    char started[32] = "STARTED";
    struct tm parts;
    if (description && localtime_r(&(time_t){json_get_integer(description, "started")}, &parts))
        strftime(started, sizeof started, "%m-%d %T", &parts);
    return phrase(" %-18s %-8s %-14s  %s", description ? run_file_id(description).text : "ID",
                  description ? json_get_text(description, "job") : "JOB", started,
                  description ? json_get_text(description, "command") : "COMMAND");
}
