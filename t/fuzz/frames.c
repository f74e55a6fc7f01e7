/* Control frames. The input is used twice: as the bytes of a connection, and as a list of reports
 * from workers that a provider has scribbled on, for a real leader in the middle of a case. */
#include "fuzz.h"

#include "fabdiag/interpret/leader.h"
#include "fabdiag/protocol/command.h"
#include "fabdiag/protocol/sample.h"
#include "fabdiag/results/event.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_TURNS = 12,
    PADS = 0x80,    /* in a report's first byte: fill it up to its struct's size */
    ANSWERS = 0x40, /* let the workers answer what they have been told so far */
};

static const char order[] =
    "{\"path\":\"file\",\"name\":\"name\",\"ranks\":2,\"tasks\":[0,0],\"hosts\":[\"n1\",\"n1\"],"
    "\"environment\":{},"
    "\"provider\":{\"provider\":\"shm\",\"inject_size\":64,\"tag_mask\":-1}}\0"
    "endpoint: {connect: lazy}\n"
    "steps:\n"
    "- alloc: {rank: 1, id: memory, size: 64}\n"
    "- recv: {rank: 1, id: tagged, buffer: memory, tag: 1, ignore: 2}\n"
    "- recv: {rank: 1, id: many, size: 256, multi: true}\n"
    "- send: {rank: 0, to: 1, id: out, size: 32, tag: 1, count: 2}\n"
    "- send: {rank: 0, to: 1, size: 8}\n"
    "- cancel: many\n"
    "- wait: {for: [tagged, out], expect: [ok, error]}\n"
    "- sample: {rank: 0, id: counters}\n"
    "- stream: {rank: 0, to: 1, id: flow, size: 8, recover: 1s}\n";

/* In place of the control tree, it keeps what the leader sends. */
struct tree {
    struct frame_queue sent;
};

uint32_t tree_task(const struct tree *tree)
{
    (void)tree;
    return 0;
}

void tree_flush(struct tree *tree)
{
    (void)tree;
}

bool tree_has_lost_root(const struct tree *tree)
{
    (void)tree;
    return false;
}

void tree_warn(const struct tree *tree, const char *format, ...)
{
    (void)tree, (void)format;
}

void tree_send(struct tree *tree, enum frame_type type, struct frame_address address,
               const void *body, size_t size)
{
    frame_queue_push(&tree->sent, &(struct frame){{size, type, address}, body});
}

void tree_send_json(struct tree *tree, enum frame_type type, struct frame_address address,
                    json_t *value)
{
    PROMISE(json_is_object(value));
    tree_send(tree, type, address, NULL, 0);
    json_decref(value);
}

static void answer_commands(struct leader *leader, struct tree *tree)
{
    struct frame_queue sent = tree->sent;
    tree->sent = (struct frame_queue){0};
    struct command command;
    for (struct frame frame; frame_queue_pop(&sent, &frame);) {
        if (frame.header.type == FRAME_DISMISS)
            leader_take(leader, &(struct frame){{0, FRAME_GONE, frame.header.address}, ""});
        if (frame.header.type != FRAME_COMMAND || !frame_read(&frame, &command, sizeof command))
            continue;
        struct answer answer = {.rank = command.rank, .ticket = command.ticket};
        leader_take(leader, &(struct frame){{sizeof answer, FRAME_ANSWER, frame.header.address},
                                            (const char *)&answer});
    }
    frame_queue_free(&sent);
    leader_advance(leader);
}

/* A report is its type and flags, its process, its length, and its bytes. Returns how many it took.
 */
static size_t take_report(struct leader *leader, const uint8_t *data, size_t size)
{
    static const size_t struct_sizes[] = {sizeof(struct answer), sizeof(struct completion),
                                          sizeof(struct notice)};
    size_t length = SMALLER(data[2], size - 3);
    size_t kind = data[0] % 4 % COUNT_OF(struct_sizes);
    size_t padded = data[0] & PADS ? LARGER(length, struct_sizes[kind]) : length;
    char *body = memcpy(allocate(LARGER(padded, 1), 1), data + 3, length);
    leader_take(leader,
                &(struct frame){{padded, FRAME_ANSWER + kind, {.process = data[1] % 3}}, body});
    leader_advance(leader);
    free(body);
    return 3 + length;
}

static void lead_case(const uint8_t *data, size_t size)
{
    struct params params;
    struct error error;
    PROMISE(params_load(&params, NULL, &error));
    struct tree tree = {0};
    struct leader *leader = leader_create(&params, &tree);
    leader_take(leader, &(struct frame){{.size = sizeof order - 1, .type = FRAME_ORDER}, order});
    leader_advance(leader);
    for (size_t at = 0; size - at >= 3; at += take_report(leader, data + at, size - at))
        for (int turn = 0; data[at] & ANSWERS && turn <= data[at + 1] / 3 % MOST_TURNS; turn++)
            answer_commands(leader, &tree);
    for (int turn = 0; turn < MOST_TURNS; turn++)
        answer_commands(leader, &tree);
    leader_free(leader);
    frame_queue_free(&tree.sent);
}

static void decode(const struct frame *frame)
{
    json_t *body = frame_json(frame, 0);
    json_t *sample = sample_create();
    event_decode(body, &(struct event){0});
    sample_merge(sample, json_object_get(body, "sample"));
    sample_reduce(sample, (struct sample_limits){2, 1}, json_object_get(body, "focus"));
    json_decref(sample);
    intervention_from_json(body, &(struct intervention){0});
}

static void read_connection(const uint8_t *data, size_t size)
{
    int ends[2];
    PROMISE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    send(ends[0], data, size, MSG_DONTWAIT);
    close(ends[0]);
    struct channel *channel = channel_open(ends[1]);
    size_t taken = 0;
    while (!channel->broken) {
        channel->ready = true;
        for (struct frame frame; channel_receive(channel, &frame); decode(&frame))
            taken += sizeof frame.header + frame.header.size;
    }
    PROMISE(taken <= size);
    channel_close(channel);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_connection(data, size);
    lead_case(data, size);
    return 0;
}
