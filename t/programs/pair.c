/* Something to watch: two processes that go wrong, or do not, in one of the ways below.
 *
 * usage: pair PROVIDER WAY
 *
 * The parent is rank 0. It finds fi_fabric with dlsym, as programs do that load libfabric. */
#include "side.h"

#include <dlfcn.h>
#include <pthread.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_rma.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    LARGE = 1 << 20,
    MOST_POSTS = 600,
    THREADS = 20,
    ROUNDS = 25,
};

struct side {
    struct end end;
    struct end second;
    char *memory;
    struct fi_context2 contexts[MOST_POSTS];
    _Atomic int posted;
    _Atomic int ended;
};

static void progress(struct side *side)
{
    struct fi_cq_tagged_entry entry;
    ssize_t result = fi_cq_read(side->end.queue, &entry, 1);
    if (result == -FI_EAVAIL)
        result = fi_cq_readerr(side->end.queue, &(struct fi_cq_err_entry){0}, 0);
    if (side->second.queue)
        fi_cq_read(side->second.queue, &entry, 1);
    if (result == 1)
        side->ended++;
    else
        usleep(100);
}

static void await(struct side *side, int count)
{
    while (side->ended < count)
        progress(side);
}

static _Noreturn void poll_for_ever(struct side *side)
{
    for (;;)
        progress(side);
}

/* `call` may use `context`. */
#define POST(side, call)                                                                          \
    for (void *context = &(side)->contexts[(side)->posted++ % MOST_POSTS]; (call) == -FI_EAGAIN;) \
    progress(side)

static void receive(struct side *side, size_t size, uint64_t tag)
{
    POST(side,
         fi_trecv(side->end.endpoint, side->memory, size, NULL, side->end.peer, tag, 0, context));
}

static void transmit(struct side *side, size_t size, uint64_t tag)
{
    POST(side, fi_tsend(side->end.endpoint, side->memory + LARGE, size, NULL, side->end.peer, tag,
                        context));
}

static void greet(struct side *side)
{
    receive(side, 8, 1);
    transmit(side, 8, 1);
    await(side, side->posted);
}

static void wrong_tag(struct side *side)
{
    side->end.is_source ? transmit(side, LARGE, 7777) : receive(side, LARGE, 8888);
    poll_for_ever(side);
}

/* An earlier message of the same kind has been received, and must not hide the lost one. */
static void small_wrong_tag(struct side *side)
{
    side->end.is_source ? transmit(side, 8, 1) : receive(side, 8, 2);
    poll_for_ever(side);
}

static void wrong_endpoint(struct side *side)
{
    side->second = side->end;
    end_open(&side->second, end_hints(side->end.info->fabric_attr->prov_name, FI_TAGGED), fi_fabric,
             0);
    if (side->end.is_source)
        POST(side,
             fi_tsend(side->end.endpoint, side->memory, LARGE, NULL, side->end.peer, 5, context));
    else
        POST(side, fi_trecv(side->second.endpoint, side->memory, LARGE, NULL, FI_ADDR_UNSPEC, 5, 0,
                            context));
    poll_for_ever(side);
}

static void facing(struct side *side)
{
    transmit(side, LARGE, 3);
    for (;;)
        fi_cq_read(side->end.queue, NULL, 0);
}

static void testing(struct side *side)
{
    receive(side, 8, 3);
    for (;; usleep(2000))
        progress(side);
}

static void computing(struct side *side)
{
    side->end.is_source ? (void)sleep(2) : receive(side, 8, 4);
    if (side->end.is_source)
        transmit(side, 8, 4);
    await(side, side->posted);
}

static void straggler(struct side *side)
{
    for (int round = 0; round < 12; round++) {
        usleep(side->end.is_source ? 10000 : 100000);
        greet(side);
    }
}

static void by_version(struct side *side)
{
    greet(side);
}

static void killed(struct side *side)
{
    if (!side->end.is_source) {
        usleep(200000);
        raise(SIGKILL);
    }
    receive(side, 8, 4);
    poll_for_ever(side);
}

static void wait_in_handler(int number)
{
    (void)number;
    for (;;)
        pause();
}

/* The provider reads the message, from a page that it may not. */
static void stuck(struct side *side)
{
    signal(SIGSEGV, wait_in_handler);
    mprotect(side->memory + LARGE, LARGE, PROT_NONE);
    side->end.is_source ? transmit(side, 8, 4) : receive(side, 8, 4);
    poll_for_ever(side);
}

static void probing(struct side *side)
{
    for (; !side->end.is_source; await(side, side->posted))
        POST(side, fi_trecvmsg(side->end.endpoint,
                               &(struct fi_msg_tagged){
                                   .addr = FI_ADDR_UNSPEC, .tag = 6, .context = context},
                               FI_PEEK | FI_COMPLETION));
    poll_for_ever(side);
}

static void crowded(struct side *side)
{
    for (int tag = 100; !side->end.is_source && tag < 500; tag++)
        receive(side, 8, tag);
    poll_for_ever(side);
}

static void suppressed(struct side *side)
{
    receive(side, 8, 9);
    poll_for_ever(side);
}

static void *receive_many(void *side)
{
    for (int round = 0; round < ROUNDS; round++)
        ((struct side *)side)->end.is_source ? transmit(side, 8, 2) : receive(side, 8, 2);
    await(side, 2 + THREADS * ROUNDS);
    return NULL;
}

static void threads(struct side *side)
{
    pthread_t all[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&all[i], NULL, receive_many, side);
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
}

/* Rank 1 stops calling, so rank 0 is left with one of each; and with a receive that it cancels. */
static void one_sided(struct side *side)
{
    struct fid_mr *region = NULL;
    struct fid_ep *endpoint = side->end.endpoint;
    CHECK(fi_mr_reg(side->end.domain, side->memory, LARGE, FI_REMOTE_READ | FI_REMOTE_WRITE, 0, 1,
                    0, &region, NULL));
    uint64_t remote[] = {
        side->end.info->domain_attr->mr_mode & FI_MR_VIRT_ADDR ? (uintptr_t)side->memory : 0,
        fi_mr_key(region)};
    end_exchange(&side->end, remote, sizeof remote);
    while (!side->end.is_source)
        pause();
    receive(side, 8, 9);
    fi_cancel(&endpoint->fid, &side->contexts[side->posted - 1]);
    POST(side,
         fi_read(endpoint, side->memory, 64, NULL, side->end.peer, remote[0], remote[1], context));
    POST(side, fi_write(endpoint, side->memory + LARGE, LARGE, NULL, side->end.peer, remote[0],
                        remote[1], context));
    POST(side, fi_fetch_atomic(endpoint, side->memory + LARGE, 2, NULL, side->memory + 64, NULL,
                               side->end.peer, remote[0], remote[1], FI_UINT64, FI_SUM, context));
    poll_for_ever(side);
}

static const struct way {
    const char *name;
    void (*go)(struct side *side);
    uint64_t capabilities;
} ways[] = {
    {"healthy", greet, 0},
    {"wrong-tag", wrong_tag, 0},
    {"small-wrong-tag", small_wrong_tag, 0},
    {"facing", facing, 0},
    {"computing", computing, 0},
    {"wrong-endpoint", wrong_endpoint, 0},
    {"killed", killed, 0},
    {"stuck", stuck, 0},
    {"probing", probing, 0},
    {"crowded", crowded, 0},
    {"threads", threads, 0},
    {"suppressed", suppressed, 0},
    {"one-sided", one_sided, FI_RMA | FI_ATOMIC},
    {"testing", testing, 0},
    {"straggler", straggler, 0},
    {"by-version", by_version, 0},
    {NULL, NULL, 0},
};

int main(int count, char **words)
{
    const struct way *way = ways;
    while (count == 3 && way->name && strcmp(way->name, words[2]) != 0)
        way++;
    /* Whatever is preloaded, the next after this program is the first library that has it. */
    if (count != 3 || !way->name ||
        dlsym(RTLD_NEXT, "fi_fabric") != dlsym(RTLD_DEFAULT, "fi_fabric"))
        return 2;
    struct side side = {end_fork(), .memory = mmap(NULL, 2 * (size_t)LARGE, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)};
    strcpy(side.memory + LARGE, "SECRET!"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    setenv("PMI_RANK", side.end.is_source ? "0" : "1", true);
    struct fi_info *hints = end_hints(words[1], FI_TAGGED | FI_DIRECTED_RECV | way->capabilities);
    hints->domain_attr->threading = FI_THREAD_SAFE;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = way->capabilities ? 0 : FI_ORDER_SAS;
    void *library = dlopen("libfabric.so.1", RTLD_NOW);
    fabric_opener *looked_up =
        (fabric_opener *)(way->go == by_version ? dlvsym(library, "fi_fabric", "FABRIC_1.1")
                                                : dlsym(library, "fi_fabric"));
    end_open(&side.end, hints, side.end.is_source ? looked_up : fi_fabric,
             way->go == suppressed ? FI_SELECTIVE_COMPLETION : 0);
    if (way->go != suppressed)
        greet(&side);
    way->go(&side);
    end_exchange(&side.end, &(char){0}, 1);
    CHECK(fi_close(&side.end.endpoint->fid));
    wait(NULL);
    return 0;
}
