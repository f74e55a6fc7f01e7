/* payload.h - bytes that say where they came from.
 * Each payload is an endless sequence of bytes with a number. Any 24 of them in a row give away
 * both the number and their offset, so a worker can describe memory without being told what to
 * expect, and wrong bytes can be traced to their source. */
#ifndef FABDIAG_PROTOCOL_PAYLOAD_H
#define FABDIAG_PROTOCOL_PAYLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    /* A payload number is a class plus a serial. */
    PAYLOAD_SERIAL_MASK = (1 << 26) - 1,
    PAYLOAD_MESSAGE = 0 << 26,
    PAYLOAD_SPENT = 1 << 26,   /* overwrites the message of that serial once it has been sent */
    PAYLOAD_TRAFFIC = 2 << 26, /* a message of a stream or ping-pong */
    PAYLOAD_BLANK = 3 << 26,   /* what a receive buffer holds before anything arrives */
    PAYLOAD_GUARD,
    PAYLOAD_SPENT_TRAFFIC,
    /* Not payloads, but runs whose `origin` holds the bytes themselves. */
    PAYLOAD_LITERAL = 1 << 28, /* up to 8 */
    PAYLOAD_CONSTANT,          /* one, repeated */
};

static inline uint32_t payload_class(uint32_t payload)
{
    return payload & ~(uint32_t)PAYLOAD_SERIAL_MASK;
}

static inline uint32_t payload_spent(uint32_t message_payload)
{
    return PAYLOAD_SPENT | (message_payload & PAYLOAD_SERIAL_MASK);
}

/* `origin` is the offset in the payload of the memory's first byte. */
void payload_fill(void *memory, size_t size, uint32_t payload, uint64_t origin);
/* How many leading bytes are right. */
size_t payload_match(const void *memory, size_t size, uint32_t payload, uint64_t origin);
uint8_t payload_byte(uint32_t payload, uint64_t offset);

/* Recognises the payload that the memory starts with; needs 24 bytes of it. */
bool payload_recognise(const void *memory, size_t size, uint32_t *payload, uint64_t *origin);

#endif
