#include "fabdiag/supervise/fork_server.h"

#include "fabdiag/protocol/frame.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define STOPPING_PATIENCE_NS (5 * SECOND)

static void set_environment(const struct fork_server *fork_server)
{
    /* A library that Debian's libfabric loads would otherwise take over the fatal signals. */
    setenv("IPATH_NO_BACKTRACE", "1", false);
    setenv("HFI_NO_BACKTRACE", "1", false);
    unsetenv("PMI_FD");
    if (fork_server->options->libfabric) {
        const char *others = getenv("LD_LIBRARY_PATH");
        setenv("LD_LIBRARY_PATH",
               text_format("%s%s%s", dirname(text_copy(fork_server->options->libfabric)),
                           others && *others ? ":" : "", others ? others : ""),
               true);
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(fork_server->environment, name, value)
        setenv(name, json_string_value(value), true);
}

/* The signals that end a run stay blocked: launchers send them to every process of a task, and
 * a rank that died of one would look like the provider's crash. */
static _Noreturn void become_fork_server(const struct fork_server *fork_server, const char *program,
                                         pid_t agent, int socket, int log)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != agent)
        _exit(EXIT_FAILURE);
    setpgid(0, 0);
    signal(SIGPIPE, SIG_DFL);
    fcntl(socket, F_SETFD, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    set_environment(fork_server);
    execl(program, program, fork_server->options->wants_catalogue ? "catalogue" : "fork-server",
          BUILD_IDENTITY, phrase("%d", socket).text, (char *)NULL);
    perror(program);
    _exit(EXIT_FAILURE);
}

static bool spawn(struct fork_server *fork_server, const char *program, int log)
{
    int ends[2];
    if (log < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    fork_server->socket = ends[0];
    pid_t agent = getpid();
    fork_server->id = fork();
    if (fork_server->id == 0)
        become_fork_server(fork_server, program, agent, ends[1], log);
    close(ends[1]);
    return fork_server->id > 0;
}

struct fork_server *fork_server_start(const struct job_options *options, json_t *environment)
{
    struct fork_server *fork_server = NEW(struct fork_server);
    fork_server->options = options;
    fork_server->environment = json_incref(environment);
    fork_server->socket = -1;
    fork_server->started_ns = clock_now_ns();
    char *program = file_of_own_program("fabdiag-worker");
    int log = output_open(&fork_server->log, options->echoes_logs, environment);
    fork_server->has_failed = !program || !spawn(fork_server, program, log);
    if (fork_server->has_failed)
        error_describe(&fork_server->failure, NULL, "cannot start fabdiag-worker: %s",
                       program ? strerror(errno)
                               : "it is neither beside fabdiag nor in ../libexec/fabdiag");
    if (log >= 0)
        close(log);
    free(program);
    return fork_server;
}

static void close_descriptors(const struct queued_packet *queued)
{
    for (int i = 0; queued->has_descriptors && i < CHILD_DESCRIPTOR_COUNT; i++)
        close(queued->descriptors[i]);
}

/* Returns its wait status. */
static int end_process(struct fork_server *fork_server, int64_t patience_ns)
{
    if (fork_server->socket >= 0)
        close(fork_server->socket);
    fork_server->socket = -1;
    int status = 0;
    int64_t deadline = clock_now_ns() + patience_ns;
    while (fork_server->id > 0 && waitpid(fork_server->id, &status, WNOHANG) == 0) {
        if (clock_now_ns() >= deadline)
            kill(fork_server->id, SIGKILL);
        if (clock_now_ns() >= deadline + STOPPING_PATIENCE_NS)
            break; /* stuck in the kernel */
        clock_sleep(200 * MICROSECOND);
    }
    fork_server->id = 0;
    return status;
}

void fork_server_stop(struct fork_server *fork_server)
{
    /* Before it is ready it has no children, and may be stuck. */
    for (struct fork_server_packet unread; fork_server_next(fork_server, &unread);
         fork_server->ready = true)
        continue;
    end_process(fork_server, fork_server->inventory ? STOPPING_PATIENCE_NS : 0);
    ARRAY_EACH(queued, fork_server->queue)
        close_descriptors(queued);
    output_close(&fork_server->log);
    json_decref(fork_server->environment);
    json_decref(fork_server->inventory);
    free(fork_server->queue.items);
    free(fork_server);
}

static void flush(struct fork_server *fork_server)
{
    size_t sent = 0;
    for (; fork_server->inventory && sent < fork_server->queue.count; sent++) {
        const struct queued_packet *queued = &fork_server->queue.items[sent];
        if (!fork_server_send(fork_server->socket, queued->packet,
                              queued->has_descriptors ? queued->descriptors : NULL, NULL))
            break;
        close_descriptors(queued);
    }
    fork_server->queue.count -= sent;
    if (sent)
        memmove(fork_server->queue.items, fork_server->queue.items + sent,
                fork_server->queue.count * sizeof *fork_server->queue.items);
}

void fork_server_request(struct fork_server *fork_server, struct fork_server_packet packet,
                         const int *descriptors)
{
    struct queued_packet queued = {packet, .has_descriptors = descriptors != NULL};
    if (descriptors)
        memcpy(queued.descriptors, descriptors, sizeof queued.descriptors);
    ARRAY_PUSH(fork_server->queue, queued);
    flush(fork_server);
}

void fork_server_watch(struct fork_server *fork_server, struct poller *poller)
{
    if (fork_server->has_failed)
        return;
    flush(fork_server);
    output_watch(&fork_server->log, poller);
    poller_watch(poller, fork_server->socket,
                 POLLIN | (fork_server->inventory && fork_server->queue.count ? POLLOUT : 0),
                 &fork_server->ready);
    if (!fork_server->inventory)
        poller_wake_at(poller, clock_now_ns() + 100 * MILLISECOND);
}

static void fail(struct fork_server *fork_server, const char *what)
{
    output_read(&fork_server->log);
    json_t *lines = output_lines(&fork_server->log, 4);
    char *last_words = json_join(lines, "; ");
    fork_server->has_failed = true;
    error_describe(&fork_server->failure, NULL, "fabdiag-worker %s%s%s", what,
                   *last_words ? ": " : "", last_words);
    free(last_words);
    json_decref(lines);
}

static void take_inventory(struct fork_server *fork_server, const char *text, size_t size)
{
    fork_server->inventory = json_loadb(text, size, 0, NULL);
    const char *loaded = json_get_text(fork_server->inventory, "library");
    char *wanted =
        fork_server->options->libfabric ? realpath(fork_server->options->libfabric, NULL) : NULL;
    if (!fork_server->inventory) {
        fail(fork_server, "sent a list of providers that cannot be read");
    } else if (fork_server->options->libfabric && !text_equal(wanted, loaded)) {
        fork_server->has_failed = true;
        error_describe(&fork_server->failure, NULL,
                       "fabdiag-worker has loaded %s instead of %s; look at LD_PRELOAD", loaded,
                       fork_server->options->libfabric);
    }
    free(wanted);
}

static void check_start_deadline(struct fork_server *fork_server)
{
    int64_t allowed = params_deadline_ns(fork_server->options->params, PARAM_DEADLINE_SETUP);
    int64_t elapsed = clock_now_ns() - fork_server->started_ns;
    if (elapsed < allowed || elapsed - proc_longest_cpu_wait_ns(fork_server->id) < allowed)
        return;
    end_process(fork_server, 0);
    fork_server->has_timed_out = true;
    fail(fork_server,
         phrase("did not get past fi_getinfo within %s", text_duration(allowed).text).text);
}

static bool receive(struct fork_server *fork_server, struct fork_server_packet *packet)
{
    size_t room = sizeof *packet + (fork_server->inventory ? 0 : FORK_SERVER_MAX_INVENTORY_BYTES);
    char *bytes = allocate(room, 1);
    ssize_t size = fork_server_receive(fork_server->socket, bytes, room, NULL);
    bool received = size >= (ssize_t)sizeof *packet;
    memcpy(packet, bytes, sizeof *packet);
    if (received && packet->kind == FORK_SERVER_READY && !fork_server->inventory)
        take_inventory(fork_server, bytes + sizeof *packet, size - sizeof *packet);
    if (size == 0)
        fail(fork_server, phrase("%s%s", text_exit_status(end_process(fork_server, SECOND)).text,
                                 fork_server->inventory ? "" : " while loading libfabric")
                              .text);
    free(bytes);
    return received;
}

bool fork_server_next(struct fork_server *fork_server, struct fork_server_packet *packet)
{
    if (fork_server->log.ready)
        output_read(&fork_server->log);
    while (fork_server->ready && !fork_server->has_failed) {
        fork_server->ready = receive(fork_server, packet);
        if (fork_server->ready && packet->kind != FORK_SERVER_READY)
            return true;
    }
    if (!fork_server->inventory && !fork_server->has_failed)
        check_start_deadline(fork_server);
    return false;
}
