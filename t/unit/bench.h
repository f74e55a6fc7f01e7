/* bench.h - one rank's matching model, with room for its messages and receives. */
#ifndef FABDIAG_T_UNIT_BENCH_H
#define FABDIAG_T_UNIT_BENCH_H

#include "fabdiag/model/matching.h"

enum {
    BENCH_ROOM = 16,
    BENCH_BYTES = 32, /* of a receive; enough to tell any two messages apart */
};

struct bench {
    struct matching matching;
    struct message messages[BENCH_ROOM];
    struct receive receives[BENCH_ROOM];
    int message_count;
    int receive_count;
};

static inline void bench_reset(struct bench *bench)
{
    matching_clear(&bench->matching);
    *bench = (struct bench){.matching.tag_mask = UINT64_MAX};
}

static inline struct message *bench_send(struct bench *bench, int32_t source, uint64_t tag,
                                         uint64_t size)
{
    struct message *message = &bench->messages[bench->message_count++];
    *message = (struct message){.source = source,
                                .tagged = true,
                                .tag = tag,
                                .bytes = {size, 0, (uint64_t)bench->message_count}};
    matching_add_message(&bench->matching, message);
    return message;
}

static inline struct receive *bench_post(struct bench *bench, int32_t source, uint64_t tag,
                                         uint64_t ignore)
{
    struct receive *receive = &bench->receives[bench->receive_count++];
    *receive = (struct receive){
        .source = source, .tagged = true, .tag = tag, .ignore = ignore, .size = BENCH_BYTES};
    matching_add_receive(&bench->matching, receive);
    return receive;
}

/* Completes the receive as a provider would that had given it this message. */
static inline enum mismatch bench_deliver(struct bench *bench, struct receive *receive,
                                          const struct message *message)
{
    struct contents contents;
    contents.count = message->bytes.size > 0;
    contents.runs[0] = message->bytes;
    struct sighting sighting = {message->bytes.size, message->tag, message->has_data, message->data,
                                .contents = &contents};
    enum mismatch mismatch = matching_judge(&bench->matching, receive, &sighting, true).mismatch;
    matching_end_receive(&bench->matching, receive);
    return mismatch;
}

#endif
