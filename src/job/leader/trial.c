#include "trial.h"

#include "../watchdog.h"
#include "broken_node.h"
#include "estate.h"
#include "ledger.h"
#include "steps.h"

#include <string.h>
#include <unistd.h>

#define TICK_NS (20 * MILLISECOND)
#define SET_UP_TICK_NS (100 * MILLISECOND)
/* Longer gaps mean that the agent itself was stopped or starved. */
#define LONGEST_TICK_NS (200 * MILLISECOND)

enum {
    SET_UP_PHASES = 5
};

static bool load_case(struct trial *trial, struct bytes source)
{
    const json_t *order = trial->order;
    struct error error;
    trial->file = scenario_file_parse(json_get_text(order, "path"), json_get_text(order, "name"),
                                      source, json_object_get(order, "overrides"), &error);
    if (!trial->file)
        return trial_reject(trial, &error);
    scenario_case_init(&trial->point, &trial->file->scenarios[json_get_integer(order, "document")],
                       json_get_integer(order, "point"));
    trial->position = &trial->point.scenario->root->position;
    if (!setup_evaluate(&trial->point, json_object_get(order, "provider"), &trial->setup, &error) ||
        !survey_case(&trial->point, &trial->setup, trial->rank_count, &trial->survey, &error))
        return trial_reject(trial, &error);
    return trial->survey.ranks_named <= trial->rank_count ||
           trial_skip(trial, "needs %u ranks, and there are %u", trial->survey.ranks_named,
                      trial->rank_count);
}

static int64_t timeout_of(const struct trial *trial)
{
    return trial->setup.timeout_ns ? params_scale(trial->params, trial->setup.timeout_ns)
                                   : params_deadline_ns(trial->params, PARAM_DEADLINE_CASE);
}

/* Takes over the order. */
static struct trial *create(const struct params *params, struct tree *tree,
                            struct frame_address address, json_t *order, struct bytes source)
{
    struct trial *trial = NEW(struct trial);
    *trial = (struct trial){
        .params = params,
        .tree = tree,
        .address = address,
        .order = order,
        .ledger = ledger_create(),
        .estate = estate_create(),
        .facts = json_object(),
        .results = json_object(),
        .measures = json_object(),
        .observed = json_object(),
        .must_vary = json_object(),
        .rank_states = json_array(),
        .last_real_ns = clock_now_ns(),
    };
    trial->provider =
        provider_traits(json_get_text(json_object_get(trial->order, "provider"), "provider"));
    trial->rank_count = (uint32_t)json_get_integer(trial->order, "ranks");
    trial->members = allocate(trial->rank_count, sizeof *trial->members);
    trial->random_state =
        (uint64_t)params_integer(params, PARAM_RUN_SEED) << 32 | trial->address.group;
    trial->random_state += (uint64_t)json_get_integer(trial->order, "round") << 20;
    json_set_integer(trial->facts, "ranks", trial->rank_count);
    json_set_integer(trial->facts, "page_size", sysconf(_SC_PAGESIZE));
    json_object_set(trial->facts, "rendezvous_threshold",
                    json_object_get(trial->order, "threshold"));

    if (load_case(trial, source)) {
        trial->timeout_ns = timeout_of(trial);
        trial->main = strand_create(trial, course_run, NULL);
    }
    return trial;
}

struct trial *trial_create(const struct params *params, struct tree *tree,
                           const struct frame *order)
{
    size_t text_size = strnlen(order->body, order->header.size);
    size_t skipped = SMALLER(text_size + 1, order->header.size);
    return create(params, tree, order->header.address, json_loadb(order->body, text_size, 0, NULL),
                  (struct bytes){(char *)order->body + skipped, order->header.size - skipped});
}

static void free_one(struct trial *trial)
{
    trial_skip(trial, "dropped");
    while (trial->main && strand_resume(trial->main))
        continue;
    strand_free(trial->main);
    hand_clear(&trial->hand);
    cuts_clear(&trial->cuts, trial->params);
    for (uint32_t rank = 0; rank < trial->rank_count; rank++) {
        requests_drop(trial, rank);
        matching_clear(&trial->members[rank].matching);
        free(trial->members[rank].peers.items);
    }
    ledger_free(trial->ledger);
    estate_free(trial->estate);
    survey_clear(&trial->survey);
    setup_clear(&trial->setup);
    scenario_case_clear(&trial->point);
    scenario_file_free(trial->file);
    json_t *values[] = {trial->order,    trial->facts,     trial->results, trial->measures,
                        trial->observed, trial->must_vary, trial->outcome, trial->rank_states};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        json_decref(values[i]);
    free(trial->seats.items);
    free(trial->members);
    free(trial);
}

void trial_free(struct trial *trial)
{
    if (trial->control)
        free_one(trial->control);
    free_one(trial);
}

void trial_tell_seat(struct trial *trial, uint32_t seat, enum frame_type type, const void *body,
                     size_t size)
{
    struct frame_address address = trial->address;
    address.to_task = trial->seats.items[seat].task;
    address.process = seat;
    tree_send(trial->tree, type, address, body, size);
}

static void take_gone(struct trial *trial, uint32_t seat_number, const struct frame *frame)
{
    struct seat *seat = &trial->seats.items[seat_number];
    json_t *state = frame_json(frame, 0);
    const json_t *ranks = json_object_get(state, "ranks");
    seat->is_gone = true;
    for (size_t i = 0;
         trial->members[seat->first_rank].seat == seat_number && i < json_array_size(ranks); i++) {
        json_set_integer(json_array_get(ranks, i), "task", seat->task);
        json_array_append(trial->rank_states, json_array_get(ranks, i));
    }
    json_decref(state);
}

static void take_notice(struct trial *trial, struct notice *notice)
{
    notice->text[sizeof notice->text - 1] = '\0';
    struct position position = {trial->file->path, (int)notice->line, 0};
    if (notice->kind == NOTICE_VIOLATION)
        trial_fail(trial, notice->failure % FAILURE_KIND_COUNT,
                   (struct blame){notice->line ? &position : NULL, notice->rank, NULL, NULL},
                   "on rank %d, %s", notice->rank, notice->text);
    else if (notice->is_node_broken)
        broken_node_report(trial, notice->rank, notice->text);
    else if (notice->kind == NOTICE_UNSUPPORTED)
        trial_take_unsupported(trial, notice->status, notice->text);
    else if (notice->kind == NOTICE_OBSERVATION)
        trial_observe(trial, notice->text, status_name(notice->status).text);
    else if (notice->kind == NOTICE_REOPENED)
        ranks_take_reopening(trial, notice->rank, &notice->address);
    else
        ledger_take_backlog(trial, notice);
}

static bool is_in_seat(const struct trial *trial, int32_t rank, uint32_t seat)
{
    return rank >= 0 && (uint32_t)rank < trial->rank_count && trial->members[rank].seat == seat;
}

/* The provider may have scribbled on anything that a worker sends. */
static bool take_report(struct trial *trial, uint32_t seat, const struct frame *frame)
{
    struct answer answer;
    struct completion completion;
    struct notice notice;
    struct contents contents;
    if (frame->header.type == FRAME_ANSWER)
        return frame_read(frame, &answer, sizeof answer) && is_in_seat(trial, answer.rank, seat) &&
               requests_take_answer(trial, &answer, frame);
    if (frame->header.type == FRAME_COMPLETION)
        return frame_read(frame, &completion, sizeof completion) &&
               is_in_seat(trial, completion.rank, seat) &&
               contents_load(&contents, frame->body + sizeof completion,
                             frame->header.size - sizeof completion) &&
               ledger_take_completion(trial, &completion, &contents);
    if (!frame_read(frame, &notice, sizeof notice) || !is_in_seat(trial, notice.rank, seat))
        return false;
    take_notice(trial, &notice);
    return true;
}

void trial_take(struct trial *trial, const struct frame *frame)
{
    if (trial->control) {
        trial->wake_ns = 0;
        trial = trial->control;
    }
    uint32_t number = frame->header.address.process;
    if (number >= trial->seats.count)
        return;
    struct seat *seat = &trial->seats.items[number];
    struct process_status status;
    if (frame->header.type == FRAME_STATUS && frame_read(frame, &status, sizeof status)) {
        seat->cpu_debt_ns += status.cpu_wait_ns;
        seat->operations_ended = status.operations_ended;
        return;
    }
    trial->wake_ns = 0;
    if (frame->header.type == FRAME_GONE)
        take_gone(trial, number, frame);
    else if (frame->header.type == FRAME_FAULT)
        trial_take_fault(trial, frame_json(frame, 0));
    else if (frame->header.type == FRAME_SIGNALLED)
        seat->awaits_signal = false;
    else if (!trial->outcome && !take_report(trial, number, frame))
        trial_fail(trial, FAILURE_CORRUPT, (struct blame){.rank = (int)seat->first_rank},
                   "rank %u sent a report that makes no sense; its memory has been overwritten",
                   seat->first_rank);
}

static int64_t largest_debt(const struct trial *trial)
{
    int64_t largest = 0;
    ARRAY_EACH(seat, trial->seats)
        largest = LARGER(largest, seat->cpu_debt_ns);
    return largest;
}

/* The clock stands nearly still for as long as the most starved rank has waited for a CPU. */
static void advance_clock(struct trial *trial, int64_t now_ns)
{
    int64_t interval = SMALLER(now_ns - trial->last_real_ns, LONGEST_TICK_NS);
    int64_t repaid = SMALLER(largest_debt(trial), interval - interval / LEAST_SHARE_OF_TIME);
    ARRAY_EACH(seat, trial->seats)
        seat->cpu_debt_ns = LARGER(seat->cpu_debt_ns - repaid, 0);
    int64_t counted = hand_stops_clock(trial) ? 0 : interval - repaid;
    trial->hand.stopped_ns += hand_stops_clock(trial) ? now_ns - trial->last_real_ns : 0;
    trial->timeout_ns += hand_delays_case(trial) ? counted : 0;
    trial->clock_ns += counted;
    trial->last_real_ns = now_ns;
}

bool trial_has_passed(const struct trial *trial, int64_t deadline_ns)
{
    int64_t overdue = trial->clock_ns - deadline_ns;
    return overdue >= 0 && !hand_stops_clock(trial) &&
           overdue >= largest_debt(trial) / LEAST_SHARE_OF_TIME;
}

void trial_allow(struct trial *trial, int64_t time_ns)
{
    if (!trial->setup.timeout_ns && trial->timeout_ns < INT64_MAX / 4)
        trial->timeout_ns += SMALLER(time_ns, INT64_MAX / 4);
}

/* True once all its processes have gone. */
static bool dismiss(struct trial *trial)
{
    bool all_gone = cuts_settle(&trial->cuts, trial->params);
    for (uint32_t seat = 0; seat < trial->seats.count; seat++) {
        if (!trial->is_dismissed)
            trial_tell_seat(trial, seat, FRAME_DISMISS, NULL, 0);
        all_gone &= trial->seats.items[seat].is_gone;
    }
    trial->is_dismissed = true;
    return all_gone;
}

static void check_timeout(struct trial *trial)
{
    /* Loading libfabric, opening and connecting each have a deadline that names the cause. This
     * one is for a process that never gets as far as a call. */
    int64_t set_up_ns = SET_UP_PHASES * params_deadline_ns(trial->params, PARAM_DEADLINE_SETUP);
    bool is_setting_up = text_equal(trial->stage, STAGE_SET_UP);
    if (is_setting_up && trial->clock_ns > set_up_ns)
        trial_fail(trial, FAILURE_TIMEOUT, (struct blame){.rank = NONE},
                   "the ranks were not ready within %s", text_duration(set_up_ns).text);
    if (!is_setting_up && trial->clock_ns > trial->timeout_ns)
        trial_fail(trial, FAILURE_TIMEOUT, (struct blame){.rank = NONE},
                   "the case did not end within its timeout of %s",
                   text_duration(timeout_of(trial)).text);
}

/* False once it has its verdict, and nothing of it runs. */
static bool advance(struct trial *trial)
{
    int64_t now = clock_now_ns();
    if (now < trial->wake_ns)
        return true;
    advance_clock(trial, now);
    trial->wake_ns = now + (text_equal(trial->stage, STAGE_SET_UP) ? SET_UP_TICK_NS : TICK_NS);
    check_timeout(trial);
    hand_advance(trial);
    if (trial->main)
        strand_resume(trial->main);
    if (trial->is_control && trial->has_begun)
        trial_pass(trial);
    return !trial->outcome || !dismiss(trial);
}

static bool needs_control(const struct trial *trial)
{
    return json_get_flag(trial->order, "listed") && trial->has_begun &&
           text_equal(json_get_text(trial->outcome, "verdict"), "fail") &&
           !trial->setup.is_question && !trial->cuts.has_failed;
}

static void start_control(struct trial *trial)
{
    trial->control = create(trial->params, trial->tree, trial->address, json_incref(trial->order),
                            trial->file->source);
    trial->control->is_control = true;
    trial->control->setup.lazy_connect = false;
}

bool trial_advance(struct trial *trial)
{
    if (!trial->control && advance(trial))
        return true;
    if (!trial->control && needs_control(trial))
        start_control(trial);
    if (trial->control && advance(trial->control)) {
        trial->wake_ns = trial->control->wake_ns;
        return true;
    }
    if (trial->control)
        trial_take_control(trial);
    struct frame_address coordinator = trial->address;
    coordinator.to_task = 0;
    tree_send_json(trial->tree, FRAME_OUTCOME, coordinator, trial_final_outcome(trial));
    return false;
}
