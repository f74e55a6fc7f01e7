#include "fabdiag/report/doctor.h"

#include "fabdiag/util/hostlist.h"
#include "links_sentences.h"

#include <stdlib.h>

static void print_line(FILE *stream, const char *prefix, const char *text)
{
    fputs(prefix, stream);
    text_print_safely(stream, text);
    fputc('\n', stream);
}

static void print_check(FILE *stream, const json_t *check, size_t node_count)
{
    const json_t *hosts = json_object_get(check, "hosts");
    const char *status = json_get_text(check, "status");
    fprintf(stream, "  %-4s  %-13s ", text_equal(status, "fail") ? "FAIL" : status,
            json_get_text(check, "id"));
    if (json_array_size(hosts) < node_count)
        text_print_safely(stream, phrase("on %s: ", hostlist_phrase(hosts).text).text);
    print_line(stream, "", json_get_text(check, "message"));
    if (*json_get_text(check, "advice"))
        print_line(stream, "                      ", json_get_text(check, "advice"));
}

static void print_groups(FILE *stream, const json_t *groups)
{
    const json_t *group = NULL;
    for (int odd = 0; odd <= 1; odd++) {
        for (size_t i = 0; (group = json_array_get(groups, i)); i++) {
            const json_t *hosts = json_object_get(group, "hosts");
            char *checks = json_join(json_object_get(group, "odd_in"), ", ");
            if (odd && *checks)
                print_line(stream, "Odd one out: ",
                           phrase("%.100s, in %s", hostlist_phrase(hosts).text, checks).text);
            else if (!odd && !*checks && json_array_size(hosts) > 1)
                print_line(stream, "Alike: ", hostlist_phrase(hosts).text);
            free(checks);
        }
    }
}

void doctor_print_text(FILE *stream, const json_t *report, bool only_trouble)
{
    const json_t *hosts = json_object_get(report, "hosts");
    const json_t *summary = json_object_get(report, "summary");
    char *providers = json_join(json_object_get(report, "providers"), ", ");
    print_line(stream, "",
               phrase("Checks of %.100s%s%s, in %.1f s", hostlist_phrase(hosts).text,
                      *providers ? " for " : "", providers, json_get_real(report, "seconds"))
                   .text);
    free(providers);
    const json_t *check = NULL;
    for (size_t i = 0; (check = json_array_get(json_object_get(report, "checks"), i)); i++) {
        const char *status = json_get_text(check, "status");
        if (!only_trouble || text_equal(status, "warn") || text_equal(status, "fail"))
            print_check(stream, check, json_array_size(hosts));
    }
    print_groups(stream, json_object_get(report, "groups"));
    fprintf(stream, "%d ok, %d warned, %d failed, %d skipped\n",
            (int)json_get_integer(summary, "ok"), (int)json_get_integer(summary, "warn"),
            (int)json_get_integer(summary, "fail"), (int)json_get_integer(summary, "skip"));
}

void triage_print_links(FILE *stream, const json_t *links)
{
    fprintf(stream, "Links: %zu pairs, in %.1f s\n",
            json_array_size(json_object_get(links, "pairs")), json_get_real(links, "seconds"));
    json_t *conclusions = links_conclusions(links);
    size_t count = json_array_size(conclusions) - (*json_get_text(links, "exclude") != '\0');
    for (size_t i = 0; i < count; i++)
        print_line(stream, "  ", json_item_text(conclusions, i));
    json_decref(conclusions);
}

void triage_print_smoke(FILE *stream, const json_t *results)
{
    const json_t *summary = json_object_get(results, "summary");
    fprintf(stream, "Smoke scenarios: %d passed, %d failed, %d skipped, %d known, in %.1f s\n",
            (int)json_get_integer(summary, "pass"), (int)json_get_integer(summary, "fail"),
            (int)json_get_integer(summary, "skip"), (int)json_get_integer(summary, "known"),
            json_get_real(results, "seconds"));
    const json_t *result = NULL;
    for (size_t i = 0; (result = json_array_get(json_object_get(results, "cases"), i)); i++)
        if (text_equal(json_get_text(result, "verdict"), "fail"))
            print_line(stream, "  FAIL  ",
                       phrase("%s on %.100s: %s", json_get_text(result, "id"),
                              hostlist_phrase(json_object_get(result, "failed_hosts")).text,
                              json_get_text(result, "kind"))
                           .text);
}

void triage_print_conclusion(FILE *stream, const json_t *report)
{
    print_line(stream, "Conclusion: ", json_get_text(report, "conclusion"));
    print_line(stream, "", json_get_text(report, "advice"));
    if (*json_get_text(report, "exclude") && !text_equal(json_get_text(report, "verdict"), "nodes"))
        print_line(stream, "Then run your job with --exclude=", json_get_text(report, "exclude"));
}
