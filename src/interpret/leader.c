#include "fabdiag/interpret/leader.h"

#include "account.h"
#include "execution.h"
#include "fabdiag/protocol/sample.h"
#include "reports.h"
#include <string.h>

/* An order, until its outcome has been sent. */
struct assignment {
    struct list_link link;
    json_t *order;
    struct scenario_file *file;
    struct execution main;
    /* A dead link looks like many a defect. So after a failure that a known defect might excuse,
     * new endpoints must greet each other and exchange large messages. */
    struct execution control;
};

struct leader {
    const struct params *params;
    struct tree *tree;
    struct list assignments;
    bool is_held;
};

struct leader *leader_create(const struct params *params, struct tree *tree)
{
    struct leader *leader = NEW(struct leader);
    *leader = (struct leader){.params = params, .tree = tree};
    return leader;
}

static void drop(struct leader *leader, struct assignment *assignment)
{
    list_remove(&leader->assignments, &assignment->link);
    execution_clear(&assignment->control);
    execution_clear(&assignment->main);
    scenario_file_free(assignment->file);
    json_decref(assignment->order);
    free(assignment);
}

void leader_free(struct leader *leader)
{
    if (!leader)
        return;
    LIST_EACH(struct assignment, assignment, leader->assignments)
        drop(leader, assignment);
    free(leader);
}

/* The body is JSON, a NUL, and the scenario's file. */
static void take_order(struct leader *leader, const struct frame *frame)
{
    size_t text_size = strnlen(frame->body, frame->header.size);
    size_t skipped = SMALLER(text_size + 1, frame->header.size);
    struct bytes source = {(char *)frame->body + skipped, frame->header.size - skipped};
    struct assignment *assignment = NEW(struct assignment);
    struct error error;
    assignment->order = json_loadb(frame->body, text_size, 0, NULL);
    struct case_order order = case_order_read(assignment->order);
    assignment->file = scenario_file_parse(order.path, order.name, source, order.overrides, &error);
    struct case_run *run = case_run_create(leader->params, leader->tree, frame->header.address,
                                           order, assignment->file);
    if (!assignment->file)
        finding_reject(run->finding, &error);
    assignment->main = execution_start(run, false);
    list_append(&leader->assignments, &assignment->link);
    if (leader->is_held)
        manual_take(&assignment->main.manual, run,
                    (struct intervention){.kind = INTERVENTION_HOLD});
}

static struct case_run *current_run(const struct assignment *assignment)
{
    return assignment->control.run ? assignment->control.run : assignment->main.run;
}

void leader_take(struct leader *leader, const struct frame *frame)
{
    const struct frame_address *address = &frame->header.address;
    if (frame->header.type == FRAME_ORDER) {
        take_order(leader, frame);
        return;
    }
    LIST_EACH(struct assignment, assignment, leader->assignments) {
        struct case_run *run = current_run(assignment);
        if (run->address.case_number == address->case_number &&
            run->address.group == address->group)
            case_reports_take(run, frame);
    }
}

void leader_intervene(struct leader *leader, struct intervention intervention)
{
    if (intervention.kind == INTERVENTION_HOLD || intervention.kind == INTERVENTION_RELEASE)
        leader->is_held = intervention.kind == INTERVENTION_HOLD;
    LIST_EACH(struct assignment, assignment, leader->assignments)
        manual_take(&assignment->main.manual, assignment->main.run, intervention);
}

static void describe_case(const struct case_run *run, json_t *state)
{
    if (run->stage != STAGE_STEPS)
        json_add_text(json_child_array(state, "stages"), stage_names[run->stage]);
    LIST_EACH(const struct branch, branch, run->branches) {
        if (branch->next_line || branch->line)
            json_add_unique(json_child_array(state, branch->next_line ? "next_lines" : "lines"),
                            json_integer(branch->next_line ? branch->next_line : branch->line));
        int64_t left_ms = (branch->ends_ns - case_clock_running_ns(&run->clock)) / MILLISECOND;
        if (left_ms > json_get_integer(state, "left_ms"))
            json_set_integer(state, "left_ms", left_ms);
    }
}

void leader_describe(const struct leader *leader, json_t *sample)
{
    LIST_EACH(const struct assignment, assignment, leader->assignments) {
        const struct case_run *run = assignment->main.run;
        if (run->address.case_number < FIRST_PROBE_NUMBER && !run->finding->verdict)
            describe_case(run, sample_case(sample, run->address.case_number));
    }
}

void leader_watch(struct leader *leader, struct poller *poller)
{
    LIST_EACH(struct assignment, assignment, leader->assignments)
        poller_wake_at(poller, current_run(assignment)->clock.wake_ns);
}

static bool needs_control(const struct case_run *run)
{
    return run->order.is_listed && run->stage != STAGE_SET_UP &&
           run->finding->verdict == VERDICT_FAIL && !run->setup.is_question &&
           !run->cuts.has_failed;
}

/* False once all of it is over. */
static bool advance(struct assignment *assignment)
{
    const struct case_run *run = assignment->main.run;
    if (!assignment->control.run && execution_advance(&assignment->main))
        return true;
    if (!assignment->control.run && needs_control(run))
        assignment->control = execution_start(
            case_run_create(run->params, run->tree, run->address, run->order, assignment->file),
            true);
    return assignment->control.run && execution_advance(&assignment->control);
}

void leader_advance(struct leader *leader)
{
    LIST_EACH(struct assignment, assignment, leader->assignments) {
        if (advance(assignment))
            continue;
        struct frame_address coordinator = assignment->main.run->address;
        coordinator.to_task = 0;
        tree_send_json(leader->tree, FRAME_OUTCOME, coordinator,
                       account_make(assignment->main.run, assignment->control.run));
        drop(leader, assignment);
    }
}
