/* Plays all tasks but the first of a large job, so that a real coordinator can be measured.
 *
 * Usage: crowd TASKS TASKS_PER_NODE PROVIDER COMMAND...
 *
 * It starts COMMAND as task 0, under the PMI2 double, and connects as its children. Every group
 * passes at once, with the same figures, so what is measured is the coordinator alone. */
#include "fabdiag/protocol/frame.h"
#include "fabdiag/protocol/sample.h"
#include "fabdiag/util/clock.h"
#include "fabdiag/util/file.h"
#include "fabdiag/util/sockets.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FANOUT = 16,
    MOST_ROWS = 4096, /* the default of view.ranks */
};

struct crowd {
    uint32_t tasks;
    uint32_t per_node;
    const char *provider;
    struct channel *channels[FANOUT];
    char *rows[FANOUT]; /* of each child's sample */
    uint32_t ranks[FANOUT];
    uint64_t polls;
};

static struct phrase await_value(const char *key)
{
    struct bytes text = {0};
    struct error error;
    while (!file_read(phrase("%s/%s", getenv("DOUBLE_PMI_FOLDER"), key).text, 256, &text, &error) ||
           !strchr(text.data, '\n')) {
        free(text.data);
        text.data = NULL;
        clock_sleep(MILLISECOND);
    }
    struct phrase value = phrase("%.*s", (int)strcspn(text.data, "@\n"), text.data);
    free(text.data);
    return value;
}

/* Frees the text. */
static void say(struct channel *channel, enum frame_type type, struct frame_address address,
                char *text)
{
    address.to_task = 0;
    channel_send(channel, &(struct frame){{strlen(text), type, address}, text});
    free(text);
}

static uint32_t branch_of(uint32_t task)
{
    while (task > FANOUT)
        task = (task - 1) / FANOUT;
    return task - 1;
}

static void join(struct crowd *crowd)
{
    struct phrase token = await_value("fabdiag-token");
    json_t *rows[FANOUT];
    for (uint32_t child = 0; child < FANOUT; child++) {
        struct error error;
        crowd->channels[child] =
            channel_open(socket_connect(await_value("fabdiag-address-0").text, SECOND, &error));
        channel_send_json(
            crowd->channels[child], FRAME_JOIN,
            json_pack("{sssssi}", "token", token.text, "build", BUILD_IDENTITY, "task", child + 1));
        rows[child] = json_array();
    }
    for (uint32_t task = 1; task < crowd->tasks; task++) {
        struct phrase host =
            task < crowd->per_node ? host_name() : phrase("n%u", task / crowd->per_node);
        say(crowd->channels[branch_of(task)], FRAME_HELLO,
            (struct frame_address){.from_task = task}, text_format("{\"host\":\"%s\"}", host.text));
        json_t *row = row_create();
        for (int field = 0; field < ROW_LINKS; field++)
            row_set(row, field, json_integer(task));
        row_set(row, ROW_HOST, json_string(host.text));
        row_set(row, ROW_STATE, json_string("running"));
        if (crowd->ranks[branch_of(task)]++ < MOST_ROWS)
            json_array_append(rows[branch_of(task)], row);
        json_decref(row);
    }
    for (uint32_t child = 0; child < FANOUT; child++) {
        crowd->rows[child] = json_dumps(rows[child], JSON_COMPACT);
        json_decref(rows[child]);
    }
}

static void answer(struct crowd *crowd, uint32_t child, const struct frame *frame)
{
    struct channel *channel = crowd->channels[child];
    struct frame_address address = frame->header.address;
    address.from_task = address.to_task == TO_ALL_TASKS ? child + 1 : address.to_task;
    int32_t question = 0;
    if (frame->header.type == FRAME_BEAT) {
        channel_send(channel, frame);
    } else if (frame->header.type == FRAME_ORDER) {
        say(channel, FRAME_OUTCOME, address,
            text_copy("{\"verdict\":\"pass\",\"message\":\"\",\"observed\":{},\"measures\":{"
                      "\"contact\":{\"p50_us\":2.0},"
                      "\"forward\":{\"bytes_per_s\":1e10},\"backward\":{\"bytes_per_s\":1e10}}}"));
    } else if (frame->header.type == FRAME_INQUIRY &&
               frame_read(frame, &question, sizeof question)) {
        say(channel, FRAME_REPLY, address,
            question ? text_copy("{}")
                     : text_format("{\"domains\":{\"%s\":{\"lo\":true}}}", crowd->provider));
    } else if (frame->header.type == FRAME_POLL) {
        json_t *poll = frame_json(frame, 0);
        say(channel, FRAME_SAMPLE, address,
            text_format(
                "{\"round\":%d,\"sample\":{\"totals\":{\"ranks\":%u},\"cases\":{},\"ranks\":%s}}",
                (int)json_get_integer(poll, "round"), crowd->ranks[child], crowd->rows[child]));
        crowd->polls += child == 0;
        json_decref(poll);
    } else if (frame->header.type == FRAME_STOP) {
        channel->broken = true;
    }
}

static void serve(struct crowd *crowd)
{
    struct poller poller = {0};
    while (!crowd->channels[0]->broken) {
        for (uint32_t child = 0; child < FANOUT; child++)
            channel_watch(crowd->channels[child], &poller);
        poller_wait(&poller);
        for (uint32_t child = 0; child < FANOUT; child++)
            for (struct frame frame; channel_receive(crowd->channels[child], &frame);)
                answer(crowd, child, &frame);
    }
    for (uint32_t child = 0; child < FANOUT; child++) {
        channel_close(crowd->channels[child]);
        free(crowd->rows[child]);
    }
    poller_free(&poller);
}

int main(int count, char **words)
{
    if (count < 5 || strtol(words[1], NULL, 10) <= FANOUT || strtol(words[2], NULL, 10) < 1) {
        fputs("usage: crowd TASKS TASKS_PER_NODE PROVIDER COMMAND...; with more than 16 tasks\n",
              stderr);
        return 2;
    }
    struct crowd crowd = {(uint32_t)strtol(words[1], NULL, 10),
                          (uint32_t)strtol(words[2], NULL, 10), .provider = words[3]};
    int64_t start = clock_now_ns();
    setenv("PMI_SIZE", words[1], true);
    setenv("DOUBLE_PMI_NO_FENCE", "1", true);
    pid_t coordinator = fork();
    if (coordinator == 0) {
        execvp(words[4], words + 4);
        _exit(127);
    }
    join(&crowd);
    serve(&crowd);
    int status = 0;
    struct rusage usage = {0};
    wait4(coordinator, &status, 0, &usage);
    fprintf(stderr, "%.2f s, of which CPU %.2f s; %ld MiB; %d samples\n",
            (double)(clock_now_ns() - start) / SECOND,
            (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
            usage.ru_maxrss / 1024, (int)crowd.polls);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
