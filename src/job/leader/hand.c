#include "hand.h"

#include "steps.h"

/* A rank that was frozen or paused is waited for as long as there is a viewer. */
#define RESTART_PATIENCE_NS (15 * SECOND)

static void mark(struct trial *trial, const char *what)
{
    trial->hand.marks = trial->hand.marks ? trial->hand.marks : json_array();
    json_add_text(trial->hand.marks, what);
}

static void note(struct trial *trial, struct phrase text)
{
    struct frame_address coordinator = trial->address;
    coordinator.to_task = 0;
    tree_send_json(trial->tree, FRAME_NOTE, coordinator,
                   json_pack("{so}", "text", json_text(text.text)));
}

static bool pause_rank(struct strand *strand, int rank)
{
    requests_send(strand->trial, rank,
                  ranks_set_paused(strand->trial, rank, (struct pause_command){true, true}), NULL,
                  NULL);
    return true;
}

static bool resume_rank(struct strand *strand, int rank)
{
    requests_send(strand->trial, rank,
                  ranks_set_paused(strand->trial, rank, (struct pause_command){0}), NULL, NULL);
    return true;
}

static bool freeze_rank(struct strand *strand, int rank)
{
    return ranks_set_frozen(strand, rank, true);
}

static bool thaw_rank(struct strand *strand, int rank)
{
    return ranks_set_frozen(strand, rank, false);
}

static bool restart_rank(struct strand *strand, int rank)
{
    return ranks_restart(strand, rank, ADDRESS_NEW);
}

static const struct errand {
    bool (*run)(struct strand *strand, int rank);
    const char *done;
    unsigned needs;
    unsigned illegal_in;
    unsigned enters;
} errands[INTERVENTION_KIND_COUNT] = {
    [INTERVENTION_PAUSE] = {pause_rank, "paused", 0, RANK_INACTIVE, RANK_PAUSED},
    [INTERVENTION_RESUME] = {resume_rank, "resumed", RANK_PAUSED, RANK_ABSENT, 0},
    [INTERVENTION_FREEZE] = {freeze_rank, "frozen", 0, RANK_ABSENT, RANK_FROZEN},
    [INTERVENTION_THAW] = {thaw_rank, "thawed", RANK_FROZEN, 0, 0},
    [INTERVENTION_KILL] = {ranks_kill, "killed", 0, RANK_KILLED, RANK_KILLED},
    [INTERVENTION_RESTART] = {restart_rank, "restarted", RANK_KILLED, 0, 0},
};

static void run_errand(struct strand *strand, const struct errand *errand, int rank)
{
    struct trial *trial = strand->trial;
    unsigned states = trial->members[rank].states;
    if (trial->stage) {
        note(trial, phrase("rank %d cannot be %s during %s", rank, errand->done, trial->stage));
    } else if (states & errand->illegal_in) {
        note(trial, phrase("rank %d cannot be %s: it is %s", rank, errand->done,
                           rank_state_name(states & errand->illegal_in)));
    } else if ((states & errand->needs) == errand->needs) {
        struct phrase done = phrase("rank %d %s", rank, errand->done);
        mark(trial, done.text);
        trial->hand.has_killed |= errand->enters == RANK_KILLED;
        note(trial, phrase("%s by hand", done.text));
        for (uint32_t other = 0; other < trial->rank_count; other++)
            if (errand->enters == RANK_PAUSED
                    ? other == (uint32_t)rank
                    : trial->members[other].seat == trial->members[rank].seat)
                trial->members[other].by_hand |= errand->enters;
        strand->position = trial->position;
        errand->run(strand, rank);
    }
}

static void run_errands(struct strand *strand)
{
    struct trial *trial = strand->trial;
    for (size_t i = 0; i < trial->hand.errands.count && !trial->outcome; i++) {
        struct intervention next = trial->hand.errands.items[i];
        run_errand(strand, &errands[next.kind], (int)next.target.rank);
    }
    trial->hand.errands.count = 0;
}

void hand_advance(struct trial *trial)
{
    struct hand *hand = &trial->hand;
    if (!hand->strand && hand->errands.count)
        hand->strand = strand_create(trial, run_errands, NULL);
    if (hand->strand && !strand_resume(hand->strand)) {
        strand_free(hand->strand);
        hand->strand = NULL;
    }
    for (uint32_t rank = 0; hand->marks && rank < trial->rank_count; rank++)
        trial->members[rank].by_hand &= trial->members[rank].states;
}

void hand_clear(struct hand *hand)
{
    while (hand->strand && strand_resume(hand->strand))
        continue;
    strand_free(hand->strand);
    free(hand->errands.items);
    json_decref(hand->marks);
}

static void set_held(struct trial *trial, bool is_held)
{
    if (is_held && !trial->outcome)
        mark(trial, "held");
    trial->hand.is_held = is_held;
    trial->hand.is_stepping = false;
    if (!is_held)
        trial->hand.passes = trial->hand.arrivals;
}

static void undo_faults(struct trial *trial)
{
    for (uint32_t rank = 0; rank < trial->rank_count; rank++) {
        struct rank_key target = {.rank = rank};
        if (trial->members[rank].by_hand & RANK_FROZEN)
            ARRAY_PUSH(trial->hand.errands, (struct intervention){INTERVENTION_THAW, target});
        if (trial->members[rank].by_hand & RANK_PAUSED)
            ARRAY_PUSH(trial->hand.errands, (struct intervention){INTERVENTION_RESUME, target});
    }
}

void hand_take(struct trial *trial, struct intervention intervention)
{
    struct hand *hand = &trial->hand;
    struct rank_key target = intervention.target;
    bool is_this_case = target.case_number == trial->address.case_number;
    if (trial->address.case_number >= FIRST_PROBE_NUMBER || trial->outcome)
        return;
    trial->wake_ns = 0;
    if (intervention.kind == INTERVENTION_HOLD || intervention.kind == INTERVENTION_RELEASE) {
        set_held(trial, intervention.kind == INTERVENTION_HOLD);
    } else if (intervention.kind == INTERVENTION_UNDO_ALL) {
        undo_faults(trial);
    } else if (is_this_case && intervention.kind == INTERVENTION_STEP) {
        hand->is_stepping = true;
        hand->passes += hand->passes < hand->arrivals;
    } else if (is_this_case && intervention.kind == INTERVENTION_SKIP) {
        mark(trial, "skipped");
        trial_skip(trial, SKIPPED_BY_HAND);
    } else if (is_this_case && errands[intervention.kind].run &&
               target.group == trial->address.group && (uint64_t)target.rank < trial->rank_count) {
        ARRAY_PUSH(hand->errands, intervention);
    }
}

bool hand_stops_clock(const struct trial *trial)
{
    const struct hand *hand = &trial->hand;
    return hand->is_held && (!hand->is_stepping || hand->passes < hand->arrivals);
}

bool hand_delays_case(const struct trial *trial)
{
    bool delays = trial->hand.is_held;
    for (uint32_t rank = 0; trial->hand.marks && rank < trial->rank_count; rank++)
        delays |= trial->members[rank].by_hand & (RANK_PAUSED | RANK_FROZEN);
    return delays;
}

bool hand_await_turn(struct strand *strand, int line)
{
    struct hand *hand = &strand->trial->hand;
    if (!hand->is_held)
        return true;
    strand->next_line = line;
    for (uint64_t turn = hand->arrivals++; turn >= hand->passes;)
        if (!strand_yield(strand))
            return false;
    strand->next_line = 0;
    return true;
}

bool hand_await_rank(struct strand *strand, int rank, unsigned states)
{
    struct trial *trial = strand->trial;
    const struct member *member = &trial->members[rank];
    unsigned obstacle = member->states & member->by_hand & states;
    if (obstacle)
        note(trial, phrase("line %d waits for rank %d, which was %s by hand",
                           strand->position->line, rank, rank_state_name(obstacle)));
    for (int64_t alive_ns = trial->clock_ns; member->states & member->by_hand & states;) {
        if (!(member->states & RANK_KILLED))
            alive_ns = trial->clock_ns;
        if (trial->clock_ns - alive_ns > RESTART_PATIENCE_NS)
            return trial_skip(trial, "line %d needs rank %d, which was killed by hand",
                              strand->position->line, rank);
        if (!strand_yield(strand))
            return false;
    }
    return true;
}
