#include "fabdiag/watch/analysis/stall.h"

#include "fabdiag/model/tags.h"
#include "fabdiag/protocol/watch_page.h"
#include "fabdiag/util/clock.h"
#include "statements.h"

#include <inttypes.h>
#include <string.h>

/* Until nothing has moved for so long, what is outstanding may simply be in flight. */
#define SETTLING_NS (2 * SECOND)

enum {
    MOST_STATEMENTS_PER_RANK = 8,
    SAME_MOMENT_MS = 100,
};

struct analysis {
    struct watched_job *job;
    struct statements statements;
    bool has_settled;
    bool anyone_waits;
    int64_t first_death_ms;
    int first_deaths;
};

static bool is_alive(const struct watched_rank *rank)
{
    return rank->activity != ACTIVITY_NONE || rank->status == PROCESS_STOPPED;
}

/* A standing receive counts only for a rank that polls, and has nothing else to poll for. */
static bool is_wait(const struct pending_operation *operation)
{
    if (operation->has_completed || !is_alive(operation->owner))
        return false;
    ARRAY_EACH(other, operation->owner->pending)
        if (receive_is_standing(operation) && !receive_is_standing(other) && !other->has_completed)
            return false;
    return !receive_is_standing(operation) ||
           (operation->owner->activity == ACTIVITY_WAITING && !operation->is_multi);
}

static bool has_wait(const struct watched_rank *rank)
{
    ARRAY_EACH(operation, rank->pending)
        if (is_wait(operation))
            return true;
    return false;
}

static struct phrase peer_text(const struct pending_operation *operation)
{
    return phrase("%s", operation->peer                      ? PEER
                        : operation->peer_number == ANY_PEER ? "any rank"
                                                             : "an unknown peer");
}

static struct phrase message_text(const struct pending_operation *operation)
{
    return phrase(
        "%s%s%s%s",
        operation->count > 1 ? phrase("%" PRId64 " messages of ", operation->count).text : "",
        text_size(operation->size).text, operation->is_tagged ? " with " : "",
        operation->is_tagged ? tag_text(operation->owner->scheme, operation->tag, 0).text : "");
}

/* How the peer's most similar receive differs from the send; NULL if none is similar. */
static const char *near_miss(const struct pending_operation *send)
{
    const char *nearest = NULL;
    if (!operation_is_message(send->kind) || send->partner || !send->peer)
        return NULL;
    ARRAY_EACH(receive, send->peer->pending) {
        if (!operation_is_receiving(receive->kind) || receive->partner || !is_wait(receive))
            continue;
        bool own_tag_fits =
            tag_matches(receive->tag, receive->ignore, send->tag, send->owner->scheme.own_bits);
        if (receive_allows_source(receive, send) && !receive_allows_tag(receive, send))
            return receive->is_tagged != send->is_tagged ? "only one of the two is tagged"
                   : own_tag_fits                        ? "only the communicator differs"
                                                         : "only the tag differs";
        /* In a collective all ranks use one tag, so an early message would look like this. */
        if (receive_allows_tag(receive, send) && !receive_allows_source(receive, send) &&
            !(send->tag & send->owner->scheme.internal_bit))
            nearest = receive->own_name && receive->own_name != send->peer_name
                          ? "only the endpoint differs"
                          : "only the source differs";
    }
    return nearest;
}

/* A provider may move data only while both sides call it. */
static bool points_at_fabric(const struct analysis *self, const struct pending_operation *operation)
{
    bool needs_receive = operation_is_message(operation->kind);
    return self->has_settled && !operation_is_receiving(operation->kind) && operation->peer &&
           (operation->partner || !needs_receive) && rank_is_calling(operation->owner) &&
           rank_is_calling(operation->peer) && operation->age_ms >= 100;
}

static struct statement describe_receive(const struct pending_operation *operation)
{
    struct phrase what = operation->is_tagged
                             ? tag_text(operation->owner->scheme, operation->tag, operation->ignore)
                             : phrase("a message");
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
    if (points_at_fabric(self, operation)) {
        statement.kind = FINDING_FABRIC;
        text_append(words->text, sizeof words->text, "%s, and both sides are calling libfabric",
                    operation->partner ? ", which matches a posted receive" : "");
        statement.age_words = ", but it has not arrived in %s: that points at the fabric";
    } else if (operation->partner) {
        text_append(words->text, sizeof words->text, ", which matches a posted receive");
    } else if (operation_is_message(operation->kind) && operation->peer &&
               is_alive(operation->peer) && rank_is_known(operation->peer)) {
        statement.kind = FINDING_UNMATCHED;
        text_append(words->text, sizeof words->text, ", which no posted receive allows%s%s",
                    near_miss(operation) ? ": " : "",
                    near_miss(operation) ? near_miss(operation) : "");
    } else {
        statement.age_words = operation->is_refused ? ", first %s ago" : ", posted %s ago";
    }
    return statement;
}

static void describe_operations(struct analysis *self, bool of_receives)
{
    ARRAY_EACH(rank, self->job->ranks) {
        int count = 0;
        ARRAY_EACH(operation, rank->pending) {
            /* A message that waits for its receive is normal, unless something else is wrong. */
            bool is_telling =
                operation->has_completed &&
                (near_miss(operation) || (operation->partner && is_wait(operation->partner)));
            if (operation_is_receiving(operation->kind) != of_receives ||
                (!is_wait(operation) && !is_telling))
                continue;
            self->anyone_waits = true;
            rank->is_awaited |= is_telling;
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

/* A launcher answers one death by killing the rest, so what matters is who went first. */
static struct phrase death_text(const struct analysis *self, const struct watched_rank *rank)
{
    int signal_number = rank->signal_number;
    const char *call = rank->call;
    if (rank->died_ms > self->first_death_ms + SAME_MOMENT_MS)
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
        self->first_deaths +=
            rank->status == PROCESS_DIED && rank->died_ms <= self->first_death_ms + SAME_MOMENT_MS;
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
    if (rank->status == PROCESS_SILENT) {
        statement =
            (struct statement){FINDING_UNKNOWN, rank,
                               .predicate = phrase("cannot be seen: the agent does not answer")};
    } else if (rank->status == PROCESS_ENDED && matters) {
        statement = (struct statement){FINDING_ENDED, rank, .predicate = phrase(HAS " ended")};
    } else if (rank->activity == ACTIVITY_QUIET && (matters || rank->pending.count)) {
        statement.predicate = phrase(HAS " not called libfabric");
        statement.age_words = " for %s; " IT " may just be computing";
    } else if (rank->activity == ACTIVITY_POLLING && self->has_settled && matters) {
        statement.predicate =
            phrase("call" VERB_S " libfabric only now and then; " IT " may just be computing");
    } else if (rank->activity == ACTIVITY_WAITING && matters && rank_is_known(rank) &&
               !has_wait(rank)) {
        statement.predicate = phrase("poll" VERB_S " with nothing outstanding; " IT
                                     " may be waiting outside libfabric, as in MPI_Finalize");
    }
    if (*statement.predicate.text)
        statements_add(&self->statements, statement);
}

static void describe_unknown(struct analysis *self, const struct watched_rank *rank)
{
    bool may_await_unreported = rank->unreported && rank->activity == ACTIVITY_WAITING &&
                                !(rank_is_known(rank) && self->anyone_waits);
    const char *cause = rank->unlisted         ? "some outstanding operations could not be followed"
                        : may_await_unreported ? "some operations get no completion in a queue"
                                               : NULL;
    if (!cause || !is_alive(rank))
        return;
    self->anyone_waits |= rank_is_calling(rank);
    statements_add(
        &self->statements,
        (struct statement){FINDING_UNKNOWN, rank,
                           .predicate = phrase("may wait for something unknown: %s", cause)});
}

/* A near miss is the better explanation, where there is one. */
static const struct watched_rank *awaited_by(const struct pending_operation *operation)
{
    bool needs_peers_step = operation_row(operation->kind)->matching != NOT_MATCHED &&
                            !operation->partner && !operation->is_refused && !near_miss(operation);
    return needs_peers_step && is_wait(operation) &&
                   operation->owner->activity == ACTIVITY_WAITING && rank_is_known(operation->owner)
               ? operation->peer
               : NULL;
}

static void explain(struct analysis *self, bool only_if_waiting)
{
    bool any_may_send = false;
    find_first_deaths(self);
    ARRAY_EACH(rank, self->job->ranks) {
        describe_trouble(self, rank);
        self->anyone_waits |= rank->activity == ACTIVITY_STUCK;
        ARRAY_EACH(operation, rank->pending)
            any_may_send |=
                operation->peer_number == ANY_PEER && !operation->partner && is_wait(operation);
    }
    describe_operations(self, true);
    describe_operations(self, false);
    if (self->has_settled)
        statements_add_cycles(&self->statements, self->job, awaited_by);
    ARRAY_EACH(rank, self->job->ranks)
        describe_unknown(self, rank);
    ARRAY_EACH(rank, self->job->ranks)
        describe_absence(self, rank, any_may_send);
    if (only_if_waiting && !self->anyone_waits)
        self->statements.all.count = 0;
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

struct watch_findings stall_analyse(struct watched_job *job, struct stall_terms terms)
{
    int64_t settling_ns = SMALLER(SETTLING_NS, terms.stall_ns);
    bool is_stall = terms.reason == REASON_STALL;
    struct analysis self = {job, .has_settled = terms.stalled_ns >= settling_ns};
    job_match(job, settling_ns / 2 / MILLISECOND);
    if (terms.reason != REASON_END)
        explain(&self, is_stall);
    if (!is_stall || self.statements.all.count)
        describe_unseen(&self, true);
    if (!is_stall)
        describe_unseen(&self, false);
    struct watch_findings result = statements_fold(&self.statements);
    free(self.statements.all.items);
    return result;
}
