/* registration.h - memory regions, in whatever mr_mode the provider demands. */
#ifndef FABDIAG_WORKER_MEMORY_REGISTRATION_H
#define FABDIAG_WORKER_MEMORY_REGISTRATION_H

#include "memory.h"

/* A zeroed registration is closed. An open one must not move. */
struct registration {
    struct list_link link;
    struct rank *rank;
    struct fid_mr *region;
    void *descriptor;
    char *start;
    size_t size;
    uint32_t access;
    uint64_t requested_key;
    struct remote_region remote;
};

/* `access` is enum access_right. `recorder` is the calling thread's. */
bool registration_open(struct rank *rank, struct page_thread *recorder, struct span span,
                       uint32_t access, struct registration *registration, struct trouble *trouble);
/* The same, but asks for the key that was freed last, if there is one. Only for the main thread. */
bool registration_open_with_freed_key(struct rank *rank, struct page_thread *recorder,
                                      struct span span, uint32_t access,
                                      struct registration *registration, struct trouble *trouble);
/* Does nothing to a closed one. Only for the main thread, like the next. */
bool registration_close(struct registration *registration, struct trouble *trouble);
bool registration_close_all(struct rank *rank, struct trouble *trouble);

/* The address and key with which this rank reaches a peer's region. */
bool registration_resolve(struct rank *rank, struct page_thread *recorder,
                          const struct remote_region *region, uint64_t *address, uint64_t *key,
                          struct trouble *trouble);

#endif
