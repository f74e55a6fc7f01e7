#include "heartbeat.h"

#include "fabdiag/util/clock.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

enum {
    BEATS_PER_LIMIT = 8
};

struct heartbeat heartbeat_start(const struct params *params)
{
    return (struct heartbeat){params_deadline_ns(params, PARAM_DEADLINE_AGENT), clock_now_ns()};
}

void heartbeat_watch(const struct heartbeat *heartbeat, struct poller *poller)
{
    poller_wake_at(poller, heartbeat->last_beat_ns + heartbeat->limit_ns / BEATS_PER_LIMIT);
}

int64_t heartbeat_tick(struct heartbeat *heartbeat)
{
    int64_t period = heartbeat->limit_ns / BEATS_PER_LIMIT;
    if (clock_now_ns() - heartbeat->last_beat_ns < period)
        return 0;
    heartbeat->last_beat_ns = clock_now_ns();
    return period;
}

void heartbeat_send(struct channel *channel)
{
    channel_send(channel, &(struct frame){.header.type = FRAME_BEAT});
}

bool heartbeat_reaches_node(const struct heartbeat *heartbeat, const struct channel *channel)
{
    struct tcp_info state = {0};
    return getsockopt(channel->descriptor, IPPROTO_TCP, TCP_INFO, &state,
                      &(socklen_t){sizeof state}) == 0 &&
           state.tcpi_last_ack_recv * MILLISECOND < heartbeat->limit_ns * 3 / 4;
}
