/* The recording: a line that names the format, then every event on a line of its own. Each is
 * flushed, so that a crash costs at most the last. */
#include "reporter.h"

#include "fabdiag/util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct recorder {
    FILE *file;
    bool has_failed; /* after which nothing more is written */
    struct error failure;
};

static void note_failure(const struct report_context *context)
{
    struct recorder *recorder = context->state;
    if (!recorder->has_failed)
        error_describe(&recorder->failure, NULL, "cannot write %s: %s", context->path,
                       strerror(errno));
    recorder->has_failed = true;
}

static void record(struct report_context *context, const struct event *event)
{
    struct recorder *recorder = context->state;
    /* Not sooner, so that a run which never starts leaves an earlier recording alone. */
    if (event->kind == EVENT_RUN_STARTED) {
        recorder->file = file_begin(context->path, "{\"format\":\"" RECORDING_FORMAT "\"}\n",
                                    &recorder->failure);
        recorder->has_failed = !recorder->file;
    }
    if (recorder->has_failed)
        return;
    char *text = event_encode(event);
    if (fprintf(recorder->file, "%s\n", text) < 0 || fflush(recorder->file) != 0)
        note_failure(context);
    free(text);
}

static bool finish(struct report_context *context, struct error *error)
{
    struct recorder *recorder = context->state;
    if (recorder->file && fclose(recorder->file) != 0)
        note_failure(context);
    if (recorder->has_failed)
        *error = recorder->failure;
    return !recorder->has_failed;
}

const struct reporter recording_reporter = {"recording", sizeof(struct recorder), .print = record,
                                            .finish = finish};
