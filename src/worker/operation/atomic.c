#include "atomic.h"

#include <rdma/fi_atomic.h>
#include <stdlib.h>

struct vector {
    struct fi_ioc *pieces;
    void **descriptors;
};

struct atomic_vectors {
    enum fi_datatype type;
    enum fi_op op;
    size_t piece_count; /* of each of the three */
    struct vector operands;
    struct vector compares;
    struct vector results;
    struct fi_rma_ioc remote;
    struct fi_ioc room[]; /* for their pieces, and then their descriptors */
};

/* One that the atomic does without keeps its counts and has no addresses, as fi_atomic(3) allows
 * for the operands of a read. */
static void fill_vector(struct vector vector, const struct transfer *own,
                        const struct transfer *any, size_t element_size)
{
    for (size_t i = 0; i < any->piece_count; i++) {
        vector.pieces[i] = (struct fi_ioc){own ? own->pieces[i].iov_base : NULL,
                                           any->pieces[i].iov_len / element_size};
        vector.descriptors[i] = own ? own->descriptors[i] : NULL;
    }
}

struct atomic_vectors *atomic_vectors_create(const struct atomic_arguments *arguments,
                                             const struct transfer *operands,
                                             const struct transfer *compares,
                                             const struct transfer *results)
{
    const struct transfer *any = operands ? operands : results;
    size_t count = any->piece_count;
    size_t element_size = atomic_type_size(arguments->type);
    struct atomic_vectors *self =
        allocate(1, sizeof *self + 3 * count * (sizeof(struct fi_ioc) + sizeof(void *)));
    struct fi_ioc *pieces = self->room;
    void **descriptors = (void **)(pieces + 3 * count);
    *self = (struct atomic_vectors){
        (enum fi_datatype)arguments->type,
        (enum fi_op)arguments->op,
        count,
        .operands = {pieces, descriptors},
        .compares = {pieces + count, descriptors + count},
        .results = {pieces + 2 * count, descriptors + 2 * count},
        .remote = {any->remote.addr, any->size / element_size, any->remote.key},
    };
    fill_vector(self->operands, operands, any, element_size);
    fill_vector(self->compares, compares, any, element_size);
    fill_vector(self->results, results, any, element_size);
    return self;
}

#define ARRAY_OF(vector) self->vector.pieces->addr, self->vector.descriptors[0]
#define VECTOR_OF(vector) self->vector.pieces, self->vector.descriptors, self->piece_count
#define OPERANDS self->operands.pieces->addr, self->remote.count
#define TARGET route.address, self->remote.addr, self->remote.key, self->type, self->op

ssize_t atomic_call(enum call call, struct route route, const struct transfer *transfer,
                    void *context)
{
    const struct atomic_vectors *self = transfer->atomic;
    struct fid_ep *endpoint = route.endpoint;
    void *descriptor = self->operands.descriptors[0];
    struct fi_msg_atomic message = {VECTOR_OF(operands), route.address, &self->remote, 1,
                                    self->type,          self->op,      context,       0};
    uint64_t flags = transfer->form.flags | FI_COMPLETION;
    switch (call) {
    case CALL_fi_inject_atomic:
        return fi_inject_atomic(endpoint, OPERANDS, TARGET);
    case CALL_fi_atomic:
        return fi_atomic(endpoint, OPERANDS, descriptor, TARGET, context);
    case CALL_fi_atomicv:
        return fi_atomicv(endpoint, VECTOR_OF(operands), TARGET, context);
    case CALL_fi_atomicmsg:
        return fi_atomicmsg(endpoint, &message, flags);
    case CALL_fi_fetch_atomic:
        return fi_fetch_atomic(endpoint, OPERANDS, descriptor, ARRAY_OF(results), TARGET, context);
    case CALL_fi_fetch_atomicv:
        return fi_fetch_atomicv(endpoint, VECTOR_OF(operands), VECTOR_OF(results), TARGET, context);
    case CALL_fi_fetch_atomicmsg:
        return fi_fetch_atomicmsg(endpoint, &message, VECTOR_OF(results), flags);
    case CALL_fi_compare_atomic:
        return fi_compare_atomic(endpoint, OPERANDS, descriptor, ARRAY_OF(compares),
                                 ARRAY_OF(results), TARGET, context);
    case CALL_fi_compare_atomicv:
        return fi_compare_atomicv(endpoint, VECTOR_OF(operands), VECTOR_OF(compares),
                                  VECTOR_OF(results), TARGET, context);
    case CALL_fi_compare_atomicmsg:
        return fi_compare_atomicmsg(endpoint, &message, VECTOR_OF(compares), VECTOR_OF(results),
                                    flags);
    default:
        abort();
    }
}

#define ASK(function)                                                                      \
    WATCHED(rank->recorder, function, rank->endpoint, (enum fi_datatype)post->atomic.type, \
            (enum fi_op)post->atomic.op, &count)

void atomic_answer_limit(struct rank *rank, const struct command *command)
{
    const struct post_command *post = &command->post;
    size_t count = 0;
    ssize_t result = !rank->endpoint                       ? -FI_EOPBADSTATE
                     : operation_row(post->kind)->compares ? ASK(fi_compare_atomicvalid)
                     : operation_fetches(post->kind)       ? ASK(fi_fetch_atomicvalid)
                                                           : ASK(fi_atomicvalid);
    report_answer(rank, command->ticket, (struct answer){.most_elements = result ? 0 : count},
                  NULL);
}
