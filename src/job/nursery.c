#include "nursery.h"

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

struct phrase exit_status_text(int status)
{
    return WIFSIGNALED(status) ? phrase("was killed by %s", text_signal(WTERMSIG(status)).text)
                               : phrase("exited with code %d", WEXITSTATUS(status));
}

static void set_environment(const struct nursery *nursery)
{
    /* A library that Debian's libfabric loads would otherwise take over the fatal signals. */
    setenv("IPATH_NO_BACKTRACE", "1", false);
    setenv("HFI_NO_BACKTRACE", "1", false);
    unsetenv("PMI_FD");
    if (nursery->options->libfabric) {
        const char *others = getenv("LD_LIBRARY_PATH");
        setenv("LD_LIBRARY_PATH",
               text_format("%s%s%s", dirname(text_copy(nursery->options->libfabric)),
                           others && *others ? ":" : "", others ? others : ""),
               true);
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(nursery->environment, name, value)
        setenv(name, json_string_value(value), true);
}

/* The signals that end a run stay blocked: launchers send them to every process of a task, and
 * a rank that died of one would look like the provider's crash. */
static _Noreturn void become_nursery(const struct nursery *nursery, const char *program,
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
    set_environment(nursery);
    execl(program, program, nursery->options->wants_catalogue ? "catalogue" : "nursery",
          BUILD_IDENTITY, phrase("%d", socket).text, (char *)NULL);
    perror(program);
    _exit(EXIT_FAILURE);
}

static bool spawn(struct nursery *nursery, const char *program, int log)
{
    int ends[2];
    if (log < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    nursery->socket = ends[0];
    pid_t agent = getpid();
    nursery->id = fork();
    if (nursery->id == 0)
        become_nursery(nursery, program, agent, ends[1], log);
    close(ends[1]);
    return nursery->id > 0;
}

struct nursery *nursery_start(const struct job_options *options, json_t *environment)
{
    struct nursery *nursery = NEW(struct nursery);
    nursery->options = options;
    nursery->environment = json_incref(environment);
    nursery->socket = -1;
    nursery->started_ns = clock_now_ns();
    char *program = file_of_own_program("fabdiag-worker");
    int log = output_open(&nursery->log, options->echoes_logs);
    nursery->has_failed = !program || !spawn(nursery, program, log);
    if (nursery->has_failed)
        error_describe(&nursery->failure, NULL, "cannot start fabdiag-worker: %s",
                       program ? strerror(errno)
                               : "it is neither beside fabdiag nor in ../libexec/fabdiag");
    if (log >= 0)
        close(log);
    free(program);
    return nursery;
}

static void close_descriptors(const struct queued_packet *queued)
{
    for (int i = 0; queued->has_descriptors && i < CHILD_DESCRIPTOR_COUNT; i++)
        close(queued->descriptors[i]);
}

/* Returns its wait status. */
static int end_process(struct nursery *nursery, int64_t patience_ns)
{
    if (nursery->socket >= 0)
        close(nursery->socket);
    nursery->socket = -1;
    int status = 0;
    int64_t deadline = clock_now_ns() + patience_ns;
    while (nursery->id > 0 && waitpid(nursery->id, &status, WNOHANG) == 0) {
        if (clock_now_ns() >= deadline)
            kill(nursery->id, SIGKILL);
        if (clock_now_ns() >= deadline + STOPPING_PATIENCE_NS)
            break; /* stuck in the kernel */
        clock_sleep(200 * MICROSECOND);
    }
    nursery->id = 0;
    return status;
}

void nursery_stop(struct nursery *nursery)
{
    /* Before it is ready it has no children, and may be stuck. */
    for (struct nursery_packet unread; nursery_next(nursery, &unread); nursery->ready = true)
        continue;
    end_process(nursery, nursery->inventory ? STOPPING_PATIENCE_NS : 0);
    ARRAY_EACH(queued, nursery->queue)
        close_descriptors(queued);
    output_close(&nursery->log);
    json_decref(nursery->environment);
    json_decref(nursery->inventory);
    free(nursery->queue.items);
    free(nursery);
}

static void flush(struct nursery *nursery)
{
    size_t sent = 0;
    for (; nursery->inventory && sent < nursery->queue.count; sent++) {
        const struct queued_packet *queued = &nursery->queue.items[sent];
        if (!nursery_send(nursery->socket, queued->packet,
                          queued->has_descriptors ? queued->descriptors : NULL, NULL))
            break;
        close_descriptors(queued);
    }
    nursery->queue.count -= sent;
    if (sent)
        memmove(nursery->queue.items, nursery->queue.items + sent,
                nursery->queue.count * sizeof *nursery->queue.items);
}

void nursery_request(struct nursery *nursery, struct nursery_packet packet, const int *descriptors)
{
    struct queued_packet queued = {packet, .has_descriptors = descriptors != NULL};
    if (descriptors)
        memcpy(queued.descriptors, descriptors, sizeof queued.descriptors);
    ARRAY_PUSH(nursery->queue, queued);
    flush(nursery);
}

void nursery_watch(struct nursery *nursery, struct poller *poller)
{
    if (nursery->has_failed)
        return;
    flush(nursery);
    output_watch(&nursery->log, poller);
    poller_watch(poller, nursery->socket,
                 POLLIN | (nursery->inventory && nursery->queue.count ? POLLOUT : 0),
                 &nursery->ready);
    if (!nursery->inventory)
        poller_wake_at(poller, clock_now_ns() + 100 * MILLISECOND);
}

static void fail(struct nursery *nursery, const char *what)
{
    output_read(&nursery->log);
    json_t *lines = output_lines(&nursery->log, 4);
    char *last_words = json_join(lines, "; ");
    nursery->has_failed = true;
    error_describe(&nursery->failure, NULL, "fabdiag-worker %s%s%s", what, *last_words ? ": " : "",
                   last_words);
    free(last_words);
    json_decref(lines);
}

static void take_inventory(struct nursery *nursery, const char *text, size_t size)
{
    nursery->inventory = json_loadb(text, size, 0, NULL);
    const char *loaded = json_get_text(nursery->inventory, "library");
    char *wanted = nursery->options->libfabric ? realpath(nursery->options->libfabric, NULL) : NULL;
    if (!nursery->inventory) {
        fail(nursery, "sent a list of providers that cannot be read");
    } else if (nursery->options->libfabric && !text_equal(wanted, loaded)) {
        nursery->has_failed = true;
        error_describe(&nursery->failure, NULL,
                       "fabdiag-worker has loaded %s instead of %s; look at LD_PRELOAD", loaded,
                       nursery->options->libfabric);
    }
    free(wanted);
}

static void check_start_deadline(struct nursery *nursery)
{
    int64_t allowed = params_deadline_ns(nursery->options->params, PARAM_DEADLINE_SETUP);
    int64_t elapsed = clock_now_ns() - nursery->started_ns;
    if (elapsed < allowed || elapsed - proc_longest_cpu_wait_ns(nursery->id) < allowed)
        return;
    end_process(nursery, 0);
    fail(nursery,
         phrase("did not get past fi_getinfo within %s", text_duration(allowed).text).text);
}

static bool receive(struct nursery *nursery, struct nursery_packet *packet)
{
    size_t room = sizeof *packet + (nursery->inventory ? 0 : NURSERY_MAX_INVENTORY_BYTES);
    char *bytes = allocate(room, 1);
    ssize_t size = nursery_receive(nursery->socket, bytes, room, NULL);
    bool received = size >= (ssize_t)sizeof *packet;
    memcpy(packet, bytes, sizeof *packet);
    if (received && packet->kind == NURSERY_READY && !nursery->inventory)
        take_inventory(nursery, bytes + sizeof *packet, size - sizeof *packet);
    if (size == 0)
        fail(nursery, phrase("%s%s", exit_status_text(end_process(nursery, SECOND)).text,
                             nursery->inventory ? "" : " while loading libfabric")
                          .text);
    free(bytes);
    return received;
}

bool nursery_next(struct nursery *nursery, struct nursery_packet *packet)
{
    if (nursery->log.ready)
        output_read(&nursery->log);
    while (nursery->ready && !nursery->has_failed) {
        nursery->ready = receive(nursery, packet);
        if (nursery->ready && packet->kind != NURSERY_READY)
            return true;
    }
    if (!nursery->inventory && !nursery->has_failed)
        check_start_deadline(nursery);
    return false;
}
