#include "fabdiag/params/site_command.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_NS (10 * MILLISECOND)

static void fail(struct site_command *self, const char *how)
{
    if (!self->has_failed)
        error_describe(&self->failure, NULL, "%s %s", self->label.text, how);
    self->has_failed = true;
}

/* It prints to standard error, and not into a report. It has a process group of its own, so that a
 * Ctrl-C does not leave it half done. */
static void spawn(struct site_command *self, const char *const *words)
{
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
    int cause =
        posix_spawn(&self->process, "/bin/sh", &files, &attributes, (char **)words, environ);
    if (cause)
        fail(self, phrase("could not start: %s", strerror(cause)).text);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
}

static struct phrase label_of(enum param param, const char *const *arguments)
{
    struct phrase words = {""};
    for (const char *const *word = arguments; *word; word++)
        text_append(words.text, sizeof words.text, "%s%s", word == arguments ? "" : " ", *word);
    return phrase("%s with '%.200s'", param_specs[param].name, words.text);
}

void site_command_start(struct site_command *self, const struct params *params, enum param param,
                        const char *const *arguments)
{
    *self = (struct site_command){.deadline_ns = clock_now_ns() +
                                                 params_deadline_ns(params, PARAM_DEADLINE_SETUP),
                                  .label = label_of(param, arguments)};
    if (!*params_text(params, param)) {
        fail(self, "could not start, since this task lacks the parameter");
        return;
    }
    char *script = text_format("%s \"$@\"", params_text(params, param));
    const char *shell[] = {"sh", "-c", script, "sh"};
    size_t count = 0;
    while (arguments[count])
        count++;
    const char **words = allocate(COUNT_OF(shell) + count + 1, sizeof *words);
    memcpy(words, shell, sizeof shell);
    memcpy(words + COUNT_OF(shell), arguments, count * sizeof *words);
    spawn(self, words);
    free(words);
    free(script);
}

bool site_command_is_running(struct site_command *self)
{
    int status = 0;
    if (self->process && waitpid(self->process, &status, WNOHANG) != 0) {
        self->process = 0;
        if (status)
            fail(self, text_exit_status(status).text);
    } else if (self->process && clock_now_ns() > self->deadline_ns) {
        fail(self, "took longer than deadline.setup");
        kill(-self->process, SIGKILL);
    }
    return self->process != 0;
}

void site_command_await(struct site_command *self)
{
    while (site_command_is_running(self))
        clock_sleep(POLL_NS);
}
