#include "fabdiag/stacks/finder.h"

#include "fabdiag/stacks/stacks.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/proc.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_BYTES = 64 * 1024 * 1024
};

/* Empty if it cannot be read. The caller frees its data. */
static struct bytes read_of(pid_t process, const char *name)
{
    struct bytes contents = {0};
    struct error none;
    return file_read(phrase("/proc/%d/%s", (int)process, name).text, MOST_BYTES, &contents, &none)
               ? contents
               : (struct bytes){text_copy(""), 0};
}

static struct phrase read_link(pid_t process, const char *name)
{
    struct phrase target = {""};
    return readlink(phrase("/proc/%d/%s", (int)process, name).text, target.text,
                    sizeof target.text - 1) < 0
               ? (struct phrase){""}
               : target;
}

static bool shares(pid_t process, const char *name)
{
    struct phrase theirs = read_link(process, name);
    return !*theirs.text || text_equal(theirs.text, read_link(getpid(), name).text);
}

/* Nodes that are containers on one machine may see each other's processes. A container on this
 * node keeps the node's name or its network. */
static bool is_on_this_node(pid_t process)
{
    return shares(process, "ns/uts") || shares(process, "ns/net");
}

/* The program, or the script or module that Python runs. */
static bool is_in_command_line(pid_t process, const char *name)
{
    struct bytes words = read_of(process, "cmdline");
    const char *word = words.data;
    bool matches = text_equal(basename(word), name);
    if (!matches && text_starts_with(basename(word), "python"))
        while (!matches && (word += strlen(word) + 1) < words.data + words.size) {
            matches = text_equal(basename(word), name);
            if (text_ends_with(word, ".py"))
                break;
        }
    free(words.data);
    return matches;
}

static bool has_name(pid_t process, const char *name)
{
    struct bytes own = read_of(process, "comm");
    bool matches = text_equal(own.data, phrase("%s\n", name).text) ||
                   text_equal(basename(read_link(process, "exe").text), name) ||
                   is_in_command_line(process, name);
    free(own.data);
    return matches;
}

static bool descends_from(pid_t process, pid_t ancestor)
{
    while ((process = (pid_t)proc_status(process, "PPid")) > 0)
        if (process == ancestor)
            return true;
    return false;
}

static struct found_process describe(pid_t process)
{
    struct bytes environment = read_of(process, "environ");
    struct bytes maps = read_of(process, "maps");
    struct found_process found = {process, launcher_identify(&environment),
                                  strstr(maps.data, "/libmpi") || strstr(maps.data, "/libfabric")};
    free(environment.data);
    free(maps.data);
    return found;
}

/* This command, or the shell that has started it, may have the name that is wanted. */
static bool is_this_command(const struct found_process *process)
{
    return process->id == getpid() || descends_from(getpid(), process->id);
}

static bool is_in_launch(const struct launcher_identity *identity, const char *launch)
{
    return !launch || text_equal(identity->launch.text, launch) ||
           text_equal(identity->allocation.text, launch);
}

static bool is_in_own_allocation(const struct launcher_identity *identity)
{
    const char *own = getenv("SLURM_JOB_ID");
    return !own || text_equal(identity->allocation.text, own);
}

/* With a name, the user's processes that have it. Otherwise all below `ancestor`. */
static struct found_processes list_candidates(const char *name, pid_t ancestor, const char *launch)
{
    struct found_processes candidates = {0};
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id <= 0 || (geteuid() != 0 && proc_status(id, "Uid") != geteuid()) ||
            (name ? !has_name(id, name) || !is_on_this_node(id) : !descends_from(id, ancestor)) ||
            proc_is_gone(id))
            continue;
        struct found_process process = describe(id);
        if (!is_this_command(&process) && is_in_launch(&process.identity, launch) &&
            (!name || launch || is_in_own_allocation(&process.identity)))
            ARRAY_PUSH(candidates.all, process);
    }
    if (folder)
        closedir(folder);
    return candidates;
}

/* A rank's wrapper script and its forked helpers have its variables too. The rank is the outermost
 * that communicates, or else the outermost. */
static bool is_better(const struct found_process *one, const struct found_process *other)
{
    return one->communicates != other->communicates ? one->communicates
                                                    : descends_from(other->id, one->id);
}

static struct found_process *find_same_rank(const struct found_processes *found,
                                            const struct launcher_identity *identity)
{
    ARRAY_EACH(process, found->all)
        if (process->identity.rank == identity->rank &&
            text_equal(process->identity.launch.text, identity->launch.text))
            return process;
    return NULL;
}

static bool keep_ranks(const struct found_processes *candidates, struct found_processes *found,
                       struct error *error)
{
    ARRAY_EACH(process, candidates->all) {
        struct found_process *same = find_same_rank(found, &process->identity);
        if (!same && process->identity.rank >= 0)
            ARRAY_PUSH(found->all, *process);
        else if (same && is_better(process, same))
            *same = *process;
    }
    ARRAY_EACH(process, candidates->all) {
        const struct found_process *kept = find_same_rank(found, &process->identity);
        if (kept && kept->id != process->id && process->communicates &&
            !descends_from(process->id, kept->id))
            return error_set(error,
                             "processes %d and %d are both rank %d, so several jobs run this "
                             "program; give the process id of one's launcher",
                             (int)kept->id, (int)process->id, process->identity.rank);
    }
    return true;
}

/* mpirun may itself be a task of srun's, so a launcher is known by ranks other than its own. */
static bool search_by_id(const char *target, const char *launch, struct found_processes *found,
                         struct error *error)
{
    unsigned long long number = strtoull(target, NULL, 10);
    pid_t id = number <= INT_MAX ? (pid_t)number : 0;
    if (id <= 0 || proc_is_gone(id))
        return error_set(error, "there is no process %s", target);
    struct found_process own = describe((pid_t)proc_status(id, "Tgid"));
    struct found_processes below = list_candidates(NULL, own.id, launch);
    for (size_t i = below.all.count; i-- > 0;) {
        const struct launcher_identity *identity = &below.all.items[i].identity;
        if (identity->rank == own.identity.rank &&
            text_equal(identity->launch.text, own.identity.launch.text))
            ARRAY_REMOVE(below.all, i);
    }
    bool ok = keep_ranks(&below, found, error);
    if (!found->all.count) {
        own.identity.rank_count = 0; /* the others were not asked for, so they are not missing */
        ARRAY_PUSH(found->all, own);
    }
    free(below.all.items);
    return ok;
}

bool stacks_target_is_id(const char *target)
{
    return *target && !target[strspn(target, "0123456789")];
}

bool finder_search(const char *target, const char *launch, struct found_processes *found,
                   struct error *error)
{
    if (stacks_target_is_id(target))
        return search_by_id(target, launch, found, error);
    struct found_processes candidates = list_candidates(basename(target), 0, launch);
    bool ok = keep_ranks(&candidates, found, error);
    if (found->all.count)
        free(candidates.all.items);
    else
        *found = candidates;
    return ok;
}
