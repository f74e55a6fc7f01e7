#include "fabdiag/report/explore.h"

#include "fabdiag/util/memory.h"
#include "fabdiag/util/text.h"

#include <inttypes.h>
#include <string.h>

static void print_line(FILE *stream, const char *start, const char *text)
{
    fputs(start, stream);
    text_print_safely(stream, text);
    fputs("\n", stream);
}

static void print_finding(FILE *stream, const json_t *finding)
{
    const char *file = json_get_text(finding, "file");
    print_line(stream, "", *file ? file : "(not written)");
    print_line(stream, phrase("  %s: ", json_get_text(finding, "kind")).text,
               json_get_text(finding, "message"));
    fprintf(stream, "  %" PRId64 " steps, from %" PRId64 "%s\n", json_get_integer(finding, "steps"),
            json_get_integer(finding, "drawn_steps"),
            json_get_flag(finding, "fully_shrunk")
                ? ""
                : "; not fully shrunk (see explore.shrink-time)");
    if (json_get_integer(finding, "runs"))
        fprintf(stream, "  failed in %" PRId64 " of %" PRId64 " runs%s; duplicates: %" PRId64 "\n",
                json_get_integer(finding, "failures"), json_get_integer(finding, "runs"),
                json_get_flag(finding, "confirmed") ? "" : ", but not with full deadlines",
                json_get_integer(finding, "seen") - 1);
    else
        fputs("  not confirmed, since the run was stopped\n", stream);
    fputs("\n", stream);
}

static void print_summary(FILE *stream, const json_t *report)
{
    const json_t *summary = json_object_get(report, "summary");
    size_t findings = json_array_size(json_object_get(report, "findings"));
    double seconds = json_get_real(report, "search_seconds");
    int64_t passed = json_get_integer(summary, "pass");
    print_line(stream, "",
               phrase("%zu finding%s on %s of libfabric %s, with seed %" PRId64, findings,
                      findings == 1 ? "" : "s", json_get_text(report, "provider"),
                      json_get_text(report, "libfabric"), json_get_integer(report, "seed"))
                   .text);
    fprintf(stream,
            "Scenarios: %" PRId64 " passed, %" PRId64 " failed, %" PRId64
            " skipped in %.1f s (%.0f/s), and %.1f s to shrink and confirm\n",
            passed, json_get_integer(summary, "fail"), json_get_integer(summary, "skip"), seconds,
            seconds > 0 ? (double)passed / seconds : 0, json_get_real(report, "shrink_seconds"));
    if (json_get_integer(summary, "late_once"))
        fprintf(stream, "Failures that only missed a short deadline, once: %" PRId64 "\n",
                json_get_integer(summary, "late_once"));
    if (json_get_flag(report, "exhausted"))
        fputs(
            "The search ended early: every scenario would meet what has been found or is known.\n",
            stream);
}

void explore_print_text(FILE *stream, const json_t *report)
{
    const json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        print_finding(stream, json_array_get(findings, i));
    const json_t *slow = json_object_get(report, "slow");
    for (size_t i = 0; i < json_array_size(slow); i++)
        print_line(stream, "Only with the short deadline: ",
                   json_get_text(json_array_get(slow, i), "message"));
    print_summary(stream, report);
    const json_t *finding = json_array_get(findings, 0);
    const char *first = json_get_text(finding, "file");
    if (!*first)
        return;
    char *command = text_copy(json_get_text(report, "report_command"));
    char *folder = text_format("%.*s", (int)(strlen(first) - strlen(".yaml")), first);
    const char *words[] = {"--repeat", "50", "--out", folder, first};
    bool is_steady = json_get_integer(finding, "failures") == json_get_integer(finding, "runs");
    for (size_t i = is_steady ? 2 : 0; i < COUNT_OF(words); i++)
        text_add_shell_word(&command, words[i]);
    print_line(stream, "For a bug report with a C program: ", command);
    free(command);
    free(folder);
}
