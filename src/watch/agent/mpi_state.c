#include "mpi_state.h"

#include "fabdiag/supervise/details.h"
#include "process_table.h"

enum {
    MOST_PEERS = 1024,
    POLL_GIVEN_UP_MS = 250, /* a rank that has not polled again by then is computing */
    POLLS_PER_PAUSE = 16,   /* a step of work may be followed by tests of several requests */
};

#define AS_ROW(name, arguments, ...) [MPI_FUNCTION_##name] = {.role = __VA_ARGS__},
#define AS_NAME(name, ...) "MPI_" #name,
static const struct mpi_row rows[] = {MPI_FUNCTIONS(AS_ROW)};
static const char *const names[] = {"", MPI_FUNCTIONS(AS_NAME) NULL};

const char *mpi_function_name(uint32_t function)
{
    return names[function % MPI_FUNCTION_COUNT];
}

uint64_t mpi_state_returns(const struct watch_page *watched)
{
    uint64_t returns = 0;
    for (size_t part = 0; part < PAGE_THREADS; part++)
        returns += page_load(&watched->threads[part].mpi.returns);
    return returns & INT64_MAX;
}

static int decode(bool is_valid, int32_t value, int32_t any)
{
    return !is_valid      ? MPI_ARGUMENT_NONE
           : value >= 0   ? value
           : value == any ? MPI_ARGUMENT_ANY
                          : MPI_ARGUMENT_NONE;
}

static struct mpi_call decode_call(const struct process *process,
                                   const struct watched_mpi_call *call, size_t function)
{
    const struct watch_page *watched = process->watched;
    bool is_known = watched->mpi_abi != MPI_ABI_UNKNOWN;
    int32_t any_source = watched->mpi_abi == MPI_ABI_MPICH ? -2 : -1;
    const struct mpi_row *row = &rows[function];
    return (struct mpi_call){
        .name = names[function],
        .role = row->role,
        .age_ms = function ? page_age_ms(process->now_ms, call->since_ms) : 0,
        .communicator = !is_known || !row->communicator                    ? COMMUNICATOR_UNKNOWN
                        : watch_page_is_world(watched, call->communicator) ? COMMUNICATOR_WORLD
                                                                           : COMMUNICATOR_OTHER,
        .destination = decode(row->destination, call->destination, 0),
        .send_tag = decode(row->send_tag, call->send_tag, 0),
        .source = decode(row->source, call->source, is_known ? any_source : 0),
        .receive_tag = decode(row->receive_tag, call->receive_tag, is_known ? -1 : 0),
        .root = decode(row->root, call->root, 0),
        .has_pauses =
            row->role == MPI_ROLE_POLL && call->spaced_polls > call->polls / POLLS_PER_PAUSE};
}

static void take_last_send(const struct process *process, const struct watched_mpi_send *send,
                           struct rank_mpi *mpi)
{
    struct mpi_call call =
        decode_call(process,
                    &(struct watched_mpi_call){.since_ms = send->since_ms,
                                               .destination = send->destination,
                                               .send_tag = send->tag,
                                               .source = INT32_MIN,
                                               .receive_tag = INT32_MIN,
                                               .communicator = send->communicator},
                    send->function % MPI_FUNCTION_COUNT);
    if (*call.name && (!*mpi->last_send.name || call.age_ms < mpi->last_send.age_ms)) {
        mpi->last_send = call;
        mpi->last_send_caller = send->caller;
    }
}

struct rank_mpi mpi_state_of(const struct process *process)
{
    const struct watch_page *watched = process->watched;
    struct rank_mpi mpi = {.visibility = watched->mpi_visibility % (MPI_CALLS_HIDDEN + 1),
                           .call = decode_call(process, &watched->threads->mpi, MPI_FUNCTION_NONE),
                           .returns = (int64_t)mpi_state_returns(watched),
                           .idle_ms = process->now_ms};
    mpi.last_send = mpi.call;
    for (size_t part = 0; part < PAGE_THREADS; part++) {
        const struct watched_mpi_call *call = &watched->threads[part].mpi;
        size_t function = call->function % MPI_FUNCTION_COUNT;
        bool is_inside = call->is_inside;
        int64_t idle_ms = is_inside ? 0 : page_age_ms(process->now_ms, call->left_ms);
        if (function == MPI_FUNCTION_NONE)
            continue;
        mpi.idle_ms = SMALLER(mpi.idle_ms, idle_ms);
        mpi.world_collectives += (int64_t)(page_load(&call->world_collectives) & INT64_MAX >> 8);
        mpi.locks += (int32_t)page_load(&call->locks);
        take_last_send(process, &watched->threads[part].last_send, &mpi);
        mpi.has_finalized |= function == MPI_FUNCTION_Finalize && !is_inside;
        struct mpi_call decoded = decode_call(process, call, function);
        if ((is_inside || (call->is_polling && idle_ms < POLL_GIVEN_UP_MS)) &&
            decoded.age_ms >= mpi.call.age_ms)
            mpi.call = decoded;
    }
    return mpi;
}

static json_t *encode_call(struct mpi_call call)
{
    return json_pack("{sssIsisisisisisisb}", "name", call.name, "age_ms", (json_int_t)call.age_ms,
                     "communicator", call.communicator, "to", call.destination, "send_tag",
                     call.send_tag, "from", call.source, "receive_tag", call.receive_tag, "root",
                     call.root, "pauses", call.has_pauses);
}

void mpi_state_add(const struct process *process, json_t *state)
{
    struct rank_mpi mpi = mpi_state_of(process);
    json_object_set_new(state, "opened_fabric", json_boolean(process->watched->libfabric));
    if (mpi.visibility != MPI_ABSENT)
        json_object_set_new(
            state, "mpi",
            json_pack("{sisIsIsIsIsbsososI}", "visibility", mpi.visibility, "returns",
                      (json_int_t)mpi.returns, "idle_ms", (json_int_t)mpi.idle_ms, "collectives",
                      (json_int_t)mpi.world_collectives, "locks", (json_int_t)mpi.locks,
                      "finalized", mpi.has_finalized, "call", encode_call(mpi.call), "last_send",
                      encode_call(mpi.last_send), "last_send_caller",
                      (json_int_t)mpi.last_send_caller));
}

static int read_argument(const json_t *call, const char *key)
{
    return call ? (int)json_get_integer(call, key) : MPI_ARGUMENT_NONE;
}

static struct mpi_call read_call(const json_t *call)
{
    int found = text_index(names, json_get_text(call, "name"));
    size_t function = found < 0 ? MPI_FUNCTION_NONE : (size_t)found;
    return (struct mpi_call){names[function],
                             rows[function].role,
                             json_get_integer(call, "age_ms"),
                             (uint64_t)json_get_integer(call, "communicator") %
                                 (COMMUNICATOR_OTHER + 1),
                             read_argument(call, "to"),
                             read_argument(call, "send_tag"),
                             read_argument(call, "from"),
                             read_argument(call, "receive_tag"),
                             read_argument(call, "root"),
                             json_get_flag(call, "pauses")};
}

struct rank_mpi mpi_state_read(const json_t *state)
{
    const json_t *mpi = json_object_get(state, "mpi");
    return (struct rank_mpi){
        .visibility = (uint64_t)json_get_integer(mpi, "visibility") % (MPI_CALLS_HIDDEN + 1),
        .call = read_call(json_object_get(mpi, "call")),
        .returns = json_get_integer(mpi, "returns"),
        .idle_ms = json_get_integer(mpi, "idle_ms"),
        .world_collectives = json_get_integer(mpi, "collectives"),
        .locks = json_get_integer(mpi, "locks"),
        .has_finalized = json_get_flag(mpi, "finalized"),
        .last_send = read_call(json_object_get(mpi, "last_send")),
        .last_send_caller = (uint64_t)json_get_integer(mpi, "last_send_caller")};
}

void mpi_state_add_peers(const struct watch_page *watched, json_t *state)
{
    json_t *list = json_child_array(state, "peers");
    for (const struct watched_peer *peer = watched->peers;
         peer < watched->peers + WATCH_PEERS && json_array_size(list) < MOST_PEERS; peer++)
        if (peer->sent || peer->received)
            json_array_append_new(list, json_pack("[III]", (json_int_t)peer->name,
                                                  (json_int_t)(peer->sent & INT64_MAX),
                                                  (json_int_t)(peer->received & INT64_MAX)));
    list = json_child_array(state, "mpi_sends");
    for (int rank = 0; rank < WATCH_MPI_RANKS && json_array_size(list) < MOST_PEERS; rank++)
        if (watched->mpi_peers[rank].sends)
            json_array_append_new(list, json_pack("[iIi]", rank,
                                                  (json_int_t)watched->mpi_peers[rank].sends,
                                                  watched->mpi_peers[rank].last_tag));
    json_set_integer(state, "received_from_any", (int64_t)(watched->received_from_any & INT64_MAX));
}

struct rank_messages mpi_state_read_peers(const json_t *table, const json_t *state)
{
    struct rank_messages messages = {.received_from_any =
                                         json_get_integer(state, "received_from_any")};
    const json_t *entry = NULL;
    for (size_t i = 0; (entry = json_array_get(json_object_get(state, "peers"), i)); i++) {
        uint64_t name = (uint64_t)json_integer_value(json_array_get(entry, 0));
        ARRAY_PUSH(messages.peers,
                   (struct peer_messages){name, process_table_owner(table, name),
                                          json_integer_value(json_array_get(entry, 1)),
                                          json_integer_value(json_array_get(entry, 2))});
    }
    for (size_t i = 0; (entry = json_array_get(json_object_get(state, "mpi_sends"), i)); i++)
        ARRAY_PUSH(messages.mpi_sends,
                   (struct mpi_sends){(int)json_integer_value(json_array_get(entry, 0)),
                                      json_integer_value(json_array_get(entry, 1)),
                                      (int)json_integer_value(json_array_get(entry, 2))});
    return messages;
}
