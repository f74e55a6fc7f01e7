#include "fabdiag/results/explanation.h"

#include "fabdiag/util/memory.h"

static void say(struct explanation_sink sink, const char *label, const char *text)
{
    if (*text)
        sink.take(sink.context, label, text);
}

static void say_each(struct explanation_sink sink, const char *label, const json_t *lines,
                     size_t most)
{
    for (size_t i = 0; i < SMALLER(json_array_size(lines), most); i++)
        say(sink, i ? "" : label, json_item_text(lines, i));
}

static void explain_rank(struct explanation_sink sink, const json_t *rank)
{
    const json_t *counters = json_object_get(rank, "counters");
    const char *call = json_get_text(rank, "call");
    const char *state = json_get_text(rank, "state");
    struct phrase doing = *call ? phrase("%s%sin %s", state, *state ? " " : "", call)
                                : phrase("%s", *state ? state : "in no call");
    say(sink, phrase("rank %d", (int)json_get_integer(rank, "rank")).text,
        phrase("on %s, %s; %d posted, %d pending, %d failed", json_get_text(rank, "host"),
               doing.text, (int)json_get_integer(counters, "posted"),
               (int)json_get_integer(counters, "pending"),
               (int)json_get_integer(counters, "errors"))
            .text);
    say_each(sink, "  events", json_object_get(rank, "events"), SIZE_MAX);
    say_each(sink, "  log", json_object_get(rank, "log"), SIZE_MAX);
}

void explain_failure(const json_t *result, struct explanation_sink sink)
{
    char *place =
        text_format("%s:%d", json_get_text(result, "file"), (int)json_get_integer(result, "line"));
    char *hosts = json_join(json_object_get(result, "failed_hosts"), ", ");
    say(sink, json_get_text(result, "kind"), json_get_text(result, "message"));
    say(sink, "at", place);
    say(sink, "rule", json_get_text(result, "rule"));
    say(sink, "expected", json_get_text(result, "expected"));
    say(sink, "got", json_get_text(result, "got"));
    say(sink, "failed on", hosts);
    say_each(sink, "backtrace", json_object_get(result, "backtrace"), sink.most_frames);
    const json_t *ranks = json_object_get(result, "ranks");
    for (size_t i = 0; i < json_array_size(ranks); i++)
        explain_rank(sink, json_array_get(ranks, i));
    say(sink, "rerun", json_get_text(result, "rerun"));
    free(hosts);
    free(place);
}

static struct phrase microseconds_text(const json_t *measures, const char *key)
{
    return text_duration((int64_t)SMALLER(LARGER(json_get_real(measures, key) * 1000, 0), 1e18));
}

struct phrase explain_measures(const json_t *measures)
{
    if (json_object_get(measures, "p50_us"))
        return phrase("p50 %s, p99 %s", microseconds_text(measures, "p50_us").text,
                      microseconds_text(measures, "p99_us").text);
    if (json_object_get(measures, "resent") && json_object_get(measures, "recovery_ms"))
        return phrase("%d resent, recovered in %.0f ms", (int)json_get_integer(measures, "resent"),
                      json_get_real(measures, "recovery_ms"));
    if (json_object_get(measures, "bytes_per_s"))
        return phrase("%s, %.0f messages/s",
                      text_rate(json_get_real(measures, "bytes_per_s"), "B/s").text,
                      json_get_real(measures, "messages_per_s"));
    const json_t *size = json_object_get(measures, "size");
    if (size)
        return json_is_null(size) ? phrase("none") : text_size((uint64_t)json_integer_value(size));
    return (struct phrase){""};
}

struct phrase explain_disturbance(const json_t *result)
{
    char *marks = json_join(json_object_get(result, "disturbed"), ", ");
    struct phrase text = *marks ? phrase("disturbed by hand: %s", marks) : (struct phrase){""};
    free(marks);
    return text;
}
