#include "thread_status.h"

#include "fabdiag/util/file.h"

#include <dirent.h>
#include <string.h>

struct thread_ids thread_status_list(pid_t process)
{
    struct thread_ids threads = {0};
    DIR *folder = opendir(phrase("/proc/%d/task", (int)process).text);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            ARRAY_PUSH(threads.all, (pid_t)strtol(entry->d_name, NULL, 10));
    if (folder)
        closedir(folder);
    return threads;
}

/* NULL if it cannot be read. The caller frees it. */
static char *read_file(pid_t process, pid_t thread, const char *name)
{
    struct bytes contents = {0};
    struct error none;
    file_read(phrase("/proc/%d/task/%d/%s", (int)process, (int)thread, name).text, 1 << 20,
              &contents, &none);
    return contents.data;
}

static int64_t number_after(const char *text, const char *label)
{
    const char *at = text ? strstr(text, label) : NULL;
    return at ? strtoll(at + strlen(label), NULL, 10) : 0;
}

static int64_t read_user_ticks(pid_t process, pid_t thread)
{
    enum {
        FIELDS_AFTER_NAME = 12
    };
    char *text = read_file(process, thread, "stat");
    const char *at = text ? strrchr(text, ')') : NULL;
    for (int i = 0; at && i < FIELDS_AFTER_NAME; i++)
        at = strchr(at + 1, ' ');
    int64_t ticks = number_after(at, " ");
    free(text);
    return ticks;
}

struct thread_transfers thread_status_transfers(pid_t process, pid_t thread)
{
    char *text = read_file(process, thread, "io");
    struct thread_transfers transfers = {
        number_after(text, "syscr:") + number_after(text, "syscw:"),
        number_after(text, "rchar:") + number_after(text, "wchar:"),
        read_user_ticks(process, thread)};
    free(text);
    return transfers;
}

/* "running", or "-1 SP PC" outside a system call, or "NUMBER SIX ARGUMENTS SP PC". */
static void parse_system_call(char *text, struct thread_status *status)
{
    char *at = text;
    long number = strtol(text, &at, 10);
    if (at == text)
        return;
    status->call.number = number;
    for (size_t i = 0; number >= 0 && i < COUNT_OF(status->call.arguments); i++)
        status->call.arguments[i] = strtoull(at, &at, 16);
    status->sp = strtoull(at, &at, 16);
    status->pc = strtoull(at, &at, 16);
    status->is_still = status->pc != 0;
}

struct thread_status thread_status_read(pid_t process, pid_t thread)
{
    static const char state_label[] = "\nState:\t";
    struct thread_status status = {.state = 'X', .call.number = -1};
    char *text = read_file(process, thread, "status");
    const char *state = text ? strstr(text, state_label) : NULL;
    if (state)
        status.state = state[strlen(state_label)];
    status.sleeps = number_after(text, "\nvoluntary_ctxt_switches:");
    free(text);
    text = status.state == 'R' ? NULL : read_file(process, thread, "syscall");
    if (text)
        parse_system_call(text, &status);
    free(text);
    return status;
}
