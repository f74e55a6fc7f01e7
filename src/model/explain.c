#include "explain.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* How far back to look for the source of bytes that are too few to name it themselves. */
    MOST_GUESSES = 1000
};

static const struct record *sender_of(const struct operation_log *log, uint32_t payload)
{
    for (size_t i = log->batches.count; i-- > 0;) {
        const struct batch *batch = log->batches.items[i];
        uint32_t index = payload - batch->post.payload;
        if (batch->post.payload &&
            index < (batch->post.payload_step ? batch->post.count : SMALLER(batch->post.count, 1)))
            return &batch->records[index];
    }
    return NULL;
}

/* A literal run: tries the payloads that could be there, at the offset where they would be. */
static struct run identify(const struct model *model, const struct contents *contents,
                           uint64_t offset, struct run expected)
{
    struct run found = contents_at(contents, offset);
    if (found.payload != PAYLOAD_LITERAL)
        return found;
    struct run guess = {SMALLER(found.size, expected.size), offset, PAYLOAD_BLANK};
    if (contents_compare(contents, offset, guess) == CONTENTS_AGREE)
        return guess;
    guess.origin = expected.origin;
    uint32_t newest = model->log.next_payload;
    for (uint32_t age = 0; guess.size >= 2 && age < 2 * SMALLER(newest, MOST_GUESSES); age++) {
        guess.payload = (age % 2 ? PAYLOAD_SPENT : PAYLOAD_MESSAGE) | (newest - age / 2);
        if (contents_compare(contents, offset, guess) == CONTENTS_AGREE)
            return guess;
    }
    return found;
}

static char *explain_message_bytes(const struct model *model, struct run found, struct run expected)
{
    uint32_t serial = found.payload & PAYLOAD_SERIAL_MASK;
    const struct record *sender = sender_of(&model->log, PAYLOAD_MESSAGE | serial);
    bool is_spent = payload_class((uint32_t)found.payload) == PAYLOAD_SPENT;
    if (!sender)
        return text_copy("is what the buffer held earlier, since an alloc, register or remap");
    if (is_spent && serial == expected.payload)
        return text_format(
            "is what rank %d wrote over its buffer once %s: the provider read it too late",
            sender->batch->rank,
            sender->is_abandoned ? "its endpoint had closed" : "the operation had completed");
    bool is_earlier =
        payload_class((uint32_t)expected.payload) != PAYLOAD_MESSAGE || serial < expected.payload;
    return text_format("is %s message's%s: the %s by rank %d",
                       is_earlier ? "the earlier" : "another",
                       is_spent ? ", as its buffer was left afterwards" : "",
                       record_text(sender).text, sender->batch->rank);
}

static char *explain_source(const struct model *model, struct run found, struct run expected)
{
    if (found.payload == expected.payload)
        return text_format("is shifted: it belongs at offset %" PRIu64 ", not %" PRIu64,
                           found.origin, expected.origin);
    if (found.payload == PAYLOAD_BLANK)
        return text_copy("was never written");
    if (found.payload == PAYLOAD_GUARD)
        return text_copy("was read from outside a buffer");
    if (found.payload == PAYLOAD_CONSTANT)
        return text_format("starts %" PRIu64 " bytes of 0x%02x", found.size,
                           (unsigned)found.origin);
    if (found.payload == PAYLOAD_LITERAL || payload_class((uint32_t)found.payload) == PAYLOAD_BLANK)
        return text_copy("comes from no message");
    if (payload_class((uint32_t)found.payload) == PAYLOAD_TRAFFIC)
        return text_copy("belongs to a stream or ping-pong");
    return explain_message_bytes(model, found, expected);
}

static char *explain_bytes(const struct model *model, const struct contents *contents,
                           uint64_t offset, struct run expected, bool remapped)
{
    struct run found = identify(model, contents, offset, expected);
    char *source = explain_source(model, found, expected);
    bool is_old = found.payload == PAYLOAD_BLANK ||
                  (payload_class((uint32_t)found.payload) <= PAYLOAD_SPENT &&
                   (found.payload & PAYLOAD_SERIAL_MASK) != expected.payload);
    if (!remapped || !is_old)
        return source;
    const char *advice = model->stale_registration_advice;
    char *text =
        text_format("%s. The provider used a stale registration, of pages that a remap had "
                    "replaced%s%s",
                    source, advice ? "; " : "", advice ? advice : "");
    free(source);
    return text;
}

bool explain_fail_bytes(struct model *model, struct blame blame, const char *subject,
                        const struct contents *contents, uint64_t offset, struct run expected,
                        bool remapped)
{
    char *explanation = explain_bytes(model, contents, offset, expected, remapped);
    struct phrase wanted = run_bytes_text(expected);
    struct phrase held = run_bytes_text(contents_at(contents, offset));
    blame.expected = wanted.text;
    blame.got = held.text;
    finding_fail(model->finding, FAILURE_CORRUPT, blame, "%s: byte %" PRIu64 " %s", subject, offset,
                 explanation);
    free(explanation);
    return false;
}
