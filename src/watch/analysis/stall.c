#include "fabdiag/watch/analysis/stall.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/watch/analysis/threads.h"
#include "statements.h"
#include "summary.h"

#include <inttypes.h>
#include <string.h>

/* Until nothing has moved for so long, what is outstanding may simply be in flight. */
#define SETTLING_NS (2 * SECOND)

enum {
    MOST_STATEMENTS_PER_RANK = 8,
    SAME_MOMENT_MS = 100,
    IN_FLIGHT_MS = 100, /* a younger operation is no sign of anything */
};

struct analysis {
    struct watched_job *job;
    struct stall_terms terms;
    struct statements statements;
    bool has_settled; /* for all ranks */
    bool suspects_fabric;
    int64_t first_death_ms;
    int first_deaths;
};

static struct phrase peer_text(const struct pending_operation *operation)
{
    return phrase("%s", operation->peer                      ? PEER
                        : operation->peer_number == ANY_PEER ? "any rank"
                                                             : "an unknown peer");
}

/* Only Open MPI's tags tell which collective they are of. */
static struct phrase tag_of(const struct pending_operation *operation)
{
    const struct watched_rank *owner = operation->owner;
    if (operation_is_internal(operation) && !operation->has_completed &&
        rank_role(owner) == MPI_ROLE_COLLECTIVE)
        return phrase("%s's tag", rank_call(owner));
    return tag_text(owner->scheme, operation->tag, operation->ignore);
}

static struct phrase message_text(const struct pending_operation *operation)
{
    return phrase("%s%s%s%s",
                  operation->count > 1 ? phrase("%" PRId64 " messages of ", operation->count).text
                                       : "",
                  text_size(operation->size).text, operation->is_tagged ? " with " : "",
                  operation->is_tagged ? tag_of(operation).text : "");
}

/* Providers have been seen to hang on such a message, but the mistake is the program's. */
static bool is_too_large(const struct pending_operation *send)
{
    return send->peer && send->partner && operation_takes_message(send->partner->kind) &&
           send->size > send->partner->size;
}

/* A provider may move data only while both sides call it. */
static bool is_held_up(const struct pending_operation *operation)
{
    const struct watched_rank *peer = operation->peer;
    bool has_both_parts = operation->has_completed
                              ? operation->partner && operation_is_wait(operation->partner)
                              : !operation_is_message(operation->kind) || operation->partner ||
                                    operation->delivery == DELIVERY_RECEIVED;
    return !operation_is_receiving(operation->kind) && peer && has_both_parts &&
           !is_too_large(operation) && operation->owner->is_stalled && peer->is_stalled &&
           rank_is_calling(operation->owner) && rank_is_calling(peer) &&
           operation->age_ms >= IN_FLIGHT_MS;
}

/* A rank that can go on may yet post the receive. And once the fabric has failed, ranks stop
 * wherever they happen to be. */
static bool is_unmatched(const struct analysis *self, const struct pending_operation *send)
{
    const struct watched_rank *peer = send->peer;
    return peer && send->delivery == DELIVERY_UNRECEIVED && !send->partner &&
           !self->suspects_fabric && rank_is_alive(peer) && rank_is_known(peer) &&
           peer->is_stalled &&
           (peer->is_blocked || (peer->mpi.visibility != MPI_CALLS_SEEN && rank_is_calling(peer)));
}

static struct statement describe_receive(const struct pending_operation *operation)
{
    struct phrase what = operation->is_tagged ? tag_of(operation) : phrase("a message");
    struct statement statement = {FINDING_WAITING, operation->owner, operation->peer,
                                  .age_words = ", posted %s ago", .age_ms = operation->age_ms};
    statement.predicate =
        phrase("%s for %s from %s",
               rank_is_calling(operation->owner) ? "wait" VERB_S : HAS " posted a receive",
               what.text, peer_text(operation).text);
    if (operation_only_probes(operation->kind)) {
        statement.predicate =
            phrase("probe" VERB_S " for %s from %s", what.text, peer_text(operation).text);
        statement.age_words = ", first %s ago";
    } else {
        text_append(statement.predicate.text, sizeof statement.predicate.text, ", %s%s",
                    text_size(operation->size).text,
                    operation->is_refused ? ", but get" VERB_S " FI_EAGAIN" : "");
    }
    return statement;
}

static struct statement describe_transmit(const struct analysis *self,
                                          const struct pending_operation *operation)
{
    const char *noun = operation_row(operation->kind)->noun;
    struct statement statement = {FINDING_WAITING, operation->owner, operation->peer,
                                  .age_ms = operation->age_ms};
    struct phrase *words = &statement.predicate;
    if (operation_is_message(operation->kind))
        *words =
            phrase("%s %s to %s",
                   operation->is_refused ? "keep" VERB_S " getting FI_EAGAIN for" : HAS " sent",
                   message_text(operation).text, peer_text(operation).text);
    else
        *words = phrase("%s for %s %s of %s at %s",
                        operation->is_refused ? "keep" VERB_S " getting FI_EAGAIN" : "wait" VERB_S,
                        strchr("aeiou", *noun) ? "an" : "a", noun, text_size(operation->size).text,
                        peer_text(operation).text);
    if (operation->is_held_up && operation->delivery == DELIVERY_RECEIVED) {
        statement.kind = FINDING_FABRIC;
        text_append(words->text, sizeof words->text,
                    ", which has been received, and both sides are calling libfabric");
        statement.age_words = ", but it has not been acknowledged in %s: that points at the fabric";
    } else if (operation->is_held_up) {
        statement.kind = FINDING_FABRIC;
        text_append(words->text, sizeof words->text, "%s, and both sides are calling libfabric",
                    operation->partner ? ", which matches a posted receive" : "");
        statement.age_words = ", but it has not arrived in %s: that points at the fabric";
    } else if (is_too_large(operation) && operation->peer->is_stalled && !self->suspects_fabric) {
        statement.kind = FINDING_UNMATCHED;
        text_append(words->text, sizeof words->text,
                    ", which is too large for the receive that it matches");
    } else if (operation->partner) {
        text_append(words->text, sizeof words->text, ", which matches a posted receive");
    } else if (operation->delivery == DELIVERY_RECEIVED) {
        text_append(words->text, sizeof words->text,
                    ", which has been received but not acknowledged");
    } else if (is_unmatched(self, operation)) {
        statement.kind = FINDING_UNMATCHED;
        text_append(words->text, sizeof words->text, ", which no posted receive allows%s%s",
                    send_near_miss(operation) ? ": " : "",
                    send_near_miss(operation) ? send_near_miss(operation) : "");
    } else {
        statement.age_words = operation->is_refused ? ", first %s ago" : ", posted %s ago";
    }
    return statement;
}

/* A completed message that waits for its receive is normal, unless something else is wrong. */
static bool is_telling(const struct analysis *self, const struct pending_operation *operation)
{
    return operation->has_completed && operation->peer->is_stalled &&
           ((send_near_miss(operation) && is_unmatched(self, operation)) ||
            (operation->partner && operation_is_wait(operation->partner)));
}

/* While others make progress, the waits of most ranks will end. */
static bool is_concerned(const struct analysis *self, const struct watched_rank *rank)
{
    return self->terms.reason != REASON_PARTIAL_STALL || rank->is_blocked;
}

static bool is_worth_a_word(const struct analysis *self, const struct pending_operation *operation)
{
    bool is_in_flight = self->terms.reason == REASON_SIGNAL && operation->age_ms < IN_FLIGHT_MS;
    return operation->is_held_up || (is_concerned(self, operation->owner) && !is_in_flight &&
                                     (operation_is_wait(operation) || is_telling(self, operation)));
}

static void describe_operations(struct analysis *self, bool of_receives)
{
    ARRAY_EACH(rank, self->job->ranks) {
        int count = 0;
        ARRAY_EACH(operation, rank->pending) {
            if (operation_is_receiving(operation->kind) != of_receives ||
                !is_worth_a_word(self, operation))
                continue;
            rank->is_awaited |= operation->has_completed;
            if (operation->peer)
                operation->peer->is_awaited = true;
            if (count++ < MOST_STATEMENTS_PER_RANK)
                statements_add(&self->statements, of_receives ? describe_receive(operation)
                                                              : describe_transmit(self, operation));
        }
        if (count > MOST_STATEMENTS_PER_RANK)
            statements_add(&self->statements,
                           (struct statement){
                               FINDING_WAITING, rank,
                               .predicate = phrase(HAS " more %s outstanding, which --json lists",
                                                   of_receives ? "receives" : "transmits")});
    }
}

static bool is_first_death(const struct analysis *self, const struct watched_rank *rank)
{
    return rank->status == PROCESS_DIED && rank->died_ms <= self->first_death_ms + SAME_MOMENT_MS;
}

/* A launcher answers one death by killing the rest, so what matters is who went first. */
static struct phrase death_text(const struct analysis *self, const struct watched_rank *rank)
{
    int signal_number = rank->signal_number;
    const char *call = rank->call;
    if (!is_first_death(self, rank))
        return phrase(HAS " died since, perhaps killed by the launcher");
    if (self->first_deaths > 1 && !signal_number)
        return phrase(HAS " died at one moment, as when a launcher ends a job");
    return phrase(HAS " died%s%s%s%s", signal_number ? " of " : "",
                  signal_number ? text_signal(signal_number).text : "", *call ? " in " : "", call);
}

static void find_first_deaths(struct analysis *self)
{
    self->first_death_ms = INT64_MAX - SAME_MOMENT_MS;
    ARRAY_EACH(rank, self->job->ranks)
        if (rank->status == PROCESS_DIED)
            self->first_death_ms = SMALLER(self->first_death_ms, rank->died_ms);
    ARRAY_EACH(rank, self->job->ranks)
        self->first_deaths += is_first_death(self, rank);
}

static void describe_trouble(struct analysis *self, const struct watched_rank *rank)
{
    struct statement statement = {FINDING_DIED, rank, .age_ms = rank->call_ms};
    if (rank->status == PROCESS_DIED) {
        statement.predicate = death_text(self, rank);
    } else if (rank->status == PROCESS_STOPPED) {
        statement.kind = FINDING_STOPPED;
        statement.predicate = phrase(IS " stopped, by a signal or a debugger");
    } else if (rank->activity == ACTIVITY_STUCK) {
        statement.kind = FINDING_STUCK;
        statement.predicate = phrase(IS " stuck in %s", rank->call);
        statement.age_words = ", which has not returned for %s";
    }
    if (*statement.predicate.text)
        statements_add(&self->statements, statement);
}

static void describe_absence(struct analysis *self, const struct watched_rank *rank,
                             bool any_may_send)
{
    bool matters = rank->is_awaited || any_may_send;
    struct statement statement = {FINDING_QUIET, rank, .age_ms = rank->quiet_ms};
    if (rank->status == PROCESS_ENDED && matters) {
        statement = (struct statement){FINDING_ENDED, rank, .predicate = phrase(HAS " ended")};
    } else if (*rank_call(rank) && rank_is_waiting(rank)) {
        return;
    } else if (rank->activity == ACTIVITY_QUIET && (matters || rank->pending.count)) {
        statement.predicate =
            phrase(HAS " not called %s", rank->has_opened_fabric ? "libfabric" : "MPI");
        statement.age_ms = rank->has_opened_fabric ? rank->quiet_ms : rank->mpi.idle_ms;
        statement.age_words = " for %s; " IT " may just be computing";
    } else if (rank->activity == ACTIVITY_POLLING && self->has_settled && matters) {
        statement.predicate =
            phrase("call" VERB_S " libfabric only now and then; " IT " may just be computing");
    } else if (rank->activity == ACTIVITY_WAITING && matters && rank->is_stalled &&
               rank_is_known(rank) && !rank_has_wait(rank)) {
        statement.predicate = phrase("poll" VERB_S " with nothing outstanding; " IT
                                     " may be waiting outside libfabric, as in MPI_Finalize");
    }
    if (*statement.predicate.text)
        statements_add(&self->statements, statement);
}

static bool may_await_unreported(const struct watched_rank *rank)
{
    return rank->unreported && rank->activity == ACTIVITY_WAITING && !*rank_call(rank);
}

static void describe_unknown(struct analysis *self, const struct watched_rank *rank,
                             bool has_known_waits)
{
    bool is_in_doubt = may_await_unreported(rank) && !(rank_is_known(rank) && has_known_waits);
    const char *cause = rank->unlisted ? "some outstanding operations could not be followed"
                        : is_in_doubt  ? "some operations get no completion in a queue"
                                       : NULL;
    if (!cause || !rank_is_alive(rank))
        return;
    statements_add(
        &self->statements,
        (struct statement){FINDING_UNKNOWN, rank,
                           .predicate = phrase("may wait for something unknown: %s", cause)});
}

static void describe_call(struct analysis *self, const struct watched_rank *rank)
{
    if (*rank_call(rank) && rank_is_waiting(rank) && rank->is_stalled && is_concerned(self, rank))
        statements_add(&self->statements,
                       (struct statement){FINDING_WAITING, rank, .is_doing = true,
                                          .predicate = rank_doing(rank, DOING_SOURCE)});
}

/* The first to die comes first. */
static void describe_troubles(struct analysis *self)
{
    find_first_deaths(self);
    for (int has_signal = 1; has_signal >= 0; has_signal--)
        ARRAY_EACH(rank, self->job->ranks)
            if (is_first_death(self, rank) && (rank->signal_number != 0) == has_signal)
                describe_trouble(self, rank);
    ARRAY_EACH(rank, self->job->ranks)
        if (!is_first_death(self, rank))
            describe_trouble(self, rank);
}

static void describe_absences(struct analysis *self, bool has_known_waits)
{
    bool any_may_send = false;
    ARRAY_EACH(rank, self->job->ranks) {
        describe_unknown(self, rank, has_known_waits);
        any_may_send |= *rank_call(rank) && rank->is_stalled && rank_has_hidden_traffic(rank);
        ARRAY_EACH(operation, rank->pending)
            any_may_send |= operation->peer_number == ANY_PEER && !operation->partner &&
                            operation_is_wait(operation);
    }
    ARRAY_EACH(rank, self->job->ranks)
        describe_absence(self, rank, any_may_send);
}

static void explain(struct analysis *self, struct watch_findings *result)
{
    bool is_whole = self->terms.reason != REASON_PARTIAL_STALL;
    bool is_stall = self->terms.reason == REASON_STALL;
    struct lost_nodes lost = {0};
    if (is_whole) {
        describe_troubles(self);
        lost =
            statements_add_silence(&self->statements, self->job, self->terms.lone_host, is_stall);
    }
    ARRAY_EACH(rank, self->job->ranks)
        describe_call(self, rank);
    size_t before = self->statements.all.count;
    describe_operations(self, true);
    describe_operations(self, false);
    bool has_known_waits = self->statements.all.count > before;
    if (!self->suspects_fabric)
        statements_add_cycles(&self->statements, self->job);
    if (is_whole)
        describe_absences(self, has_known_waits);
    if (is_whole && self->has_settled)
        result->may_be_progressing = statements_add_blind_spots(&self->statements, self->job);
    result->has_lost_node = lost.has_any;
    result->is_cut_off = lost.is_cut_off;
}

/* A rank that has only just entered a call may be back in a moment. And MPI_Finalize is where
 * healthy ranks wait for the last one's output. */
static bool makes_stall(const struct analysis *self, const struct watched_rank *rank)
{
    if (rank->activity == ACTIVITY_NONE || rank_has_finished(rank))
        return false;
    if (rank->activity == ACTIVITY_STUCK || (self->suspects_fabric && rank->threads.is_beside_call))
        return true;
    if (rank->mpi.visibility == MPI_CALLS_SEEN)
        return rank_is_waiting(rank) &&
               rank->mpi.call.age_ms + IN_FLIGHT_MS >= self->terms.stall_ns / MILLISECOND;
    if (rank_has_hidden_traffic(rank))
        return !rank->has_opened_fabric || rank_is_waiting(rank);
    bool computes = !rank_is_waiting(rank) && rank->place.activity == THREAD_COMPUTING;
    return (rank_has_wait(rank) && !computes) || may_await_unreported(rank) ||
           (rank->unlisted && rank_is_calling(rank));
}

static bool has_stall(const struct analysis *self)
{
    bool has_finalizing = false;
    bool has_unfinished = false;
    ARRAY_EACH(rank, self->job->ranks) {
        if (makes_stall(self, rank))
            return true;
        has_finalizing |= rank_role(rank) == MPI_ROLE_FINALIZE && rank_is_waiting(rank) &&
                          rank->mpi.call.age_ms >= self->terms.stall_ns / MILLISECOND;
        has_unfinished |= !rank_has_finished(rank) && rank->status != PROCESS_SILENT;
    }
    return has_finalizing && !has_unfinished;
}

static void describe_unseen(struct analysis *self, bool of_crashes)
{
    ARRAY_EACH(program, self->job->unseen) {
        if (program->has_crashed != of_crashes)
            continue;
        struct phrase ending = program->signal_number
                                   ? phrase("%s %s", of_crashes ? "died of" : "was ended by",
                                            text_signal(program->signal_number).text)
                                   : phrase("exited with code %d", program->exit_code);
        statements_add(
            &self->statements,
            (struct statement){
                of_crashes ? FINDING_DIED : FINDING_UNKNOWN, .program = program,
                .predicate = phrase("%s, and was never seen to open libfabric", ending.text)});
    }
}

static void prepare(struct analysis *self)
{
    struct stall_terms terms = self->terms;
    int64_t settling_ns = SMALLER(SETTLING_NS, terms.stall_ns);
    self->has_settled = terms.reason != REASON_PARTIAL_STALL && terms.stalled_ns >= settling_ns;
    /* A call that began late in the stall is not its cause. */
    int64_t stuck_ns = terms.reason == REASON_STALL ? terms.stall_ns * 3 / 4 : settling_ns / 2;
    job_match(self->job, settling_ns / 2 / MILLISECOND, stuck_ns / MILLISECOND);
    job_prefer_main_threads(self->job);
    /* While others go on, a rank that polls now and then is probably at work in between. */
    ARRAY_EACH(rank, self->job->ranks)
        rank->is_stalled = self->has_settled ||
                           (rank->idle_ms >= terms.stall_ns / MILLISECOND &&
                            rank_role(rank) != MPI_ROLE_POLL && rank_waits_without_pause(rank));
    job_find_blocked(self->job);
    ARRAY_EACH(rank, self->job->ranks) {
        ARRAY_EACH(operation, rank->pending) {
            operation->is_held_up = is_held_up(operation);
            self->suspects_fabric |= operation->is_held_up;
        }
    }
}

static struct watch_finding copy_of(const struct watch_finding *finding)
{
    struct watch_finding copy = {finding->kind, .message = text_copy(finding->message)};
    ARRAY_EACH(number, finding->subjects.all)
        ARRAY_PUSH(copy.subjects.all, *number);
    ARRAY_EACH(number, finding->ranks.all)
        ARRAY_PUSH(copy.ranks.all, *number);
    return copy;
}

/* What only the MPI calls show is a finding too. */
static void list_summary(struct watch_findings *findings)
{
    ARRAY_EACH(finding, findings->all)
        if (finding->kind == findings->summary.kind)
            return;
    if (findings->summary.message)
        ARRAY_PUSH(findings->all, copy_of(&findings->summary));
}

static struct watch_findings nothing_seen(void)
{
    struct watch_findings findings = {.may_be_progressing = true};
    findings.summary = (struct watch_finding){
        FINDING_UNKNOWN,
        .message =
            text_format("nothing is seen, since no process has opened libfabric or called MPI; %s",
                        settings_for_libfabric)};
    list_summary(&findings);
    return findings;
}

static bool sees_any_rank(const struct watched_job *job)
{
    ARRAY_EACH(rank, job->ranks)
        if (rank->has_opened_fabric || rank->mpi.visibility == MPI_CALLS_SEEN ||
            rank->status == PROCESS_SILENT)
            return true;
    return false;
}

struct watch_findings stall_analyse(struct watched_job *job, struct stall_terms terms)
{
    struct analysis self = {job, .terms = terms};
    struct watch_findings result = {0};
    bool is_partial = terms.reason == REASON_PARTIAL_STALL;
    prepare(&self);
    if (terms.reason == REASON_STALL && !sees_any_rank(job))
        return nothing_seen();
    if (terms.reason == REASON_STALL && !has_stall(&self))
        return result;
    if (terms.reason != REASON_END)
        explain(&self, &result);
    if (!is_partial)
        describe_unseen(&self, true);
    if (!is_partial && terms.reason != REASON_STALL)
        describe_unseen(&self, false);
    statements_fold(&self.statements, &result);
    free(self.statements.all.items);
    if (terms.reason != REASON_END)
        result.summary = summarise(job, &result, self.has_settled);
    list_summary(&result);
    if (!is_partial || result.summary.message)
        return result;
    watch_findings_free(&result);
    return (struct watch_findings){0};
}
