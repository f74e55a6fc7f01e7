#include "prefix.h"

#include "strict.h"

#include <string.h>

enum {
    RUBBISH = 0x9e
};

bool prefix_applies(const struct operation *operation)
{
    const struct call *call = &operation->call;
    return strict_demands(operation->endpoint->domain, FI_MSG_PREFIX) &&
           (call->direction & (FI_SEND | FI_RECV)) && !(call->flags & (FI_PEEK | FI_DISCARD));
}

void *prefix_take(struct operation *operation)
{
    struct iovec *first = &operation->iov[0];
    if (operation->iov_count == 0 || first->iov_len < MODES_PREFIX_SIZE)
        strict_violation("a buffer has no room for the prefix of %d bytes", MODES_PREFIX_SIZE);
    if (operation->call.flags & FI_MULTI_RECV)
        strict_violation("FI_MULTI_RECV is used without the capability");
    char *prefix = memset(first->iov_base, RUBBISH, MODES_PREFIX_SIZE);
    *first = (struct iovec){prefix + MODES_PREFIX_SIZE, first->iov_len - MODES_PREFIX_SIZE};
    if (first->iov_len == 0 && operation->iov_count > 1)
        memmove(first, first + 1, --operation->iov_count * sizeof *first);
    return prefix;
}

void prefix_check_intact(const void *prefix)
{
    const unsigned char *bytes = prefix;
    for (size_t i = 0; i < MODES_PREFIX_SIZE; i++)
        if (bytes[i] != RUBBISH)
            strict_violation("the prefix at %p was modified while its operation was outstanding",
                             prefix);
}
