#include "links_sentences.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"

/* Frees the text. */
static void add(json_t *sentences, char *text)
{
    json_array_append_new(sentences, json_text(text));
    free(text);
}

static struct phrase pairs_text(size_t count)
{
    return phrase("%zu pair%s", count, count == 1 ? "" : "s");
}

struct phrase links_heading(const struct links_report *report)
{
    struct pair_counts counts = links_count_pairs(report);
    size_t nics = report->rails.all.count;
    return phrase("%s of %zu %s%s, on %s with libfabric %s, in %s",
                  pairs_text(counts.all - counts.unmeasured).text, json_array_size(report->hosts),
                  report->is_one_node ? "processes on one node" : "nodes",
                  nics > 1 ? phrase(" and %zu NICs", nics).text : "",
                  json_item_text(report->run.providers, 0), report->run.libfabric,
                  text_duration((int64_t)(report->seconds * SECOND)).text);
}

static void remark_on_rail(const struct rail *rail, json_t *remarks)
{
    double rate = rail->norms.median_bytes_per_s;
    double least = rail->norms.limits.least_bytes_per_s;
    if (rate > 0)
        add(remarks,
            text_format("%s: median %s and %s; %s.", rail->name, text_rate(rate, "B/s").text,
                        text_duration((int64_t)(rail->norms.median_latency_us * MICROSECOND)).text,
                        least > 0 ? phrase("below %s is slow", text_rate(least, "B/s").text).text
                                  : "too few pairs to tell what is slow, without --min-bandwidth"));
    if (rail->is_sampled)
        add(remarks, text_format("%s: each node has met at most %u others, so a bad link may be "
                                 "missed; see --sample.",
                                 rail->name, rail->rounds));
}

static const char *why_unmeasured(const struct links_report *report)
{
    if (report->stopped && *report->stopped)
        return report->stopped;
    ARRAY_EACH(rail, report->rails.all)
        ARRAY_EACH(pair, rail->pairs)
            if (pair->fault == FAULT_UNMEASURED && pair->first.message)
                return json_string_value(pair->first.message);
    return NULL;
}

json_t *links_remarks(const struct links_report *report)
{
    json_t *remarks = json_array();
    struct pair_counts counts = links_count_pairs(report);
    const char *why = why_unmeasured(report);
    const json_t *item = NULL;
    ARRAY_EACH(rail, report->rails.all)
        remark_on_rail(rail, remarks);
    for (size_t i = 0; (item = json_array_get(report->run.differences, i)); i++)
        add(remarks,
            text_format("%s differ: %s", json_object_get(item, "tasks") ? "Tasks" : "Nodes",
                        json_get_text(item, "message")));
    ARRAY_EACH(error, report->nic_errors)
        add(remarks, text_format("On %s, %s of %s rose by %lld meanwhile.", error->host,
                                 error->counter, error->nic, (long long)error->rise));
    if (counts.cleared)
        add(remarks, text_format("%s stood out among the others, but did well alone.",
                                 pairs_text(counts.cleared).text));
    if (counts.unconfirmed)
        add(remarks, text_format("%s stood out, but no retest has confirmed or cleared that.",
                                 pairs_text(counts.unconfirmed).text));
    if (counts.unmeasured)
        add(remarks,
            text_format("%s could not be measured%s%s.", pairs_text(counts.unmeasured).text,
                        why ? ": " : "", why ? why : ""));
    return remarks;
}

static bool has_odd_host(const struct links_report *report, const json_t *hosts)
{
    const json_t *difference = NULL;
    for (size_t i = 0; (difference = json_array_get(report->run.differences, i)); i++)
        for (size_t j = 0; j < json_array_size(hosts); j++)
            if (json_has_text(json_object_get(difference, "hosts"), json_item_text(hosts, j)))
                return true;
    return false;
}

static void conclude_on_suspect(const struct links_report *report, const struct suspect *suspect,
                                json_t *conclusions)
{
    bool has_others = report->rails.all.count > 1;
    add(conclusions,
        text_format("%s%s", suspect->reason,
                    has_others && *suspect->nic ? phrase(" [%s]", suspect->nic).text : ""));
    if (has_others && !json_array_size(suspect->hosts))
        add(conclusions,
            text_format("  If %s is not meant to join these nodes, name the NICs that are with -d.",
                        suspect->nic));
    if (has_odd_host(report, suspect->hosts))
        json_add_text(conclusions, "  The cause may be in the software: see how the nodes differ.");
}

static const char *conclude_without_suspect(const struct links_report *report)
{
    struct pair_counts counts = links_count_pairs(report);
    if (counts.unmeasured == counts.all)
        return "No pair has been measured.";
    if (report->stopped)
        return "No suspect so far, but the run was cut short.";
    if (counts.unmeasured)
        return "No suspect so far, but some pairs could not be measured.";
    if (counts.unconfirmed)
        return "No suspect is confirmed, but some pairs are in doubt; run it again.";
    return report->rails.all.items[0].norms.limits.least_bytes_per_s > 0
               ? "No node or link is suspect."
               : "The nodes reach each other, but their speed has not been judged.";
}

json_t *links_conclusions(const struct links_report *report)
{
    json_t *conclusions = json_array();
    ARRAY_EACH(suspect, report->suspects.all)
        conclude_on_suspect(report, suspect, conclusions);
    if (*report->exclude)
        add(conclusions, text_format("To avoid that: --exclude=%s", report->exclude));
    if (!json_array_size(conclusions))
        json_add_text(conclusions, conclude_without_suspect(report));
    return conclusions;
}
