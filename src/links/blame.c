/* From bad pairs to suspects. A node is to blame if it fails with most of the peers that do well
 * with somebody else, and with two at least. The bad pairs that no such node explains are links. */
#include "rail.h"

#include "fabdiag/util/clock.h"

struct end {
    bool has_good_pair;
    bool is_blamed;
    uint32_t good_peers;
    uint32_t bad_with; /* so many of them */
};

static bool is_good(const struct link_pair *pair)
{
    return pair->fault == FAULT_NONE || pair->standing == STANDING_CLEARED;
}

bool rail_has_good_pair(const struct rail *rail)
{
    ARRAY_EACH(pair, rail->pairs)
        if (is_good(pair))
            return true;
    return false;
}

/* The end with the largest share of bad pairs among its good peers, or -1. */
static int64_t find_worst_end(const struct rail *rail, struct end *ends)
{
    size_t count = json_array_size(rail->ends);
    for (size_t i = 0; i < count; i++)
        ends[i].good_peers = ends[i].bad_with = 0;
    ARRAY_EACH(pair, rail->pairs) {
        for (int side = 0; side < 2; side++) {
            const struct end *peer = &ends[pair->ends[!side]];
            bool counts =
                peer->has_good_pair && !peer->is_blamed && pair->fault != FAULT_UNMEASURED;
            ends[pair->ends[side]].good_peers += counts;
            ends[pair->ends[side]].bad_with += counts && pair->standing == STANDING_BAD;
        }
    }
    int64_t worst_end = -1;
    double worst = 0.5;
    for (size_t i = 0; i < count; i++) {
        if (ends[i].is_blamed || ends[i].bad_with < 2 ||
            ends[i].bad_with <= worst * ends[i].good_peers)
            continue;
        worst = (double)ends[i].bad_with / ends[i].good_peers;
        worst_end = (int64_t)i;
    }
    return worst_end;
}

/* What the bad pairs of one node, or one bad pair, have in common. Rates are seen from that end. */
struct evidence {
    size_t measured;
    size_t bad;
    size_t by_fault[FAULT_COUNT];
    const char *messages[FAULT_COUNT];
    ARRAY(double) figures[3]; /* of the slow ones: sending, receiving and latency */
};

static void gather(struct evidence *evidence, const struct link_pair *pair, int side)
{
    const struct link_reading *reading =
        pair->retest.fault == FAULT_UNMEASURED ? &pair->first : &pair->retest;
    evidence->measured += pair->fault != FAULT_UNMEASURED;
    if (pair->standing != STANDING_BAD)
        return;
    evidence->bad++;
    evidence->by_fault[pair->fault]++;
    evidence->messages[pair->fault] = json_string_value(reading->message);
    const double figures[] = {reading->bytes_per_s[side], reading->bytes_per_s[!side],
                              reading->latency_us};
    for (size_t i = 0; pair->fault == FAULT_SLOW && i < COUNT_OF(figures); i++)
        ARRAY_PUSH(evidence->figures[i], figures[i]);
}

struct finding {
    enum link_fault fault;
    int direction; /* if only one is slow: 1 for sending, -1 for receiving */
    struct phrase detail;
};

static struct phrase microseconds_text(double microseconds)
{
    return text_duration((int64_t)(microseconds * MICROSECOND));
}

static void describe_slowness(const struct link_norms *norms, const double medians[3],
                              struct finding *finding)
{
    double least = norms->limits.least_bytes_per_s;
    double rate = SMALLER(medians[0], medians[1]);
    bool is_latency = rate >= least && norms->limits.most_latency_us > 0 &&
                      medians[2] > norms->limits.most_latency_us;
    /* Where even the median is too slow, the limit is one that was given. */
    bool is_usual = is_latency ? norms->median_latency_us > norms->limits.most_latency_us
                               : norms->median_bytes_per_s < least;
    const char *yardstick = is_usual ? "limit" : "median";
    finding->direction = (medians[0] < least) - (medians[1] < least);
    finding->detail =
        is_latency ? phrase(" (latency %s, %s %s)", microseconds_text(medians[2]).text, yardstick,
                            microseconds_text(is_usual ? norms->limits.most_latency_us
                                                       : norms->median_latency_us)
                                .text)
                   : phrase(" (%s, %s %s)", text_rate(rate, "B/s").text, yardstick,
                            text_rate(is_usual ? least : norms->median_bytes_per_s, "B/s").text);
}

/* Frees the evidence. */
static struct finding summarise(const struct rail *rail, struct evidence *evidence)
{
    struct finding finding = {.fault = FAULT_SLOW};
    for (enum link_fault fault = FAULT_SLOW; fault <= FAULT_CORRUPT; fault++)
        if (evidence->by_fault[fault] >= evidence->by_fault[finding.fault])
            finding.fault = fault;
    double medians[COUNT_OF(evidence->figures)];
    for (size_t i = 0; i < COUNT_OF(medians); i++) {
        medians[i] = median_of(evidence->figures[i].items, evidence->figures[i].count);
        free(evidence->figures[i].items);
    }
    if (finding.fault == FAULT_SLOW)
        describe_slowness(&rail->norms, medians, &finding);
    else if (finding.fault != FAULT_UNREACHABLE && evidence->messages[finding.fault])
        finding.detail = phrase(" (%.300s)", evidence->messages[finding.fault]);
    return finding;
}

/* Takes over the hosts. */
static void add_suspect(const struct rail *rail, struct suspect_list *suspects, json_t *hosts,
                        struct phrase sentence, const struct finding *finding)
{
    ARRAY_PUSH(suspects->all,
               (struct suspect){FOUND_BY_LINKS, hosts,
                                text_format("%s%s", sentence.text, finding->detail.text),
                                finding->fault, rail->name});
}

static void blame_node(const struct rail *rail, uint32_t end, struct suspect_list *suspects)
{
    static const char *const verbs[FAULT_COUNT] = {[FAULT_SLOW] = "is slow to",
                                                   [FAULT_FAILING] = "fails with",
                                                   [FAULT_UNREACHABLE] = "is unreachable from",
                                                   [FAULT_CORRUPT] = "exchanges corrupt data with"};
    struct evidence evidence = {0};
    ARRAY_EACH(pair, rail->pairs)
        if (pair->ends[0] == end || pair->ends[1] == end)
            gather(&evidence, pair, pair->ends[1] == end);
    struct finding finding = summarise(rail, &evidence);
    const char *host = json_item_text(rail->ends, end);
    const char *verb = finding.direction > 0   ? "is slow to send to"
                       : finding.direction < 0 ? "is slow to receive from"
                                               : verbs[finding.fault];
    struct phrase share = evidence.bad < evidence.measured
                              ? phrase("%zu of %zu", evidence.bad, evidence.measured)
                          : evidence.bad == 2 ? phrase("both")
                                              : phrase("all %zu", evidence.bad);
    add_suspect(
        rail, suspects, json_pack("[s]", host),
        phrase("%s %s %s peers%s", host, verb, share.text, rail->is_sampled ? " tried" : ""),
        &finding);
}

static void blame_link(const struct rail *rail, const struct link_pair *pair,
                       struct suspect_list *suspects)
{
    static const char *const verbs[FAULT_COUNT] = {
        [FAULT_SLOW] = "is slow",
        [FAULT_FAILING] = "fails",
        [FAULT_UNREACHABLE] = "is down: each is unreachable from the other",
        [FAULT_CORRUPT] = "delivers corrupt data"};
    struct evidence evidence = {0};
    gather(&evidence, pair, 0);
    struct finding finding = summarise(rail, &evidence);
    const char *hosts[] = {json_item_text(rail->ends, pair->ends[0]),
                           json_item_text(rail->ends, pair->ends[1])};
    bool is_backwards = finding.direction < 0;
    add_suspect(
        rail, suspects, link_pair_hosts(rail->ends, pair),
        finding.direction
            ? phrase("the link from %s to %s is slow", hosts[is_backwards], hosts[!is_backwards])
            : phrase("the link between %s and %s %s", hosts[0], hosts[1], verbs[finding.fault]),
        &finding);
}

/* Excluding nodes is no cure for that. */
static void blame_all(const struct rail *rail, struct suspect_list *suspects)
{
    struct evidence evidence = {0};
    ARRAY_EACH(pair, rail->pairs)
        gather(&evidence, pair, 0);
    struct finding finding = summarise(rail, &evidence);
    if (evidence.bad)
        add_suspect(rail, suspects, json_array(),
                    phrase("no pair does well: of %zu tried, most are %s", evidence.measured,
                           link_fault_names[finding.fault]),
                    &finding);
}

void rail_blame(const struct rail *rail, struct suspect_list *suspects)
{
    if (rail->pairs.count > 1 && !rail_has_good_pair(rail)) {
        blame_all(rail, suspects);
        return;
    }
    struct end *ends = allocate(json_array_size(rail->ends), sizeof *ends);
    ARRAY_EACH(pair, rail->pairs)
        for (int side = 0; side < 2; side++)
            ends[pair->ends[side]].has_good_pair |= is_good(pair);
    for (int64_t worst_end; (worst_end = find_worst_end(rail, ends)) >= 0;) {
        ends[worst_end].is_blamed = true;
        blame_node(rail, (uint32_t)worst_end, suspects);
    }
    ARRAY_EACH(pair, rail->pairs)
        if (pair->standing == STANDING_BAD && !ends[pair->ends[0]].is_blamed &&
            !ends[pair->ends[1]].is_blamed)
            blame_link(rail, pair, suspects);
    free(ends);
}

json_t *suspects_cover(const struct suspect_list *suspects, const json_t *ends)
{
    json_t *weights = json_object();
    json_t *chosen = json_object();
    ARRAY_EACH(suspect, suspects->all) {
        const json_t *hosts = suspect->hosts;
        for (size_t j = 0; j < json_array_size(hosts); j++)
            json_add_integer(json_array_size(hosts) == 1 ? chosen : weights,
                             json_item_text(hosts, j), 1);
    }
    ARRAY_EACH(suspect, suspects->all) {
        const json_t *hosts = suspect->hosts;
        const char *one = json_item_text(hosts, 0);
        const char *other = json_item_text(hosts, 1);
        if (*other && !json_object_get(chosen, one) && !json_object_get(chosen, other))
            json_add_integer(
                chosen,
                json_get_integer(weights, one) > json_get_integer(weights, other) ? one : other, 1);
    }
    json_t *cover = json_array();
    for (size_t i = 0; i < json_array_size(ends); i++)
        if (json_object_get(chosen, json_item_text(ends, i)))
            json_array_append(cover, json_array_get(ends, i));
    json_decref(weights);
    json_decref(chosen);
    return cover;
}
