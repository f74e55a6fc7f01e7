/* estate.h - a trial's named buffers and registrations: who uses which part, and what it must hold.
 * Where operations race for the same bytes, nothing is expected of those bytes. */
#ifndef FABDIAG_JOB_LEADER_ESTATE_H
#define FABDIAG_JOB_LEADER_ESTATE_H

#include "extents.h"
#include "ledger.h"

/* A batch's access to a part of a buffer, from its own rank or through a region. */
struct use {
    struct batch *batch;
    struct memory_range range;
    bool is_remote;
    bool writes;
    bool is_contested;
    struct extents expected; /* of a read: what the region held when it was posted */
};

struct holder {
    const char *name;
    const struct position *position;
    int32_t number;
    int rank;
    uint32_t seat;
    uint64_t size;
    uint64_t misalignment;
    bool is_gone;
    bool was_remapped;
    uint64_t version; /* changes whenever its contents may */
    struct extents contents;
    ARRAY(struct use) uses;
};

struct region {
    const char *name;
    int32_t number;
    int rank;
    struct holder *holder;
    struct memory_range range;
    uint32_t access;
    struct remote_region remote;
    bool exists; /* the registration succeeded */
    bool is_open;
    bool is_lost; /* with its endpoint */
};

struct estate {
    ARRAY(struct holder *) holders;
    ARRAY(struct region *) regions;
};

struct estate *estate_create(void);
void estate_free(struct estate *estate);

/* These look up a step's `buffer` or `region`, and refuse the scenario if it cannot be used.
 * estate_find_range also gives the part that `at` and `size` name. */
struct holder *estate_find_range(struct trial *trial, const struct action *action,
                                 struct memory_range *range);
struct region *estate_find_region(struct trial *trial, const struct action *action);
bool estate_attach_buffer(struct trial *trial, const struct action *action, int rank,
                          struct post_command *post);
struct region *estate_attach_region(struct trial *trial, const struct action *action,
                                    struct post_command *post);

/* Refuses the scenario if one of its own ranks' operations is using the range. With `writes`
 * false, those that only read it do not matter. */
bool estate_check_idle(struct trial *trial, const struct action *action,
                       const struct holder *holder, struct memory_range range, bool writes);
/* Notes that the rank fills the range afresh, and returns the payload to do it with. */
uint32_t estate_fill(struct trial *trial, struct holder *holder, struct memory_range range);

/* The payload that sends outstanding from the buffer carry, if there are any. */
bool estate_lent_payload(const struct estate *estate, int32_t buffer, uint32_t *payload);
void estate_begin_use(struct trial *trial, struct batch *batch);
void estate_end_use(struct trial *trial, struct batch *batch);
void estate_check_read(struct trial *trial, const struct record *record,
                       const struct contents *contents);

void estate_lose_endpoint(struct trial *trial, int rank);
void estate_lose_process(struct trial *trial, uint32_t seat);

/* inspection.c: asking a rank what a buffer holds. */

/* In the background; the batch does not count as settled until the answer has come. */
void estate_inspect_after(struct trial *trial, struct batch *write, struct holder *holder,
                          struct memory_range range);
bool estate_inspect(struct strand *strand, struct holder *holder);
bool estate_inspect_all(struct strand *strand);

#endif
