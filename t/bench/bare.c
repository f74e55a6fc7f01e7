/* The least that a program can do to measure a provider: the limit for fabdiag's own loops.
 *
 * usage: bare PROVIDER latency|stream SIZE COUNT
 *
 * Two processes on loopback, pinned to the first two CPUs. `latency` prints half the mean round
 * trip in microseconds, and `stream` messages a second, over a ring of 16 buffers on each side. */
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_tagged.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    WINDOW = 16,
    WARM_UP = 100,
    TAG = 1,
};

struct side {
    bool is_source;
    int socket;
    struct fid_ep *endpoint;
    struct fid_cq *queue;
    fi_addr_t peer;
    size_t size;
    bool injects;
    char *ring;
    struct fi_context2 contexts[2][WINDOW];
    long completed[2]; /* receives, then sends */
};

static void check(ssize_t result, const char *call)
{
    if (result >= 0)
        return;
    fprintf(stderr, "bare: %s: %s\n", call, fi_strerror((int)-result));
    _exit(EXIT_FAILURE);
}

#define CHECK(call) check(call, #call)

static void pin(int index)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus) && seen++ != index)
            CPU_CLR(cpu, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
}

static struct fi_info *find(const char *provider)
{
    struct fi_info *hints = fi_allocinfo();
    struct fi_info *info = NULL;
    bool is_local = strcmp(provider, "shm") == 0;
    hints->caps = FI_TAGGED;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
    hints->fabric_attr->prov_name = strdup(provider);
    CHECK(fi_getinfo(FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION), is_local ? NULL : "127.0.0.1",
                     NULL, is_local ? 0 : FI_SOURCE, hints, &info));
    fi_freeinfo(hints);
    return info;
}

static void exchange(const struct side *side, void *bytes, size_t size)
{
    if (write(side->socket, bytes, size) != (ssize_t)size ||
        recv(side->socket, bytes, size, MSG_WAITALL) != (ssize_t)size)
        check(-FI_EIO, "the other process");
}

static void open_endpoint(struct side *side, struct fi_info *info)
{
    struct fid_fabric *fabric = NULL;
    struct fid_domain *domain = NULL;
    struct fid_av *addresses = NULL;
    char name[256] = "";
    CHECK(fi_fabric(info->fabric_attr, &fabric, NULL));
    CHECK(fi_domain(fabric, info, &domain, NULL));
    CHECK(fi_cq_open(domain, &(struct fi_cq_attr){.format = FI_CQ_FORMAT_TAGGED}, &side->queue,
                     NULL));
    CHECK(fi_av_open(domain, &(struct fi_av_attr){.type = FI_AV_TABLE}, &addresses, NULL));
    CHECK(fi_endpoint(domain, info, &side->endpoint, NULL));
    CHECK(fi_ep_bind(side->endpoint, &addresses->fid, 0));
    CHECK(fi_ep_bind(side->endpoint, &side->queue->fid, FI_TRANSMIT | FI_RECV));
    CHECK(fi_enable(side->endpoint));
    CHECK(fi_getname(&side->endpoint->fid, name, &(size_t){sizeof name}));
    exchange(side, name, sizeof name);
    CHECK(fi_av_insert(addresses, name, 1, &side->peer, 0, NULL));
    side->injects = side->size <= info->tx_attr->inject_size;
}

static void progress(struct side *side)
{
    struct fi_cq_tagged_entry entries[WINDOW];
    ssize_t count = fi_cq_read(side->queue, entries, WINDOW);
    check(count == -FI_EAGAIN ? 0 : count, "fi_cq_read");
    for (ssize_t i = 0; i < count; i++)
        side->completed[(entries[i].flags & FI_SEND) != 0]++;
}

static void post(struct side *side, bool sends, bool injects, size_t slot)
{
    char *buffer = side->ring + slot * side->size;
    void *context = &side->contexts[sends][slot];
    for (;; progress(side)) {
        ssize_t result = !sends ? fi_trecv(side->endpoint, buffer, side->size, NULL, FI_ADDR_UNSPEC,
                                           TAG, 0, context)
                         : injects ? fi_tinject(side->endpoint, buffer, side->size, side->peer, TAG)
                                   : fi_tsend(side->endpoint, buffer, side->size, NULL, side->peer,
                                              TAG, context);
        if (result != -FI_EAGAIN) {
            check(result, "posting");
            return;
        }
    }
}

static void await(struct side *side, bool sends, long count)
{
    while (side->completed[sends] < count)
        progress(side);
}

/* The next receive is posted while the message is in flight. */
static void bounce(struct side *side, long rounds)
{
    side->completed[0] = side->completed[1] = 0;
    post(side, false, false, 0);
    for (long round = 0; round < rounds; round++) {
        await(side, false, round + !side->is_source);
        post(side, true, side->injects, 2);
        if (round + 1 < rounds)
            post(side, false, false, (round + 1) % 2);
        await(side, true, side->injects ? 0 : round + 1);
    }
    await(side, false, rounds);
}

/* It ends with the receiver's word that all has arrived. */
static void stream(struct side *side, long count)
{
    bool sends = side->is_source;
    side->completed[0] = side->completed[1] = 0;
    for (long posted = 0; posted < count; posted++) {
        await(side, sends, posted - WINDOW + 1);
        post(side, sends, false, posted % WINDOW);
    }
    await(side, sends, count);
    post(side, !sends, false, 0);
    await(side, !sends, 1);
}

static double now_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int count, char **words)
{
    int sockets[2];
    if (count != 5 || socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0) {
        fputs("usage: bare PROVIDER latency|stream SIZE COUNT\n", stderr);
        return 2;
    }
    pid_t child = fork();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct side side = {child != 0, sockets[child != 0], .size = strtoul(words[3], NULL, 10)};
    close(sockets[child == 0]);
    side.ring = mmap(NULL, WINDOW * side.size + 1, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(side.ring, 1, WINDOW * side.size);
    open_endpoint(&side, find(words[1]));
    pin(!side.is_source);

    bool is_latency = strcmp(words[2], "latency") == 0;
    long rounds = strtol(words[4], NULL, 10);
    (is_latency ? bounce : stream)(&side, WARM_UP);
    double start = now_s();
    (is_latency ? bounce : stream)(&side, rounds);
    double seconds = now_s() - start;
    exchange(&side, &(char){0}, 1);
    CHECK(fi_close(&side.endpoint->fid));
    if (side.is_source && waitpid(child, NULL, 0) == child)
        printf("%g\n", is_latency ? seconds / (double)rounds / 2 * 1e6 : (double)rounds / seconds);
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}
