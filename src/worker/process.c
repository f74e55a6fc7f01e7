#include "process.h"

#include "backoff.h"
#include "completion/method.h"
#include "crash.h"
#include "endpoint/endpoint.h"
#include "endpoint/extension.h"
#include "fabdiag/util/proc.h"
#include "forking.h"
#include "lifecycle.h"
#include "operation/atomic.h"
#include "operation/posting.h"
#include "traffic/traffic.h"

#include <errno.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    QUIET_PASSES_FOR_SYNC = 16,
    MOST_PASSES_FOR_SYNC = 1000,
    /* Providers move large messages in many turns, none of which shows as a completion. */
    BULK_BYTES = 256 * 1024,
};

/* A system call takes as long as a small message, so traffic looks for commands only this often. */
#define TRAFFIC_POLL_PERIOD_NS (200 * MICROSECOND)

static bool drive(struct rank *rank)
{
    bool busy = rank->endpoint && completion_poll(rank, rank->recorder);
    busy |= posting_retry(rank);
    return traffic_advance(rank) || busy;
}

static void set_peer(struct rank *rank, const struct command *command)
{
    struct trouble trouble = {0};
    endpoint_set_peer(rank, &command->peer, &trouble);
    report_done(rank, command->ticket, &trouble);
}

static void synchronise(struct rank *rank, const struct command *command)
{
    for (int pass = 0, quiet = 0; pass < MOST_PASSES_FOR_SYNC && quiet < QUIET_PASSES_FOR_SYNC;
         pass++) {
        bool busy = rank->endpoint && completion_poll(rank, rank->recorder);
        quiet = posting_retry(rank) || busy ? 0 : quiet + 1;
    }
    report_answer(rank, command->ticket, (struct answer){.is_sync = true}, NULL);
}

static void set_paused(struct rank *rank, const struct command *command)
{
    rank->transmit_paused = command->pause.transmit;
    rank->receive_paused = command->pause.receive;
    rank->page->is_paused = rank_is_paused(rank);
    report_done(rank, command->ticket, NULL);
}

static void pin(struct rank *rank, const struct command *command)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(command->cpu, &cpus);
    /* A refusal only leaves it where the scheduler wants it. */
    report_answer(rank, command->ticket,
                  (struct answer){.status = sched_setaffinity(0, sizeof cpus, &cpus) ? errno : 0},
                  NULL);
}

static void set_if_known(json_t *results, const char *name, int64_t value)
{
    if (value >= 0)
        json_set_integer(results, name, value);
}

/* What malloc has handed out, less the operations that fabdiag keeps for good. Unlike the resident
 * size, it shows a leak that is never touched, and not a pool that is only now being touched. */
static int64_t provider_heap_bytes(const struct process *process)
{
#if defined(__GLIBC__) && __GLIBC_PREREQ(2, 33) && !defined(__SANITIZE_ADDRESS__)
    struct mallinfo2 heap = mallinfo2();
    size_t used = heap.uordblks + heap.hblkhd;
    for (const struct rank *rank = process->ranks; rank < process->ranks + process->rank_count;
         rank++)
        used -= operation_pool_bytes(rank) + rank->numbered.capacity * sizeof *rank->numbered.items;
    return (int64_t)used;
#else
    (void)process;
    return -1;
#endif
}

static void sample(struct rank *rank, const struct command *command)
{
    /* What fabdiag itself holds on to must not look like the provider's leak. */
    operation_buffers_flush(rank);
    malloc_trim(0);
    json_t *results = page_counters(rank->page, command->sampled_peer);
    /* A provider with an extension has registered memory by now, so 0 means that its driver keeps
     * no account. */
    int64_t pinned = proc_own_status("VmPin");
    set_if_known(results, "pinned", pinned || !rank->provider.extension ? pinned : -1);
    set_if_known(results, "rss", proc_own_status("VmRSS"));
    set_if_known(results, "heap", provider_heap_bytes(rank->process));
    set_if_known(results, "threads", proc_own_status("Threads"));
    set_if_known(results, "files", proc_open_files());
    set_if_known(results, "mappings", proc_mappings());
    report_answer(rank, command->ticket, (struct answer){0}, results);
}

typedef void command_handler(struct rank *rank, const struct command *command);

static command_handler *handler_of(const struct rank *rank, enum command_kind kind)
{
    switch (kind) {
    case COMMAND_OPEN:
        return lifecycle_open;
    case COMMAND_PEER:
        return set_peer;
    case COMMAND_POST:
        return posting_start;
    case COMMAND_CANCEL:
        return posting_cancel;
    case COMMAND_BLOCK:
        return rank->completion->block;
    case COMMAND_SYNC:
        return synchronise;
    case COMMAND_PAUSE:
        return set_paused;
    case COMMAND_CLOSE:
        return lifecycle_close;
    case COMMAND_FINISH:
        return lifecycle_finish;
    case COMMAND_ALLOC:
        return buffer_allocate;
    case COMMAND_FREE:
        return buffer_free;
    case COMMAND_REMAP:
        return buffer_remap;
    case COMMAND_REGISTER:
        return buffer_register;
    case COMMAND_DEREGISTER:
        return buffer_deregister;
    case COMMAND_ATOMIC_LIMIT:
        return atomic_answer_limit;
    case COMMAND_INSPECT:
    case COMMAND_DUMP:
        return buffer_inspect;
    case COMMAND_SAMPLE:
        return sample;
    case COMMAND_TUNE:
        return extension_tune;
    case COMMAND_FLUSH:
        return extension_flush;
    case COMMAND_PIN:
        return pin;
    case COMMAND_FORK:
        return forking_run;
    case COMMAND_TRAFFIC:
        return traffic_start;
    case COMMAND_END_TRAFFIC:
    case COMMAND_STOP_TRAFFIC:
        return traffic_stop;
    }
    abort();
}

static bool obey_commands(struct process *process)
{
    bool any = false;
    struct frame frame;
    struct command command;
    while (channel_receive(process->channel, &frame) &&
           frame_read(&frame, &command, sizeof command)) {
        struct rank *rank = &process->ranks[command.rank - process->ranks->number];
        for (int64_t start = clock_now_ns(); clock_now_ns() - start < command.jitter_ns;)
            drive(rank);
        /* Providers fill their pools at the first message, so all of set-up has the allowance. */
        rank->is_setting_up = !command.line;
        rank->recorder->allowance_ns = command.line ? 0 : rank->settings.setup_allowance_ns;
        handler_of(rank, command.kind)(rank, &command);
        any = true;
    }
    return any;
}

/* Where hundreds of ranks share a few CPUs, those that poll while they wait for the others to start
 * or end would starve them. */
static int64_t longest_nap_ns(const struct process *process)
{
    int64_t longest = 16 * MILLISECOND;
    uint64_t bytes = 0;
    for (const struct rank *rank = process->ranks; rank < process->ranks + process->rank_count;
         rank++) {
        bytes += page_load(&rank->page->bytes_outstanding);
        if (rank->endpoint && !rank->is_setting_up && !rank_is_paused(rank))
            longest = MILLISECOND;
    }
    return bytes < BULK_BYTES ? longest : MILLISECOND / 2;
}

static _Noreturn void serve(struct process *process)
{
    struct backoff backoff = {0};
    int64_t polled_ns = 0;
    while (!process->channel->broken) {
        bool busy = obey_commands(process);
        bool has_traffic = false;
        for (struct rank *rank = process->ranks; rank < process->ranks + process->rank_count;
             rank++) {
            busy |= drive(rank);
            has_traffic |= traffic_is_running(rank);
        }
        int64_t nap_ns = backoff_next(&backoff, busy, has_traffic ? TRAFFIC_SPIN_NS : BRIEF_SPIN_NS,
                                      longest_nap_ns(process));
        if (has_traffic && !nap_ns && clock_now_ns() - polled_ns < TRAFFIC_POLL_PERIOD_NS)
            continue;
        struct timespec nap = clock_timespec(nap_ns);
        struct pollfd commands = {.fd = process->channel->descriptor, .events = POLLIN};
        process->channel->ready = ppoll(&commands, 1, &nap, NULL) > 0;
        polled_ns = clock_now_ns();
    }
    _exit(EXIT_SUCCESS);
}

void process_run(const int descriptors[CHILD_DESCRIPTOR_COUNT], int first_rank, int rank_count)
{
    crash_start_reporting(descriptors[CHILD_BACKTRACE]);
    struct page *pages = mmap(NULL, rank_count * sizeof *pages, PROT_READ | PROT_WRITE, MAP_SHARED,
                              descriptors[CHILD_PAGES], 0);
    if (pages == MAP_FAILED) {
        perror("fabdiag-worker: cannot map the shared page");
        _exit(EXIT_FAILURE);
    }
    close(descriptors[CHILD_PAGES]);
    struct process process = {.channel = channel_open(descriptors[CHILD_CHANNEL]),
                              .send_lock = PTHREAD_MUTEX_INITIALIZER,
                              .ranks = allocate(rank_count, sizeof(struct rank)),
                              .rank_count = rank_count};
    for (int i = 0; i < rank_count; i++) {
        process.ranks[i] = (struct rank){.number = first_rank + i,
                                         .process = &process,
                                         .page = &pages[i],
                                         .recorder = pages[i].threads,
                                         .lock = PTHREAD_MUTEX_INITIALIZER};
        pages[i].threads[0].thread_id = getpid();
    }
    serve(&process);
}
