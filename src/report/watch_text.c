#include "fabdiag/report/watch.h"

#include "fabdiag/report/stacks.h"
#include "fabdiag/util/text.h"

enum {
    MOST_FINDINGS = 40
};

static struct phrase occasion_of(const json_t *report)
{
    const char *reason = json_get_text(report, "reason");
    double seconds = json_get_real(report, "stalled_s");
    struct phrase stall =
        phrase(seconds < 1 ? "no progress for %.1f s" : "no progress for %.0f s", seconds);
    if (text_equal(reason, "stall"))
        return stall;
    if (text_equal(reason, "partial-stall"))
        return phrase("part of the job makes no progress");
    return phrase("%s%s%s",
                  text_equal(reason, "crash") ? "a rank has died" : "the job is being ended",
                  seconds >= 1 ? ", after " : "", seconds >= 1 ? stall.text : "");
}

static void print_line(FILE *stream, const char *start, const char *text)
{
    fputs(start, stream);
    text_print_safely(stream, text);
    fputc('\n', stream);
}

static void print_findings(FILE *stream, const json_t *findings, const char *summary)
{
    for (size_t i = 0; i < json_array_size(findings) && i < MOST_FINDINGS; i++) {
        const char *message = json_get_text(json_array_get(findings, i), "message");
        if (!text_equal(message, summary))
            print_line(stream, "  ", message);
    }
    if (json_array_size(findings) > MOST_FINDINGS)
        fprintf(stream, "  and %zu more findings, which --json lists\n",
                json_array_size(findings) - MOST_FINDINGS);
    if (!json_array_size(findings))
        fputs("  no rank has waited long for anything\n", stream);
}

/* Of a job that has ended well, nothing else is said. */
static void print_stragglers(FILE *stream, const json_t *report)
{
    const json_t *finding = NULL;
    size_t count = 0;
    for (size_t i = 0; (finding = json_array_get(json_object_get(report, "findings"), i)); i++)
        if (text_equal(json_get_text(finding, "kind"), "straggler") && count++ < MOST_FINDINGS)
            print_line(stream, "fabdiag: ", json_get_text(finding, "message"));
    if (count)
        watch_print_performance(stream, report);
}

static void print_lack_of_libfabric(FILE *stream, const json_t *ranks)
{
    for (size_t i = 0; i < json_array_size(ranks); i++)
        if (!text_equal(json_get_text(json_array_get(ranks, i), "libfabric"), "0.0"))
            return;
    fprintf(
        stream, "fabdiag: the program never opened libfabric here, so %s; see fabdiag-watch(1)\n",
        json_array_size(ranks) ? "only its MPI calls were watched" : "there was nothing to watch");
}

void watch_print_text(FILE *stream, const json_t *report)
{
    const json_t *findings = json_object_get(report, "findings");
    int unreached = (int)json_get_integer(report, "unreached_tasks");
    if (text_equal(json_get_text(report, "reason"), "end")) {
        print_lack_of_libfabric(stream, json_object_get(report, "ranks"));
        print_stragglers(stream, report);
        return;
    }
    const char *summary = json_get_text(json_object_get(report, "summary"), "message");
    print_line(stream, phrase("fabdiag: %s%s", occasion_of(report).text, *summary ? ": " : "").text,
               summary);
    print_findings(stream, findings, summary);
    if (unreached)
        fprintf(stream,
                "  %d of the tasks could not be reached, and may be making progress; all nodes "
                "must share view.folder\n",
                unreached);
    stacks_print_groups(stream, report);
    if (json_get_flag(report, "ends_job"))
        fputs("fabdiag: ending the job\n", stream);
}
