/* sample.h - the state of a job's ranks at one moment, as JSON; see fabdiag-recording(5).
 * Each agent merges its own sample with its children's, so the coordinator gets one. */
#ifndef FABDIAG_PROTOCOL_SAMPLE_H
#define FABDIAG_PROTOCOL_SAMPLE_H

#include "fabdiag/util/json.h"

/* A rank is an array, which parses in half the time of an object. New fields go at the end. */
enum row_field {
    ROW_CASE,
    ROW_GROUP,
    ROW_RANK,
    ROW_HOST,
    ROW_STATE,
    ROW_CALL,
    ROW_CALL_MS,
    ROW_WAITS_FOR,
    ROW_WAITS_ON,
    ROW_WAITED_MS,
    ROW_OPERATIONS_PER_S,
    ROW_BYTES_PER_S,
    ROW_PENDING,
    ROW_ERRORS,
    ROW_CANCELS,
    ROW_RETRIES,
    ROW_DROPPED,
    ROW_RESENT,
    ROW_REGISTRATIONS,
    ROW_CACHE_HITS,
    ROW_PINNED,
    ROW_LINKS,
    ROW_DETAILS,
    ROW_PERFORMANCE,
    ROW_FIELD_COUNT,
};

/* ROW_LINKS is a flat array with these numbers for each link. */
enum link_field {
    LINK_FROM,
    LINK_TO,
    LINK_BYTES_PER_S,
    LINK_BYTES,
    LINK_FIELD_COUNT,
};

/* From the most to the least worth looking at. */
enum row_state {
    STATE_CRASHED,
    STATE_STUCK,
    STATE_SILENT,
    STATE_STALLED,
    STATE_KILLED,
    STATE_FROZEN,
    STATE_PAUSED,
    STATE_CLOSED,
    STATE_STARTING,
    STATE_WAITING,
    STATE_RUNNING,
    STATE_IDLE,
    STATE_ENDED,
    STATE_COUNT,
};

/* By enum row_state, then NULL. */
extern const char *const row_state_names[];

/* Which rank a row is. A probe's has NO_CASE. */
struct rank_key {
    int64_t case_number;
    int64_t group;
    int64_t rank;
};

/* With every field null. */
json_t *row_create(void);
void row_set(json_t *row, enum row_field field, json_t *value); /* takes over the value */
/* The getters accept any JSON, and NULL. */
bool row_has(const json_t *row, enum row_field field);
int64_t row_integer(const json_t *row, enum row_field field);  /* 0 if null */
const char *row_text(const json_t *row, enum row_field field); /* "" if null */
enum row_state row_state(const json_t *row); /* STATE_COUNT if it is none of these */
struct rank_key row_key(const json_t *row);
int rank_key_compare(struct rank_key a, struct rank_key b);
/* {"case": ..., "group": ..., "rank": ...} */
json_t *rank_key_to_json(struct rank_key key);
struct rank_key rank_key_from_json(const json_t *object);

static inline bool state_is_trouble(enum row_state state)
{
    return state <= STATE_STALLED;
}

json_t *sample_create(void);
void sample_add_row(json_t *sample, json_t *row); /* takes over the row */
/* What the sample says of a case as a whole, created if absent. Borrowed. */
json_t *sample_case(json_t *sample, int64_t case_number);
/* Sums the totals and the cases' latencies, and shares `other`'s rows. */
void sample_merge(json_t *sample, const json_t *other);

struct sample_limits {
    size_t rows;
    size_t details;
};

/* Drops what exceeds the limits, sparing first the ranks in `focus`, an array of keys, and then
 * those in trouble. The totals stay whole. */
void sample_reduce(json_t *sample, struct sample_limits limits, const json_t *focus);
/* Turns it into what is known of an agent that no longer answers. */
void sample_silence(json_t *sample);

#endif
