#include "fabdiag/control/gate.h"

#include "fabdiag/util/list.h"
#include "fabdiag/util/sockets.h"

#include <inttypes.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MAX_STRANGERS = 300,          /* more than any fanout */
    DESCRIPTORS_PER_STRANGER = 8, /* the rest of the process's limit is for its work */
    MAX_JOIN_BYTES = 512,
};

/* A connection that has not shown the token yet. */
struct stranger {
    struct list_link link;
    struct channel *channel;
};

struct gate {
    const char *token;
    int listener;
    bool listener_ready;
    struct list strangers; /* the oldest first */
    size_t stranger_count;
};

bool gate_make_token(struct phrase *token, struct error *error)
{
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return error_set(error, "cannot get random bytes for a token");
    *token = phrase("%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);
    return true;
}

struct gate *gate_open(const char *interface, const char *token, struct phrase *address,
                       struct error *error)
{
    int listener = socket_listen(interface, address, error);
    if (listener < 0)
        return NULL;
    struct gate *gate = NEW(struct gate);
    *gate = (struct gate){.token = token, .listener = listener};
    return gate;
}

static struct channel *let_go(struct gate *gate, struct stranger *stranger)
{
    struct channel *channel = stranger->channel;
    list_remove(&gate->strangers, &stranger->link);
    gate->stranger_count--;
    free(stranger);
    return channel;
}

void gate_close(struct gate *gate)
{
    if (!gate)
        return;
    LIST_EACH(struct stranger, stranger, gate->strangers)
        channel_close(let_go(gate, stranger));
    close(gate->listener);
    free(gate);
}

void gate_watch(struct gate *gate, struct poller *poller)
{
    if (!gate)
        return;
    LIST_EACH(struct stranger, stranger, gate->strangers)
        channel_watch(stranger->channel, poller);
    poller_watch(poller, gate->listener, POLLIN, &gate->listener_ready);
}

static size_t most_strangers(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    return SMALLER(files.rlim_cur / DESCRIPTORS_PER_STRANGER + 1, MAX_STRANGERS);
}

static void accept_stranger(struct gate *gate)
{
    int connection = gate->listener_ready ? socket_accept(gate->listener) : -1;
    gate->listener_ready = false;
    if (connection < 0)
        return;
    if (gate->stranger_count >= most_strangers())
        ((struct stranger *)gate->strangers.first)->channel->broken = true;
    struct stranger *stranger = NEW(struct stranger);
    stranger->channel = channel_open(connection);
    stranger->channel->largest_body = MAX_JOIN_BYTES;
    list_append(&gate->strangers, &stranger->link);
    gate->stranger_count++;
}

/* A stranger gets one try, so timing the comparison tells it nothing that it could use. */
static bool shows_token(const struct gate *gate, const struct frame *frame, struct arrival *arrival)
{
    json_t *join = frame->header.type == FRAME_JOIN ? frame_json(frame, 0) : NULL;
    bool ok = *gate->token && text_equal(json_get_text(join, "token"), gate->token);
    arrival->task = (uint32_t)json_get_integer(join, "task");
    arrival->is_same_build = text_equal(json_get_text(join, "build"), BUILD_IDENTITY);
    json_decref(join);
    return ok;
}

bool gate_admit(struct gate *gate, struct arrival *arrival)
{
    if (!gate)
        return false;
    accept_stranger(gate);
    LIST_EACH(struct stranger, stranger, gate->strangers) {
        struct frame frame;
        bool has_spoken = channel_receive(stranger->channel, &frame);
        if (has_spoken && shows_token(gate, &frame, arrival)) {
            arrival->channel = let_go(gate, stranger);
            arrival->channel->largest_body = FRAME_MAX_BYTES;
            return true;
        }
        if (has_spoken || stranger->channel->broken)
            channel_close(let_go(gate, stranger));
    }
    return false;
}
