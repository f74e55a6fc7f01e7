#include "fabdiag/interpret/link_command.h"

#include "fabdiag/util/clock.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_NS (10 * MILLISECOND)

static void fail(struct link_command *self, const char *how)
{
    if (!self->has_failed)
        error_describe(&self->failure, NULL, "fault.link-command with '%s' %s",
                       self->arguments.text, how);
    self->has_failed = true;
}

/* The hosts are arguments, never shell text. It prints to standard error, and not into a report. It
 * has a process group of its own, so that a Ctrl-C does not leave it half done. */
void link_command_start(struct link_command *self, const struct params *params, const char *state,
                        struct cut cut)
{
    *self = (struct link_command){
        .deadline_ns = clock_now_ns() + params_deadline_ns(params, PARAM_DEADLINE_SETUP),
        .arguments = phrase("%s %s %s", state, cut.hosts[0], cut.hosts[1])};
    if (!*params_text(params, PARAM_FAULT_LINK_COMMAND)) {
        fail(self, "could not start, since this task lacks the parameter");
        return;
    }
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
    int cause =
        posix_spawn(&self->process, "/bin/sh", &files, &attributes, (char **)words, environ);
    if (cause)
        fail(self, phrase("could not start: %s", strerror(cause)).text);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(script);
}

bool link_command_is_running(struct link_command *self)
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

void link_command_await(struct link_command *self)
{
    while (link_command_is_running(self))
        clock_sleep(POLL_NS);
}

struct phrase link_command_advice(struct cut cut)
{
    return phrase("to mend the link by hand, run: <fault.link-command> up %s %s", cut.hosts[0],
                  cut.hosts[1]);
}
