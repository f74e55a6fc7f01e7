#include "fabdiag/util/proc.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

int64_t proc_field(const char *path, const char *field)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return -1;
    int64_t value = -1;
    char line[256];
    while (value < 0 && fgets(line, sizeof line, stream)) {
        if (text_starts_with(line, field) && line[strlen(field)] == ':')
            value = strtoll(line + strlen(field) + 1, NULL, 10) * (strstr(line, "kB") ? 1024 : 1);
    }
    fclose(stream);
    return value;
}

int64_t proc_status(pid_t process, const char *field)
{
    return proc_field(phrase("/proc/%d/status", process).text, field);
}

int64_t proc_own_status(const char *field)
{
    return proc_field("/proc/self/status", field);
}

int64_t proc_available_memory_bytes(void)
{
    return proc_field("/proc/meminfo", "MemAvailable");
}

int64_t proc_open_files(void)
{
    DIR *directory = opendir("/proc/self/fd");
    if (!directory)
        return -1;
    int64_t count = -1; /* for the directory's own descriptor */
    for (const struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

int64_t proc_mappings(void)
{
    FILE *stream = fopen("/proc/self/maps", "re");
    if (!stream)
        return -1;
    int64_t count = 0;
    for (int letter; (letter = getc(stream)) != EOF;)
        count += letter == '\n';
    fclose(stream);
    return count;
}

int64_t proc_cpu_wait_ns(pid_t process, pid_t thread)
{
    FILE *stream = fopen(phrase("/proc/%d/task/%d/schedstat", process, thread).text, "re");
    if (!stream)
        return -1;
    char line[128];
    const char *second_field = fgets(line, sizeof line, stream) ? strchr(line, ' ') : NULL;
    fclose(stream);
    return second_field ? strtoll(second_field, NULL, 10) : -1;
}

struct thread_use proc_thread_use(pid_t process, pid_t thread)
{
    enum {
        FIELDS_BEFORE_USER_TIME = 12 /* from the name on */
    };
    struct bytes status = {0};
    struct error none;
    char *at =
        file_read(phrase("/proc/%d/task/%d/stat", process, thread).text, BUFSIZ, &status, &none)
            ? strrchr(status.data, ')')
            : NULL;
    struct thread_use use = {at && text_starts_with(at, ") R"), -1};
    for (int field = 0; at && field < FIELDS_BEFORE_USER_TIME; field++)
        at = strchr(at + 1, ' ');
    if (at) {
        int64_t user_ticks = strtoll(at, &at, 10);
        use.cpu_ns = (user_ticks + strtoll(at, NULL, 10)) * (SECOND / sysconf(_SC_CLK_TCK));
    }
    free(status.data);
    return use;
}

int64_t proc_longest_cpu_wait_ns(pid_t process)
{
    DIR *directory = opendir(phrase("/proc/%d/task", process).text);
    if (!directory)
        return -1;
    int64_t longest = -1;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (entry->d_name[0] == '.')
            continue;
        int64_t waited = proc_cpu_wait_ns(process, (pid_t)strtol(entry->d_name, NULL, 10));
        longest = LARGER(longest, waited);
    }
    closedir(directory);
    return longest;
}

int proc_usable_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

char proc_state(pid_t process)
{
    struct bytes status = {0};
    struct error none;
    const char *name_end =
        file_read(phrase("/proc/%d/stat", (int)process).text, BUFSIZ, &status, &none)
            ? strrchr(status.data, ')')
            : NULL;
    char state = (char)(name_end && name_end[1]                   ? name_end[2]
                        : kill(process, 0) == 0 || errno != ESRCH ? 'R'
                                                                  : 'X');
    free(status.data);
    return state;
}

bool proc_is_gone(pid_t process)
{
    char state = proc_state(process);
    return state == 'X' || state == 'Z';
}
