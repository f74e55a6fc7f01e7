/* Something to watch: an MPI program that goes wrong, or does not, in the way that is named.
 * Most ways need four ranks or more. Tests find a line by the word in brackets at its end.
 *
 * usage: mpi WAY [SECONDS]
 * Those that last do so for SECONDS, or until there is a file "stop". Rank 0 prints "running" once
 * all have started, and "done" at the end. */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum {
    ODD = 2, /* the rank that goes wrong */
    MEDIUM = 256 << 10,
    LARGE = 1 << 20,
    LARGEST = 8 << 20,
};

struct world {
    int rank;
    int size;
    int next;
    int previous;
    double seconds;
    double start;
    MPI_Comm other;
    char *out;
    char *in;
};

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool has_time_left(const struct world *world)
{
    return read_clock(CLOCK_MONOTONIC) - world->start < world->seconds && access("stop", F_OK) != 0;
}

static void compute(clockid_t clock, double seconds)
{
    for (double end = read_clock(clock) + seconds; read_clock(clock) < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

static void say(const struct world *world, const char *word)
{
    if (world->rank == 0 && puts(word) >= 0)
        fflush(stdout);
}

static void skipped_barrier(const struct world *world)
{
    if (world->rank != ODD)
        MPI_Barrier(WORLD);                                           /* [barrier] */
    MPI_Allreduce(world->out, world->in, 1, MPI_INT, MPI_SUM, WORLD); /* [after-barrier] */
}

static void early_finalize(const struct world *world)
{
    if (world->rank != ODD)
        MPI_Barrier(WORLD); /* [last-barrier] */
}

/* As the root of a small broadcast it would not wait. */
static void wrong_collective(const struct world *world)
{
    if (world->rank == ODD)
        MPI_Bcast(world->in, 1, MPI_INT, 0, WORLD); /* [odd-bcast] */
    else
        MPI_Allreduce(world->out, world->in, 1, MPI_INT, MPI_SUM, WORLD); /* [allreduce] */
}

/* Depending on where the ranks are, an MPI may get through with either of the two. */
static void wrong_root(const struct world *world)
{
    for (int root = ODD + 1; root >= ODD; root--)
        MPI_Bcast(world->in, LARGE, MPI_CHAR, world->rank == ODD ? root : 0, WORLD); /* [root] */
}

static void wrong_tag(const struct world *world)
{
    if (world->rank == 0)
        MPI_Send(world->out, LARGE, MPI_CHAR, 1, 7777, WORLD); /* [tag-send] */
    if (world->rank == 1)
        MPI_Recv(world->in, LARGE, MPI_CHAR, 0, 8888, WORLD, IGNORE); /* [tag-recv] */
}

static void wrong_communicator(const struct world *world)
{
    if (world->rank == 0)
        MPI_Send(world->out, LARGE, MPI_CHAR, 1, 5, world->other); /* [communicator-send] */
    if (world->rank == 1)
        MPI_Recv(world->in, LARGE, MPI_CHAR, 0, 5, WORLD, IGNORE); /* [communicator-recv] */
}

static void small_wrong_tag(const struct world *world)
{
    if (world->rank == 0)
        MPI_Send(world->out, 8, MPI_CHAR, 1, 7777, WORLD); /* [small-send] */
    if (world->rank == 1)
        MPI_Recv(world->in, 8, MPI_CHAR, 0, 8888, WORLD, IGNORE); /* [small-recv] */
}

static void missing_sender(const struct world *world)
{
    for (int i = 1; world->rank == 0 && i < world->size; i++)
        MPI_Recv(world->in, 8, MPI_CHAR, MPI_ANY_SOURCE, 9, WORLD, IGNORE); /* [any-source] */
    if (world->rank != 0 && world->rank != ODD)
        MPI_Send(world->out, 8, MPI_CHAR, 0, 9, WORLD);
}

/* Within a node Intel MPI buffers a message of any size, so the second send is synchronous. */
static void send_first(const struct world *world)
{
    for (int i = 0; i < 2; i++) {
        __typeof__(&MPI_Send) transmit = i ? MPI_Ssend : MPI_Send;
        transmit(world->out, LARGEST, MPI_CHAR, world->next, 3, WORLD); /* [send-first] */
    }
    for (int i = 0; i < 2; i++)
        MPI_Recv(world->in, LARGEST, MPI_CHAR, world->previous, 3, WORLD, IGNORE);
}

static void receive_first(const struct world *world)
{
    MPI_Recv(world->in, 8, MPI_CHAR, world->next, 6, WORLD, IGNORE); /* [receive-first] */
    MPI_Send(world->out, 8, MPI_CHAR, world->previous, 6, WORLD);
}

static void missed_fence(const struct world *world)
{
    MPI_Win window;
    MPI_Win_create(world->in, 64, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(world->out, 8, MPI_CHAR, world->next, 0, 8, MPI_CHAR, window);
    if (world->rank != ODD)
        MPI_Win_fence(0, window); /* [fence] */
    MPI_Barrier(WORLD);           /* [after-fence] */
    MPI_Win_free(&window);
}

/* An MPI may put off taking a lock until the first access is flushed. */
static void lock_window(const struct world *world, MPI_Win window)
{
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(world->out, 8, MPI_CHAR, 0, 0, 8, MPI_CHAR, window);
    MPI_Win_flush(0, window);
}

static void held_lock(const struct world *world)
{
    MPI_Win window;
    MPI_Win_create(world->in, 64, 1, MPI_INFO_NULL, WORLD, &window);
    if (world->rank == ODD)
        lock_window(world, window);
    MPI_Barrier(WORLD);
    if (world->rank == 1)
        lock_window(world, window);
    MPI_Barrier(WORLD); /* [holding-lock] */
    if (world->rank == 1 || world->rank == ODD)
        MPI_Win_unlock(0, window);
    MPI_Win_free(&window);
}

static void fifo(const struct world *world)
{
    if (world->rank == ODD) {
        mkfifo("input.fifo", 0600);
        close(open("input.fifo", O_RDONLY)); /* [fifo] */
    }
    MPI_Barrier(WORLD);
}

static void killed(const struct world *world)
{
    if (world->rank == ODD && usleep(500000) == 0)
        raise(SIGKILL);
    MPI_Recv(world->in, 8, MPI_CHAR, ODD, 4, WORLD, IGNORE);
}

static void first_killed(const struct world *world)
{
    if (world->rank == 0 && usleep(500000) == 0)
        raise(SIGKILL);
    MPI_Recv(world->in, 8, MPI_CHAR, 0, 4, WORLD, IGNORE);
}

static void crash(const struct world *world)
{
    int *volatile nowhere = NULL;
    if (world->rank == ODD && usleep(500000) == 0)
        *nowhere = 1; /* [crash] NOLINT(clang-analyzer-core.NullDereference) */
    MPI_Barrier(WORLD);
}

/* Between `first` and the rank after it. The first says when to stop. */
static void bounce(const struct world *world, int first)
{
    for (int goes_on = 1; goes_on && (world->rank == first || world->rank == first + 1);) {
        goes_on = has_time_left(world);
        if (world->rank == first) {
            MPI_Send(&goes_on, 1, MPI_INT, first + 1, 5, WORLD);
            MPI_Recv(world->in, 1, MPI_INT, first + 1, 5, WORLD, IGNORE);
        } else {
            MPI_Recv(&goes_on, 1, MPI_INT, first, 5, WORLD, IGNORE);
            MPI_Send(world->out, 1, MPI_INT, first, 5, WORLD);
        }
        usleep(1000);
    }
}

static void heartbeat(const struct world *world)
{
    if (world->rank < 2)
        MPI_Recv(world->in, 8, MPI_CHAR, !world->rank, 2, WORLD, IGNORE); /* [each-other] */
    bounce(world, 2);
    if (world->rank == 2 && puts("the heartbeat has ended") >= 0)
        fflush(stdout);
}

static void run_ring(const struct world *world, double work_seconds)
{
    for (int goes_on = 1; goes_on;) {
        MPI_Request request;
        compute(CLOCK_THREAD_CPUTIME_ID, work_seconds);
        MPI_Irecv(world->in, MEDIUM, MPI_CHAR, world->previous, 1, WORLD, &request);
        MPI_Send(world->out, MEDIUM, MPI_CHAR, world->next, 1, WORLD);
        MPI_Wait(&request, IGNORE);
        int wish = has_time_left(world);
        MPI_Allreduce(&wish, &goes_on, 1, MPI_INT, MPI_MIN, WORLD);
    }
}

static void ring(const struct world *world)
{
    run_ring(world, 0);
}

static void balanced(const struct world *world)
{
    run_ring(world, 0.01);
}

static void straggler(const struct world *world)
{
    run_ring(world, world->rank == ODD ? 0.1 : 0.01);
}

static void busy_pair(const struct world *world)
{
    bounce(world, 0);
    MPI_Barrier(WORLD);
}

static void overlap(const struct world *world)
{
    MPI_Request request;
    MPI_Irecv(world->in, MEDIUM, MPI_CHAR, world->previous, 1, WORLD, &request);
    compute(CLOCK_MONOTONIC, world->seconds);
    MPI_Send(world->out, MEDIUM, MPI_CHAR, world->next, 1, WORLD);
    MPI_Wait(&request, IGNORE);
}

static void late_root(const struct world *world)
{
    if (world->rank == 0)
        compute(CLOCK_MONOTONIC, world->seconds);
    MPI_Bcast(world->in, LARGE, MPI_CHAR, 0, WORLD);
}

static const struct way {
    const char *name;
    void (*go)(const struct world *world);
} ways[] = {
    {"skipped-barrier", skipped_barrier},
    {"early-finalize", early_finalize},
    {"wrong-collective", wrong_collective},
    {"wrong-root", wrong_root},
    {"wrong-tag", wrong_tag},
    {"wrong-communicator", wrong_communicator},
    {"small-wrong-tag", small_wrong_tag},
    {"missing-sender", missing_sender},
    {"send-first", send_first},
    {"receive-first", receive_first},
    {"missed-fence", missed_fence},
    {"held-lock", held_lock},
    {"fifo", fifo},
    {"killed", killed},
    {"first-killed", first_killed},
    {"crash", crash},
    {"heartbeat", heartbeat},
    /* These are correct. */
    {"ring", ring},
    {"balanced", balanced},
    {"straggler", straggler},
    {"busy-pair", busy_pair},
    {"overlap", overlap},
    {"late-root", late_root},
};

static const struct way *find_way(const char *name)
{
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(ways[i].name, name) == 0)
            return &ways[i];
    return NULL;
}

int main(int count, char **words)
{
    const struct way *way = find_way(count > 1 ? words[1] : "");
    if (!way) {
        fputs("usage: mpi WAY [SECONDS]\n", stderr);
        return 2;
    }
    struct world world = {.seconds = count > 2 ? strtod(words[2], NULL) : 1e9,
                          .out = calloc(LARGEST, 1),
                          .in = calloc(LARGEST, 1)};
    MPI_Init(&count, &words);
    MPI_Comm_rank(WORLD, &world.rank);
    MPI_Comm_size(WORLD, &world.size);
    world.next = (world.rank + 1) % world.size;
    world.previous = (world.rank + world.size - 1) % world.size;
    MPI_Comm_dup(WORLD, &world.other);
    MPI_Barrier(WORLD);
    say(&world, "running");
    world.start = read_clock(CLOCK_MONOTONIC);
    way->go(&world);
    MPI_Finalize(); /* [finalize] */
    say(&world, "done");
    free(world.out);
    free(world.in);
    return 0;
}
