/* A trial's verdict, and the evidence that goes to the coordinator with it. */
#include "trial.h"

#include <stdarg.h>

enum {
    MOST_RANKS_SHOWN = 4
};

static bool decide(struct trial *trial, const char *verdict, const char *message)
{
    if (trial->outcome)
        return false;
    trial->outcome = json_pack("{ss}", "verdict", verdict);
    json_set_text(trial->outcome, "message", message);
    trial->wake_ns = 0;
    return true;
}

/* A worker knows only the line. The innermost step on it is meant, since the others only group. */
static const struct step *find_step(const struct step_list *list, const struct position *position)
{
    for (const struct step *step = list->steps; step < list->steps + list->count; step++) {
        for (size_t i = 0; i < step->branch_count; i++) {
            const struct step *inner = find_step(&step->branches[i], position);
            if (inner)
                return inner;
        }
        if (step->position.line == position->line &&
            (!position->column || step->position.column == position->column))
            return step;
    }
    return NULL;
}

static void assign_blame(struct trial *trial, enum failure_kind kind, struct blame blame)
{
    json_t *outcome = trial->outcome;
    const struct position *position = blame.position ? blame.position : trial->position;
    json_set_text(outcome, "kind", failure_kind_names[kind]);
    json_set_integer(outcome, "line", position->line);
    json_set_text(outcome, "stage", trial->stage ? trial->stage : STAGE_STEPS);
    const struct step *step = find_step(&trial->point.scenario->steps, position);
    if (step && !trial->stage)
        json_set_text(outcome, "step", step_specs[step->kind].name);
    if (blame.rank >= 0 && (uint32_t)blame.rank < trial->rank_count) {
        json_set_integer(outcome, "rank", blame.rank);
        json_set_integer(outcome, "task", trial->seats.items[trial->members[blame.rank].seat].task);
    }
    if (blame.expected)
        json_set_text(outcome, "expected", blame.expected);
    if (blame.got)
        json_set_text(outcome, "got", blame.got);
}

#define FORMAT_INTO(buffer, format)                           \
    do {                                                      \
        va_list arguments;                                    \
        va_start(arguments, format);                          \
        vsnprintf(buffer, sizeof(buffer), format, arguments); \
        va_end(arguments);                                    \
    } while (false)

bool trial_fail(struct trial *trial, enum failure_kind kind, struct blame blame, const char *format,
                ...)
{
    char message[1536];
    FORMAT_INTO(message, format);
    char *staged =
        trial->stage ? text_format("during %s, %s", trial->stage, message) : text_copy(message);
    if (decide(trial, "fail", staged))
        assign_blame(trial, kind, blame);
    free(staged);
    return false;
}

bool trial_fail_operation(struct trial *trial, const char *id, enum failure_kind kind,
                          struct blame blame, const char *format, ...)
{
    char message[1536];
    FORMAT_INTO(message, format);
    bool is_first = !trial->outcome;
    trial_fail(trial, kind, blame, "%s", message);
    if (is_first && id)
        json_set_text(trial->outcome, "operation", id);
    return false;
}

bool trial_skip(struct trial *trial, const char *format, ...)
{
    char message[1024];
    FORMAT_INTO(message, format);
    decide(trial, "skip", message);
    return false;
}

void trial_take_unsupported(struct trial *trial, int status, const char *reason)
{
    if (decide(trial, "skip", reason))
        trial->was_refused = status != 0;
}

bool trial_reject(struct trial *trial, const struct error *error)
{
    /* The scenario could not foresee what was done by hand. */
    if (trial->hand.marks)
        return trial_skip(trial, "it cannot go on after what was done by hand: %.900s",
                          error->text);
    decide(trial, "invalid", error->text);
    return false;
}

bool trial_refuse(struct trial *trial, const struct position *position, const char *format, ...)
{
    char message[1024];
    FORMAT_INTO(message, format);
    struct error error;
    error_describe(&error, position, "%s", message);
    return trial_reject(trial, &error);
}

void trial_pass(struct trial *trial)
{
    const char *key = NULL;
    json_t *unused = NULL;
    json_object_foreach(trial->must_vary, key, unused) {
        const json_t *seen = json_object_get(trial->observed, key);
        trial->is_unlucky |= json_array_size(seen) == 1 && !trial->outcome;
        if (json_array_size(seen) == 1)
            trial_skip(trial, "the race only ever went one way: '%s' was always %s", key,
                       json_string_value(json_array_get(seen, 0)));
    }
    decide(trial, "pass", "");
}

void trial_take_fault(struct trial *trial, json_t *fault)
{
    enum failure_kind kind = (uint64_t)json_get_integer(fault, "failure") % FAILURE_KIND_COUNT;
    int rank = (int)((uint64_t)json_get_integer(fault, "rank") % trial->rank_count);
    /* What a peer saw of a crash may arrive before the news of it, but the crash is the cause. */
    if (kind == FAILURE_CRASH && text_equal(json_get_text(trial->outcome, "verdict"), "fail") &&
        !text_equal(json_get_text(trial->outcome, "kind"), failure_kind_names[FAILURE_CRASH]) &&
        !text_equal(json_get_text(trial->outcome, "kind"), failure_kind_names[FAILURE_CORRUPT])) {
        json_decref(trial->outcome);
        trial->outcome = NULL;
    }
    if (json_get_flag(fault, "fatal") && decide(trial, "fatal", json_get_text(fault, "message"))) {
        json_set_integer(trial->outcome, "task",
                         trial->seats.items[trial->members[rank].seat].task);
    } else if (!trial->outcome) {
        trial_fail(trial, kind, (struct blame){.rank = rank}, "%s",
                   json_get_text(fault, "message"));
        json_object_del(fault, "failure");
        json_object_update_missing(trial->outcome, fault);
    }
    json_decref(fault);
}

void trial_take_control(struct trial *trial)
{
    const json_t *control = trial->control->outcome;
    bool has_passed = text_equal(json_get_text(control, "verdict"), "pass");
    json_set_text(trial->outcome, "control", has_passed ? "pass" : "fail");
    if (has_passed)
        return;
    char *message =
        text_format("%s; new endpoints then failed too: %s",
                    json_get_text(trial->outcome, "message"), json_get_text(control, "message"));
    json_set_text(trial->outcome, "message", message);
    free(message);
}

static void add_absence(const struct trial *trial, int rank, struct phrase *text)
{
    unsigned states = trial->members[rank].states & RANK_INACTIVE;
    if (states)
        text_append(text->text, sizeof text->text, "; rank %d is %s", rank,
                    rank_state_name(states));
}

struct phrase trial_absence_text(const struct trial *trial, int rank, int peer)
{
    struct phrase text = {""};
    add_absence(trial, rank, &text);
    size_t named = 0;
    ARRAY_EACH(other, trial->members[rank].peers)
        if ((int)*other != rank && (peer == ANY_PEER || (int)*other == peer) &&
            trial->members[*other].states & RANK_INACTIVE && named++ < MOST_RANKS_SHOWN)
            add_absence(trial, (int)*other, &text);
    return text;
}

void trial_observe(struct trial *trial, const char *key, const char *what)
{
    json_add_text(json_child_array(trial->observed, key), what);
}

void trial_keep_results(struct trial *trial, const char *id, json_t *numbers, bool are_measures)
{
    if (id)
        json_object_set(trial->results, id, numbers);
    if (id && are_measures)
        json_object_set(trial->measures, id, numbers);
    json_decref(numbers);
}

/* The rank at fault comes first, and then those whose absence may be the cause. */
static int precedence_of(const struct trial *trial, uint32_t rank)
{
    if (json_object_get(trial->outcome, "rank") && rank == json_get_integer(trial->outcome, "rank"))
        return 0;
    return trial->members[rank].states & RANK_INACTIVE ? 1 : 2;
}

static void show_rank(const struct trial *trial, uint32_t rank, json_t *shown)
{
    unsigned states = trial->members[rank].states & RANK_INACTIVE;
    for (size_t i = 0; i < json_array_size(trial->rank_states); i++) {
        json_t *description = json_array_get(trial->rank_states, i);
        if (json_get_integer(description, "rank") != rank)
            continue;
        if (states)
            json_set_text(description, "state", rank_state_name(states));
        json_array_append(shown, description);
    }
}

static json_t *ranks_to_show(const struct trial *trial)
{
    json_t *shown = json_array();
    for (int precedence = 0; precedence <= 2; precedence++)
        for (uint32_t rank = 0; rank < trial->rank_count; rank++)
            if (json_array_size(shown) < MOST_RANKS_SHOWN &&
                precedence_of(trial, rank) == precedence)
                show_rank(trial, rank, shown);
    return shown;
}

static json_t *built_in_values(const struct trial *trial)
{
    json_t *values = json_object();
    for (const char *const *name = built_in_variables; *name; name++)
        if (json_is_integer(json_object_get(trial->facts, *name)))
            json_object_set(values, *name, json_object_get(trial->facts, *name));
    return values;
}

json_t *trial_final_outcome(struct trial *trial)
{
    static const char *const facts[] = {"domain", "domain_values", "gpu", "rendezvous_threshold",
                                        "cpus",   "oversubscribed"};
    if (trial->setup.is_question)
        question_answer(trial);
    json_t *outcome = json_incref(trial->outcome);
    /* No later case could be trusted. */
    if (trial->cuts.has_failed) {
        json_set_text(outcome, "verdict", "fatal");
        json_set_text(outcome, "message", trial->cuts.failure.text);
        json_set_integer(outcome, "task", tree_task(trial->tree));
    }
    if (trial->is_unlucky)
        json_object_set_new(outcome, "flaky", json_true());
    json_object_set(outcome, "observed", trial->observed);
    json_object_set(outcome, "measures", trial->measures);
    json_object_set(outcome, "disturbed", trial->hand.marks);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        json_object_set(outcome, facts[i], json_object_get(trial->facts, facts[i]));
    if (text_equal(json_get_text(outcome, "verdict"), "fail")) {
        json_object_set_new(outcome, "ranks", ranks_to_show(trial));
        json_object_set_new(outcome, "variables", built_in_values(trial));
    }
    return outcome;
}
