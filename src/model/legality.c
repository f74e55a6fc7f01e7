#include "fabdiag/model/legality.h"

#include <inttypes.h>

const char *rank_state_name(unsigned states)
{
    if (states & RANK_ABSENT)
        return states & RANK_KILLED ? "killed" : "frozen";
    return states & RANK_CLOSED ? "closed" : "paused";
}

bool legality_check_state(const char *step, unsigned illegal_in, int rank, unsigned states,
                          const struct position *position, struct error *error)
{
    return !(states & illegal_in) || error_at(error, *position, "cannot %s here: rank %d is %s",
                                              step, rank, rank_state_name(states & illegal_in));
}

bool legality_check_range(struct memory_range range, const char *name, uint64_t size,
                          const struct position *position, struct error *error)
{
    return range.at + range.size <= size ||
           error_at(error, *position, "this reaches byte %" PRIu64 " of '%s', which has %s",
                    range.at + range.size, name, text_size(size).text);
}

bool legality_check_limits(const struct post_command *post, const struct endpoint_limits *limits,
                           struct error *reason)
{
    uint64_t size = post->memory.size;
    uint64_t data_bits = 8 * limits->cq_data_size;
    if (size > limits->max_msg_size)
        return error_set(reason, "%s exceeds the provider's max_msg_size", text_size(size).text);
    if (post->inject && size > limits->inject_size)
        return error_set(reason, "%s exceeds the provider's inject_size of %" PRIu64,
                         text_size(size).text, limits->inject_size);
    if (post->pieces > limits->iov_limit)
        return error_set(reason, "%u pieces exceed the provider's iov_limit of %" PRIu64,
                         post->pieces, limits->iov_limit);
    if (post->tag & ~limits->tag_mask)
        return error_set(reason, "the tag %#" PRIx64 " has bits that the provider does not carry",
                         post->tag);
    if (post->has_data && data_bits < 64 && post->data >> data_bits)
        return error_set(reason, "the provider carries only %" PRIu64 " bits of remote CQ data",
                         data_bits);
    return true;
}
