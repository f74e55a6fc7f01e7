#include "pulse.h"

#include "fabdiag/util/clock.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

enum {
    BEATS_PER_LIMIT = 8
};

struct pulse pulse_start(const struct params *params)
{
    return (struct pulse){params_deadline_ns(params, PARAM_DEADLINE_AGENT), clock_now_ns()};
}

void pulse_watch(const struct pulse *pulse, struct poller *poller)
{
    poller_wake_at(poller, pulse->last_beat_ns + pulse->limit_ns / BEATS_PER_LIMIT);
}

int64_t pulse_tick(struct pulse *pulse)
{
    int64_t period = pulse->limit_ns / BEATS_PER_LIMIT;
    if (clock_now_ns() - pulse->last_beat_ns < period)
        return 0;
    pulse->last_beat_ns = clock_now_ns();
    return period;
}

void pulse_send(struct channel *channel)
{
    channel_send(channel, &(struct frame){.header.type = FRAME_BEAT});
}

bool pulse_reaches_node(const struct pulse *pulse, const struct channel *channel)
{
    struct tcp_info state = {0};
    return getsockopt(channel->descriptor, IPPROTO_TCP, TCP_INFO, &state,
                      &(socklen_t){sizeof state}) == 0 &&
           state.tcpi_last_ack_recv * MILLISECOND < pulse->limit_ns * 3 / 4;
}
