/* The `link` step. */
#include "cuts.h"

#include "../nursery.h"
#include "steps.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_NS (10 * MILLISECOND)

static void fail(struct cuts *cuts, const char *how)
{
    if (!cuts->has_failed)
        error_describe(&cuts->failure, NULL, "fault.link-command with '%s' %s", cuts->errand.text,
                       how);
    cuts->has_failed = true;
}

/* The hosts are arguments, never shell text. It prints to standard error, and not into a report. It
 * has a process group of its own, so that a Ctrl-C does not leave it half done. */
static void start_command(struct cuts *cuts, const struct params *params, const char *state,
                          struct cut cut)
{
    char *script = text_format("%s \"$@\"", params_text(params, PARAM_FAULT_LINK_COMMAND));
    const char *words[] = {"sh", "-c", script, "sh", state, cut.hosts[0], cut.hosts[1], NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    cuts->errand = phrase("%s %s %s", state, cut.hosts[0], cut.hosts[1]);
    cuts->deadline_ns = clock_now_ns() + params_deadline_ns(params, PARAM_DEADLINE_SETUP);
    int cause =
        posix_spawn(&cuts->command, "/bin/sh", &files, &attributes, (char **)words, environ);
    if (cause)
        fail(cuts, phrase("could not start: %s", strerror(cause)).text);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(script);
}

static bool is_busy(struct cuts *cuts)
{
    int status = 0;
    if (cuts->command && waitpid(cuts->command, &status, WNOHANG) != 0) {
        cuts->command = 0;
        if (status)
            fail(cuts, exit_status_text(status).text);
    } else if (cuts->command && clock_now_ns() > cuts->deadline_ns) {
        fail(cuts, "took longer than deadline.setup");
        kill(-cuts->command, SIGKILL);
    }
    return cuts->command != 0;
}

bool cuts_settle(struct cuts *cuts, const struct params *params)
{
    if (is_busy(cuts))
        return false;
    if (!cuts->down.count)
        return true;
    start_command(cuts, params, "up", cuts->down.items[--cuts->down.count]);
    return false;
}

void cuts_clear(struct cuts *cuts, const struct params *params)
{
    while (!cuts_settle(cuts, params))
        clock_sleep(POLL_NS);
    free(cuts->down.items);
}

/* The run then stops, and the outcome says why. */
static bool check_commands(struct trial *trial)
{
    return !trial->cuts.has_failed || trial_skip(trial, "%.1000s", trial->cuts.failure.text);
}

static bool await_command(struct strand *strand)
{
    struct trial *trial = strand->trial;
    while (is_busy(&trial->cuts)) {
        int64_t before = trial->clock_ns;
        if (!strand_yield(strand))
            return false;
        trial_allow(trial, trial->clock_ns - before);
    }
    return check_commands(trial);
}

bool cuts_mend_all(struct strand *strand)
{
    while (!cuts_settle(&strand->trial->cuts, strand->trial->params))
        if (!await_command(strand))
            return false;
    return true;
}

static const char *host_of(const struct trial *trial, uint64_t rank)
{
    return json_item_text(json_object_get(trial->order, "hosts"),
                          rank / trial->setup.ranks_per_process);
}

bool perform_link(struct strand *strand, const struct action *action)
{
    struct trial *trial = strand->trial;
    struct cuts *cuts = &trial->cuts;
    uint64_t first = action_number(action, FIELD_BETWEEN, 0);
    const char *one = host_of(trial, first);
    const char *other = host_of(trial, action->second_rank);
    struct cut cut =
        strcmp(one, other) < 0 ? (struct cut){{one, other}} : (struct cut){{other, one}};
    bool goes_down = action_number(action, FIELD_STATE, LINK_DOWN) == LINK_DOWN;
    if (text_equal(one, other))
        return trial_skip(trial, "ranks %u and %u are both on %s, so there is no link to cut",
                          (unsigned)first, (unsigned)action->second_rank, one);
    if (!await_command(strand))
        return false;
    for (size_t i = cuts->down.count; i-- > 0;)
        if (text_equal(cuts->down.items[i].hosts[0], cut.hosts[0]) &&
            text_equal(cuts->down.items[i].hosts[1], cut.hosts[1]))
            ARRAY_REMOVE(cuts->down, i);
    if (goes_down)
        ARRAY_PUSH(cuts->down, cut);
    start_command(cuts, trial->params, goes_down ? "down" : "up", cut);
    return await_command(strand);
}
