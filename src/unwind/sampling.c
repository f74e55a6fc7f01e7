#include "fabdiag/unwind/sampling.h"

#include "fabdiag/protocol/frame.h"
#include "fabdiag/util/clock.h"
#include "sampler.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_TIMEOUT_NS (100 * MILLISECOND)

struct sampling {
    ARRAY(struct sampling_target) targets;
    json_t *results; /* in their order */
    pid_t child;
    struct channel *channel;
    int64_t started_ns;
    int64_t limit_ns;
};

/* libdw keeps a few files of each process open. */
static void raise_file_limit(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* Peers and launchers notice the parent's end only once every copy of its sockets is closed. */
static void close_files_but(int kept)
{
    enum {
        MOST_FILES = 65536
    };
    int64_t end = SMALLER(sysconf(_SC_OPEN_MAX), MOST_FILES);
    for (int file = STDERR_FILENO + 1; file < end; file++)
        if (file != kept)
            close(file);
}

/* It takes no signals, so that Ctrl-Z cannot suspend it while it holds a thread. If the parent is
 * killed, it finishes its samples and finds nobody to send them to. */
static _Noreturn void run_child(const struct sampling *sampling, int socket)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_NAME, "stack-sampler");
    close_files_but(socket);
    raise_file_limit();
    size_t count = sampling->targets.count;
    struct process_stacks *results = allocate(count, sizeof *results);
    sampler_run(sampling->targets.items, count, results);
    struct channel *channel = channel_open(socket);
    for (size_t i = 0; i < count; i++)
        channel_send_json(channel, FRAME_SAMPLE, process_stacks_to_json(&results[i]));
    while (channel_flush(channel), frame_queue_size(&channel->output) && !channel->broken)
        poll(&(struct pollfd){socket, POLLOUT, 0}, 1, -1);
    _exit(EXIT_SUCCESS);
}

static void give_up(struct sampling *sampling, const char *why)
{
    while (json_array_size(sampling->results) < sampling->targets.count)
        json_array_append_new(sampling->results, process_stacks_to_json(&(struct process_stacks){
                                                     .problem = (char *)why}));
}

struct sampling *sampling_start(const struct sampling_target *targets, size_t count,
                                int64_t limit_ns)
{
    struct sampling *sampling = NEW(struct sampling);
    *sampling = (struct sampling){
        .results = json_array(), .started_ns = clock_now_ns(), .limit_ns = limit_ns};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(sampling->targets, targets[i]);
    int ends[2] = {-1, -1};
    if (!count)
        return sampling;
    sampling->child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (sampling->child == 0)
        run_child(sampling, ends[1]);
    if (sampling->child < 0)
        give_up(sampling, phrase("no process can be started: %s", strerror(errno)).text);
    close(ends[1]);
    sampling->channel = channel_open(ends[0]);
    return sampling;
}

void sampling_watch(struct sampling *sampling, struct poller *poller)
{
    bool is_waiting = json_array_size(sampling->results) < sampling->targets.count;
    if (is_waiting)
        channel_watch(sampling->channel, poller);
    poller_wake_at(poller, is_waiting ? sampling->started_ns + sampling->limit_ns : 0);
}

bool sampling_is_done(struct sampling *sampling)
{
    for (struct frame frame; sampling->channel && channel_receive(sampling->channel, &frame);)
        json_array_append_new(sampling->results, frame_json(&frame, 0));
    if (sampling->channel && sampling->channel->broken)
        give_up(sampling, "the process that was reading it has died");
    if (clock_now_ns() - sampling->started_ns >= sampling->limit_ns)
        give_up(sampling, phrase("reading it took more than %s; a file system may be hung",
                                 text_duration(sampling->limit_ns).text)
                              .text);
    return json_array_size(sampling->results) >= sampling->targets.count;
}

json_t *sampling_result(const struct sampling *sampling, pid_t process)
{
    ARRAY_EACH(target, sampling->targets)
        if (target->process == process)
            return json_array_get(sampling->results, (size_t)(target - sampling->targets.items));
    return NULL;
}

/* One that is stuck in a file system would never end, so the wait is limited. */
static void end_child(pid_t child)
{
    kill(child, SIGKILL);
    for (int64_t deadline = clock_now_ns() + EXIT_TIMEOUT_NS;
         waitpid(child, NULL, WNOHANG) == 0 && clock_now_ns() < deadline;)
        clock_sleep(MILLISECOND);
}

void sampling_free(struct sampling *sampling)
{
    if (!sampling)
        return;
    if (sampling->child > 0)
        end_child(sampling->child);
    channel_close(sampling->channel);
    json_decref(sampling->results);
    free(sampling->targets.items);
    free(sampling);
}
