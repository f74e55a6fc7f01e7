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

static void explain_rank(struct explanation_sink sink, struct failed_rank rank)
{
    const char *call = rank.call;
    const char *state = rank.state;
    struct phrase doing = *call ? phrase("%s%sin %s", state, *state ? " " : "", call)
                                : phrase("%s", *state ? state : "in no call");
    say(sink, phrase("rank %d", (int)rank.rank).text,
        phrase("on %s, %s; %d posted, %d pending, %d failed", rank.host, doing.text,
               (int)rank.posted, (int)rank.pending, (int)rank.errors)
            .text);
    say_each(sink, "  events", rank.events, SIZE_MAX);
    say_each(sink, "  log", rank.log, SIZE_MAX);
}

void explain_failure(const struct result *result, struct explanation_sink sink)
{
    char *place = text_format("%s:%d", result->file, (int)result->line);
    char *hosts = json_join(result->failed_hosts, ", ");
    say(sink, result->kind_name, result->message);
    say(sink, "at", place);
    say(sink, "rule", result->rule);
    say(sink, "expected", result->expected);
    say(sink, "got", result->got);
    say(sink, "failed on", hosts);
    say_each(sink, "backtrace", result->backtrace, sink.most_frames);
    for (size_t i = 0; i < json_array_size(result->ranks); i++)
        explain_rank(sink, failed_rank_decode(json_array_get(result->ranks, i)));
    say(sink, "rerun", result->rerun);
    free(hosts);
    free(place);
}

static struct phrase microseconds_text(double microseconds)
{
    return text_duration((int64_t)SMALLER(LARGER(microseconds * 1000, 0), 1e18));
}

struct phrase explain_measures(const json_t *json)
{
    struct measures measures = measures_decode(json);
    if (measures.p50_us.is_given)
        return phrase("p50 %s, p99 %s", microseconds_text(measures.p50_us.value).text,
                      microseconds_text(measures.p99_us.value).text);
    if (measures.resent.is_given && measures.recovery_ms.is_given)
        return phrase("%.0f resent, recovered in %.0f ms", measures.resent.value,
                      measures.recovery_ms.value);
    if (measures.bytes_per_s.is_given)
        return phrase("%s, %.0f messages/s", text_rate(measures.bytes_per_s.value, "B/s").text,
                      measures.messages_per_s.value);
    const json_t *size = measures.size;
    if (size)
        return json_is_null(size) ? phrase("none") : text_size((uint64_t)json_integer_value(size));
    return (struct phrase){""};
}

struct phrase explain_disturbance(const struct result *result)
{
    char *marks = json_join(result->disturbed, ", ");
    struct phrase text = *marks ? phrase("disturbed by hand: %s", marks) : (struct phrase){""};
    free(marks);
    return text;
}
