#include "fabdiag/watch/analysis/inquest.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/watch/agent/roster.h"
#include "fabdiag/watch/agent/unseen.h"
#include "fabdiag/watch/analysis/findings.h"

#include <inttypes.h>

/* Until nothing has moved for so long, what is outstanding may simply be in flight. */
#define SETTLING_NS (2 * SECOND)

enum {
    MOST_REMARKS_A_RANK = 8,
    SAME_MOMENT_MS = 100,
};

struct inquest {
    struct parties parties;
    struct findings findings;
    bool has_settled;
    bool anyone_waits;
    int64_t first_death_ms;
    int first_deaths;
};

static bool is_in_play(const struct party *party)
{
    return party->activity != ACTIVITY_NONE || party->fate == FATE_STOPPED;
}

/* A standing receive counts only for a rank that polls, and has nothing else to poll for. */
static bool is_wait(const struct claim *claim)
{
    if (claim->has_completed || !is_in_play(claim->owner))
        return false;
    ARRAY_EACH(other, claim->owner->claims)
        if (claim_is_standing(claim) && !claim_is_standing(other) && !other->has_completed)
            return false;
    return !claim_is_standing(claim) ||
           (claim->owner->activity == ACTIVITY_WAITING && !claim->is_multi);
}

static bool has_wait(const struct party *party)
{
    ARRAY_EACH(claim, party->claims)
        if (is_wait(claim))
            return true;
    return false;
}

static struct phrase peer_text(const struct claim *claim)
{
    return phrase("%s", claim->peer ? PEER : claim->any_peer ? "any rank" : "an unknown peer");
}

static struct phrase message_text(const struct claim *claim)
{
    return phrase("%s%s%s%s",
                  claim->count > 1 ? phrase("%" PRId64 " messages of ", claim->count).text : "",
                  text_size(claim->size).text, claim->is_tagged ? " with " : "",
                  claim->is_tagged ? tag_text(claim->owner->scheme, claim->tag, 0).text : "");
}

/* How the nearest of the receives that the peer waits for differs; NULL if none is near. */
static const char *near_miss(const struct claim *send)
{
    const char *nearest = NULL;
    if (send->kind != OPERATION_SEND || send->partner || !send->peer)
        return NULL;
    ARRAY_EACH(receive, send->peer->claims) {
        if (!operation_is_receiving(receive->kind) || receive->partner || !is_wait(receive))
            continue;
        bool own_tag_fits =
            !((receive->tag ^ send->tag) & ~receive->ignore & send->owner->scheme.own_bits);
        if (claim_allows_source(receive, send) && !claim_allows_tag(receive, send))
            return receive->is_tagged != send->is_tagged ? "only one of the two is tagged"
                   : own_tag_fits                        ? "only the communicator differs"
                                                         : "only the tag differs";
        /* A collective uses one tag between all, so there a message that is early looks the same.
         */
        if (claim_allows_tag(receive, send) && !claim_allows_source(receive, send) &&
            !(send->tag & send->owner->scheme.internal_bit))
            nearest = receive->own_name && receive->own_name != send->peer_name
                          ? "only the endpoint differs"
                          : "only the source differs";
    }
    return nearest;
}

/* Providers need both sides to call them. */
static bool points_at_fabric(const struct inquest *self, const struct claim *claim)
{
    bool needs_receive = claim->kind == OPERATION_SEND;
    return self->has_settled && !operation_is_receiving(claim->kind) && claim->peer &&
           (claim->partner || !needs_receive) && party_calls(claim->owner) &&
           party_calls(claim->peer) && claim->age_ms >= 100;
}

static struct remark remark_on_receive(const struct claim *claim)
{
    struct phrase what = claim->is_tagged
                             ? tag_text(claim->owner->scheme, claim->tag, claim->ignore)
                             : phrase("a message");
    struct remark remark = {"waiting", claim->owner, claim->peer, .age_words = ", posted %s ago",
                            .age_ms = claim->age_ms};
    remark.predicate = phrase("%s for %s from %s",
                              party_calls(claim->owner) ? "wait" VERB_S : HAS " posted a receive",
                              what.text, peer_text(claim).text);
    if (claim->kind == OPERATION_PEEK) {
        remark.predicate =
            phrase("probe" VERB_S " for %s from %s", what.text, peer_text(claim).text);
        remark.age_words = ", first %s ago";
    } else {
        text_append(remark.predicate.text, sizeof remark.predicate.text, ", %s%s",
                    text_size(claim->size).text,
                    claim->is_refused ? ", but get" VERB_S " FI_EAGAIN" : "");
    }
    return remark;
}

static struct remark remark_on_transmit(const struct inquest *self, const struct claim *claim)
{
    static const char *const nouns[OPERATION_KIND_COUNT] = {[OPERATION_READ] = "a read",
                                                            [OPERATION_WRITE] = "a write",
                                                            [OPERATION_ATOMIC] = "an atomic"};
    struct remark remark = {"waiting", claim->owner, claim->peer, .age_ms = claim->age_ms};
    struct phrase *words = &remark.predicate;
    if (claim->kind == OPERATION_SEND)
        *words = phrase("%s %s to %s",
                        claim->is_refused ? "keep" VERB_S " getting FI_EAGAIN for" : HAS " sent",
                        message_text(claim).text, peer_text(claim).text);
    else
        *words = phrase("%s for %s of %s at %s",
                        claim->is_refused ? "keep" VERB_S " getting FI_EAGAIN" : "wait" VERB_S,
                        nouns[claim->kind], text_size(claim->size).text, peer_text(claim).text);
    if (points_at_fabric(self, claim)) {
        remark.kind = "fabric";
        text_append(words->text, sizeof words->text, "%s, and both sides are calling libfabric",
                    claim->partner ? ", which matches a posted receive" : "");
        remark.age_words = ", but it has not arrived in %s: that points at the fabric";
    } else if (claim->partner) {
        text_append(words->text, sizeof words->text, ", which matches a posted receive");
    } else if (claim->kind == OPERATION_SEND && claim->peer && is_in_play(claim->peer) &&
               party_is_known(claim->peer)) {
        remark.kind = "unmatched";
        text_append(words->text, sizeof words->text, ", which no posted receive allows%s%s",
                    near_miss(claim) ? ": " : "", near_miss(claim) ? near_miss(claim) : "");
    } else {
        remark.age_words = claim->is_refused ? ", first %s ago" : ", posted %s ago";
    }
    return remark;
}

static void remark_on_claims(struct inquest *self, bool of_receives)
{
    ARRAY_EACH(party, self->parties.all) {
        int remarks = 0;
        ARRAY_EACH(claim, party->claims) {
            /* A message that waits for its receive is normal, unless something else is wrong. */
            bool is_telling = claim->has_completed &&
                              (near_miss(claim) || (claim->partner && is_wait(claim->partner)));
            if (operation_is_receiving(claim->kind) != of_receives ||
                (!is_wait(claim) && !is_telling))
                continue;
            self->anyone_waits = true;
            party->is_awaited |= is_telling;
            if (claim->peer)
                claim->peer->is_awaited = true;
            if (remarks++ < MOST_REMARKS_A_RANK)
                findings_add(&self->findings, of_receives ? remark_on_receive(claim)
                                                          : remark_on_transmit(self, claim));
        }
        if (remarks > MOST_REMARKS_A_RANK)
            findings_add(
                &self->findings,
                (struct remark){"waiting", party,
                                .predicate = phrase(HAS " more %s outstanding, which --json lists",
                                                    of_receives ? "receives" : "transmits")});
    }
}

/* A launcher answers one death by killing the rest, so what matters is who went first. */
static struct phrase death_text(const struct inquest *self, const struct party *party)
{
    int signal_number = (int)json_get_integer(party->state, "signal");
    const char *call = json_get_text(party->state, "call");
    if (json_get_integer(party->state, "died_ms") > self->first_death_ms + SAME_MOMENT_MS)
        return phrase(HAS " died since, perhaps killed by the launcher");
    if (self->first_deaths > 1 && !signal_number)
        return phrase(HAS " died at one moment, as when a launcher ends a job");
    return phrase(HAS " died%s%s%s%s", signal_number ? " of " : "",
                  signal_number ? text_signal(signal_number).text : "", *call ? " in " : "", call);
}

static void find_first_deaths(struct inquest *self)
{
    self->first_death_ms = INT64_MAX - SAME_MOMENT_MS;
    ARRAY_EACH(party, self->parties.all)
        if (party->fate == FATE_DIED)
            self->first_death_ms =
                SMALLER(self->first_death_ms, json_get_integer(party->state, "died_ms"));
    ARRAY_EACH(party, self->parties.all)
        self->first_deaths +=
            party->fate == FATE_DIED &&
            json_get_integer(party->state, "died_ms") <= self->first_death_ms + SAME_MOMENT_MS;
}

static void remark_on_trouble(struct inquest *self, const struct party *party)
{
    const char *call = json_get_text(party->state, "call");
    struct remark remark = {fate_names[party->fate], party,
                            .age_ms = json_get_integer(party->state, "call_ms")};
    if (party->fate == FATE_DIED) {
        remark.predicate = death_text(self, party);
    } else if (party->fate == FATE_STOPPED) {
        remark.predicate = phrase(IS " stopped, by a signal or a debugger");
    } else if (party->activity == ACTIVITY_STUCK) {
        remark.kind = "stuck";
        remark.predicate = phrase(IS " stuck in %s", call);
        remark.age_words = ", which has not returned for %s";
    }
    if (*remark.predicate.text)
        findings_add(&self->findings, remark);
}

static void remark_on_absence(struct inquest *self, const struct party *party, bool any_may_send)
{
    bool matters = party->is_awaited || any_may_send;
    struct remark remark = {"quiet", party, .age_ms = json_get_integer(party->state, "quiet_ms")};
    if (party->fate == FATE_SILENT) {
        remark = (struct remark){"unknown", party,
                                 .predicate = phrase("cannot be seen: the agent does not answer")};
    } else if (party->fate == FATE_ENDED && matters) {
        remark = (struct remark){"ended", party, .predicate = phrase(HAS " ended")};
    } else if (party->activity == ACTIVITY_QUIET && (matters || party->claims.count)) {
        remark.predicate = phrase(HAS " not called libfabric");
        remark.age_words = " for %s; " IT " may just be computing";
    } else if (party->activity == ACTIVITY_POLLING && self->has_settled && matters) {
        remark.predicate =
            phrase("call" VERB_S " libfabric only now and then; " IT " may just be computing");
    } else if (party->activity == ACTIVITY_WAITING && matters && party_is_known(party) &&
               !has_wait(party)) {
        remark.predicate = phrase("poll" VERB_S " with nothing outstanding; " IT
                                  " may be waiting outside libfabric, as in MPI_Finalize");
    }
    if (*remark.predicate.text)
        findings_add(&self->findings, remark);
}

static void remark_on_unknown(struct inquest *self, const struct party *party)
{
    bool may_await_unreported = json_get_integer(party->state, "unreported") &&
                                party->activity == ACTIVITY_WAITING &&
                                !(party_is_known(party) && self->anyone_waits);
    const char *cause = json_get_integer(party->state, "unlisted")
                            ? "some outstanding operations could not be followed"
                        : may_await_unreported ? "some operations get no completion in a queue"
                                               : NULL;
    if (!cause || !is_in_play(party))
        return;
    self->anyone_waits |= party_calls(party);
    findings_add(&self->findings,
                 (struct remark){"unknown", party,
                                 .predicate = phrase("may wait for something unknown: %s", cause)});
}

/* A near miss is the better explanation, where there is one. */
static const struct party *awaited_by(const struct claim *claim)
{
    bool needs_peers_step =
        claim->kind <= OPERATION_PEEK && !claim->partner && !claim->is_refused && !near_miss(claim);
    return needs_peers_step && is_wait(claim) && claim->owner->activity == ACTIVITY_WAITING &&
                   party_is_known(claim->owner)
               ? claim->peer
               : NULL;
}

static json_t *explain(struct inquest *self, bool only_if_waiting)
{
    bool any_may_send = false;
    find_first_deaths(self);
    ARRAY_EACH(party, self->parties.all) {
        remark_on_trouble(self, party);
        self->anyone_waits |= party->activity == ACTIVITY_STUCK;
        ARRAY_EACH(claim, party->claims)
            any_may_send |= claim->any_peer && !claim->partner && is_wait(claim);
    }
    remark_on_claims(self, true);
    remark_on_claims(self, false);
    if (self->has_settled)
        findings_add_cycles(&self->findings, &self->parties, awaited_by);
    ARRAY_EACH(party, self->parties.all)
        remark_on_unknown(self, party);
    ARRAY_EACH(party, self->parties.all)
        remark_on_absence(self, party, any_may_send);
    if (only_if_waiting && !self->anyone_waits)
        self->findings.remarks.count = 0;
    return findings_fold(&self->findings);
}

json_t *inquest_hold(const json_t *roster, struct inquest_terms terms)
{
    int64_t settling_ns = SMALLER(SETTLING_NS, terms.stall_ns);
    struct inquest self = {parties_gather(roster, settling_ns / 2 / MILLISECOND),
                           .has_settled = terms.stalled_ns >= settling_ns};
    json_t *ranks = json_array();
    int64_t unreached = LARGER((int64_t)terms.task_count - (int64_t)roster_task_count(roster), 0);
    /* A program that has ended is no part of a stall, and cannot be making progress. */
    bool is_stall = text_equal(terms.reason, "stall");
    bool is_complete = !unreached && (is_stall || !json_object_size(roster_unseen(roster)));
    ARRAY_EACH(party, self.parties.all) {
        json_array_append_new(ranks, party_describe(party));
        is_complete &= party->fate != FATE_SILENT;
    }
    json_t *findings = text_equal(terms.reason, "end") ? json_array() : explain(&self, is_stall);
    if (!is_stall || json_array_size(findings))
        unseen_add_findings(findings, roster_unseen(roster), is_stall);
    parties_free(&self.parties);
    return json_pack("{sssssfsbsIsoso}", "format", "fabdiag-watch/1", "reason", terms.reason,
                     "stalled_s", (double)terms.stalled_ns / SECOND, "complete", is_complete,
                     "unreached_tasks", (json_int_t)unreached, "findings", findings, "ranks",
                     ranks);
}
