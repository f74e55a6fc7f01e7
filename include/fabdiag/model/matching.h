/* matching.h - which message a receive may hold: the model of one rank's matching.
 * It is told what was posted, in order, and judges what each receive turns out to contain. It
 * knows nothing of timing, and completions may come in any order. Where several messages look
 * alike it draws no conclusion from which one it took, so it raises no false alarm.
 * The caller owns the messages and receives, which must stay in place. */
#ifndef FABDIAG_MODEL_MATCHING_H
#define FABDIAG_MODEL_MATCHING_H

#include "fabdiag/protocol/command.h"
#include "fabdiag/protocol/contents.h"
#include "fabdiag/util/list.h"
#include "fabdiag/util/memory.h"

enum {
    MATCHING_PASSED_SENDERS = 4
};

struct receive;

struct message {
    struct list_link link;
    int32_t source;
    bool tagged;
    uint64_t tag;
    struct run bytes;
    bool has_data;
    uint64_t data;
    bool may_have_twins;    /* other messages may carry the same bytes */
    bool has_unknown_bytes; /* its buffer was changed while it was sent */
    bool optional;          /* it may never arrive */
    bool is_bereft;         /* its sender's endpoint has gone, so `source` may now mean another */
    void *owner;

    /* The model's. */
    uint64_t order;
    bool uncertain;
    const struct receive *holder;
    const struct receive *overtaken_at; /* whatever holds it must have been posted before this */
};

struct receive {
    struct list_link link;
    int32_t source; /* or ANY_PEER */
    bool tagged;
    uint64_t tag;
    uint64_t ignore;
    uint64_t size;
    bool multi;
    bool peeks;
    bool bystander; /* not in line for messages: a peek or a claim */
    bool unordered; /* it may leave its place in line: cancelled, or posted again */
    void *owner;

    /* The model's. */
    uint64_t order;
    struct message *message; /* the last that it took or saw */
    /* Messages that went to later receives, the earliest of each of a few senders. From the same
     * sender it can only hold one that is earlier still. */
    const struct message *passed[MATCHING_PASSED_SENDERS];
};

/* A zeroed one is empty; set tag_mask before use. */
struct matching {
    uint64_t tag_mask;
    uint64_t next_order;
    struct list messages; /* that nothing has taken */
    struct list receives; /* that have not ended */
    ARRAY(struct message *) guessed;
};

/* What a successful completion shows. */
struct sighting {
    uint64_t length;
    uint64_t tag;
    bool has_data;
    uint64_t data;
    const struct contents *contents; /* NULL for a peek */
    bool blind;                      /* a discard, whose entry need show nothing */
};

enum mismatch {
    MISMATCH_NONE,
    MISMATCH_NO_MESSAGE,   /* none that it allows is left */
    MISMATCH_NOT_ALLOWED,  /* it holds `message` */
    MISMATCH_WRONG_LENGTH, /* these three, against `message` */
    MISMATCH_WRONG_TAG,
    MISMATCH_WRONG_DATA,
    MISMATCH_WRONG_BYTES,     /* from `offset` on */
    MISMATCH_SKIPPED_MESSAGE, /* it holds `message`, but `other_message` came first */
    MISMATCH_SKIPPED_RECEIVE, /* it holds `message`, which `other_receive` should have had */
};

struct judgement {
    enum mismatch mismatch;
    const struct message *message;
    const struct message *other_message;
    const struct receive *other_receive;
    uint64_t offset;
};

void matching_add_message(struct matching *matching, struct message *message);
/* For a message that libfabric never took. */
void matching_withdraw_message(struct matching *matching, struct message *message);
void matching_add_receive(struct matching *matching, struct receive *receive);
void matching_end_receive(struct matching *matching, struct receive *receive);

bool matching_allows(const struct matching *matching, const struct receive *receive,
                     const struct message *message);
/* The earliest message that is left for it, or NULL. One that is sure to come goes first. */
struct message *matching_first_allowed(const struct matching *matching,
                                       const struct receive *receive);

/* Judges a success and sets receive->message. With `takes` the message is used up. */
struct judgement matching_judge(struct matching *matching, struct receive *receive,
                                const struct sighting *sighting, bool takes);
/* For a receive that claims what that peek found. */
struct judgement matching_judge_claim(struct matching *matching, struct receive *receive,
                                      const struct receive *peek, const struct sighting *sighting);
/* A receive has failed: it has used up a message if truncated, and otherwise may have. */
void matching_note_failure(struct matching *matching, struct receive *receive,
                           const struct contents *contents, bool truncated);

/* Whether no receive could tell the two apart. */
bool messages_look_alike(const struct message *a, const struct message *b);

void matching_clear(struct matching *matching);

#endif
