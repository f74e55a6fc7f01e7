/* inventory.h - what libfabric offers on a node, as its fork server has reported it. */
#ifndef FABDIAG_RUN_INVENTORY_H
#define FABDIAG_RUN_INVENTORY_H

#include "fabdiag/util/json.h"
#include "fabdiag/util/memory.h"

/* One provider's reliable endpoint on one domain. */
struct offer {
    const char *provider; /* its full name */
    const char *domain;
    bool is_loopback;
    json_t *entry; /* all its attributes, as ranks are sent them and `info` writes them */
};

/* The texts are "" where libfabric did not load. */
struct inventory {
    const char *libfabric; /* its version */
    const char *api;
    const char *library;        /* its path */
    const json_t *built_in;     /* the names of the providers, with a device or without */
    const json_t *variables;    /* the names of those that it defines */
    const json_t *descriptions; /* of the variables; only in a catalogue */
    ARRAY(struct offer) offers; /* in libfabric's order of preference; release with free */
};

/* Borrows from the message, which may be NULL. */
struct inventory inventory_read(const json_t *message);

/* For a word of -p: "tcp" is the provider of that name, or else a reliable endpoint layered over
 * it. `domain` may be NULL for the first. NULL if there is none. */
const struct offer *inventory_find(const struct inventory *inventory, const char *name,
                                   const char *domain);

/* The providers that "all" would include on `domain`, had /dev/shm the `room`. `filter` is the
 * value of FI_PROVIDER. Either may be NULL. The caller owns the array of names. */
json_t *inventory_short_of_room(const struct inventory *inventory, const json_t *room,
                                const char *domain, const char *filter);

/* Whether that value of FI_PROVIDER, which may be NULL, leaves the provider out. */
bool filter_hides_provider(const char *filter, const char *name);

#endif
