#include "fabdiag/report/doctor.h"

#include "fabdiag/results/results.h"
#include "fabdiag/util/hostlist.h"
#include "links_sentences.h"

static void print_line(FILE *stream, const char *prefix, const char *text)
{
    fputs(prefix, stream);
    text_print_safely(stream, text);
    fputc('\n', stream);
}

static void print_check(FILE *stream, const struct check_result *check, size_t node_count)
{
    fprintf(stream, "  %-4s  %-13s ",
            check->health == HEALTH_FAIL ? "FAIL" : health_names[check->health], check->id);
    if (json_array_size(check->hosts) < node_count)
        text_print_safely(stream, phrase("on %s: ", hostlist_phrase(check->hosts).text).text);
    print_line(stream, "", check->message);
    if (*check->advice)
        print_line(stream, "                      ", check->advice);
}

static void print_groups(FILE *stream, const struct doctor_report *report)
{
    ARRAY_EACH(group, report->groups)
        if (!json_array_size(group->odd_in) && json_array_size(group->hosts) > 1)
            print_line(stream, "Alike: ", hostlist_phrase(group->hosts).text);
    ARRAY_EACH(group, report->groups) {
        char *checks = json_join(group->odd_in, ", ");
        if (*checks)
            print_line(stream, "Odd one out: ",
                       phrase("%.100s, in %s", hostlist_phrase(group->hosts).text, checks).text);
        free(checks);
    }
}

void doctor_print_text(FILE *stream, const struct doctor_report *report, bool only_trouble)
{
    char *providers = json_join(report->providers, ", ");
    print_line(stream, "",
               phrase("Checks of %.100s%s%s, in %.1f s", hostlist_phrase(report->hosts).text,
                      *providers ? " for " : "", providers, report->seconds)
                   .text);
    free(providers);
    ARRAY_EACH(check, report->checks)
        if (!only_trouble || check->health >= HEALTH_WARN)
            print_check(stream, check, json_array_size(report->hosts));
    print_groups(stream, report);
    const int *counts = report->counts;
    fprintf(stream, "%d ok, %d warned, %d failed, %d skipped\n", counts[HEALTH_OK],
            counts[HEALTH_WARN], counts[HEALTH_FAIL], counts[HEALTH_SKIP]);
}

void triage_print_links(FILE *stream, const struct links_report *links)
{
    fprintf(stream, "Links: %zu pairs, in %.1f s\n", links_count_pairs(links).all, links->seconds);
    json_t *conclusions = links_conclusions(links);
    size_t count = json_array_size(conclusions) - (*links->exclude != '\0');
    for (size_t i = 0; i < count; i++)
        print_line(stream, "  ", json_item_text(conclusions, i));
    json_decref(conclusions);
}

void triage_print_smoke(FILE *stream, const json_t *results)
{
    struct results smoke = results_decode(results);
    const int64_t *counts = smoke.summary.of;
    fprintf(stream, "Smoke scenarios: %d passed, %d failed, %d skipped, %d known, in %.1f s\n",
            (int)counts[VERDICT_PASS], (int)counts[VERDICT_FAIL], (int)counts[VERDICT_SKIP],
            (int)counts[VERDICT_KNOWN], smoke.seconds.value);
    RESULT_EACH(result, smoke.cases)
        if (result.verdict == VERDICT_FAIL)
            print_line(stream, "  FAIL  ",
                       phrase("%s on %.100s: %s", result.id,
                              hostlist_phrase(result.failed_hosts).text, result.kind_name)
                           .text);
}

void triage_print_conclusion(FILE *stream, const struct conclusion *conclusion)
{
    print_line(stream, "Conclusion: ", conclusion->text);
    print_line(stream, "", conclusion->advice);
    if (*conclusion->exclude && conclusion->verdict != TRIAGE_NODES)
        print_line(stream, "Then run your job with --exclude=", conclusion->exclude);
}
