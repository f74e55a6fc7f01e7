#include "worker_handle.h"

#include "fabdiag/providers/providers.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define BACKTRACE_PATIENCE_NS (2 * SECOND)
#define DEATH_PATIENCE_NS (10 * SECOND)

enum {
    LOG_LINES = 8
};

static void send_fault(struct worker_handle *worker, json_t *fault)
{
    if (!worker->has_faulted)
        tree_send_json(worker->tree, FRAME_FAULT, worker->leader, json_incref(fault));
    worker->has_faulted = true;
    json_decref(fault);
}

/* Not the provider's doing, so the whole run cannot go on. */
static void fail_to_start(struct worker_handle *worker, const char *message)
{
    worker->has_exited = true;
    send_fault(worker, json_pack("{sbsiso}", "fatal", true, "rank", worker->first_rank, "message",
                                 json_text(message)));
}

static bool make_descriptors(struct worker_handle *worker, int *descriptors)
{
    size_t size = worker->rank_count * sizeof *worker->pages;
    int ends[2] = {-1, -1};
    descriptors[CHILD_LOG] = output_open(&worker->log, worker->fork_server->options->echoes_logs,
                                         worker->fork_server->environment);
    descriptors[CHILD_BACKTRACE] = output_open(&worker->backtrace, false, NULL);
    descriptors[CHILD_PAGES] = memfd_create("fabdiag-pages", MFD_CLOEXEC);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
        worker->channel = channel_open(ends[0]);
    descriptors[CHILD_CHANNEL] = ends[1];
    for (int i = 0; i < CHILD_DESCRIPTOR_COUNT; i++)
        if (descriptors[i] < 0)
            return false;
    if (ftruncate(descriptors[CHILD_PAGES], (off_t)size) != 0)
        return false;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptors[CHILD_PAGES], 0);
    worker->pages = pages == MAP_FAILED ? NULL : pages;
    return worker->pages != NULL;
}

struct worker_handle *worker_handle_create(struct tree *tree, struct fork_server *fork_server,
                                           struct frame_address leader, uint32_t number,
                                           const json_t *request)
{
    struct worker_handle *worker = NEW(struct worker_handle);
    worker->tree = tree;
    worker->fork_server = fork_server;
    worker->leader = leader;
    worker->number = number;
    worker->first_rank = (int)json_get_integer(request, "first_rank");
    worker->rank_count = (int)json_get_integer(request, "rank_count");
    worker->watchdog_ns = json_get_integer(request, "watchdog_ns");
    worker->watchdogs = allocate(worker->rank_count, sizeof *worker->watchdogs);
    worker->observers = allocate(worker->rank_count, sizeof *worker->observers);
    worker->created_ns = clock_now_ns();
    fork_server->users++;

    int descriptors[CHILD_DESCRIPTOR_COUNT];
    if (make_descriptors(worker, descriptors)) {
        struct fork_server_packet packet = {json_get_flag(request, "cold") ? FORK_SERVER_FORK_COLD
                                                                           : FORK_SERVER_FORK,
                                            number, worker->first_rank, worker->rank_count};
        fork_server_request(fork_server, packet, descriptors);
        return worker;
    }
    fail_to_start(worker,
                  phrase("cannot start a rank: %s (see ulimit -n, and the parameter run.jobs)",
                         strerror(errno))
                      .text);
    for (int i = 0; i < CHILD_DESCRIPTOR_COUNT; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    return worker;
}

void worker_handle_free(struct worker_handle *worker)
{
    provider_remove_leftovers(worker->id);
    if (worker->pages)
        munmap(worker->pages, worker->rank_count * sizeof *worker->pages);
    channel_close(worker->channel);
    output_close(&worker->log);
    output_close(&worker->backtrace);
    json_decref(worker->fault);
    json_decref(worker->last_state);
    for (int i = 0; i < worker->rank_count; i++)
        observer_clear(&worker->observers[i]);
    free(worker->observers);
    free(worker->watchdogs);
    free(worker);
}

static void send_signal(struct worker_handle *worker, int signal_number, pid_t thread)
{
    fork_server_request(
        worker->fork_server,
        (struct fork_server_packet){FORK_SERVER_SIGNAL, worker->number, signal_number, thread},
        NULL);
}

static const char *call_in_progress(const struct page *page)
{
    for (size_t i = 0; i < PAGE_THREADS && page->threads[i].thread_id; i++)
        if (page_call_name(page_load(&page->threads[i].call)))
            return page_call_name(page_load(&page->threads[i].call));
    return NULL;
}

static json_t *describe_state(struct worker_handle *worker)
{
    json_t *state = json_object();
    output_read(&worker->log);
    for (int i = 0; worker->pages && i < worker->rank_count; i++) {
        const struct page *page = &worker->pages[i];
        size_t events = params_integer(worker->fork_server->options->params, PARAM_REPORT_EVENTS);
        json_array_append_new(json_child_array(state, "ranks"),
                              json_pack("{siss?sososo}", "rank", worker->first_rank + i, "call",
                                        call_in_progress(page), "counters",
                                        page_counters(page, ANY_PEER), "events",
                                        page_last_events(page, events), "log",
                                        output_lines(&worker->log, i == 0 ? LOG_LINES : 0)));
    }
    return state;
}

static void send_status(struct worker_handle *worker)
{
    int64_t cpu_wait = proc_longest_cpu_wait_ns(worker->id);
    struct process_status status = {LARGER(cpu_wait - worker->cpu_wait_ns, 0), 0};
    for (int i = 0; i < worker->rank_count; i++)
        status.operations_ended += page_total(&worker->pages[i], COUNTER_COMPLETED);
    if (status.cpu_wait_ns < MILLISECOND && status.operations_ended == worker->operations_ended)
        return;
    worker->cpu_wait_ns = LARGER(cpu_wait, 0);
    worker->operations_ended = status.operations_ended;
    tree_send(worker->tree, FRAME_STATUS, worker->leader, &status, sizeof status);
}

static void relay_reports(struct worker_handle *worker)
{
    struct frame frame;
    while (worker->channel && channel_receive(worker->channel, &frame)) {
        struct answer answer;
        /* The leader is about to judge a deadline, and must know of any wait for a CPU first. */
        if (frame.header.type == FRAME_ANSWER && frame_read(&frame, &answer, sizeof answer) &&
            answer.is_sync && worker->id)
            send_status(worker);
        if (frame.header.type >= FRAME_ANSWER)
            tree_send(worker->tree, frame.header.type, worker->leader, frame.body,
                      frame.header.size);
    }
}

static json_t *describe_crash(struct worker_handle *worker, int status)
{
    int culprit = 0;
    while (culprit + 1 < worker->rank_count && !call_in_progress(&worker->pages[culprit]))
        culprit++;
    const char *call = call_in_progress(&worker->pages[culprit]);
    int rank = worker->first_rank + (call ? culprit : 0);
    struct phrase fate = text_exit_status(status);
    output_read(&worker->backtrace);
    json_t *fault = json_pack(
        "{sisisssosssoss?}", "failure", FAILURE_CRASH, "rank", rank, "message",
        phrase("rank %d %s %s%s", rank, fate.text, call ? "in " : "outside any libfabric call",
               call ? call : "")
            .text,
        "backtrace", output_backtrace(&worker->backtrace), "expected", "the process lives", "got",
        json_text(phrase("it %s", fate.text).text), "call", call);
    if (WIFSIGNALED(status))
        json_set_text(fault, "signal", text_signal(WTERMSIG(status)).text);
    return fault;
}

static void take_exit(struct worker_handle *worker, int status)
{
    worker->has_exited = true;
    while (!worker->channel->broken) { /* what it said before it died comes first */
        struct pollfd unread = {worker->channel->descriptor, POLLIN, 0};
        worker->channel->ready = poll(&unread, 1, 0) > 0;
        if (!worker->channel->ready)
            break;
        relay_reports(worker);
    }
    bool died_as_told =
        worker->is_being_killed && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    worker->has_crashed = !died_as_told && !worker->fault && !worker->has_faulted;
    worker->was_killed = died_as_told && !worker->last_state;
    if (worker->has_crashed)
        send_fault(worker, describe_crash(worker, status));
    if (worker->was_killed)
        tree_send(worker->tree, FRAME_SIGNALLED, worker->leader, NULL, 0);
}

void worker_handle_take_packet(struct worker_handle *worker, struct fork_server_packet packet)
{
    if (packet.kind == FORK_SERVER_FORKED && packet.value > 0)
        worker->id = packet.value;
    else if (packet.kind == FORK_SERVER_FORKED)
        fail_to_start(worker, phrase("cannot fork a rank: %s", strerror(-packet.value)).text);
    else if (packet.kind == FORK_SERVER_STOPPED && worker->is_frozen)
        tree_send(worker->tree, FRAME_SIGNALLED, worker->leader, NULL, 0);
    else if (packet.kind == FORK_SERVER_EXITED)
        take_exit(worker, packet.value);
}

static void obey_signal(struct worker_handle *worker, int32_t signal_number)
{
    worker->is_frozen = signal_number == SIGSTOP;
    worker->is_being_killed |= signal_number == SIGKILL;
    send_signal(worker, signal_number, 0);
    if (signal_number == SIGCONT)
        tree_send(worker->tree, FRAME_SIGNALLED, worker->leader, NULL, 0);
}

static void dismiss(struct worker_handle *worker)
{
    worker->last_state = describe_state(worker);
    worker->deadline_ns = clock_now_ns() + DEATH_PATIENCE_NS;
    /* One that is already writing its backtrace is left to die of its own signal, as its crash
     * is likely the cause of whatever ended the case. Any later crash is the dismissal's doing. */
    output_read(&worker->backtrace);
    if (worker->backtrace.size && !worker->has_faulted && !worker->fault)
        return;
    worker->has_faulted = true;
    obey_signal(worker, SIGKILL);
}

void worker_handle_obey(struct worker_handle *worker, const struct frame *frame)
{
    int32_t signal_number = 0;
    if (frame->header.type == FRAME_COMMAND && worker->channel)
        channel_send(worker->channel, frame);
    else if (frame->header.type == FRAME_SIGNAL &&
             frame_read(frame, &signal_number, sizeof signal_number))
        obey_signal(worker, signal_number);
    else if (frame->header.type == FRAME_DISMISS && !worker->last_state)
        dismiss(worker);
}

void worker_handle_watch(struct worker_handle *worker, struct poller *poller)
{
    if (worker->channel)
        channel_watch(worker->channel, poller);
    output_watch(&worker->log, poller);
    output_watch(&worker->backtrace, poller);
    if (worker->last_state && worker->has_exited)
        poller_wake_at(poller, 0);
}

static void take_fork_server_failure(struct worker_handle *worker)
{
    /* Under a scenario's own variables, a failure to load is that case's alone. */
    if (!json_object_size(worker->fork_server->environment)) {
        fail_to_start(worker, worker->fork_server->failure.text);
        return;
    }
    worker->has_exited = true;
    send_fault(worker, json_pack("{sisiso}", "failure", FAILURE_CRASH, "rank", worker->first_rank,
                                 "message", json_text(worker->fork_server->failure.text)));
}

bool worker_handle_pump(struct worker_handle *worker)
{
    relay_reports(worker);
    if (worker->log.ready)
        output_read(&worker->log);
    if (worker->backtrace.ready)
        output_read(&worker->backtrace);
    if (worker->fork_server->has_failed && !worker->has_exited)
        take_fork_server_failure(worker);
    if (worker->fault && !worker->has_faulted &&
        (text_ends_with(worker->backtrace.text, "\n\n") || clock_now_ns() > worker->deadline_ns)) {
        json_object_set_new(worker->fault, "backtrace", output_backtrace(&worker->backtrace));
        send_fault(worker, json_incref(worker->fault));
    }
    if (!worker->last_state || (!worker->has_exited && clock_now_ns() < worker->deadline_ns))
        return true;
    if (!worker->has_exited)
        send_signal(worker, SIGKILL, 0);
    tree_send_json(worker->tree, FRAME_GONE, worker->leader, json_incref(worker->last_state));
    return false;
}

uint32_t worker_handle_age_ms(const struct worker_handle *worker)
{
    return (uint32_t)((clock_now_ns() - worker->created_ns) / MILLISECOND);
}

void worker_handle_tick(struct worker_handle *worker, int64_t interval_ns)
{
    if (!worker->id || worker->has_exited || worker->last_state)
        return;
    send_status(worker);
    for (int i = 0; i < worker->rank_count; i++)
        observer_tick(&worker->observers[i], &worker->pages[i], worker_handle_age_ms(worker));
    struct stuck_call stuck;
    for (int i = 0; i < worker->rank_count && !worker->fault && !worker->is_frozen; i++) {
        if (!watchdog_check(&worker->watchdogs[i], &worker->pages[i], worker->id, interval_ns,
                            worker->watchdog_ns, worker->fork_server->options->params, &stuck))
            continue;
        int rank = worker->first_rank + i;
        struct phrase limit = text_duration(stuck.limit_ns);
        worker->fault =
            json_pack("{sisissssssss}", "failure", FAILURE_HANG, "rank", rank, "message",
                      phrase("rank %d is stuck in %s, which has not returned for %s", rank,
                             stuck.call, limit.text)
                          .text,
                      "expected", phrase("%s returns within %s", stuck.call, limit.text).text,
                      "got", "no return", "call", stuck.call);
        worker->deadline_ns = clock_now_ns() + BACKTRACE_PATIENCE_NS;
        send_signal(worker, BACKTRACE_SIGNAL, stuck.thread);
    }
}
