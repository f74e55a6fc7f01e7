#include "calls.h"

enum {
    /* With fewer, there is time for work between two of them. */
    FEWEST_CALLS_TO_SPIN = 2000,
};

static bool has_seen_call(const struct watched_rank *rank)
{
    return rank_is_alive(rank) && rank->mpi.call.name && *rank->mpi.call.name;
}

const char *rank_call(const struct watched_rank *rank)
{
    if (has_seen_call(rank))
        return rank->mpi.call.name;
    return rank_is_alive(rank) && text_starts_with(rank->place.call, "MPI_") ? rank->place.call
                                                                             : "";
}

enum mpi_role rank_role(const struct watched_rank *rank)
{
    return has_seen_call(rank) ? rank->mpi.call.role : MPI_ROLE_OTHER;
}

static bool is_at_work(const struct watched_rank *rank)
{
    return rank->place.activity == THREAD_COMPUTING && !*rank->place.call;
}

bool rank_is_waiting(const struct watched_rank *rank)
{
    if (rank->activity == ACTIVITY_NONE || rank->threads.is_beside_call)
        return false;
    if (has_seen_call(rank))
        return rank_role(rank) != MPI_ROLE_POLL || !is_at_work(rank);
    if (*rank_call(rank))
        return rank->place.activity != THREAD_COMPUTING;
    /* Outside its calls, it is the MPI's own thread that polls. */
    return rank->activity == ACTIVITY_WAITING && rank->mpi.visibility != MPI_CALLS_SEEN;
}

/* Where ranks share a CPU, the samples find them in the poll that yields it, whatever they do in
 * between. */
bool rank_may_work_between_polls(const struct watched_rank *rank)
{
    return rank_role(rank) == MPI_ROLE_POLL &&
           (rank->threads.works_between_polls ||
            (rank->mpi.call.has_pauses && rank->place.activity != THREAD_SLEEPING));
}

bool rank_waits_without_pause(const struct watched_rank *rank)
{
    if (rank_may_work_between_polls(rank))
        return false;
    return (has_seen_call(rank) && rank_role(rank) != MPI_ROLE_POLL) || rank->call_may_block ||
           rank->calls_per_s >= FEWEST_CALLS_TO_SPIN;
}

bool rank_has_finished(const struct watched_rank *rank)
{
    return rank->status == PROCESS_ENDED || rank->status == PROCESS_DIED ||
           rank->mpi.has_finalized || text_equal(rank_call(rank), "MPI_Finalize");
}

/* Once Open MPI sends tagged messages through libfabric, it sends all that way. */
static bool sends_all_through_libfabric(const struct watched_rank *rank)
{
    ARRAY_EACH(total, rank->sent)
        if (total->is_tagged)
            return rank->tag_layout == TAGS_OPEN_MPI;
    return false;
}

bool rank_has_hidden_traffic(const struct watched_rank *rank)
{
    bool has_mpi =
        rank->mpi.visibility != MPI_ABSENT || rank->tag_layout != TAGS_RAW || *rank_call(rank);
    return !rank->has_opened_fabric ||
           (has_mpi && (rank->shares_node || !(rank->sent.count + rank->pending.count)) &&
            !sends_all_through_libfabric(rank));
}

const struct watched_rank *rank_call_peer(const struct watched_job *job,
                                          const struct watched_rank *rank)
{
    const struct mpi_call *call = &rank->mpi.call;
    enum mpi_role role = rank_role(rank);
    if (call->communicator != COMMUNICATOR_WORLD ||
        (role != MPI_ROLE_SEND && role != MPI_ROLE_RECEIVE))
        return NULL;
    return job_find_rank(job, role == MPI_ROLE_SEND ? call->destination : call->source);
}

static struct phrase argument_text(const char *before, const char *noun, int value)
{
    if (value == MPI_ARGUMENT_ANY)
        return phrase(" %s any %s", before, noun);
    return value == MPI_ARGUMENT_NONE ? (struct phrase){""}
                                      : phrase(" %s %s %d", before, noun, value);
}

static struct phrase arguments_text(const struct watched_rank *rank, unsigned details)
{
    const struct mpi_call *call = &rank->mpi.call;
    const char *scope =
        call->communicator == COMMUNICATOR_OTHER ? " in a communicator other than the world" : "";
    enum mpi_role role = rank_role(rank);
    if (role == MPI_ROLE_COLLECTIVE)
        return phrase("%s%s", argument_text("with", "root", call->root).text, scope);
    if (!(details & DOING_MESSAGE) || (role != MPI_ROLE_SEND && role != MPI_ROLE_RECEIVE))
        return (struct phrase){""};
    if (role == MPI_ROLE_SEND)
        return phrase("%s%s%s", argument_text("with", "tag", call->send_tag).text,
                      argument_text("to", "rank", call->destination).text, scope);
    return phrase("%s%s%s", argument_text("for", "tag", call->receive_tag).text,
                  argument_text("from", "rank", call->source).text, scope);
}

/* A call that blocks on a file is not waiting for another rank. */
static struct phrase file_text(const struct watched_rank *rank)
{
    const struct stack_place *place = &rank->place;
    bool has_file = place->activity == THREAD_SLEEPING && *place->system_file == '/' &&
                    text_starts_with(rank_call(rank), "MPI_File_");
    return has_file ? phrase(" on %s", place->system_file) : (struct phrase){""};
}

struct phrase source_text(const char *source)
{
    return source && *source ? phrase(", at %s", source) : (struct phrase){""};
}

static struct phrase doing_without_stack(const struct watched_rank *rank, bool is_plural)
{
    if (rank_is_waiting(rank))
        return phrase("%s in libfabric", is_plural ? "wait" : "waits");
    return phrase("%s outside %s", is_plural ? "are" : "is",
                  rank->mpi.visibility == MPI_CALLS_SEEN ? "MPI" : "libfabric");
}

struct phrase rank_doing(const struct watched_rank *rank, unsigned details)
{
    bool is_plural = details & DOING_PLURAL;
    struct stack_place place = rank->place;
    if (!(details & DOING_SOURCE))
        *place.source = *place.function = '\0';
    if (rank->status == PROCESS_SILENT)
        return phrase("cannot be seen");
    if (rank->mpi.has_finalized && rank->status != PROCESS_DIED)
        return phrase("%s passed MPI_Finalize%s", is_plural ? "have" : "has",
                      source_text(details & DOING_SOURCE ? rank->finalize_source : NULL).text);
    if (!rank_is_alive(rank))
        return phrase("%s %s", is_plural ? "have" : "has",
                      rank->status == PROCESS_DIED ? "died" : "ended");
    if (*rank_call(rank) && rank_is_waiting(rank) && !rank->threads.works_between_polls) {
        struct phrase source = stack_place_source(&place);
        return phrase("%s in %s%s%s%s%s", is_plural ? "wait" : "waits", rank_call(rank),
                      arguments_text(rank, details).text, file_text(rank).text,
                      *source.text ? ", " : "", source.text);
    }
    return place.activity == THREAD_UNKNOWN ? doing_without_stack(rank, is_plural)
                                            : stack_place_phrase(&place, is_plural);
}
