#include "fabdiag/model/matching.h"

#include "fabdiag/model/tags.h"

enum {
    /* Shorter messages agree by chance too often to be known by their bytes. */
    DISTINCTIVE_BYTES = 4
};

void matching_add_message(struct matching *matching, struct message *message)
{
    message->order = ++matching->next_order;
    list_append(&matching->messages, &message->link);
}

void matching_withdraw_message(struct matching *matching, struct message *message)
{
    if (!message->holder)
        list_remove(&matching->messages, &message->link);
}

void matching_add_receive(struct matching *matching, struct receive *receive)
{
    receive->order = ++matching->next_order;
    list_append(&matching->receives, &receive->link);
}

void matching_end_receive(struct matching *matching, struct receive *receive)
{
    list_remove(&matching->receives, &receive->link);
}

void matching_clear(struct matching *matching)
{
    free(matching->guessed.items);
}

bool matching_allows(const struct matching *matching, const struct receive *receive,
                     const struct message *message)
{
    return receive->tagged == message->tagged &&
           (receive->source == ANY_PEER || receive->source == message->source) &&
           tag_matches(receive->tag, receive->ignore, message->tag, matching->tag_mask);
}

struct message *matching_first_allowed(const struct matching *matching,
                                       const struct receive *receive)
{
    struct message *fallback = NULL;
    LIST_EACH(struct message, message, matching->messages) {
        if (!matching_allows(matching, receive, message))
            continue;
        if (!message->optional)
            return message;
        fallback = fallback ? fallback : message;
    }
    return fallback;
}

bool messages_look_alike(const struct message *a, const struct message *b)
{
    struct contents contents;
    contents.count = 1;
    contents.runs[0] = a->bytes;
    return a->tagged == b->tagged && a->tag == b->tag && a->bytes.size == b->bytes.size &&
           contents_compare(&contents, 0, b->bytes) == CONTENTS_AGREE;
}

static uint64_t first_wrong_byte(const struct message *message, const struct contents *contents,
                                 uint64_t length)
{
    struct run bytes = message->bytes;
    bytes.size = SMALLER(bytes.size, length);
    return contents && !message->has_unknown_bytes ? contents_compare(contents, 0, bytes)
                                                   : CONTENTS_AGREE;
}

/* A message cut to the buffer's size passes here; whether that may be a success is the
 * scenario's to say. */
static struct judgement compare(const struct matching *matching, const struct receive *receive,
                                const struct message *message, const struct sighting *sighting)
{
    struct judgement judgement = {.message = message};
    uint64_t fits =
        receive->peeks ? message->bytes.size : SMALLER(message->bytes.size, receive->size);
    if (sighting->blind)
        return judgement;
    if (sighting->length != fits)
        judgement.mismatch = MISMATCH_WRONG_LENGTH;
    else if (message->tagged && (sighting->tag ^ message->tag) & matching->tag_mask)
        judgement.mismatch = MISMATCH_WRONG_TAG;
    else if (message->has_data && !receive->peeks &&
             (!sighting->has_data || sighting->data != message->data))
        judgement.mismatch = MISMATCH_WRONG_DATA;
    else if ((judgement.offset = first_wrong_byte(message, sighting->contents, sighting->length)) !=
             CONTENTS_AGREE)
        judgement.mismatch = MISMATCH_WRONG_BYTES;
    return judgement;
}

static bool fits(const struct matching *matching, const struct receive *receive,
                 const struct message *message, const struct sighting *sighting)
{
    return matching_allows(matching, receive, message) &&
           compare(matching, receive, message, sighting).mismatch == MISMATCH_NONE;
}

/* Nothing fits, so find the most telling way to say what is wrong. */
static struct judgement diagnose(const struct matching *matching, const struct receive *receive,
                                 const struct sighting *sighting)
{
    const struct message *expected = NULL;
    LIST_EACH(struct message, message, matching->messages) {
        bool allowed = matching_allows(matching, receive, message);
        bool starts_alike = sighting->contents && sighting->length >= DISTINCTIVE_BYTES &&
                            message->bytes.size >= DISTINCTIVE_BYTES &&
                            first_wrong_byte(message, sighting->contents,
                                             SMALLER(sighting->length, 8)) == CONTENTS_AGREE;
        if (starts_alike && allowed)
            return compare(matching, receive, message, sighting);
        if (starts_alike && !message->may_have_twins)
            return (struct judgement){MISMATCH_NOT_ALLOWED, .message = message};
        if (allowed &&
            (!expected || (expected->tag != sighting->tag && message->tag == sighting->tag)))
            expected = message;
    }
    return expected ? compare(matching, receive, expected, sighting)
                    : (struct judgement){.mismatch = MISMATCH_NO_MESSAGE};
}

static const struct receive *earlier_receive_for(const struct matching *matching,
                                                 const struct receive *receive,
                                                 const struct message *message)
{
    LIST_EACH(struct receive, other, matching->receives) {
        if (other->order >= receive->order && !receive->unordered)
            break;
        if (other != receive && !other->bystander && matching_allows(matching, other, message))
            return other;
    }
    return NULL;
}

/* Marks the message and its look-alikes as uncertain, if it has any. */
static void mark_twins(struct matching *matching, const struct receive *receive,
                       struct message *chosen, const struct sighting *sighting)
{
    if (sighting->contents && sighting->length >= DISTINCTIVE_BYTES && !chosen->may_have_twins)
        return;
    /* It may be the one that an earlier guess gave to another receive. */
    for (size_t i = matching->guessed.count; i-- > 0 && !chosen->uncertain;)
        chosen->uncertain = fits(matching, receive, matching->guessed.items[i], sighting);
    /* Without a rival for it, the first of one sender's look-alikes is the right one. */
    bool has_rival = chosen->optional || earlier_receive_for(matching, receive, chosen);
    for (struct list_link *link = chosen->link.next; link && !chosen->uncertain;
         link = link->next) {
        const struct message *twin = (const struct message *)link;
        chosen->uncertain = (has_rival || twin->source != chosen->source) &&
                            fits(matching, receive, twin, sighting);
    }
    for (struct list_link *link = chosen->link.next; link && chosen->uncertain; link = link->next) {
        struct message *twin = (struct message *)link;
        twin->uncertain |= fits(matching, receive, twin, sighting);
    }
}

static bool has_another_message(const struct matching *matching, const struct receive *receive,
                                const struct message *taken)
{
    LIST_EACH(struct message, message, matching->messages)
        if (message != taken && matching_allows(matching, receive, message) &&
            (message->source != taken->source || message->order < taken->order))
            return true;
    return false;
}

/* Each earlier message of that sender must have gone to a receive that was posted earlier. */
static struct judgement check_earlier_messages(struct matching *matching,
                                               const struct receive *receive,
                                               const struct message *taken)
{
    LIST_EACH(struct message, earlier, matching->messages) {
        if (earlier == taken)
            break;
        if (earlier->source != taken->source || earlier->optional || earlier->uncertain ||
            !matching_allows(matching, receive, earlier))
            continue;
        if (!receive->multi && !earlier_receive_for(matching, receive, earlier))
            return (struct judgement){MISMATCH_SKIPPED_MESSAGE, taken, .other_message = earlier};
        if (!receive->unordered && !receive->peeks &&
            (!earlier->overtaken_at || receive->order < earlier->overtaken_at->order))
            earlier->overtaken_at = receive;
    }
    return (struct judgement){.message = taken};
}

/* Where in `passed` that sender's message goes: its own place, a free one, or else the last. */
static size_t passed_slot(const struct receive *receive, int32_t source)
{
    size_t slot = 0;
    while (slot + 1 < MATCHING_PASSED_SENDERS && receive->passed[slot] &&
           receive->passed[slot]->source != source)
        slot++;
    return slot;
}

/* Each earlier receive that allows the message must have been used up by another. */
static struct judgement check_earlier_receives(struct matching *matching,
                                               const struct receive *receive,
                                               const struct message *taken)
{
    LIST_EACH(struct receive, earlier, matching->receives) {
        if (earlier->order >= receive->order)
            break;
        if (earlier->unordered || earlier->bystander || earlier->multi ||
            (taken->is_bereft && earlier->source != ANY_PEER) ||
            !matching_allows(matching, earlier, taken))
            continue;
        if (!matching->guessed.count && !has_another_message(matching, earlier, taken))
            return (struct judgement){MISMATCH_SKIPPED_RECEIVE, taken, .other_receive = earlier};
        const struct message **passed = &earlier->passed[passed_slot(earlier, taken->source)];
        if (!*passed || (*passed)->source != taken->source || taken->order < (*passed)->order)
            *passed = taken;
    }
    return (struct judgement){.message = taken};
}

static struct judgement check_order(struct matching *matching, const struct receive *receive,
                                    const struct message *taken)
{
    const struct message *passed = receive->passed[passed_slot(receive, taken->source)];
    if (taken->uncertain)
        return (struct judgement){.message = taken};
    if (taken->overtaken_at && taken->overtaken_at->order < receive->order)
        return (struct judgement){MISMATCH_SKIPPED_RECEIVE, taken,
                                  .other_receive = taken->overtaken_at};
    if (passed && passed->source == taken->source && passed->order < taken->order)
        return (struct judgement){MISMATCH_SKIPPED_MESSAGE, taken, .other_message = passed};
    struct judgement judgement = check_earlier_messages(matching, receive, taken);
    return judgement.mismatch ? judgement : check_earlier_receives(matching, receive, taken);
}

static void take(struct matching *matching, const struct receive *receive, struct message *message)
{
    list_remove(&matching->messages, &message->link);
    message->holder = receive;
    if (message->uncertain)
        ARRAY_PUSH(matching->guessed, message);
}

/* A receive that is too short for two messages sees only how they start. */
static bool look_alike_to(const struct receive *receive, struct message a, struct message b)
{
    a.bytes.size = SMALLER(a.bytes.size, receive->size);
    b.bytes.size = SMALLER(b.bytes.size, receive->size);
    return receive->peeks || messages_look_alike(&a, &b);
}

/* An earlier guess may have been wrong: give its receive a look-alike instead. */
static struct message *correct_a_guess(struct matching *matching, const struct receive *receive,
                                       const struct sighting *sighting, bool takes)
{
    for (size_t i = 0; i < matching->guessed.count; i++) {
        struct message *guess = matching->guessed.items[i];
        if (!fits(matching, receive, guess, sighting))
            continue;
        LIST_EACH(struct message, twin, matching->messages) {
            if (!twin->uncertain || !matching_allows(matching, guess->holder, twin) ||
                !look_alike_to(guess->holder, *guess, *twin))
                continue;
            if (takes) {
                take(matching, guess->holder, twin);
                guess->holder = receive;
            }
            return guess;
        }
    }
    return NULL;
}

struct judgement matching_judge(struct matching *matching, struct receive *receive,
                                const struct sighting *sighting, bool takes)
{
    LIST_EACH(struct message, message, matching->messages) {
        if (!fits(matching, receive, message, sighting))
            continue;
        mark_twins(matching, receive, message, sighting);
        struct judgement judgement = check_order(matching, receive, message);
        receive->message = message;
        if (takes)
            take(matching, receive, message);
        return judgement;
    }
    receive->message = correct_a_guess(matching, receive, sighting, takes);
    return receive->message ? (struct judgement){.message = receive->message}
                            : diagnose(matching, receive, sighting);
}

/* The look-alike that the peek stands for by now, as guesses may have been corrected since. */
static struct message *held_by(const struct matching *matching, const struct receive *peek)
{
    ARRAY_EACH(guess, matching->guessed)
        if ((*guess)->holder == peek)
            return *guess;
    return peek->message;
}

/* Gives `held` up for the look-alike that the claim shows, whether that is free or another's guess.
 * Returns `held` if there is none. */
static struct message *trade(struct matching *matching, const struct receive *claim,
                             struct message *held, const struct sighting *sighting)
{
    LIST_EACH(struct message, twin, matching->messages) {
        if (!fits(matching, claim, twin, sighting))
            continue;
        take(matching, claim, twin);
        held->holder = NULL;
        list_append(&matching->messages, &held->link);
        return twin;
    }
    ARRAY_EACH(guess, matching->guessed) {
        const struct receive *other = (*guess)->holder;
        if (other && fits(matching, claim, *guess, sighting) &&
            look_alike_to(other, **guess, *held)) {
            held->holder = other;
            return *guess;
        }
    }
    return held;
}

struct judgement matching_judge_claim(struct matching *matching, struct receive *receive,
                                      const struct receive *peek, const struct sighting *sighting)
{
    struct message *message = held_by(matching, peek);
    if (message->uncertain && compare(matching, receive, message, sighting).mismatch)
        message = trade(matching, receive, message, sighting);
    message->holder = receive;
    receive->message = message;
    return compare(matching, receive, message, sighting);
}

void matching_note_failure(struct matching *matching, struct receive *receive,
                           const struct contents *contents, bool truncated)
{
    struct message *likeliest = NULL;
    LIST_EACH(struct message, message, matching->messages) {
        if (!matching_allows(matching, receive, message) ||
            (truncated && !receive->multi && message->bytes.size <= receive->size))
            continue;
        if (contents->count && SMALLER(receive->size, message->bytes.size) >= DISTINCTIVE_BYTES &&
            first_wrong_byte(message, contents, SMALLER(receive->size, 8)) == CONTENTS_AGREE) {
            take(matching, receive, message);
            receive->message = message;
            return;
        }
        likeliest = likeliest ? likeliest : message;
    }
    receive->message = likeliest;
    /* It left no trace, so any of them may be the one that is gone. */
    LIST_EACH(struct message, message, matching->messages)
        message->optional |= matching_allows(matching, receive, message) &&
                             (!truncated || message->bytes.size > receive->size || receive->multi);
}
