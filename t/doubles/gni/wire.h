/* wire.h - parcels of any size between endpoints, in order, as small untagged messages of the base.
 * All need the domain's lock. */
#ifndef DOUBLES_GNI_WIRE_H
#define DOUBLES_GNI_WIRE_H

#include "gni.h"

enum {
    WIRE_NAME_BYTES = 64
};

struct name {
    char bytes[WIRE_NAME_BYTES];
};

enum parcel_kind {
    PARCEL_MESSAGE,
    PARCEL_OFFER, /* A message whose bytes wait for a pull. */
    PARCEL_PULL,
    PARCEL_WRITE,
    PARCEL_READ,
    PARCEL_REPLY,
    PARCEL_REFUSAL,
};

struct label {
    enum parcel_kind kind;
    uint64_t flags;
    uint64_t tag;
    uint64_t data;
    uint64_t length; /* Of the message or the access, whatever this parcel carries. */
    uint64_t errand; /* The sender's, for the reply. */
    uint64_t key;    /* Of a region; in a pull or a reply, the errand that it answers. */
    uint64_t address;
};

struct parcel {
    TAILQ_ENTRY(parcel) link;
    struct name peer;
    struct label label;
    uint64_t ends_errand;            /* When it has gone out; or 0. */
    const struct operation *claimer; /* Of one that waits for its receive. */
    size_t done;
    size_t size;
    char bytes[];
};

struct parcel *parcel_create(struct name peer, struct label label, size_t size);

int wire_open(struct endpoint *endpoint);
void wire_close(struct endpoint *endpoint);
/* Takes over the parcel, which goes out at the next push or read. */
void wire_send(struct endpoint *endpoint, struct parcel *parcel);
void wire_push(struct endpoint *endpoint);
/* Takes back the parcel of that errand, unless it has begun to go out. */
bool wire_recall(struct endpoint *endpoint, uint64_t errand);
/* All zeros if the application has not inserted that address. */
struct name wire_name(const struct endpoint *endpoint, fi_addr_t address);

/* Hooks. */
void wire_learn_address(struct domain *domain, struct fid_av *base, const void *name,
                        fi_addr_t address);
int wire_progress(struct domain *domain, size_t count);
void wire_take_entry(struct domain *domain, const struct fi_cq_err_entry *entry);
void wire_forget_addresses(struct domain *domain);

/* The wire calls these. The first takes over the parcel. */
void wire_arrived(struct endpoint *endpoint, struct parcel *parcel);
void wire_departed(struct endpoint *endpoint, const struct parcel *parcel, bool failed);

#endif
