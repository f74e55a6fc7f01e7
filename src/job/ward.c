#include "ward.h"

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

static void send_fault(struct ward *ward, json_t *fault)
{
    if (!ward->has_faulted)
        tree_send_json(ward->tree, FRAME_FAULT, ward->leader, json_incref(fault));
    ward->has_faulted = true;
    json_decref(fault);
}

/* Not the provider's doing, so the whole run cannot go on. */
static void fail_to_start(struct ward *ward, const char *message)
{
    ward->has_exited = true;
    send_fault(ward, json_pack("{sbsiso}", "fatal", true, "rank", ward->first_rank, "message",
                               json_text(message)));
}

static bool make_descriptors(struct ward *ward, int *descriptors)
{
    size_t size = ward->rank_count * sizeof *ward->pages;
    int ends[2] = {-1, -1};
    descriptors[CHILD_LOG] = output_open(&ward->log, ward->nursery->options->echoes_logs);
    descriptors[CHILD_BACKTRACE] = output_open(&ward->backtrace, false);
    descriptors[CHILD_PAGES] = memfd_create("fabdiag-pages", MFD_CLOEXEC);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
        ward->channel = channel_open(ends[0]);
    descriptors[CHILD_CHANNEL] = ends[1];
    for (int i = 0; i < CHILD_DESCRIPTOR_COUNT; i++)
        if (descriptors[i] < 0)
            return false;
    if (ftruncate(descriptors[CHILD_PAGES], (off_t)size) != 0)
        return false;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptors[CHILD_PAGES], 0);
    ward->pages = pages == MAP_FAILED ? NULL : pages;
    return ward->pages != NULL;
}

struct ward *ward_create(struct tree *tree, struct nursery *nursery, struct frame_address leader,
                         uint32_t number, const json_t *request)
{
    struct ward *ward = NEW(struct ward);
    ward->tree = tree;
    ward->nursery = nursery;
    ward->leader = leader;
    ward->number = number;
    ward->first_rank = (int)json_get_integer(request, "first_rank");
    ward->rank_count = (int)json_get_integer(request, "rank_count");
    ward->watchdog_ns = json_get_integer(request, "watchdog_ns");
    ward->watchdogs = allocate(ward->rank_count, sizeof *ward->watchdogs);
    ward->observers = allocate(ward->rank_count, sizeof *ward->observers);
    ward->created_ns = clock_now_ns();
    nursery->users++;

    int descriptors[CHILD_DESCRIPTOR_COUNT];
    if (make_descriptors(ward, descriptors)) {
        struct nursery_packet packet = {json_get_flag(request, "cold") ? NURSERY_FORK_COLD
                                                                       : NURSERY_FORK,
                                        number, ward->first_rank, ward->rank_count};
        nursery_request(nursery, packet, descriptors);
        return ward;
    }
    fail_to_start(ward,
                  phrase("cannot start a rank: %s (see ulimit -n, and the parameter run.jobs)",
                         strerror(errno))
                      .text);
    for (int i = 0; i < CHILD_DESCRIPTOR_COUNT; i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    return ward;
}

void ward_free(struct ward *ward)
{
    provider_remove_leftovers(ward->id);
    if (ward->pages)
        munmap(ward->pages, ward->rank_count * sizeof *ward->pages);
    channel_close(ward->channel);
    output_close(&ward->log);
    output_close(&ward->backtrace);
    json_decref(ward->fault);
    json_decref(ward->last_state);
    for (int i = 0; i < ward->rank_count; i++)
        observer_clear(&ward->observers[i]);
    free(ward->observers);
    free(ward->watchdogs);
    free(ward);
}

static void send_signal(struct ward *ward, int signal_number, pid_t thread)
{
    nursery_request(ward->nursery,
                    (struct nursery_packet){NURSERY_SIGNAL, ward->number, signal_number, thread},
                    NULL);
}

static const char *call_in_progress(const struct page *page)
{
    for (size_t i = 0; i < PAGE_THREADS && page->threads[i].thread_id; i++)
        if (page_call_name(page_load(&page->threads[i].call)))
            return page_call_name(page_load(&page->threads[i].call));
    return NULL;
}

static json_t *describe_state(struct ward *ward)
{
    json_t *state = json_object();
    output_read(&ward->log);
    for (int i = 0; ward->pages && i < ward->rank_count; i++) {
        const struct page *page = &ward->pages[i];
        size_t events = params_integer(ward->nursery->options->params, PARAM_REPORT_EVENTS);
        json_array_append_new(json_child_array(state, "ranks"),
                              json_pack("{siss?sososo}", "rank", ward->first_rank + i, "call",
                                        call_in_progress(page), "counters",
                                        page_counters(page, ANY_PEER), "events",
                                        page_last_events(page, events), "log",
                                        output_lines(&ward->log, i == 0 ? LOG_LINES : 0)));
    }
    return state;
}

static void send_status(struct ward *ward)
{
    int64_t cpu_wait = proc_longest_cpu_wait_ns(ward->id);
    struct process_status status = {LARGER(cpu_wait - ward->cpu_wait_ns, 0), 0};
    for (int i = 0; i < ward->rank_count; i++)
        status.operations_ended += page_total(&ward->pages[i], COUNTER_COMPLETED);
    if (status.cpu_wait_ns < MILLISECOND && status.operations_ended == ward->operations_ended)
        return;
    ward->cpu_wait_ns = LARGER(cpu_wait, 0);
    ward->operations_ended = status.operations_ended;
    tree_send(ward->tree, FRAME_STATUS, ward->leader, &status, sizeof status);
}

static void relay_reports(struct ward *ward)
{
    struct frame frame;
    while (ward->channel && channel_receive(ward->channel, &frame)) {
        struct answer answer;
        /* The leader is about to judge a deadline, and must know of any wait for a CPU first. */
        if (frame.header.type == FRAME_ANSWER && frame_read(&frame, &answer, sizeof answer) &&
            answer.is_sync && ward->id)
            send_status(ward);
        if (frame.header.type >= FRAME_ANSWER)
            tree_send(ward->tree, frame.header.type, ward->leader, frame.body, frame.header.size);
    }
}

static json_t *describe_crash(struct ward *ward, int status)
{
    int culprit = 0;
    while (culprit + 1 < ward->rank_count && !call_in_progress(&ward->pages[culprit]))
        culprit++;
    const char *call = call_in_progress(&ward->pages[culprit]);
    int rank = ward->first_rank + (call ? culprit : 0);
    struct phrase fate = exit_status_text(status);
    output_read(&ward->backtrace);
    json_t *fault =
        json_pack("{sisisssosssoss?}", "failure", FAILURE_CRASH, "rank", rank, "message",
                  phrase("rank %d %s %s%s", rank, fate.text,
                         call ? "in " : "outside any libfabric call", call ? call : "")
                      .text,
                  "backtrace", output_backtrace(&ward->backtrace), "expected", "the process lives",
                  "got", json_text(phrase("it %s", fate.text).text), "call", call);
    if (WIFSIGNALED(status))
        json_set_text(fault, "signal", text_signal(WTERMSIG(status)).text);
    return fault;
}

static void take_exit(struct ward *ward, int status)
{
    ward->has_exited = true;
    while (!ward->channel->broken) { /* what it said before it died comes first */
        struct pollfd unread = {ward->channel->descriptor, POLLIN, 0};
        ward->channel->ready = poll(&unread, 1, 0) > 0;
        if (!ward->channel->ready)
            break;
        relay_reports(ward);
    }
    bool died_as_told = ward->is_being_killed && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    ward->has_crashed = !died_as_told && !ward->fault && !ward->has_faulted;
    ward->was_killed = died_as_told && !ward->last_state;
    if (ward->has_crashed)
        send_fault(ward, describe_crash(ward, status));
    if (ward->was_killed)
        tree_send(ward->tree, FRAME_SIGNALLED, ward->leader, NULL, 0);
}

void ward_take_packet(struct ward *ward, struct nursery_packet packet)
{
    if (packet.kind == NURSERY_FORKED && packet.value > 0)
        ward->id = packet.value;
    else if (packet.kind == NURSERY_FORKED)
        fail_to_start(ward, phrase("cannot fork a rank: %s", strerror(-packet.value)).text);
    else if (packet.kind == NURSERY_STOPPED && ward->is_frozen)
        tree_send(ward->tree, FRAME_SIGNALLED, ward->leader, NULL, 0);
    else if (packet.kind == NURSERY_EXITED)
        take_exit(ward, packet.value);
}

static void obey_signal(struct ward *ward, int32_t signal_number)
{
    ward->is_frozen = signal_number == SIGSTOP;
    ward->is_being_killed |= signal_number == SIGKILL;
    send_signal(ward, signal_number, 0);
    if (signal_number == SIGCONT)
        tree_send(ward->tree, FRAME_SIGNALLED, ward->leader, NULL, 0);
}

static void dismiss(struct ward *ward)
{
    ward->last_state = describe_state(ward);
    ward->deadline_ns = clock_now_ns() + DEATH_PATIENCE_NS;
    /* One that is already writing its backtrace is left to die of its own signal, as its crash
     * is likely the cause of whatever ended the case. Any later crash is the dismissal's doing. */
    output_read(&ward->backtrace);
    if (ward->backtrace.size && !ward->has_faulted && !ward->fault)
        return;
    ward->has_faulted = true;
    obey_signal(ward, SIGKILL);
}

void ward_obey(struct ward *ward, const struct frame *frame)
{
    int32_t signal_number = 0;
    if (frame->header.type == FRAME_COMMAND && ward->channel)
        channel_send(ward->channel, frame);
    else if (frame->header.type == FRAME_SIGNAL &&
             frame_read(frame, &signal_number, sizeof signal_number))
        obey_signal(ward, signal_number);
    else if (frame->header.type == FRAME_DISMISS && !ward->last_state)
        dismiss(ward);
}

void ward_watch(struct ward *ward, struct poller *poller)
{
    if (ward->channel)
        channel_watch(ward->channel, poller);
    output_watch(&ward->log, poller);
    output_watch(&ward->backtrace, poller);
    if (ward->last_state && ward->has_exited)
        poller_wake_at(poller, 0);
}

static void take_nursery_failure(struct ward *ward)
{
    /* Under a scenario's own variables, a failure to load is that case's alone. */
    if (!json_object_size(ward->nursery->environment)) {
        fail_to_start(ward, ward->nursery->failure.text);
        return;
    }
    ward->has_exited = true;
    send_fault(ward, json_pack("{sisiso}", "failure", FAILURE_CRASH, "rank", ward->first_rank,
                               "message", json_text(ward->nursery->failure.text)));
}

bool ward_pump(struct ward *ward)
{
    relay_reports(ward);
    if (ward->log.ready)
        output_read(&ward->log);
    if (ward->backtrace.ready)
        output_read(&ward->backtrace);
    if (ward->nursery->has_failed && !ward->has_exited)
        take_nursery_failure(ward);
    if (ward->fault && !ward->has_faulted &&
        (text_ends_with(ward->backtrace.text, "\n\n") || clock_now_ns() > ward->deadline_ns)) {
        json_object_set_new(ward->fault, "backtrace", output_backtrace(&ward->backtrace));
        send_fault(ward, json_incref(ward->fault));
    }
    if (!ward->last_state || (!ward->has_exited && clock_now_ns() < ward->deadline_ns))
        return true;
    if (!ward->has_exited)
        send_signal(ward, SIGKILL, 0);
    tree_send_json(ward->tree, FRAME_GONE, ward->leader, json_incref(ward->last_state));
    return false;
}

uint32_t ward_age_ms(const struct ward *ward)
{
    return (uint32_t)((clock_now_ns() - ward->created_ns) / MILLISECOND);
}

void ward_tick(struct ward *ward, int64_t interval_ns)
{
    if (!ward->id || ward->has_exited || ward->last_state)
        return;
    send_status(ward);
    for (int i = 0; i < ward->rank_count; i++)
        observer_tick(&ward->observers[i], &ward->pages[i], ward_age_ms(ward));
    struct stuck_call stuck;
    for (int i = 0; i < ward->rank_count && !ward->fault && !ward->is_frozen; i++) {
        if (!watchdog_check(&ward->watchdogs[i], &ward->pages[i], ward->id, interval_ns,
                            ward->watchdog_ns, ward->nursery->options->params, &stuck))
            continue;
        int rank = ward->first_rank + i;
        struct phrase limit = text_duration(stuck.limit_ns);
        ward->fault =
            json_pack("{sisissssssss}", "failure", FAILURE_HANG, "rank", rank, "message",
                      phrase("rank %d is stuck in %s, which has not returned for %s", rank,
                             stuck.call, limit.text)
                          .text,
                      "expected", phrase("%s returns within %s", stuck.call, limit.text).text,
                      "got", "no return", "call", stuck.call);
        ward->deadline_ns = clock_now_ns() + BACKTRACE_PATIENCE_NS;
        send_signal(ward, BACKTRACE_SIGNAL, stuck.thread);
    }
}
