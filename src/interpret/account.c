#include "account.h"

#include "fabdiag/results/result.h"

enum {
    MOST_RANKS_SHOWN = 4
};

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

/* The rank at fault comes first, and then those whose absence may be the cause. */
static int precedence_of(const struct case_run *run, uint32_t rank)
{
    if ((int)rank == run->finding->rank)
        return 0;
    return run->model->ranks[rank].states & RANK_INACTIVE ? 1 : 2;
}

static void show_rank(const struct case_run *run, uint32_t rank, json_t *shown)
{
    unsigned states = run->model->ranks[rank].states & RANK_INACTIVE;
    for (size_t i = 0; i < json_array_size(run->notes.last_states); i++) {
        json_t *description = json_array_get(run->notes.last_states, i);
        if (json_get_integer(description, "rank") != rank)
            continue;
        if (states)
            json_set_text(description, "state", rank_state_name(states));
        json_array_append(shown, description);
    }
}

static json_t *ranks_to_show(const struct case_run *run)
{
    json_t *shown = json_array();
    for (int precedence = 0; precedence <= 2; precedence++)
        for (uint32_t rank = 0; rank < run->model->rank_count; rank++)
            if (json_array_size(shown) < MOST_RANKS_SHOWN && precedence_of(run, rank) == precedence)
                show_rank(run, rank, shown);
    return shown;
}

static json_t *built_in_values(const struct case_run *run)
{
    json_t *values = json_object();
    for (const char *const *name = built_in_variables; *name; name++)
        if (json_is_integer(json_object_get(run->notes.facts, *name)))
            json_object_set(values, *name, json_object_get(run->notes.facts, *name));
    return values;
}

/* The caller frees it. */
static char *message_of(const struct case_run *run)
{
    const struct finding *finding = run->finding;
    return finding->verdict == VERDICT_FAIL && run->stage != STAGE_STEPS
               ? text_format("during %s, %s", stage_names[run->stage], finding->message)
               : text_copy(finding->message);
}

static void add_failure(const struct case_run *run, struct result *account)
{
    const struct finding *finding = run->finding;
    const struct position *position = finding->position.line ? &finding->position : run->position;
    const struct step *step = find_step(&run->point.scenario->steps, position);
    *account = result_decode(run->notes.fault); /* a crash or hang brings its call and backtrace */
    account->kind = finding->kind;
    account->line = position->line;
    account->stage = run->stage;
    account->step = step && run->stage == STAGE_STEPS ? step_specs[step->kind].name : NULL;
    account->rank = finding->rank != NONE ? finding->rank : account->rank;
    account->expected = finding->expected ? finding->expected : account->expected;
    account->got = finding->got ? finding->got : account->got;
    account->operation = finding->operation;
    account->ranks = ranks_to_show(run);
    account->variables = built_in_values(run);
}

static void replace(char **text, char *new)
{
    free(*text);
    *text = new;
}

/* It may put another message in place of that one. */
static void add_finding(const struct case_run *run, const struct case_run *control, char **message,
                        struct result *account)
{
    const struct finding *finding = run->finding;
    if (finding->verdict == VERDICT_INVALID && run->notes.by_hand) {
        replace(message,
                text_format("it cannot go on after what was done by hand: %.900s", *message));
        account->verdict = VERDICT_SKIP;
        return;
    }
    if (finding->verdict == VERDICT_FAIL)
        add_failure(run, account);
    account->verdict = finding->verdict;
    if (finding->rank != NONE)
        account->task = case_run_process_of(run, finding->rank)->task;
    account->control = control ? control->finding->verdict : VERDICT_NONE;
    /* A node that has broken since is no more a defect's doing than a dead link is. */
    if (account->control == VERDICT_FATAL)
        account->control = VERDICT_FAIL;
    if (control && account->control == VERDICT_FAIL) {
        char *sequel = message_of(control);
        replace(message, text_format("%s; new endpoints then failed too: %s", *message, sequel));
        free(sequel);
    }
}

static bool names_an_error(const char *got)
{
    int status = STATUS_OK;
    struct error unknown;
    return got &&
           (text_starts_with(got, "error ") ||
            (status_parse(got + (*got == '-'), &status, &unknown) && status_is_error(status)));
}

/* A scenario with `question: true` does what the rules may not allow, to see what comes of it. So
 * whatever its steps run into is its answer. NULL if the question was never put. */
static const char *answer_of(const struct case_run *run)
{
    static const char *const by_kind[FAILURE_KIND_COUNT] = {
        [FAILURE_WRONG_RESULT] = "misbehaves", [FAILURE_CORRUPT] = "corrupts data",
        [FAILURE_TIMEOUT] = "hangs",           [FAILURE_HANG] = "hangs",
        [FAILURE_CRASH] = "crashes",
    };
    const struct finding *finding = run->finding;
    if (finding->verdict == VERDICT_PASS)
        return "works";
    if (run->notes.was_refused)
        return "refused cleanly";
    if (finding->verdict != VERDICT_FAIL || run->stage == STAGE_SET_UP || run->notes.by_hand)
        return NULL;
    return finding->kind == FAILURE_WRONG_RESULT && names_an_error(finding->got)
               ? "refused cleanly"
               : by_kind[finding->kind];
}

json_t *account_make(const struct case_run *run, const struct case_run *control)
{
    static const char *const facts[] = {"domain", "domain_values", "gpu", "rendezvous_threshold",
                                        "cpus",   "oversubscribed"};
    const char *answer = run->setup.is_question ? answer_of(run) : NULL;
    char *message = message_of(run);
    struct result account = result_decode(NULL);
    if (run->cuts.has_failed) { /* after which no later case could be trusted */
        account.verdict = VERDICT_FATAL;
        account.task = tree_task(run->tree);
    } else if (answer) {
        account.verdict = VERDICT_PASS;
        account.answer = answer;
        account.backtrace = result_decode(run->notes.fault).backtrace;
        json_add_text(json_child_array(run->notes.observed, "answer"), answer);
    } else {
        add_finding(run, control, &message, &account);
    }
    account.message = run->cuts.has_failed ? run->cuts.failure.text : message;
    account.flaky = (struct optional_flag){run->notes.is_unlucky, true};
    account.observed = run->notes.observed;
    account.measures = run->notes.measures;
    account.disturbed = run->notes.by_hand;
    json_t *json = result_encode(&account);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        json_object_set(json, facts[i], json_object_get(run->notes.facts, facts[i]));
    json_decref(account.ranks);
    json_decref(account.variables);
    free(message);
    return json;
}
