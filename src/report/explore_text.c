#include "fabdiag/report/explore.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/text.h"

#include <inttypes.h>
#include <string.h>

static void print_line(FILE *stream, const char *start, const char *text)
{
    fputs(start, stream);
    text_print_safely(stream, text);
    fputs("\n", stream);
}

static void print_finding(FILE *stream, const struct explore_entry *finding)
{
    print_line(stream, "", finding->file ? finding->file : "(not written)");
    print_line(stream, phrase("  %s: ", failure_kind_names[finding->kind]).text, finding->message);
    fprintf(stream, "  %zu steps, from %zu%s\n", finding->steps, finding->drawn_steps,
            finding->is_fully_shrunk ? "" : "; not fully shrunk (see explore.shrink-time)");
    if (finding->runs)
        fprintf(stream, "  failed in %u of %u runs%s; duplicates: %" PRIu64 "\n", finding->failures,
                finding->runs, finding->is_confirmed ? "" : ", but not with full deadlines",
                finding->seen - 1);
    else
        fputs("  not confirmed, since the run was stopped\n", stream);
    fputs("\n", stream);
}

static void print_summary(FILE *stream, const struct explore_report *report)
{
    const struct explore_summary *summary = &report->summary;
    size_t findings = explore_report_count_findings(report);
    double seconds = (double)report->search_ns / SECOND;
    print_line(stream, "",
               phrase("%zu finding%s on %s of libfabric %s, with seed %" PRIu64, findings,
                      findings == 1 ? "" : "s", report->provider.text, report->libfabric.text,
                      report->seed)
                   .text);
    fprintf(stream,
            "Scenarios: %" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64
            " skipped in %.1f s (%.0f/s), and %.1f s to shrink and confirm\n",
            summary->passed, summary->failed, summary->skipped, seconds,
            seconds > 0 ? (double)summary->passed / seconds : 0,
            (double)report->shrink_ns / SECOND);
    if (summary->late_once)
        fprintf(stream, "Failures that only missed a short deadline, once: %" PRIu64 "\n",
                summary->late_once);
    if (report->is_exhausted)
        fputs(
            "The search ended early: every scenario would meet what has been found or is known.\n",
            stream);
}

static void print_report_command(FILE *stream, const char *start,
                                 const struct explore_entry *finding)
{
    char *command = text_copy(start);
    char *folder =
        text_format("%.*s", (int)(strlen(finding->file) - strlen(".yaml")), finding->file);
    const char *words[] = {"--repeat", "50", "--out", folder, finding->file};
    for (size_t i = finding->failures == finding->runs ? 2 : 0; i < COUNT_OF(words); i++)
        text_add_shell_word(&command, words[i]);
    print_line(stream, "For a bug report with a C program: ", command);
    free(command);
    free(folder);
}

void explore_print_text(FILE *stream, const struct explore_report *report)
{
    ARRAY_EACH(entry, report->entries)
        if (entry->class == ENTRY_FINDING)
            print_finding(stream, entry);
    ARRAY_EACH(entry, report->entries)
        if (entry->class == ENTRY_SLOW)
            print_line(stream, "Only with the short deadline: ", entry->message);
    print_summary(stream, report);
    ARRAY_EACH(entry, report->entries) {
        if (entry->file && entry->is_reportable) {
            print_report_command(stream, report->report_command, entry);
            return;
        }
    }
}
