#include "fabdiag/report/watch.h"

#include "fabdiag/util/text.h"

enum {
    MOST_FINDINGS = 40
};

static void print_heading(FILE *stream, const json_t *report)
{
    const char *reason = json_get_text(report, "reason");
    double seconds = json_get_real(report, "stalled_s");
    struct phrase stall =
        phrase(seconds < 1 ? "no progress for %.1f s" : "no progress for %.0f s", seconds);
    if (text_equal(reason, "stall"))
        fprintf(stream, "fabdiag: %s\n", stall.text);
    else
        fprintf(stream, "fabdiag: %s%s%s\n",
                text_equal(reason, "crash") ? "a rank has died" : "the job is being ended",
                seconds >= 1 ? ", after " : "", seconds >= 1 ? stall.text : "");
}

void watch_print_text(FILE *stream, const json_t *report)
{
    const json_t *findings = json_object_get(report, "findings");
    int unreached = (int)json_get_integer(report, "unreached_tasks");
    if (text_equal(json_get_text(report, "reason"), "end")) {
        if (!json_array_size(json_object_get(report, "ranks")))
            fputs("fabdiag: the program never opened libfabric here, so there was nothing to "
                  "watch; see "
                  "fabdiag-watch(1)\n",
                  stream);
        return;
    }
    print_heading(stream, report);
    for (size_t i = 0; i < json_array_size(findings) && i < MOST_FINDINGS; i++) {
        fputs("  ", stream);
        text_print_safely(stream, json_get_text(json_array_get(findings, i), "message"));
        fputc('\n', stream);
    }
    if (json_array_size(findings) > MOST_FINDINGS)
        fprintf(stream, "  and %zu more findings, which --json lists\n",
                json_array_size(findings) - MOST_FINDINGS);
    if (!json_array_size(findings))
        fputs("  no rank waits for anything in libfabric\n", stream);
    if (unreached)
        fprintf(stream,
                "  %d of the tasks could not be reached, and may be making progress; all nodes "
                "must share view.folder\n",
                unreached);
    if (json_get_flag(report, "ends_job"))
        fputs("fabdiag: ending the job\n", stream);
}
