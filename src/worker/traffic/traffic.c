#include "traffic.h"

#include "../backoff.h"
#include "../completion/method.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/proc.h"
#include "lane.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct runner {
    struct lane lane;
    struct traffic *traffic;
    pthread_t thread;
    bool has_thread;
    _Atomic bool finished;
};

struct traffic {
    struct list_link link;
    struct traffic_command command;
    const struct lane_kind *kind;
    uint32_t ticket;
    int64_t cpu_wait_before_ns;
    bool answered;
    _Atomic bool stopping;
    size_t runner_count;
    struct runner runners[MAX_STREAM_THREADS];
};

static bool step_runner(struct runner *runner)
{
    enum lane_progress progress = runner->traffic->kind->advance(&runner->lane);
    if (lane_has_failed(&runner->lane))
        runner->traffic->stopping = true;
    runner->finished = progress == LANE_FINISHED;
    return progress != LANE_IDLE;
}

static void *run_thread(void *argument)
{
    struct runner *runner = argument;
    struct lane *lane = &runner->lane;
    lane->recorder->thread_id = (int32_t)syscall(SYS_gettid);
    struct backoff backoff = {0};
    while (!runner->finished && !runner->traffic->stopping) {
        bool busy = !rank_is_paused(lane->rank) && step_runner(runner);
        int64_t nap = backoff_next(&backoff, busy, BRIEF_SPIN_NS, MILLISECOND);
        if (nap)
            clock_sleep(nap);
    }
    return NULL;
}

static bool start_thread(struct rank *rank, struct runner *runner)
{
    int free_part = __builtin_ctz(~(rank->recorders_in_use | 1));
    if (free_part >= PAGE_THREADS)
        return trouble_unsupported(&runner->lane.trouble, "a rank runs at most %d threads at once",
                                   MAX_STREAM_THREADS);
    runner->lane.recorder = &rank->page->threads[free_part];
    runner->lane.recorder->now_ms = page_now_ms(rank->recorder);
    runner->lane.recorder->thread_id = NONE;
    int failure = pthread_create(&runner->thread, NULL, run_thread, runner);
    runner->has_thread = !failure;
    rank->recorders_in_use |= (uint32_t)runner->has_thread << free_part;
    return !failure || trouble_broken_node(&runner->lane.trouble, "cannot start a thread: %s",
                                           strerror(failure));
}

void traffic_start(struct rank *rank, const struct command *command)
{
    static const struct lane_kind *const kinds[] = {
        [TRAFFIC_PINGPONG] = &pingpong_kind,
        [TRAFFIC_STREAM] = &stream_kind,
        [TRAFFIC_RECOVERING_STREAM] = &recovering_stream_kind,
    };
    struct traffic *traffic = NEW(struct traffic);
    traffic->command = command->traffic;
    traffic->kind = kinds[command->traffic.kind];
    traffic->ticket = command->ticket;
    list_append(&rank->traffic, &traffic->link);
    bool ok = true;
    while (ok && traffic->runner_count < command->traffic.threads) {
        struct runner *runner = &traffic->runners[traffic->runner_count];
        runner->traffic = traffic;
        runner->lane = (struct lane){rank, rank->recorder, &traffic->command, command->line,
                                     .index = traffic->runner_count++};
        ok = lane_init(&runner->lane) && traffic->kind->start(&runner->lane);
    }
    for (size_t i = 0; ok && traffic->runner_count > 1 && i < traffic->runner_count; i++)
        ok = start_thread(rank, &traffic->runners[i]);
    if (!ok)
        traffic->stopping = true;
    traffic->cpu_wait_before_ns = proc_cpu_wait_ns(getpid(), getpid());
}

static void conclude(struct rank *rank, struct traffic *traffic, bool is_cut_off)
{
    traffic->stopping = true;
    traffic->answered = true;
    struct answer answer = {0};
    json_t *results = json_object();
    for (size_t i = 0; i < traffic->runner_count; i++) {
        struct runner *runner = &traffic->runners[i];
        const struct lane *lane = &runner->lane;
        if (runner->has_thread) {
            pthread_join(runner->thread, NULL);
            rank->recorders_in_use &= ~(1U << (lane->recorder - rank->page->threads));
        }
        if (lane->state && !lane->trouble.unsupported)
            traffic->kind->add_results(lane, results);
        if (!answer.status && !answer.unsupported) {
            answer.status = lane->trouble.status;
            answer.unsupported = lane->trouble.unsupported;
            answer.is_node_broken = lane->trouble.is_node_broken;
            TEXT_SET(answer.text, lane->trouble.text);
        }
    }
    if (traffic->runner_count == 1 && traffic->cpu_wait_before_ns >= 0)
        json_set_real(results, "cpu_wait_s",
                      (double)(proc_cpu_wait_ns(getpid(), getpid()) - traffic->cpu_wait_before_ns) /
                          SECOND);
    if (is_cut_off && !answer.status) {
        answer.status = FI_ECANCELED;
        TEXT_SET(answer.text, "its endpoint was closed");
    }
    report_answer(rank, traffic->ticket, answer, results);
}

/* What libfabric cannot cancel keeps its memory until the endpoint closes. */
static void cancel_receives(struct rank *rank, const struct traffic *traffic)
{
    for (size_t i = 0; i < traffic->runner_count; i++)
        ARRAY_EACH(operation, traffic->runners[i].lane.operations)
            if ((*operation)->state == OPERATION_POSTED &&
                operation_is_receiving((*operation)->transfer.form.kind)) {
                (*operation)->is_leftover = true;
                operation_cancel(rank, rank->recorder, *operation);
            }
}

static void destroy_if_unused(struct rank *rank, struct traffic *traffic)
{
    for (size_t i = 0; i < traffic->runner_count; i++)
        if (lane_is_in_use(&traffic->runners[i].lane))
            return;
    for (size_t i = 0; i < traffic->runner_count; i++)
        lane_destroy(&traffic->runners[i].lane);
    list_remove(&rank->traffic, &traffic->link);
    free(traffic);
}

static bool advance_one(struct rank *rank, struct traffic *traffic)
{
    bool may_call = rank->endpoint && !rank_is_paused(rank);
    bool busy = false;
    bool finished = true;
    for (size_t i = 0; i < traffic->runner_count; i++) {
        struct runner *runner = &traffic->runners[i];
        if (may_call && !runner->has_thread && !runner->finished && !traffic->stopping)
            busy = step_runner(runner);
        finished &= runner->finished;
    }
    if (finished || traffic->stopping) {
        conclude(rank, traffic, false);
        if (may_call)
            cancel_receives(rank, traffic);
    }
    return busy;
}

bool traffic_advance(struct rank *rank)
{
    bool busy = false;
    LIST_EACH(struct traffic, traffic, rank->traffic) {
        if (!traffic->answered)
            busy = advance_one(rank, traffic) || busy;
        if (traffic->answered && !rank_is_paused(rank))
            destroy_if_unused(rank, traffic);
    }
    return busy;
}

bool traffic_is_running(const struct rank *rank)
{
    LIST_EACH(struct traffic, traffic, rank->traffic)
        if (!traffic->answered && traffic->runner_count == 1)
            return !rank_is_paused(rank);
    return false;
}

void traffic_stop(struct rank *rank, const struct command *command)
{
    LIST_EACH(struct traffic, traffic, rank->traffic) {
        if (traffic->command.number != command->traffic_number)
            continue;
        for (size_t i = 0; i < traffic->runner_count; i++)
            traffic->runners[i].lane.is_told_to_end = true;
        if (command->kind == COMMAND_STOP_TRAFFIC)
            traffic->stopping = true;
    }
    report_done(rank, command->ticket, NULL);
}

void traffic_before_close(struct rank *rank)
{
    LIST_EACH(struct traffic, traffic, rank->traffic)
        if (!traffic->answered && !traffic->kind->survives_closing)
            conclude(rank, traffic, true);
}

static void abandon_operations(struct rank *rank, const struct lane *lane)
{
    ARRAY_EACH(entry, lane->operations) {
        struct operation *operation = *entry;
        if (operation->state != OPERATION_POSTED)
            continue;
        operation_count_abandoned(rank->recorder, operation);
        operation->outcome = (struct outcome){.status = FI_ECANCELED};
        operation->state = OPERATION_ENDED;
    }
}

void traffic_after_close(struct rank *rank)
{
    LIST_EACH(struct traffic, traffic, rank->traffic)
        for (size_t i = 0; i < traffic->runner_count; i++)
            abandon_operations(rank, &traffic->runners[i].lane);
}
