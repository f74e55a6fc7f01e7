/* mpi_call.h - what a rank's MPI calls and its counts of messages show. */
#ifndef FABDIAG_WATCH_ANALYSIS_MPI_CALL_H
#define FABDIAG_WATCH_ANALYSIS_MPI_CALL_H

#include "fabdiag/protocol/watch_page.h"
#include "fabdiag/util/memory.h"

/* In place of a rank or a tag. */
enum {
    MPI_ARGUMENT_NONE = -1, /* the call has none, it is MPI_PROC_NULL, or the ABI is unknown */
    MPI_ARGUMENT_ANY = -2,
};

enum mpi_communicator {
    COMMUNICATOR_UNKNOWN, /* or the call has none */
    COMMUNICATOR_WORLD,
    COMMUNICATOR_OTHER, /* so the call's ranks may not be the job's */
};

/* Of several threads in calls, the one that has been there longest. */
struct mpi_call {
    const char *name; /* "MPI_Recv"; or "" if it is in none, and does not poll */
    enum mpi_role role;
    int64_t age_ms; /* for a poll, since the first that found nothing */
    enum mpi_communicator communicator;
    int destination, send_tag, source, receive_tag, root;
    bool has_pauses; /* between its polls, long enough for work */
};

struct rank_mpi {
    enum mpi_visibility visibility;
    struct mpi_call call;
    int64_t returns;           /* calls that have returned, but for polls that found nothing */
    int64_t idle_ms;           /* since it was last in a call */
    int64_t world_collectives; /* that it has entered on MPI_COMM_WORLD */
    int64_t locks;             /* of windows, that it holds */
    bool has_finalized;
    struct mpi_call last_send; /* that has returned; its name is "" if there is none */
    uint64_t last_send_caller; /* the address in the process that it returned to */
};

/* Messages through libfabric, of any tag, since the start. */
struct peer_messages {
    uint64_t peer_name;
    int peer_number;  /* or UNKNOWN_PEER */
    int64_t sent;     /* accepted by the provider, whether or not they have completed */
    int64_t received; /* by receives that named the peer */
};

/* MPI's sends on MPI_COMM_WORLD that have returned, whatever the transport. */
struct mpi_sends {
    int destination;
    int64_t count;
    int last_tag;
};

struct rank_messages {
    ARRAY(struct mpi_sends) mpi_sends;
    ARRAY(struct peer_messages) peers;
    int64_t received_from_any;
};

#endif
