/* transfers.h - what the application posts, after gnix_msg.c, gnix_rma.c and gnix_ep.c. */
#ifndef DOUBLES_GNI_TRANSFERS_H
#define DOUBLES_GNI_TRANSFERS_H

#include "errands.h"

/* transmits.c */
ssize_t transmits_post(struct operation *operation);
/* False if it is not one that still waits for its connection. */
bool transmits_cancel(struct operation *operation);

/* receives.c */
ssize_t receives_post(struct operation *receive);
/* False if it has matched. */
bool receives_cancel(struct operation *receive);
/* Takes over a message or an offer. */
void receives_take(struct endpoint *endpoint, struct parcel *message);

/* A cancel has a positive prov_errno, and both lengths are the buffer's. */
static inline struct fi_cq_err_entry transfers_cancelled(const struct operation *operation)
{
    size_t length = operation_length(operation);
    return (struct fi_cq_err_entry){.flags = operation->call.direction |
                                             (operation->call.flags & FI_MULTI_RECV),
                                    .len = length,
                                    .olen = length,
                                    .err = FI_ECANCELED,
                                    .prov_errno = FI_ECANCELED};
}

#endif
