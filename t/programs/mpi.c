/* Something to watch: an MPI program that goes wrong, or does not, in the way that is named.
 *
 * usage: mpi healthy|wrong-tag|wrong-communicator|facing|killed|ring|bounce */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGE = 1 << 20
};

struct world {
    int rank;
    int size;
    char *memory;
};

static void transmit(const struct world *world, int to, int size, int tag)
{
    MPI_Send(world->memory, size, MPI_CHAR, to, tag, MPI_COMM_WORLD);
}

static void receive(const struct world *world, int from, int size, int tag)
{
    MPI_Recv(world->memory, size, MPI_CHAR, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Until it is ended from outside, or its link is cut. */
static void bounce(const struct world *world)
{
    for (int round = 0; world->rank < 2; round++) {
        world->rank ? receive(world, 0, 8, 5) : transmit(world, 1, 8, 5);
        world->rank ? transmit(world, 0, 8, 5) : receive(world, 1, 8, 5);
        if (round == 0 && world->rank == 0 && puts("bouncing") >= 0)
            fflush(stdout);
        usleep(1000);
    }
}

static void go(const struct world *world, const char *way)
{
    MPI_Comm other;
    MPI_Comm_dup(MPI_COMM_WORLD, &other);
    int rank = world->rank;
    if (strcmp(way, "wrong-tag") == 0 && rank < 2)
        rank ? receive(world, 0, LARGE, 8888) : transmit(world, 1, LARGE, 7777);
    if (strcmp(way, "wrong-communicator") == 0 && rank < 2)
        rank ? receive(world, 0, 8, 5) : (void)MPI_Send(world->memory, 8, MPI_CHAR, 1, 5, other);
    if (strcmp(way, "facing") == 0 && rank < 2)
        transmit(world, !rank, LARGE, 3);
    if (strcmp(way, "killed") == 0 && rank == 0 && usleep(500000) == 0)
        raise(SIGKILL);
    if (strcmp(way, "killed") == 0)
        receive(world, 0, 8, 4);
    if (strcmp(way, "ring") == 0)
        receive(world, (rank + 1) % world->size, 8, 6);
    if (strcmp(way, "bounce") == 0)
        bounce(world);
    if (strcmp(way, "healthy") == 0) {
        sleep(rank == 0 ? 3 : 0);
        MPI_Bcast(world->memory, LARGE, MPI_CHAR, 0, MPI_COMM_WORLD);
    }
}

int main(int count, char **words)
{
    struct world world = {.memory = calloc(LARGE, 1)};
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    MPI_Barrier(MPI_COMM_WORLD);
    go(&world, count > 1 ? words[1] : "");
    MPI_Finalize();
    free(world.memory);
    return 0;
}
