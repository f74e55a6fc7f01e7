/* contents.h - a short account of what some memory holds, as runs of known payloads.
 * Workers write these on the spot; the leader, who knows what was sent, judges them. */
#ifndef FABDIAG_PROTOCOL_CONTENTS_H
#define FABDIAG_PROTOCOL_CONTENTS_H

#include "fabdiag/protocol/payload.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/text.h"

struct run {
    uint64_t size;
    uint64_t origin;
    uint64_t payload;
};

enum {
    CONTENTS_MAX_RUNS = 256
};

/* Memory that needs more runs is described only as far as they reach. */
struct contents {
    size_t count;
    struct run runs[CONTENTS_MAX_RUNS];
};

/* Appends to the description, so that scattered pieces read as one. */
void contents_describe(struct contents *contents, const void *memory, size_t size);
/* The runs, as they go over a channel. */
static inline struct bytes contents_bytes(const struct contents *contents)
{
    return (struct bytes){(char *)contents->runs, contents->count * sizeof *contents->runs};
}

/* Takes runs as they came over a channel. */
bool contents_load(struct contents *contents, const void *runs, size_t size);

/* How many bytes it describes. */
uint64_t contents_size(const struct contents *contents);

#define CONTENTS_AGREE UINT64_MAX

/* The first offset, from `at` on, where the contents differ from the run, or CONTENTS_AGREE. */
uint64_t contents_compare(const struct contents *contents, uint64_t at, struct run expected);

/* What the contents hold from that offset to the end of its run. */
struct run contents_at(const struct contents *contents, uint64_t at);

/* These need an offset within the run. */
struct run run_after(struct run run, uint64_t skipped);
uint8_t run_byte(struct run run, uint64_t offset);
/* Up to eight bytes of a run, in hexadecimal. */
struct phrase run_bytes_text(struct run run);

#endif
