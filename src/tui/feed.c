#include "feed.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/sockets.h"

#include <errno.h>
#include <unistd.h>

#define CONNECT_PATIENCE_NS (3 * SECOND)

struct feed *feed_adopt(int socket)
{
    struct feed *feed = NEW(struct feed);
    *feed = (struct feed){channel_open(socket), .heard_ns = clock_now_ns()};
    return feed;
}

static bool is_reachable(const json_t *run, struct error *error)
{
    const char *host = json_get_text(run, "host");
    if (!text_equal(json_get_text(run, "build"), BUILD_IDENTITY))
        return error_set(error, "the run on %s is of fabdiag %s; attach with that one, not with %s",
                         host, json_get_text(run, "build"), BUILD_IDENTITY);
    return !text_starts_with(json_get_text(run, "address"), "127.") ||
           text_equal(host, host_name().text) ||
           error_set(error, "the run on %s listens only on its loopback; run 'fabdiag top' there",
                     host);
}

struct feed *feed_attach(const json_t *run, struct error *error)
{
    if (!is_reachable(run, error)) {
        errno = EHOSTUNREACH;
        return NULL;
    }
    const char *path = json_get_text(run, "path");
    int socket = socket_connect(json_get_text(run, "address"), CONNECT_PATIENCE_NS, error);
    if (socket < 0 && errno == ECONNREFUSED) {
        unlink(path);
        error_describe(error, NULL, "the run on %s has ended", json_get_text(run, "host"));
        errno = ECONNREFUSED;
    } else if (socket < 0) {
        error_describe(error, NULL, "cannot reach the run at %s: %s; if it has ended, remove %s",
                       json_get_text(run, "address"), error->text, path);
    }
    if (socket < 0)
        return NULL;
    struct feed *feed = feed_adopt(socket);
    channel_send_json(
        feed->channel, FRAME_JOIN,
        json_pack("{ssss}", "token", json_get_text(run, "token"), "build", BUILD_IDENTITY));
    return feed;
}

struct feed *feed_replay(const char *path, struct error *error)
{
    struct feed *feed = NEW(struct feed);
    feed->replay = NEW(struct replay);
    feed->replay->speed = 1;
    if (recording_open(&feed->replay->recording, path, error))
        return feed;
    feed_close(feed);
    return NULL;
}

void feed_close(struct feed *feed)
{
    if (!feed)
        return;
    if (feed->replay)
        recording_close(&feed->replay->recording);
    free(feed->replay);
    channel_close(feed->channel);
    free(feed);
}

void feed_watch(struct feed *feed, struct poller *poller)
{
    if (feed && feed->replay)
        replay_watch(feed->replay, poller);
    else if (feed)
        channel_watch(feed->channel, poller);
}

void feed_pump(struct feed *feed, struct snapshot *snapshot)
{
    if (feed && feed->replay)
        replay_advance(feed->replay, snapshot);
    for (struct frame frame; feed && feed->channel && channel_receive(feed->channel, &frame);) {
        json_t *object = frame_json(&frame, 0);
        struct event event;
        if (event_decode(object, &event))
            snapshot_apply(snapshot, &event);
        json_decref(object);
        feed->heard_ns = clock_now_ns();
    }
}

bool feed_is_live(const struct feed *feed)
{
    return feed && feed->channel && !feed->channel->broken;
}

void feed_send(struct feed *feed, struct intervention intervention)
{
    if (feed_is_live(feed))
        channel_send_json(feed->channel, FRAME_INTERVENTION, intervention_to_json(intervention));
}
