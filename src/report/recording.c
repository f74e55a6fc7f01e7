/* The recording: a line that names the format, then every event on a line of its own. Each is
 * flushed, so that a crash costs at most the last. */
#include "reporter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct recorder {
    FILE *file;
    int cause; /* of the first failure, after which nothing more is written */
};

static void write_line(struct recorder *recorder, const char *text)
{
    if (!recorder->cause &&
        (fprintf(recorder->file, "%s\n", text) < 0 || fflush(recorder->file) != 0))
        recorder->cause = errno;
}

static void record(struct report_context *context, const struct event *event)
{
    struct recorder *recorder = context->state;
    /* Not sooner, so that a run which never starts leaves an earlier recording alone. */
    if (event->kind == EVENT_RUN_STARTED) {
        recorder->file = fopen(context->path, "we");
        recorder->cause = recorder->file ? 0 : errno;
        write_line(recorder, "{\"format\":\"" RECORDING_FORMAT "\"}");
    }
    char *text = event_encode(event);
    write_line(recorder, text);
    free(text);
}

static bool finish(struct report_context *context, struct error *error)
{
    struct recorder *recorder = context->state;
    if (recorder->file && fclose(recorder->file) != 0 && !recorder->cause)
        recorder->cause = errno;
    return !recorder->cause ||
           error_set(error, "cannot write %s: %s", context->path, strerror(recorder->cause));
}

const struct reporter recording_reporter = {"recording", sizeof(struct recorder), .print = record,
                                            .finish = finish};
