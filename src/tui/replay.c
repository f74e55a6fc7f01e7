#include "replay.h"

#include "fabdiag/util/clock.h"

#define TICK_NS (100 * MILLISECOND)

double replay_length(const struct replay *replay)
{
    return replay->recording.events.items[replay->recording.events.count - 1].event.seconds;
}

bool replay_is_at_end(const struct replay *replay)
{
    return replay->played == replay->recording.events.count;
}

double replay_next_sample(const struct replay *replay, double earliest)
{
    for (size_t i = replay->played; i < replay->recording.events.count; i++) {
        const struct event *event = &replay->recording.events.items[i].event;
        if (event->kind == EVENT_SAMPLE && event->seconds >= earliest)
            return event->seconds;
    }
    return replay_length(replay);
}

static void play_sample(struct replay *replay, struct snapshot *snapshot,
                        const struct recorded_event *entry)
{
    struct event event = entry->event;
    event.data = recording_read_sample(&replay->recording, entry);
    if (event.data)
        snapshot_apply(snapshot, &event);
    else
        replay->damaged_seconds = LARGER(event.seconds, 1e-9);
    json_decref(event.data);
}

void replay_seek(struct replay *replay, struct snapshot *snapshot, double seconds)
{
    const struct recorded_event *events = replay->recording.events.items;
    seconds = SMALLER(LARGER(seconds, events[0].event.seconds), replay_length(replay));
    if (seconds < replay->seconds) {
        snapshot_clear(snapshot);
        replay->played = 0;
    }
    size_t end = replay->played;
    size_t last_sample = SIZE_MAX;
    for (; end < replay->recording.events.count && events[end].event.seconds <= seconds; end++)
        last_sample = events[end].event.kind == EVENT_SAMPLE ? end : last_sample;
    for (; replay->played < end; replay->played++) {
        const struct recorded_event *entry = &events[replay->played];
        if (replay->played == last_sample)
            play_sample(replay, snapshot, entry);
        else if (entry->event.kind == EVENT_SAMPLE)
            snapshot_add_throughput(snapshot, entry->bytes_per_s);
        else
            snapshot_apply(snapshot, &entry->event);
    }
    replay->seconds = snapshot->seconds = seconds;
    replay->advanced_ns = clock_now_ns();
}

void replay_watch(const struct replay *replay, struct poller *poller)
{
    if (!replay->is_paused && !replay_is_at_end(replay))
        poller_wake_at(poller, replay->advanced_ns + TICK_NS);
}

void replay_advance(struct replay *replay, struct snapshot *snapshot)
{
    int64_t now = clock_now_ns();
    /* The limit keeps its place for a viewer that was suspended. */
    int64_t passed_ns =
        replay->is_paused || !replay->advanced_ns ? 0 : SMALLER(now - replay->advanced_ns, SECOND);
    replay_seek(replay, snapshot, replay->seconds + (double)passed_ns / SECOND * replay->speed);
    replay->advanced_ns = now;
}
