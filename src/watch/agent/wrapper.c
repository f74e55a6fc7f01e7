/* The process that was started stands in for the program: it passes on signals, and ends as the
 * program ends. All else is left to the agent, so that the program runs on if that dies. */
#include "wrapper.h"

#include "fabdiag/launch/launcher.h"
#include "fabdiag/protocol/watch_page.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/poller.h"
#include "fabdiag/util/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIGNAL_TIMEOUT_MS 300
#define AGENT_EXIT_TIMEOUT_MS 5000

enum {
    EXIT_STALLED = 1,
    EXIT_NOT_EXECUTABLE = 126, /* as shells have it */
    EXIT_NOT_FOUND = 127,
};

struct wrapper {
    const struct watch_request *request;
    sigset_t earlier_mask;
    int signals;
    int agent_socket; /* -1 once the agent has gone */
    pid_t agent;
    pid_t program;
    int64_t kill_at_ns; /* 0 unless the job is being ended */
    /* Whether to exit before the program, so that the launcher does not choose the job's status. */
    bool leaves_program;
};

/* The kernel picks a name, which is all hexadecimal digits. */
static int open_page_socket(struct phrase *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = sizeof address;
    int pages = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (pages >= 0 && setsockopt(pages, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0 &&
        bind(pages, (struct sockaddr *)&address, sizeof address.sun_family) == 0 &&
        getsockname(pages, (struct sockaddr *)&address, &size) == 0)
        *name = phrase("%s", address.sun_path + 1);
    return pages;
}

static void add_to_variable(const char *name, const char *addition)
{
    const char *earlier = getenv(name);
    char *value =
        text_format("%s%s%s", earlier ? earlier : "", earlier && *earlier ? ":" : "", addition);
    setenv(name, value, true);
    free(value);
}

/* False if the program has to run unwatched. */
static bool arrange_preloading(const struct watch_request *request, const char *socket_name)
{
    char *library = file_of_own_program("fabdiag-watch.so");
    const char *obstacle = !library ? "fabdiag-watch.so is missing"
                           : strpbrk(library, " :")
                               ? "LD_PRELOAD cannot take fabdiag's path, for its space or colon"
                           : !*socket_name ? "no socket can be opened"
                                           : NULL;
    if (obstacle) {
        request->warn(phrase("the program runs unwatched: %s", obstacle).text);
    } else {
        add_to_variable("LD_PRELOAD", library);
        /* Otherwise a program built with AddressSanitizer refuses to start. */
        add_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
        setenv(WATCH_SOCKET_VARIABLE, socket_name, true);
        setenv(WATCH_WRAPPER_VARIABLE, phrase("%d", (int)getpid()).text, true);
    }
    free(library);
    return !obstacle;
}

/* If that fails, it writes a byte to `failures`. */
static _Noreturn void become_program(const struct wrapper *self, int failures)
{
    const char *const *command = self->request->command;
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, &self->earlier_mask, NULL);
    execvp(command[0], (char *const *)command);
    int cause = errno;
    self->request->warn(phrase("cannot run %s: %s", command[0], strerror(cause)).text);
    send(failures, "", 1, MSG_NOSIGNAL);
    _exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

/* Returns whether it runs. Where it cannot be watched, this process becomes the program. */
static bool start_program(struct wrapper *self, const char *socket_name)
{
    int ends[2] = {-1, -1};
    bool can_watch =
        self->signals >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    self->program = arrange_preloading(self->request, can_watch ? socket_name : "") ? fork() : -1;
    if (self->program <= 0)
        become_program(self, ends[1]);
    close(ends[1]);
    bool has_failed = recv(ends[0], &(char){0}, 1, 0) == 1;
    close(ends[0]);
    return !has_failed;
}

/* Readers of the program's pipes wait until every copy is closed. */
static void close_programs_files(void)
{
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    close(nothing);
}

/* Hydra kills the whole job as soon as a rank's PMI socket closes, which would leave no time to
 * report that rank's death. So the wrapper's copy stays open until it ends. */
static void close_pmi_socket(void)
{
    const char *pmi = getenv("PMI_FD");
    if (pmi && strtol(pmi, NULL, 10) > STDERR_FILENO &&
        fcntl((int)strtol(pmi, NULL, 10), F_GETFD) == 0)
        close((int)strtol(pmi, NULL, 10));
}

static void start_agent(struct wrapper *self, int pages)
{
    int ends[2] = {-1, -1};
    self->agent = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (self->agent == 0) {
        close(ends[0]);
        close_pmi_socket();
        watch_agent_run(self->request, (struct agent_sockets){ends[1], pages, self->signals},
                        self->program);
        exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    close(pages);
    self->agent_socket = ends[0];
}

static void send_message(const struct wrapper *self, enum wrapper_message_kind kind, int value)
{
    send(self->agent_socket, &(struct wrapper_message){kind, value}, sizeof(struct wrapper_message),
         MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* False if nothing comes in time, or the agent has gone. */
static bool receive_message(struct wrapper *self, int timeout_ms, struct wrapper_message *message)
{
    if (self->agent_socket < 0 ||
        poll(&(struct pollfd){self->agent_socket, POLLIN, 0}, 1, timeout_ms) != 1)
        return false;
    if (recv(self->agent_socket, message, sizeof *message, 0) != sizeof *message) {
        close(self->agent_socket);
        self->agent_socket = -1;
        return false;
    }
    if (message->kind == WRAPPER_END_JOB && !self->kill_at_ns) {
        self->kill_at_ns = clock_now_ns() + GRACE_NS;
        self->leaves_program = launcher_kills_with_program(launcher_find());
        if (self->program && !self->leaves_program)
            kill(self->program, SIGTERM);
    }
    return true;
}

/* A signal from the terminal, to the process group or to all of a job's processes has reached the
 * program already, and must not come twice. The agent gets such a signal too. */
static void pass_on(struct wrapper *self, int number)
{
    struct wrapper_message message = {0};
    while (receive_message(self, 0, &message))
        continue;
    send_message(self, WRAPPER_SIGNAL, number);
    if (!receive_message(self, SIGNAL_TIMEOUT_MS, &message) || message.kind != WRAPPER_SIGNAL ||
        !message.value)
        kill(self->program, number);
}

static int await_program(struct wrapper *self)
{
    struct poller poller = {0};
    int status = 0;
    while (!self->leaves_program && waitpid(self->program, &status, WNOHANG) == 0) {
        poller_watch(&poller, self->signals, POLLIN, &(bool){false});
        poller_watch(&poller, self->agent_socket, POLLIN, &(bool){false});
        poller_wake_at(&poller,
                       clock_now_ns() + (self->kill_at_ns ? 100 * MILLISECOND : 60 * SECOND));
        poller_wait(&poller);
        for (int number; (number = signals_read(self->signals));)
            if (number != SIGCHLD && number != SIGPIPE)
                pass_on(self, number);
        receive_message(self, 0, &(struct wrapper_message){0});
        if (self->kill_at_ns && clock_now_ns() > self->kill_at_ns)
            kill(self->program, SIGKILL);
    }
    poller_free(&poller);
    self->program = 0;
    return status;
}

static void stop_agent(struct wrapper *self, int status)
{
    send_message(self, WRAPPER_ENDED, status);
    while (receive_message(self, AGENT_EXIT_TIMEOUT_MS, &(struct wrapper_message){0}))
        continue;
    if (self->agent > 0) {
        kill(self->agent, SIGKILL);
        waitpid(self->agent, NULL, 0);
    }
}

/* All tasks leave at one moment, and their programs are killed just after. */
static void leave_before(pid_t program, int64_t moment_ns)
{
    pid_t target = getpgrp() == getpid() ? -getpid() : program;
    clock_sleep(moment_ns - clock_now_ns());
    if (fork() != 0)
        return;
    clock_sleep(SECOND / 2);
    kill(target, SIGKILL);
    _exit(EXIT_SUCCESS);
}

static void die_of(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* or it would overwrite the program's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

/* Job control is left to stop this process along with the program. */
static int take_over_signals(sigset_t *earlier_mask)
{
    static const int left[] = {SIGTSTP, SIGTTIN, SIGTTOU};
    sigset_t taken;
    sigfillset(&taken);
    for (size_t i = 0; i < COUNT_OF(left); i++)
        sigdelset(&taken, left[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &taken, earlier_mask);
    return signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
}

int watch_run(const struct watch_request *request)
{
    struct watch_request own_request = *request;
    struct wrapper self = {&own_request, .agent_socket = -1};
    struct phrase socket_name = {""};
    int pages = open_page_socket(&socket_name);
    self.signals = take_over_signals(&self.earlier_mask);
    own_request.has_failed_to_start = !start_program(&self, socket_name.text);
    close_programs_files();
    start_agent(&self, pages);
    pid_t program = self.program;
    int status = await_program(&self);
    stop_agent(&self, status);
    if (self.leaves_program)
        leave_before(program, self.kill_at_ns - GRACE_NS + SECOND);
    if (self.kill_at_ns)
        return EXIT_STALLED;
    if (WIFSIGNALED(status))
        die_of(WTERMSIG(status));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
