/* The broken provider: the base, on a machine with the fault that BROKEN_FAULT names. */
#include "../wrap/endpoint.h"
#include "../wrap/hooks.h"
#include "../wrap/operation.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int crash(void)
{
    return raise(SIGSEGV);
}

/* The link is dead for every process once this file exists. */
static const char *marker(void)
{
    return getenv("BROKEN_MARKER");
}

/* Set-up sends one message to each peer. */
static ssize_t die_after_greetings(struct operation *operation)
{
    if (operation->call.direction == FI_RECV)
        return operation_forward(operation);
    uint64_t *greeted = operation->endpoint->state;
    uint64_t peer = UINT64_C(1) << operation->call.peer % 64;
    if (*greeted & peer)
        close(open(marker(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    if (access(marker(), F_OK) == 0)
        return 0;
    ssize_t status = operation_forward(operation);
    *greeted |= status == 0 ? peer : 0;
    return status;
}

/* As when the two ends of a link disagree about its MTU. */
static ssize_t lose_large_messages(struct operation *operation)
{
    size_t size = 0;
    for (size_t i = 0; i < operation->call.iov_count; i++)
        size += operation->call.iov[i].iov_len;
    bool is_lost = operation->call.direction != FI_RECV && size > 600;
    return is_lost ? 0 : operation_forward(operation);
}

static void take_other_table(struct endpoint *endpoint)
{
    static struct fi_ops_cq other;
    other = queue_functions;
    if (endpoint->receive_queue)
        endpoint->receive_queue->object.face.cq.ops = &other;
}

static int take_other_table_when_enabled(struct endpoint *endpoint)
{
    take_other_table(endpoint);
    return 0;
}

static const struct hooks *choose_hooks(void)
{
    static const struct hooks crashing = {.admit_domain = crash};
    static const struct hooks dying = {.endpoint_state_size = sizeof(uint64_t),
                                       .post = die_after_greetings};
    static const struct hooks narrow = {.post = lose_large_messages};
    static const struct hooks binding = {.queue_bound = take_other_table};
    static const struct hooks enabling = {.endpoint_enabled = take_other_table_when_enabled};
    const char *fault = getenv("BROKEN_FAULT");
    if (fault && strcmp(fault, "crash") == 0)
        return &crashing;
    if (fault && strcmp(fault, "mtu") == 0)
        return &narrow;
    if (fault && strcmp(fault, "bind") == 0)
        return &binding;
    if (fault && strcmp(fault, "enable") == 0)
        return &enabling;
    if (fault && strcmp(fault, "link") == 0 && marker())
        return &dying;
    fprintf(stderr, "broken: set BROKEN_FAULT to 'crash', 'mtu', 'bind' or 'enable', or to 'link' "
                    "with a BROKEN_MARKER\n");
    return NULL;
}

const struct wrapper wrapper = {"broken", "BROKEN_BASE", choose_hooks};
