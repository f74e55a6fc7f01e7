#include "pair_scenario.h"

#include "fabdiag/util/clock.h"

#include <inttypes.h>

enum {
    /* A timed stream cannot end before the messages that its receiver has granted, of which there
     * are this many. So only a link that is known to be fast gets one. */
    MESSAGES_GRANTED = 64,
    MOST_OVERRUN = 3,
    FEW_MESSAGES = 8,
};

static const char *const directions[] = {"forward", "backward"};

static void write_direction(FILE *text, int source, const struct params *params)
{
    const char *id = directions[source];
    int64_t size = params_integer(params, PARAM_LINKS_SIZE);
    int64_t duration = params_integer(params, PARAM_LINKS_DURATION);
    double fast = (double)size * MESSAGES_GRANTED * SECOND / ((double)duration * MOST_OVERRUN);
    double middling = fast * FEW_MESSAGES / MESSAGES_GRANTED;
    struct phrase stream =
        phrase("rank: %d, to: %d, window: 8, within: $patience", source, !source);
    struct phrase rate = phrase("$%s_first.bytes_per_s", id);
    fprintf(text, "  - stream: {%s, id: %s_first, size: 64KiB, count: 4}\n", stream.text, id);
    fprintf(text, "  - stream: {%s, id: %s, size: 64KiB, count: %d}\n    when: %s < %.0f\n",
            stream.text, id, FEW_MESSAGES, rate.text, middling);
    fprintf(text,
            "  - stream: {%s, id: %s, size: %" PRId64
            ", count: %d}\n    when: %s >= %.0f and %s < %.0f\n",
            stream.text, id, size, FEW_MESSAGES, rate.text, middling, rate.text, fast);
    /* Checking every byte would measure the CPU, so a fast link has a stream apart for that. */
    fprintf(text, "  - stream: {%s, size: %" PRId64 ", count: %d}\n    when: %s >= %.0f\n",
            stream.text, size, 2 * FEW_MESSAGES, rate.text, fast);
    fprintf(text,
            "  - stream: {%s, id: %s, size: %" PRId64 ", duration: %" PRId64
            "us, verify: no}\n    when: %s >= %.0f\n",
            stream.text, id, size, duration / MICROSECOND, rate.text, fast);
}

struct scenario_file *pair_scenario_create(const struct params *params)
{
    struct bytes source = {0};
    FILE *text = memory_stream(&source.data, &source.size);
    fprintf(
        text,
        "about: Two nodes reach each other, and every byte arrives.\n"
        "endpoint: {connect: lazy}\n"
        "matrix: {patience: [%" PRId64 "us]}\n"
        "steps:\n"
        "  - pingpong: {between: [0, 1], id: contact, size: 8, iterations: 10, within: $patience}\n"
        "  - pingpong: {between: [0, 1], id: latency, size: 8, iterations: 200, within: "
        "$patience}\n"
        "    when: $contact.min_us < 500\n",
        params_integer(params, PARAM_LINKS_TIMEOUT) / MICROSECOND);
    for (int source_rank = 0; source_rank < 2; source_rank++)
        write_direction(text, source_rank, params);
    fclose(text);
    struct error impossible;
    struct scenario_file *file =
        allocated(scenario_file_parse("links", "links", source, NULL, &impossible));
    free(source.data);
    return file;
}

static enum link_fault fault_of(const struct result *result)
{
    if (result->verdict == VERDICT_PASS)
        return FAULT_NONE;
    if (result->verdict != VERDICT_FAIL || result->disturbed)
        return FAULT_UNMEASURED;
    if (result->kind == FAILURE_CORRUPT)
        return FAULT_CORRUPT;
    bool has_tried = (result->kind == FAILURE_TIMEOUT || result->kind == FAILURE_WRONG_RESULT) &&
                     result->stage != STAGE_SET_UP;
    return has_tried && !json_object_get(result->measures, "contact") ? FAULT_UNREACHABLE
                                                                      : FAULT_FAILING;
}

void pair_scenario_read(const json_t *json, struct link_reading *reading)
{
    struct result result = result_decode(json);
    const json_t *latency = json_object_get(result.measures, "latency");
    if (!latency)
        latency = json_object_get(result.measures, "contact");
    json_decref(reading->message);
    *reading = (struct link_reading){fault_of(&result), measures_decode(latency).p50_us.value,
                                     .message = *result.message ? json_text(result.message) : NULL};
    for (int source = 0; source < 2; source++)
        reading->bytes_per_s[source] =
            measures_decode(json_object_get(result.measures, directions[source])).bytes_per_s.value;
    const json_t *slower = json_object_get(
        result.measures, directions[reading->bytes_per_s[1] < reading->bytes_per_s[0]]);
    reading->was_starved =
        json_get_real(slower, "cpu_wait_s") > measures_decode(slower).seconds.value / 2;
}
