/* Turns an atomic back into a call on the base: an inject, or the form that takes flags. */
#include "operation.h"

struct array {
    struct fi_ioc pieces[OPERATION_IOV_LIMIT];
    void **descriptors;
    size_t count;
    size_t elements;
};

static void split(struct operation *operation, struct array *arrays)
{
    const struct atomic_call *atomic = &operation->call.atomic;
    size_t next = 0;
    for (int which = 0; which < ATOMIC_ARRAY_COUNT; which++) {
        struct array *array = &arrays[which];
        *array = (struct array){.descriptors = operation->descriptors + next,
                                .count = atomic->piece_counts[which]};
        for (size_t i = 0; i < array->count; i++, next++) {
            const struct iovec *piece = &operation->iov[next];
            array->pieces[i] =
                (struct fi_ioc){piece->iov_base, piece->iov_len / atomic->element_size};
            array->elements += array->pieces[i].count;
        }
    }
    /* A read has no operands, but their count says how long it is. */
    if (atomic->op == FI_ATOMIC_READ) {
        size_t elements = arrays[ATOMIC_RESULTS].elements;
        arrays[ATOMIC_OPERANDS] =
            (struct array){{{NULL, elements}}, operation->descriptors, 1, elements};
    }
}

#define VECTOR(which) arrays[which].pieces, arrays[which].descriptors, arrays[which].count

ssize_t operation_forward_atomic(struct fid_ep *base, struct operation *operation)
{
    const struct call *call = &operation->call;
    struct array arrays[ATOMIC_ARRAY_COUNT];
    split(operation, arrays);
    struct fi_rma_ioc target = {call->remote_address, arrays[ATOMIC_OPERANDS].elements, call->key};
    if (call->injected)
        return fi_inject_atomic(base, operation->iov[0].iov_base, target.count, call->peer,
                                target.addr, target.key, call->atomic.type, call->atomic.op);
    struct fi_msg_atomic message = {
        VECTOR(ATOMIC_OPERANDS), call->peer,      &target,   1,
        call->atomic.type,       call->atomic.op, operation, call->data};
    if (arrays[ATOMIC_COMPARES].count)
        return fi_compare_atomicmsg(base, &message, VECTOR(ATOMIC_COMPARES), VECTOR(ATOMIC_RESULTS),
                                    call->flags);
    if (arrays[ATOMIC_RESULTS].count)
        return fi_fetch_atomicmsg(base, &message, VECTOR(ATOMIC_RESULTS), call->flags);
    return fi_atomicmsg(base, &message, call->flags);
}
