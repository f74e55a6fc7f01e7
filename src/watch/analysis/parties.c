#include "fabdiag/watch/analysis/parties.h"

#include "fabdiag/watch/agent/roster.h"

enum {
    /* A loop that waits makes thousands, even if it sleeps between them. */
    FEWEST_CALLS_TO_WAIT = 100
};

static enum activity activity_of(const struct party *party, int64_t patience_ms)
{
    const json_t *state = party->state;
    if (party->fate != FATE_RUNNING && party->fate != FATE_TERMINATED)
        return ACTIVITY_NONE;
    if (!json_get_flag(state, "blocks") && json_get_integer(state, "call_ms") >= patience_ms)
        return ACTIVITY_STUCK;
    if (json_get_flag(state, "blocks") ||
        (json_get_integer(state, "calls_per_s") >= FEWEST_CALLS_TO_WAIT &&
         json_get_integer(state, "quiet_ms") < patience_ms))
        return ACTIVITY_WAITING;
    return json_get_integer(state, "quiet_ms") < patience_ms ? ACTIVITY_POLLING : ACTIVITY_QUIET;
}

static int by_rank(const void *left, const void *right)
{
    return COMPARE(((const struct party *)left)->rank, ((const struct party *)right)->rank);
}

static int oldest_first(const void *left, const void *right)
{
    const struct claim *a = left;
    const struct claim *b = right;
    return a->has_completed != b->has_completed ? b->has_completed - a->has_completed
           : a->age_ms != b->age_ms             ? COMPARE(b->age_ms, a->age_ms)
           : a->tag != b->tag                   ? COMPARE(a->tag, b->tag)
                                                : COMPARE(a->kind, b->kind);
}

static struct claim read_claim(const struct parties *parties, const json_t *roster,
                               struct party *owner, const json_t *entry)
{
    struct claim claim = {(uint64_t)json_get_integer(entry, "kind") % OPERATION_KIND_COUNT,
                          owner,
                          .any_peer = json_get_flag(entry, "any_peer"),
                          .peer_name = (uint64_t)json_get_integer(entry, "peer"),
                          .own_name = (uint64_t)json_get_integer(entry, "own"),
                          .is_tagged = json_get_flag(entry, "tagged"),
                          .tag = (uint64_t)json_get_integer(entry, "tag"),
                          .ignore = (uint64_t)json_get_integer(entry, "ignore"),
                          .size = (uint64_t)json_get_integer(entry, "size"),
                          .age_ms = json_get_integer(entry, "age_ms"),
                          .count = json_get_integer(entry, "count"),
                          .is_refused = json_get_flag(entry, "refused"),
                          .is_multi = json_get_flag(entry, "multi")};
    claim.peer = bsearch(&(struct party){.rank = roster_owner(roster, claim.peer_name)},
                         parties->all.items, parties->all.count, sizeof *owner, by_rank);
    return claim;
}

static int64_t count_receipts(const json_t *receipts, const struct claim *send)
{
    uint32_t directed = annex_receipt_slot(send->own_name, send->is_tagged, send->tag);
    uint32_t from_any = annex_receipt_slot(0, send->is_tagged, send->tag);
    return json_get_integer(receipts, phrase("%u", directed).text) +
           json_get_integer(receipts, phrase("%u", from_any).text);
}

/* Adds those of the messages that have completed for their sender, and not been received. */
static void add_unreceived(struct party *party, struct claim sent)
{
    const json_t *receipts = sent.peer ? json_object_get(sent.peer->state, "receipts") : NULL;
    if (!receipts || !sent.own_name || json_get_integer(party->state, "unlisted"))
        return;
    sent.count -= count_receipts(receipts, &sent);
    ARRAY_EACH(other, party->claims)
        if (other->kind == OPERATION_SEND && !other->is_refused &&
            other->peer_name == sent.peer_name && other->is_tagged == sent.is_tagged &&
            other->tag == sent.tag)
            sent.count -= other->count;
    sent.has_completed = true;
    if (sent.count > 0)
        ARRAY_PUSH(party->claims, sent);
}

static void read_claims(const struct parties *parties, const json_t *roster, struct party *party)
{
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(party->state, "outstanding"), i));
         i++)
        ARRAY_PUSH(party->claims, read_claim(parties, roster, party, entry));
    for (size_t i = 0; (entry = json_array_get(json_object_get(party->state, "sent"), i)); i++)
        add_unreceived(party, read_claim(parties, roster, party, entry));
    if (party->claims.count)
        qsort(party->claims.items, party->claims.count, sizeof *party->claims.items, oldest_first);
}

bool claim_allows_source(const struct claim *receive, const struct claim *send)
{
    return (receive->any_peer || (receive->peer_name && receive->peer_name == send->own_name)) &&
           (!receive->own_name || receive->own_name == send->peer_name);
}

bool claim_allows_tag(const struct claim *receive, const struct claim *send)
{
    return receive->is_tagged == send->is_tagged &&
           !((receive->tag ^ send->tag) & ~receive->ignore);
}

static void match(struct claim *send)
{
    ARRAY_EACH(receive, send->peer->claims) {
        if (!operation_is_receiving(receive->kind) ||
            (!receive->is_multi && receive->matches >= receive->count) ||
            !claim_allows_source(receive, send) || !claim_allows_tag(receive, send))
            continue;
        receive->matches += send->count;
        receive->partner = receive->partner ? receive->partner : send;
        send->partner = receive;
        return;
    }
}

struct parties parties_gather(const json_t *roster, int64_t patience_ms)
{
    struct parties parties = {0};
    const char *key = NULL;
    json_t *state = NULL;
    json_object_foreach(roster_states(roster), key, state) {
        int fate = text_index(fate_names, json_get_text(state, "fate"));
        struct party party = {(int)json_get_integer(state, "rank"), state,
                              fate < 0 ? FATE_SILENT : (enum fate)fate,
                              .scheme = tag_scheme_of(json_get_integer(state, "tag_layout"),
                                                      json_get_text(state, "provider"))};
        /* An earlier hub has known it, and its agent has not found this one. */
        if (!json_object_get(state, "outstanding"))
            party.fate = FATE_SILENT;
        party.activity = activity_of(&party, patience_ms);
        ARRAY_PUSH(parties.all, party);
    }
    if (parties.all.count)
        qsort(parties.all.items, parties.all.count, sizeof *parties.all.items, by_rank);
    ARRAY_EACH(party, parties.all)
        read_claims(&parties, roster, party);
    ARRAY_EACH(party, parties.all)
        ARRAY_EACH(claim, party->claims)
            if (claim->kind == OPERATION_SEND && claim->peer)
                match(claim);
    return parties;
}

void parties_free(struct parties *parties)
{
    ARRAY_EACH(party, parties->all)
        free(party->claims.items);
    free(parties->all.items);
}

bool party_is_known(const struct party *party)
{
    return party->fate != FATE_SILENT && !json_get_integer(party->state, "unlisted") &&
           !json_get_flag(party->state, "unreported_receives");
}

bool claim_is_standing(const struct claim *claim)
{
    return claim->kind == OPERATION_RECV && claim->any_peer && !claim->is_tagged;
}
