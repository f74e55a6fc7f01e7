#include "fabdiag/protocol/frame.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_BYTES = 32 * 1024
};

bool frame_read(const struct frame *frame, void *destination, size_t size)
{
    if (frame->header.size < size)
        return false;
    memcpy(destination, frame->body, size);
    return true;
}

json_t *frame_json(const struct frame *frame, size_t offset)
{
    if (frame->header.size <= offset)
        return NULL;
    json_t *value = json_loadb(frame->body + offset, frame->header.size - offset, 0, NULL);
    if (json_is_object(value))
        return value;
    json_decref(value);
    return NULL;
}

size_t frame_queue_size(const struct frame_queue *queue)
{
    return queue->bytes.count - queue->start;
}

/* Returns room for `size` more bytes, which the caller then counts in. */
static char *make_room(struct frame_queue *queue, size_t size)
{
    size_t waiting = frame_queue_size(queue);
    if (queue->start > waiting) {
        memmove(queue->bytes.items, queue->bytes.items + queue->start, waiting);
        queue->bytes.count = waiting;
        queue->start = 0;
    }
    ARRAY_RESERVE(queue->bytes, queue->bytes.count + size);
    return queue->bytes.items + queue->bytes.count;
}

void frame_queue_push(struct frame_queue *queue, const struct frame *frame)
{
    size_t size = sizeof frame->header + frame->header.size;
    char *room = make_room(queue, size);
    memcpy(room, &frame->header, sizeof frame->header);
    if (frame->header.size)
        memcpy(room + sizeof frame->header, frame->body, frame->header.size);
    queue->bytes.count += size;
}

static bool peek_header(const struct frame_queue *queue, struct frame_header *header)
{
    if (frame_queue_size(queue) < sizeof *header)
        return false;
    memcpy(header, queue->bytes.items + queue->start, sizeof *header);
    return true;
}

bool frame_queue_pop(struct frame_queue *queue, struct frame *frame)
{
    if (!peek_header(queue, &frame->header) ||
        frame_queue_size(queue) - sizeof frame->header < frame->header.size)
        return false;
    frame->body = queue->bytes.items + queue->start + sizeof frame->header;
    queue->start += sizeof frame->header + frame->header.size;
    return true;
}

void frame_queue_free(struct frame_queue *queue)
{
    free(queue->bytes.items);
    *queue = (struct frame_queue){0};
}

struct channel *channel_open(int descriptor)
{
    struct channel *channel = NEW(struct channel);
    channel->descriptor = descriptor;
    channel->largest_body = FRAME_MAX_BYTES;
    return channel;
}

void channel_close(struct channel *channel)
{
    if (!channel)
        return;
    close(channel->descriptor);
    frame_queue_free(&channel->input);
    frame_queue_free(&channel->output);
    free(channel);
}

void channel_send(struct channel *channel, const struct frame *frame)
{
    if (!channel->broken)
        frame_queue_push(&channel->output, frame);
}

void channel_send_json(struct channel *channel, enum frame_type type, json_t *value)
{
    char *text = allocated(json_dumps(value, JSON_COMPACT));
    channel_send(channel, &(struct frame){{.size = strlen(text), .type = type}, text});
    free(text);
    json_decref(value);
}

void channel_flush(struct channel *channel)
{
    struct frame_queue *output = &channel->output;
    if (!frame_queue_size(output))
        return;
    ssize_t sent = send(channel->descriptor, output->bytes.items + output->start,
                        frame_queue_size(output), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0)
        output->start += (size_t)sent;
    else if (errno != EAGAIN && errno != EINTR)
        output->start = output->bytes.count; /* the reading side notices the break */
}

void channel_watch(struct channel *channel, struct poller *poller)
{
    if (channel->broken)
        return;
    channel_flush(channel);
    short events = POLLIN | (frame_queue_size(&channel->output) ? POLLOUT : 0);
    poller_watch(poller, channel->descriptor, events, &channel->ready);
}

static void read_socket(struct channel *channel)
{
    ssize_t received =
        recv(channel->descriptor, make_room(&channel->input, READ_BYTES), READ_BYTES, MSG_DONTWAIT);
    if (received > 0)
        channel->input.bytes.count += (size_t)received;
    else if (received == 0 || (errno != EAGAIN && errno != EINTR))
        channel->broken = true;
    channel->ready = false;
}

bool channel_receive(struct channel *channel, struct frame *frame)
{
    if (channel->ready && !channel->broken)
        read_socket(channel);
    struct frame_header header;
    if (peek_header(&channel->input, &header) &&
        (header.size > channel->largest_body || header.type >= FRAME_TYPE_COUNT)) {
        channel->broken = true;
        return false;
    }
    return frame_queue_pop(&channel->input, frame);
}
