#include "manual_control.h"

#include "ranks.h"

/* A rank that was frozen or paused is waited for as long as there is a viewer. */
#define RESTART_PATIENCE_NS (15 * SECOND)

static void mark(struct case_run *run, const char *what)
{
    run->notes.by_hand = run->notes.by_hand ? run->notes.by_hand : json_array();
    json_add_text(run->notes.by_hand, what);
}

static void note(struct case_run *run, struct phrase text)
{
    struct frame_address coordinator = run->address;
    coordinator.to_task = 0;
    tree_send_json(run->tree, FRAME_NOTE, coordinator,
                   json_pack("{so}", "text", json_text(text.text)));
}

static bool pause_rank(struct branch *branch, int rank)
{
    requests_send(branch->run, rank,
                  ranks_set_paused(branch->run, rank, (struct pause_command){true, true}), NULL,
                  NULL);
    return true;
}

static bool resume_rank(struct branch *branch, int rank)
{
    requests_send(branch->run, rank, ranks_set_paused(branch->run, rank, (struct pause_command){0}),
                  NULL, NULL);
    return true;
}

static bool freeze_rank(struct branch *branch, int rank)
{
    return ranks_set_frozen(branch, rank, true);
}

static bool thaw_rank(struct branch *branch, int rank)
{
    return ranks_set_frozen(branch, rank, false);
}

static bool restart_rank(struct branch *branch, int rank)
{
    return ranks_restart(branch, rank, ADDRESS_NEW);
}

static const struct fault_row {
    bool (*run)(struct branch *branch, int rank);
    const char *done;
    unsigned needs;
    unsigned illegal_in;
    unsigned enters;
} fault_rows[INTERVENTION_KIND_COUNT] = {
    [INTERVENTION_PAUSE] = {pause_rank, "paused", 0, RANK_INACTIVE, RANK_PAUSED},
    [INTERVENTION_RESUME] = {resume_rank, "resumed", RANK_PAUSED, RANK_ABSENT, 0},
    [INTERVENTION_FREEZE] = {freeze_rank, "frozen", 0, RANK_ABSENT, RANK_FROZEN},
    [INTERVENTION_THAW] = {thaw_rank, "thawed", RANK_FROZEN, 0, 0},
    [INTERVENTION_KILL] = {ranks_kill, "killed", 0, RANK_KILLED, RANK_KILLED},
    [INTERVENTION_RESTART] = {restart_rank, "restarted", RANK_KILLED, 0, 0},
};

static void impose_fault(struct branch *branch, const struct fault_row *fault, int rank)
{
    struct case_run *run = branch->run;
    unsigned states = run->model->ranks[rank].states;
    if (run->stage != STAGE_STEPS) {
        note(run,
             phrase("rank %d cannot be %s during %s", rank, fault->done, stage_names[run->stage]));
    } else if (states & fault->illegal_in) {
        note(run, phrase("rank %d cannot be %s: it is %s", rank, fault->done,
                         rank_state_name(states & fault->illegal_in)));
    } else if ((states & fault->needs) == fault->needs) {
        struct phrase done = phrase("rank %d %s", rank, fault->done);
        mark(run, done.text);
        run->model->has_unforeseen_kill |= fault->enters == RANK_KILLED;
        note(run, phrase("%s by hand", done.text));
        for (uint32_t other = 0; other < run->model->rank_count; other++)
            if (fault->enters == RANK_PAUSED
                    ? other == (uint32_t)rank
                    : run->model->ranks[other].process == run->model->ranks[rank].process)
                run->ranks[other].by_hand |= fault->enters;
        branch->position = run->position;
        fault->run(branch, rank);
    }
}

static void impose_faults(struct branch *branch)
{
    struct manual_control *manual = branch->argument;
    struct case_run *run = branch->run;
    for (size_t i = 0; i < manual->faults.count && !run->finding->verdict; i++) {
        struct intervention next = manual->faults.items[i];
        impose_fault(branch, &fault_rows[next.kind], (int)next.target.rank);
    }
    manual->faults.count = 0;
}

void manual_advance(struct manual_control *manual, struct case_run *run)
{
    if (!manual->branch && manual->faults.count)
        manual->branch = branch_create(run, impose_faults, manual);
    if (manual->branch && !branch_resume(manual->branch)) {
        branch_free(manual->branch);
        manual->branch = NULL;
    }
    for (uint32_t rank = 0; run->notes.by_hand && rank < run->model->rank_count; rank++)
        run->ranks[rank].by_hand &= run->model->ranks[rank].states;
}

void manual_clear(struct manual_control *manual)
{
    while (manual->branch && branch_resume(manual->branch))
        continue;
    branch_free(manual->branch);
    free(manual->faults.items);
}

static void set_held(struct case_run *run, bool is_held)
{
    if (is_held && !run->finding->verdict)
        mark(run, "held");
    run->clock.is_held = is_held;
    run->clock.is_stepping = false;
    if (!is_held)
        run->clock.passes = run->clock.arrivals;
}

static void undo_faults(struct manual_control *manual, struct case_run *run)
{
    for (uint32_t rank = 0; rank < run->model->rank_count; rank++) {
        struct rank_key target = {.rank = rank};
        if (run->ranks[rank].by_hand & RANK_FROZEN)
            ARRAY_PUSH(manual->faults, (struct intervention){INTERVENTION_THAW, target});
        if (run->ranks[rank].by_hand & RANK_PAUSED)
            ARRAY_PUSH(manual->faults, (struct intervention){INTERVENTION_RESUME, target});
    }
}

void manual_take(struct manual_control *manual, struct case_run *run,
                 struct intervention intervention)
{
    struct case_clock *clock = &run->clock;
    struct rank_key target = intervention.target;
    bool is_this_case = target.case_number == run->address.case_number;
    if (run->address.case_number >= FIRST_PROBE_NUMBER || run->finding->verdict)
        return;
    run->clock.wake_ns = 0;
    if (intervention.kind == INTERVENTION_HOLD || intervention.kind == INTERVENTION_RELEASE) {
        set_held(run, intervention.kind == INTERVENTION_HOLD);
    } else if (intervention.kind == INTERVENTION_UNDO_ALL) {
        undo_faults(manual, run);
    } else if (is_this_case && intervention.kind == INTERVENTION_STEP) {
        clock->is_stepping = true;
        clock->passes += clock->passes < clock->arrivals;
    } else if (is_this_case && intervention.kind == INTERVENTION_SKIP) {
        mark(run, "skipped");
        finding_skip(run->finding, SKIPPED_BY_HAND);
    } else if (is_this_case && fault_rows[intervention.kind].run &&
               target.group == run->address.group &&
               (uint64_t)target.rank < run->model->rank_count) {
        ARRAY_PUSH(manual->faults, intervention);
    }
}

bool manual_delays_case(const struct case_run *run)
{
    bool delays = run->clock.is_held;
    for (uint32_t rank = 0; run->notes.by_hand && rank < run->model->rank_count; rank++)
        delays |= run->ranks[rank].by_hand & (RANK_PAUSED | RANK_FROZEN);
    return delays;
}

bool manual_await_turn(struct branch *branch, int line)
{
    struct case_clock *clock = &branch->run->clock;
    if (!clock->is_held)
        return true;
    branch->next_line = line;
    for (uint64_t turn = clock->arrivals++; turn >= clock->passes;)
        if (!branch_yield(branch))
            return false;
    branch->next_line = 0;
    return true;
}

bool manual_await_rank(struct branch *branch, int rank, unsigned states)
{
    struct case_run *run = branch->run;
    const unsigned *now = &run->model->ranks[rank].states;
    const unsigned *by_hand = &run->ranks[rank].by_hand;
    unsigned obstacle = *now & *by_hand & states;
    if (obstacle)
        note(run, phrase("line %d waits for rank %d, which was %s by hand", branch->position->line,
                         rank, rank_state_name(obstacle)));
    for (int64_t alive_ns = run->clock.now_ns; *now & *by_hand & states;) {
        if (!(*now & RANK_KILLED))
            alive_ns = run->clock.now_ns;
        if (run->clock.now_ns - alive_ns > RESTART_PATIENCE_NS)
            return finding_skip(run->finding, "line %d needs rank %d, which was killed by hand",
                                branch->position->line, rank);
        if (!branch_yield(branch))
            return false;
    }
    return true;
}
