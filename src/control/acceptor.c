#include "fabdiag/control/acceptor.h"

#include "fabdiag/util/list.h"
#include "fabdiag/util/sockets.h"

#include <inttypes.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MAX_PENDING = 300,           /* more than any fanout */
    DESCRIPTORS_PER_PENDING = 8, /* the rest of the process's limit is for its work */
    MAX_JOIN_BYTES = 512,
};

/* A connection that has not shown the token yet. */
struct pending {
    struct list_link link;
    struct channel *channel;
};

struct acceptor {
    const char *token;
    int listener;
    bool listener_ready;
    struct list pending; /* the oldest first */
    size_t pending_count;
};

bool acceptor_make_token(struct phrase *token, struct error *error)
{
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret)
        return error_set(error, "cannot get random bytes for a token");
    *token = phrase("%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);
    return true;
}

struct acceptor *acceptor_open(const char *interface, const char *token, struct phrase *address,
                               struct error *error)
{
    int listener = socket_listen(interface, address, error);
    if (listener < 0)
        return NULL;
    struct acceptor *acceptor = NEW(struct acceptor);
    *acceptor = (struct acceptor){.token = token, .listener = listener};
    return acceptor;
}

static struct channel *take_channel(struct acceptor *acceptor, struct pending *pending)
{
    struct channel *channel = pending->channel;
    list_remove(&acceptor->pending, &pending->link);
    acceptor->pending_count--;
    free(pending);
    return channel;
}

void acceptor_close(struct acceptor *acceptor)
{
    if (!acceptor)
        return;
    LIST_EACH(struct pending, pending, acceptor->pending)
        channel_close(take_channel(acceptor, pending));
    close(acceptor->listener);
    free(acceptor);
}

void acceptor_watch(struct acceptor *acceptor, struct poller *poller)
{
    if (!acceptor)
        return;
    LIST_EACH(struct pending, pending, acceptor->pending)
        channel_watch(pending->channel, poller);
    poller_watch(poller, acceptor->listener, POLLIN, &acceptor->listener_ready);
}

static size_t most_pending(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    return SMALLER(files.rlim_cur / DESCRIPTORS_PER_PENDING + 1, MAX_PENDING);
}

static void accept_pending(struct acceptor *acceptor)
{
    int connection = acceptor->listener_ready ? socket_accept(acceptor->listener) : -1;
    acceptor->listener_ready = false;
    if (connection < 0)
        return;
    if (acceptor->pending_count >= most_pending())
        ((struct pending *)acceptor->pending.first)->channel->broken = true;
    struct pending *pending = NEW(struct pending);
    pending->channel = channel_open(connection);
    pending->channel->largest_body = MAX_JOIN_BYTES;
    list_append(&acceptor->pending, &pending->link);
    acceptor->pending_count++;
}

/* A connection gets one try, so timing the comparison tells it nothing that it could use. */
static bool shows_token(const struct acceptor *acceptor, const struct frame *frame,
                        struct arrival *arrival)
{
    json_t *join = frame->header.type == FRAME_JOIN ? frame_json(frame, 0) : NULL;
    bool ok = *acceptor->token && text_equal(json_get_text(join, "token"), acceptor->token);
    arrival->task = (uint32_t)json_get_integer(join, "task");
    arrival->is_same_build = text_equal(json_get_text(join, "build"), BUILD_IDENTITY);
    json_decref(join);
    return ok;
}

bool acceptor_admit(struct acceptor *acceptor, struct arrival *arrival)
{
    if (!acceptor)
        return false;
    accept_pending(acceptor);
    LIST_EACH(struct pending, pending, acceptor->pending) {
        struct frame frame;
        bool has_sent = channel_receive(pending->channel, &frame);
        if (has_sent && shows_token(acceptor, &frame, arrival)) {
            arrival->channel = take_channel(acceptor, pending);
            arrival->channel->largest_body = FRAME_MAX_BYTES;
            return true;
        }
        if (has_sent || pending->channel->broken)
            channel_close(take_channel(acceptor, pending));
    }
    return false;
}
