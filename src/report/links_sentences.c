#include "links_sentences.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/memory.h"

/* Frees the text. */
static void add(json_t *sentences, char *text)
{
    json_array_append_new(sentences, json_text(text));
    free(text);
}

static size_t count_pairs(const json_t *report, const char *status)
{
    const json_t *pairs = json_object_get(report, "pairs");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(pairs); i++)
        count += text_equal(json_get_text(json_array_get(pairs, i), "status"), status);
    return count;
}

static size_t count_measured(const json_t *report)
{
    return json_array_size(json_object_get(report, "pairs")) - count_pairs(report, "unmeasured");
}

static bool has_readings(const json_t *report)
{
    return count_measured(report) > 0;
}

bool links_has_measured_all(const json_t *report)
{
    return has_readings(report) && !count_pairs(report, "unmeasured");
}

static struct phrase pairs_text(size_t count)
{
    return phrase("%zu pair%s", count, count == 1 ? "" : "s");
}

struct phrase links_heading(const json_t *report)
{
    const json_t *hosts = json_object_get(report, "hosts");
    size_t nics = json_array_size(json_object_get(report, "nics"));
    return phrase("%s of %zu %s%s, on %s with libfabric %s, in %s",
                  pairs_text(count_measured(report)).text, json_array_size(hosts),
                  text_ends_with(json_item_text(hosts, 0), "/0") ? "processes on one node"
                                                                 : "nodes",
                  nics > 1 ? phrase(" and %zu NICs", nics).text : "",
                  json_get_text(report, "provider"), json_get_text(report, "libfabric"),
                  text_duration((int64_t)(json_get_real(report, "seconds") * SECOND)).text);
}

static void remark_on_nic(const json_t *nic, json_t *remarks)
{
    const char *name = json_get_text(nic, "name");
    double rate = json_get_real(nic, "median_bytes_per_s");
    double least = json_get_real(nic, "least_bytes_per_s");
    if (rate > 0)
        add(remarks,
            text_format(
                "%s: median %s and %s; %s.", name, text_rate(rate, "B/s").text,
                text_duration((int64_t)(json_get_real(nic, "median_latency_us") * MICROSECOND))
                    .text,
                least > 0 ? phrase("below %s is slow", text_rate(least, "B/s").text).text
                          : "too few pairs to tell what is slow, without --min-bandwidth"));
    if (json_get_flag(nic, "sampled"))
        add(remarks, text_format("%s: each node has met at most %d others, so a bad link may be "
                                 "missed; see --sample.",
                                 name, (int)json_get_integer(nic, "rounds")));
}

static void remark_on_unmeasured(const json_t *report, json_t *remarks)
{
    const json_t *pairs = json_object_get(report, "pairs");
    const char *why = json_get_text(report, "stopped");
    for (size_t i = 0; !*why && i < json_array_size(pairs); i++)
        if (text_equal(json_get_text(json_array_get(pairs, i), "status"), "unmeasured"))
            why = json_get_text(json_array_get(pairs, i), "message");
    if (count_pairs(report, "unmeasured"))
        add(remarks,
            text_format("%s could not be measured%s%s.",
                        pairs_text(count_pairs(report, "unmeasured")).text, *why ? ": " : "", why));
}

json_t *links_remarks(const json_t *report)
{
    json_t *remarks = json_array();
    const json_t *item = NULL;
    for (size_t i = 0; (item = json_array_get(json_object_get(report, "nics"), i)); i++)
        remark_on_nic(item, remarks);
    for (size_t i = 0; (item = json_array_get(json_object_get(report, "differences"), i)); i++)
        add(remarks,
            text_format("%s differ: %s", json_object_get(item, "tasks") ? "Tasks" : "Nodes",
                        json_get_text(item, "message")));
    for (size_t i = 0; (item = json_array_get(json_object_get(report, "nic_errors"), i)); i++)
        add(remarks,
            text_format("On %s, %s of %s rose by %lld meanwhile.", json_get_text(item, "host"),
                        json_get_text(item, "counter"), json_get_text(item, "nic"),
                        (long long)json_get_integer(item, "rise")));
    if (count_pairs(report, "cleared"))
        add(remarks, text_format("%s stood out among the others, but did well alone.",
                                 pairs_text(count_pairs(report, "cleared")).text));
    if (count_pairs(report, "unconfirmed"))
        add(remarks, text_format("%s stood out, but no retest has confirmed or cleared that.",
                                 pairs_text(count_pairs(report, "unconfirmed")).text));
    remark_on_unmeasured(report, remarks);
    return remarks;
}

static bool has_odd_host(const json_t *report, const json_t *hosts)
{
    const json_t *difference = NULL;
    for (size_t i = 0; (difference = json_array_get(json_object_get(report, "differences"), i));
         i++)
        for (size_t j = 0; j < json_array_size(hosts); j++)
            if (json_has_text(json_object_get(difference, "hosts"), json_item_text(hosts, j)))
                return true;
    return false;
}

static void conclude_on_suspect(const json_t *report, const json_t *suspect, json_t *conclusions)
{
    const json_t *hosts = json_object_get(suspect, "hosts");
    const char *nic = json_get_text(suspect, "nic");
    bool has_others = json_array_size(json_object_get(report, "nics")) > 1;
    add(conclusions, text_format("%s%s", json_get_text(suspect, "reason"),
                                 has_others && *nic ? phrase(" [%s]", nic).text : ""));
    if (has_others && !json_array_size(hosts))
        add(conclusions,
            text_format("  If %s is not meant to join these nodes, name the NICs that are with -d.",
                        nic));
    if (has_odd_host(report, hosts))
        json_add_text(conclusions, "  The cause may be in the software: see how the nodes differ.");
}

static const char *acquittal(const json_t *report)
{
    if (!has_readings(report))
        return "No pair has been measured.";
    if (json_object_get(report, "stopped"))
        return "No suspect so far, but the run was cut short.";
    if (!links_has_measured_all(report))
        return "No suspect so far, but some pairs could not be measured.";
    if (count_pairs(report, "unconfirmed"))
        return "No suspect is confirmed, but some pairs are in doubt; run it again.";
    return json_get_real(json_array_get(json_object_get(report, "nics"), 0), "least_bytes_per_s") >
                   0
               ? "No node or link is suspect."
               : "The nodes reach each other, but their speed has not been judged.";
}

json_t *links_conclusions(const json_t *report)
{
    json_t *conclusions = json_array();
    const json_t *suspect = NULL;
    for (size_t i = 0; (suspect = json_array_get(json_object_get(report, "suspects"), i)); i++)
        conclude_on_suspect(report, suspect, conclusions);
    if (*json_get_text(report, "exclude"))
        add(conclusions,
            text_format("To avoid that: --exclude=%s", json_get_text(report, "exclude")));
    if (!json_array_size(conclusions))
        json_add_text(conclusions, acquittal(report));
    return conclusions;
}
