#include "errands.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct errand *errand_start(struct operation *operation, struct fi_cq_err_entry ending)
{
    struct gni_endpoint *state = operation->endpoint->state;
    struct errand *errand = object_allocate(sizeof *errand);
    /* A restarted peer must not take a late reply for one to its own errand. */
    errand->number = (uint64_t)getpid() << 32 | (uint32_t)++gni_of(operation->endpoint)->serial;
    errand->operation = operation;
    errand->ending = ending;
    operation->pending = true;
    TAILQ_INSERT_TAIL(&state->errands, errand, link);
    return errand;
}

struct errand *errand_find(const struct endpoint *endpoint, uint64_t number)
{
    struct errand *errand = TAILQ_FIRST(&((struct gni_endpoint *)endpoint->state)->errands);
    while (errand && errand->number != number)
        errand = TAILQ_NEXT(errand, link);
    return errand;
}

void errand_drop(struct errand *errand)
{
    TAILQ_REMOVE(&((struct gni_endpoint *)errand->operation->endpoint->state)->errands, errand,
                 link);
    cache_release(errand->registration);
    free(errand);
}

void errand_finish(struct errand *errand)
{
    struct operation *operation = errand->operation;
    struct fi_cq_err_entry ending = errand->ending;
    struct receiver *receiver = operation->scratch;
    errand_drop(errand);
    if (receiver && --receiver->errands == 0 && receiver->is_taken)
        ending.flags |= operation->call.flags & FI_MULTI_RECV;
    operation_complete(operation, &ending);
}

void errand_fail(struct errand *errand)
{
    errand->ending.err = FI_ECANCELED;
    errand->ending.prov_errno = -FI_ECANCELED;
    errand_finish(errand);
}

void operation_gather(const struct operation *operation, char *bytes, size_t size)
{
    for (const struct iovec *piece = operation->iov; size > 0; piece++) {
        size_t part = piece->iov_len < size ? piece->iov_len : size;
        memcpy(bytes, piece->iov_base, part);
        bytes += part;
        size -= part;
    }
}

void operation_scatter(const struct operation *operation, size_t offset, const char *bytes,
                       size_t size)
{
    for (const struct iovec *piece = operation->iov; size > 0; piece++) {
        size_t skipped = piece->iov_len < offset ? piece->iov_len : offset;
        size_t part = piece->iov_len - skipped < size ? piece->iov_len - skipped : size;
        memcpy((char *)piece->iov_base + skipped, bytes, part);
        offset -= skipped;
        bytes += part;
        size -= part;
    }
}
