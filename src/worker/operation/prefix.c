/* FI_MSG_PREFIX: room for the provider's header, passed as a first piece of its own. */
#include "operation.h"

#include <string.h>

struct prefix {
    struct registration registration;
    struct iovec pieces[MAX_PIECES + 1];
    void *descriptors[MAX_PIECES + 1];
    char room[];
};

int prefix_attach(struct rank *rank, struct page_thread *recorder, struct operation *operation,
                  struct transfer *prefixed)
{
    size_t size = prefix_size(rank);
    if (!operation->prefix)
        operation->prefix = allocate(1, sizeof *operation->prefix + size);
    struct prefix *prefix = operation->prefix;
    struct trouble trouble = {0};
    if (rank_demands(rank, FI_MR_LOCAL) && !prefix->registration.region &&
        !registration_open(rank, recorder, (struct span){prefix->room, size, NULL},
                           ACCESS_SEND | ACCESS_RECV, &prefix->registration, &trouble))
        return -trouble.status;

    *prefixed = operation->transfer;
    prefix->pieces[0] = (struct iovec){prefix->room, size};
    prefix->descriptors[0] = prefix->registration.descriptor;
    memcpy(prefix->pieces + 1, prefixed->pieces, prefixed->piece_count * sizeof *prefixed->pieces);
    memcpy(prefix->descriptors + 1, prefixed->descriptors, prefixed->piece_count * sizeof(void *));
    prefixed->pieces = prefix->pieces;
    prefixed->descriptors = prefix->descriptors;
    prefixed->piece_count++;
    prefixed->form.vectored = true;
    /* The inject calls take one piece only, so an inject becomes a send that copies. */
    prefixed->form.flags |= prefixed->form.inject ? FI_INJECT : 0;
    prefixed->form.inject = false;
    return 0;
}

void prefix_release(struct operation *operation)
{
    struct trouble ignored = {0};
    if (operation->prefix)
        registration_close(&operation->prefix->registration, &ignored);
    free(operation->prefix);
    operation->prefix = NULL;
}
