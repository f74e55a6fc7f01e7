/* mpi_functions.h - the MPI functions that a watched program is seen to enter and leave: those
 * that can wait for another rank, or start what another waits for. */
#ifndef FABDIAG_PROTOCOL_MPI_FUNCTIONS_H
#define FABDIAG_PROTOCOL_MPI_FUNCTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum mpi_role {
    MPI_ROLE_OTHER,
    MPI_ROLE_SEND,
    MPI_ROLE_RECEIVE,
    MPI_ROLE_EXCHANGE,
    MPI_ROLE_COLLECTIVE, /* all ranks of its communicator, window or file must call it */
    MPI_ROLE_WINDOW,
    MPI_ROLE_WAIT, /* for requests */
    MPI_ROLE_POLL, /* it returns at once, and may have found nothing */
    MPI_ROLE_INIT,
    MPI_ROLE_FINALIZE,
};

/* The places of arguments count from 1, and 0 is none. */
struct mpi_row {
    enum mpi_role role;
    uint8_t communicator;
    uint8_t destination; /* or a window's target */
    uint8_t send_tag;
    uint8_t source;
    uint8_t receive_tag;
    uint8_t root;
    uint8_t new_request;
    /* How a poll shows that it has found something. With none of these, it consumes nothing. */
    uint8_t flag;
    uint8_t count;
    uint8_t index;
    uint8_t request;
};

// clang-format off
#define MPI_SENDING MPI_ROLE_SEND, .destination = 4, .send_tag = 5, .communicator = 6
#define MPI_ISENDING MPI_SENDING, .new_request = 7
#define MPI_RECEIVING MPI_ROLE_RECEIVE, .source = 4, .receive_tag = 5, .communicator = 6
#define MPI_PROBING .source = 1, .receive_tag = 2, .communicator = 3
#define MPI_AMONG(place) MPI_ROLE_COLLECTIVE, .communicator = (place)
#define MPI_ROOTED(place) MPI_AMONG((place) + 1), .root = (place)
#define MPI_AT(place) MPI_ROLE_WINDOW, .destination = (place)

/* X(name, number of arguments, row). Every MPI of version 3 has these. */
#define MPI_PLAIN_FUNCTIONS(X) \
    X(Init, 2, MPI_ROLE_INIT) X(Init_thread, 4, MPI_ROLE_INIT) X(Finalize, 1, MPI_ROLE_FINALIZE) \
    X(Probe, 4, MPI_ROLE_RECEIVE, MPI_PROBING) X(Mprobe, 5, MPI_ROLE_RECEIVE, MPI_PROBING) \
    X(Iprobe, 5, MPI_ROLE_POLL, MPI_PROBING) X(Improbe, 6, MPI_ROLE_POLL, MPI_PROBING, .flag = 4) \
    X(Wait, 2, MPI_ROLE_WAIT, .request = 1) X(Waitall, 3, MPI_ROLE_WAIT) \
    X(Waitany, 4, MPI_ROLE_WAIT) X(Waitsome, 5, MPI_ROLE_WAIT) \
    X(Test, 3, MPI_ROLE_POLL, .request = 1) \
    X(Testall, 4, MPI_ROLE_POLL, .flag = 3) X(Testany, 5, MPI_ROLE_POLL, .index = 3) \
    X(Testsome, 5, MPI_ROLE_POLL, .count = 3) X(Request_get_status, 3, MPI_ROLE_POLL) \
    X(Start, 1, MPI_ROLE_OTHER) X(Startall, 2, MPI_ROLE_OTHER) \
    X(Barrier, 1, MPI_AMONG(1)) X(Ibarrier, 2, MPI_AMONG(1)) X(Comm_dup, 2, MPI_AMONG(1)) \
    X(Comm_dup_with_info, 3, MPI_AMONG(1)) X(Comm_split, 4, MPI_AMONG(1)) \
    X(Comm_split_type, 5, MPI_AMONG(1)) X(Comm_create, 3, MPI_AMONG(1)) \
    X(Comm_create_group, 4, MPI_ROLE_OTHER) X(Cart_create, 6, MPI_AMONG(1)) \
    X(Cart_sub, 3, MPI_AMONG(1)) X(Graph_create, 6, MPI_AMONG(1)) \
    X(Dist_graph_create, 9, MPI_AMONG(1)) X(Dist_graph_create_adjacent, 10, MPI_AMONG(1)) \
    X(Intercomm_create, 6, MPI_AMONG(1)) X(Intercomm_merge, 3, MPI_AMONG(1)) \
    X(Win_create_dynamic, 3, MPI_AMONG(2)) X(Win_free, 1, MPI_ROLE_COLLECTIVE) \
    X(Win_fence, 2, MPI_ROLE_COLLECTIVE) X(Win_lock, 4, MPI_AT(2)) X(Win_unlock, 2, MPI_AT(1)) \
    X(Win_flush, 2, MPI_AT(1)) X(Win_flush_local, 2, MPI_AT(1)) \
    X(Win_lock_all, 2, MPI_ROLE_WINDOW) X(Win_unlock_all, 1, MPI_ROLE_WINDOW) \
    X(Win_flush_all, 1, MPI_ROLE_WINDOW) X(Win_flush_local_all, 1, MPI_ROLE_WINDOW) \
    X(Win_post, 3, MPI_ROLE_WINDOW) X(Win_start, 3, MPI_ROLE_WINDOW) \
    X(Win_complete, 1, MPI_ROLE_WINDOW) X(Win_wait, 1, MPI_ROLE_WINDOW) \
    X(Win_test, 2, MPI_ROLE_POLL, .flag = 2) X(Fetch_and_op, 7, MPI_AT(4)) \
    X(Compare_and_swap, 7, MPI_AT(5)) X(File_open, 5, MPI_AMONG(1)) \
    X(File_close, 1, MPI_ROLE_COLLECTIVE) X(File_sync, 1, MPI_ROLE_COLLECTIVE) \
    X(File_set_view, 6, MPI_ROLE_COLLECTIVE)

/* And these, each of which has a twin for large counts in version 4, whose name ends in _c. */
#define MPI_COUNTED_FUNCTIONS(X) \
    X(Send, 6, MPI_SENDING) X(Ssend, 6, MPI_SENDING) X(Bsend, 6, MPI_SENDING) \
    X(Rsend, 6, MPI_SENDING) X(Isend, 7, MPI_ISENDING) X(Issend, 7, MPI_ISENDING) \
    X(Ibsend, 7, MPI_ISENDING) X(Irsend, 7, MPI_ISENDING) X(Recv, 7, MPI_RECEIVING) \
    X(Irecv, 7, MPI_RECEIVING, .new_request = 7) \
    X(Mrecv, 5, MPI_ROLE_OTHER) X(Imrecv, 5, MPI_ROLE_OTHER) \
    X(Sendrecv, 12, MPI_ROLE_EXCHANGE, .destination = 4, .send_tag = 5, .source = 9, \
      .receive_tag = 10, .communicator = 11) \
    X(Sendrecv_replace, 9, MPI_ROLE_EXCHANGE, .destination = 4, .send_tag = 5, .source = 6, \
      .receive_tag = 7, .communicator = 8) \
    X(Bcast, 5, MPI_ROOTED(4)) X(Ibcast, 6, MPI_ROOTED(4)) X(Reduce, 7, MPI_ROOTED(6)) \
    X(Ireduce, 8, MPI_ROOTED(6)) X(Gather, 8, MPI_ROOTED(7)) X(Igather, 9, MPI_ROOTED(7)) \
    X(Gatherv, 9, MPI_ROOTED(8)) X(Igatherv, 10, MPI_ROOTED(8)) X(Scatter, 8, MPI_ROOTED(7)) \
    X(Iscatter, 9, MPI_ROOTED(7)) X(Scatterv, 9, MPI_ROOTED(8)) X(Iscatterv, 10, MPI_ROOTED(8)) \
    X(Allreduce, 6, MPI_AMONG(6)) X(Iallreduce, 7, MPI_AMONG(6)) X(Allgather, 7, MPI_AMONG(7)) \
    X(Iallgather, 8, MPI_AMONG(7)) X(Allgatherv, 8, MPI_AMONG(8)) X(Iallgatherv, 9, MPI_AMONG(8)) \
    X(Alltoall, 7, MPI_AMONG(7)) X(Ialltoall, 8, MPI_AMONG(7)) X(Alltoallv, 9, MPI_AMONG(9)) \
    X(Ialltoallv, 10, MPI_AMONG(9)) X(Alltoallw, 9, MPI_AMONG(9)) X(Ialltoallw, 10, MPI_AMONG(9)) \
    X(Reduce_scatter, 6, MPI_AMONG(6)) X(Ireduce_scatter, 7, MPI_AMONG(6)) \
    X(Reduce_scatter_block, 6, MPI_AMONG(6)) X(Ireduce_scatter_block, 7, MPI_AMONG(6)) \
    X(Scan, 6, MPI_AMONG(6)) X(Iscan, 7, MPI_AMONG(6)) X(Exscan, 6, MPI_AMONG(6)) \
    X(Iexscan, 7, MPI_AMONG(6)) X(Neighbor_allgather, 7, MPI_AMONG(7)) \
    X(Neighbor_allgatherv, 8, MPI_AMONG(8)) X(Neighbor_alltoall, 7, MPI_AMONG(7)) \
    X(Neighbor_alltoallv, 9, MPI_AMONG(9)) X(Neighbor_alltoallw, 9, MPI_AMONG(9)) \
    X(Win_create, 6, MPI_AMONG(5)) X(Win_allocate, 6, MPI_AMONG(4)) \
    X(Win_allocate_shared, 6, MPI_AMONG(4)) X(Put, 8, MPI_AT(4)) X(Get, 8, MPI_AT(4)) \
    X(Rput, 9, MPI_AT(4)) X(Rget, 9, MPI_AT(4)) X(Accumulate, 9, MPI_AT(4)) \
    X(Raccumulate, 10, MPI_AT(4)) X(Get_accumulate, 12, MPI_AT(7)) \
    X(Rget_accumulate, 13, MPI_AT(7)) X(File_read, 5, MPI_ROLE_OTHER) \
    X(File_write, 5, MPI_ROLE_OTHER) X(File_read_at, 6, MPI_ROLE_OTHER) \
    X(File_write_at, 6, MPI_ROLE_OTHER) X(File_read_all, 5, MPI_ROLE_COLLECTIVE) \
    X(File_write_all, 5, MPI_ROLE_COLLECTIVE) X(File_read_at_all, 6, MPI_ROLE_COLLECTIVE) \
    X(File_write_at_all, 6, MPI_ROLE_COLLECTIVE)

#define MPI_FUNCTIONS(X) MPI_PLAIN_FUNCTIONS(X) MPI_COUNTED_FUNCTIONS(X)
#define MPI_FUNCTION_AS_ENUMERATOR(name, ...) MPI_FUNCTION_##name,

enum mpi_function {
    MPI_FUNCTION_NONE,
    MPI_FUNCTIONS(MPI_FUNCTION_AS_ENUMERATOR)
    MPI_FUNCTION_COUNT
};
// clang-format on

#endif
