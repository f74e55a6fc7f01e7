/* Each round of disjoint pairs is a case, with a group for each pair. */
#include "pair_scenario.h"
#include "session.h"

enum {
    MOST_PEERS_UNSAMPLED = 64,
    PEERS_SAMPLED = 16,
    /* Enough to tell a rail on which nothing works from one with a bad node. */
    FIRST_ROUNDS = 3,
};

static void take_readings(struct links_session *self, const struct queued_case *queued,
                          const json_t *result)
{
    const json_t *groups = result_decode(result).groups;
    if (queued->alone) {
        pair_scenario_read(result, queued->alone);
        return;
    }
    json_t *pairs = json_array();
    for (size_t i = 0; i < queued->pair_count; i++) {
        struct link_pair *pair = &queued->rail->pairs.items[queued->first_pair + i];
        pair_scenario_read(groups ? json_array_get(groups, i) : result, &pair->first);
        pair->fault = pair->first.fault;
        json_array_append_new(pairs, pair_encode(queued->rail, pair));
    }
    run_emit(self->run, EVENT_LINKS, NO_CASE, json_pack("{so}", "pairs", pairs));
}

bool rounds_consume(void *session, const struct event *event)
{
    struct links_session *self = session;
    bool ok = self->sink.consume(self->sink.context, event);
    if (event->kind == EVENT_RUN_STARTED) {
        self->report->run = results_decode(event->data);
        json_array_append(self->report->sources, event->data);
    }
    /* A case can be run again from a view, but a report that is written stays as it is. */
    if (self->report->json)
        return ok;
    for (size_t i = 0; event->kind == EVENT_CASE_ENDED && i < self->cases.count; i++)
        if (self->cases.items[i]->number == event->case_number)
            take_readings(self, self->cases.items[i], event->data);
    return ok;
}

static json_t *group_of(const struct links_session *self, const struct rail *rail,
                        const struct link_pair *pair)
{
    const uint32_t *ends = pair->ends;
    return json_pack("{sis[OO]s[oo]}", "ranks", 2, "tasks", json_array_get(self->tasks, ends[0]),
                     json_array_get(self->tasks, ends[1]), "domains",
                     json_text(rail->domains[ends[0]]), json_text(rail->domains[ends[1]]));
}

/* Takes over the groups. */
static void queue(struct links_session *self, struct queued_case details, struct phrase id,
                  json_t *groups)
{
    struct queued_case *queued = NEW(struct queued_case);
    *queued = details;
    queued->selected = (struct selected_case){.target = "links", .runs_alone = true};
    scenario_case_init(&queued->selected.point, self->scenario->scenarios, 0);
    free(queued->selected.point.id);
    queued->selected.point.id = text_copy(id.text);
    ARRAY_PUSH(self->cases, queued);
    queued->number = run_add(self->run, &queued->selected, groups);
}

struct member_list {
    ARRAY(uint32_t) ends;
};

/* Neighbours in a host list tend to share a switch, and a sample should not depend on that. */
static void shuffle(struct member_list *members, unsigned seed)
{
    for (size_t i = members->ends.count; i > 1; i--) {
        uint32_t *other = &members->ends.items[(size_t)rand_r(&seed) % i];
        uint32_t last = members->ends.items[i - 1];
        members->ends.items[i - 1] = *other;
        *other = last;
    }
}

static void queue_round(struct links_session *self, struct rail *rail,
                        const struct member_list *members)
{
    struct queued_case queued = {.rail = rail, .first_pair = rail->pairs.count};
    json_t *groups = json_array();
    for (uint32_t member = 0; member < members->ends.count; member++) {
        uint32_t partner = schedule_partner(members->ends.count, rail->rounds, member);
        struct link_pair pair = {
            .ends = {members->ends.items[member], members->ends.items[partner]}};
        if (pair.ends[0] >= pair.ends[1])
            continue;
        ARRAY_PUSH(rail->pairs, pair);
        json_array_append_new(groups, group_of(self, rail, &pair));
    }
    queued.pair_count = json_array_size(groups);
    queue(self, queued, phrase("links[nic=%s,round=%u]", rail->name, ++rail->rounds), groups);
}

static bool has_any_contact(const struct rail *rail)
{
    ARRAY_EACH(pair, rail->pairs)
        if (pair->first.fault != FAULT_UNREACHABLE)
            return true;
    return false;
}

bool rounds_run(struct links_session *self, struct rail *rail)
{
    struct member_list members = {0};
    for (uint32_t end = 0; end < json_array_size(rail->ends); end++)
        if (rail->domains[end])
            ARRAY_PUSH(members.ends, end);
    uint32_t all = schedule_length(members.ends.count);
    uint32_t peers = self->request->peers         ? self->request->peers
                     : all > MOST_PEERS_UNSAMPLED ? PEERS_SAMPLED
                                                  : all;
    rail->is_sampled = (size_t)peers + 1 < members.ends.count;
    uint32_t rounds = rail->is_sampled ? peers : all;
    if (rail->is_sampled)
        shuffle(&members, (unsigned)params_integer(self->request->params, PARAM_RUN_SEED));
    while (rail->rounds < SMALLER(rounds, FIRST_ROUNDS))
        queue_round(self, rail, &members);
    bool goes_on = run_drain(self->run) && has_any_contact(rail);
    while (goes_on && rail->rounds < rounds)
        queue_round(self, rail, &members);
    free(members.ends.items);
    return run_drain(self->run);
}

bool rounds_measure_alone(void *session, const struct rail *rail, const struct link_pair *pair,
                          struct link_reading *reading)
{
    struct links_session *self = session;
    queue(self, (struct queued_case){.rail = rail, .alone = reading},
          phrase("links[nic=%s,alone=%s+%s]", rail->name, json_item_text(rail->ends, pair->ends[0]),
                 json_item_text(rail->ends, pair->ends[1])),
          json_pack("[o]", group_of(self, rail, pair)));
    return run_drain(self->run);
}
