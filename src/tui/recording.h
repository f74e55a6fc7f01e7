/* recording.h - reads a recording. Samples can be large and many, so they stay in the file until
 * one is asked for. */
#ifndef FABDIAG_TUI_RECORDING_H
#define FABDIAG_TUI_RECORDING_H

#include "fabdiag/results/event.h"
#include "fabdiag/util/error.h"
#include "fabdiag/util/memory.h"

#include <stdio.h>

struct recorded_event {
    struct event event; /* a sample's data is NULL */
    off_t offset;
    double bytes_per_s; /* of a sample */
};

struct recording {
    FILE *file;
    char *text;                          /* what `file` reads, if that had to be converted */
    ARRAY(struct recorded_event) events; /* never back in time */
};

/* Fills a zeroed one with at least one event. A last line that is not whole is left out.
 * Call recording_close either way. */
bool recording_open(struct recording *recording, const char *path, struct error *error);
void recording_close(struct recording *recording);
/* The sample's data, which the caller owns; NULL if it is damaged. */
json_t *recording_read_sample(struct recording *recording, const struct recorded_event *sample);

#endif
