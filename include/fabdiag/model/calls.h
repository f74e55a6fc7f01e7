/* calls.h - how an operation is put to libfabric: its flags, and the plainest call that can express
 * it, as an application would choose. The worker and the C export both follow this. */
#ifndef FABDIAG_MODEL_CALLS_H
#define FABDIAG_MODEL_CALLS_H

#include "fabdiag/protocol/page.h"

struct call_form {
    enum operation_kind kind;
    bool tagged;
    bool has_data;
    bool inject;
    bool vectored;
    uint64_t flags; /* any make it one of the *msg calls */
};

static inline enum completion_level call_completion_level(enum operation_kind kind, bool inject,
                                                          enum completion_level asked)
{
    return inject || asked != COMPLETION_DEFAULT ? asked : operation_row(kind)->default_level;
}

static inline uint64_t call_level_flag(enum completion_level level)
{
    static const uint64_t flags[] = {
        [COMPLETION_INJECT] = FI_INJECT_COMPLETE,
        [COMPLETION_TRANSMIT] = FI_TRANSMIT_COMPLETE,
        [COMPLETION_DELIVERY] = FI_DELIVERY_COMPLETE,
        [COMPLETION_MATCH] = FI_MATCH_COMPLETE,
    };
    return flags[level];
}

static inline struct call_form call_form_of(const struct post_command *post)
{
    bool peeks = operation_is_receiving(post->kind) && !operation_has_memory(post->kind);
    uint64_t flags = call_level_flag(post->completion) | (peeks ? FI_PEEK : 0) |
                     (post->claim ? FI_CLAIM : 0) | (post->discard ? FI_DISCARD : 0) |
                     (post->multi ? FI_MULTI_RECV : 0);
    return (struct call_form){post->kind,   post->tagged,     post->has_data,
                              post->inject, post->pieces > 0, flags};
}

static inline enum call call_choose_send(const struct call_form *form)
{
    bool tagged = form->tagged;
    if (form->flags || (form->vectored && form->has_data))
        return tagged ? CALL_fi_tsendmsg : CALL_fi_sendmsg;
    if (form->vectored)
        return tagged ? CALL_fi_tsendv : CALL_fi_sendv;
    if (form->inject && form->has_data)
        return tagged ? CALL_fi_tinjectdata : CALL_fi_injectdata;
    if (form->inject)
        return tagged ? CALL_fi_tinject : CALL_fi_inject;
    if (form->has_data)
        return tagged ? CALL_fi_tsenddata : CALL_fi_senddata;
    return tagged ? CALL_fi_tsend : CALL_fi_send;
}

static inline enum call call_choose_among(const struct call_form *form, enum call plain,
                                          enum call vectored, enum call with_flags)
{
    return form->flags ? with_flags : form->vectored ? vectored : plain;
}

static inline enum call call_choose(const struct call_form *form)
{
    switch (form->kind) {
    case OPERATION_SEND:
        return call_choose_send(form);
    case OPERATION_RECV:
    case OPERATION_PEEK:
        return form->tagged
                   ? call_choose_among(form, CALL_fi_trecv, CALL_fi_trecvv, CALL_fi_trecvmsg)
                   : call_choose_among(form, CALL_fi_recv, CALL_fi_recvv, CALL_fi_recvmsg);
    case OPERATION_READ:
        return form->flags ? CALL_fi_readmsg : CALL_fi_read;
    case OPERATION_WRITE:
        return form->inject ? CALL_fi_inject_write : CALL_fi_writemsg;
    case OPERATION_ATOMIC:
        return form->inject
                   ? CALL_fi_inject_atomic
                   : call_choose_among(form, CALL_fi_atomic, CALL_fi_atomicv, CALL_fi_atomicmsg);
    case OPERATION_ATOMIC_READ:
    case OPERATION_ATOMIC_FETCH:
        return call_choose_among(form, CALL_fi_fetch_atomic, CALL_fi_fetch_atomicv,
                                 CALL_fi_fetch_atomicmsg);
    case OPERATION_ATOMIC_COMPARE:
        return call_choose_among(form, CALL_fi_compare_atomic, CALL_fi_compare_atomicv,
                                 CALL_fi_compare_atomicmsg);
    }
    return CALL_NONE;
}

#endif
