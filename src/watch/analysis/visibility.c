/* What cannot be seen of a job. */
#include "statements.h"

#define OPEN_MPI_SETTING "--mca pml cm --mca mtl ofi"
#define MPICH_SETTING "MPIR_CVAR_CH4_NETMOD=ofi"
#define INTEL_MPI_SETTING "I_MPI_FABRICS=ofi"

const char settings_for_libfabric[] =
    "to use libfabric, Open MPI needs " OPEN_MPI_SETTING ", MPICH " MPICH_SETTING
    " and MPIR_CVAR_NOLOCAL=1, and Intel MPI " INTEL_MPI_SETTING;

/* These wait for the launcher and the other ranks by means of their own. */
static bool is_starting_or_ending(const struct watched_rank *rank)
{
    return rank_role(rank) == MPI_ROLE_INIT || rank_role(rank) == MPI_ROLE_FINALIZE;
}

static bool hides_progress(const struct watched_rank *rank)
{
    return rank->mpi.visibility != MPI_CALLS_SEEN && rank_has_hidden_traffic(rank);
}

static struct phrase blind_spot_of(const struct watched_rank *rank)
{
    if (!rank->has_opened_fabric && rank_role(rank) != MPI_ROLE_INIT)
        return phrase(HAS " not opened libfabric, so %s seen; %s",
                      hides_progress(rank) ? "nothing is" : "no message is",
                      settings_for_libfabric);
    if (hides_progress(rank))
        return phrase("may be making progress in shared memory, since the MPI's calls cannot be "
                      "seen; MPIR_CVAR_NOLOCAL=1 for MPICH, or " INTEL_MPI_SETTING
                      " for Intel MPI, would show it");
    return (struct phrase){""};
}

bool statements_add_blind_spots(struct statements *statements, const struct watched_job *job)
{
    bool may_hide_progress = false;
    bool has_other_waits = false;
    bool has_slow_start_or_end = false;
    ARRAY_EACH(rank, job->ranks) {
        if (!rank_is_alive(rank))
            continue;
        struct statement statement = {FINDING_UNKNOWN, rank, .predicate = blind_spot_of(rank)};
        if (*statement.predicate.text)
            statements_add(statements, statement);
        may_hide_progress |= hides_progress(rank) && !rank->mpi.has_finalized;
        has_slow_start_or_end |= is_starting_or_ending(rank);
        has_other_waits |= rank_is_waiting(rank) && !is_starting_or_ending(rank);
        may_hide_progress |= rank_role(rank) == MPI_ROLE_INIT || rank_may_work_between_polls(rank);
    }
    return may_hide_progress || (has_slow_start_or_end && !has_other_waits);
}

/* By host, whether any rank there can still be seen. The caller owns it. */
static json_t *find_answering_hosts(const struct watched_job *job)
{
    json_t *hosts = json_object();
    ARRAY_EACH(rank, job->ranks)
        if (!process_has_gone(rank->status))
            json_add_integer(hosts, rank->host, rank->status != PROCESS_SILENT);
    return hosts;
}

/* One node is likelier to fail than two or more at once. */
static bool is_cut_off(json_t *hosts, const char *lone_host)
{
    size_t silent = 0;
    const char *host = NULL;
    json_t *answers = NULL;
    json_object_foreach(hosts, host, answers)
        silent += !json_integer_value(answers);
    return lone_host && json_get_integer(hosts, lone_host) && silent >= 2 &&
           silent + 1 == json_object_size(hosts);
}

struct lost_nodes statements_add_silence(struct statements *statements,
                                         const struct watched_job *job, const char *lone_host,
                                         bool is_stall)
{
    json_t *hosts = find_answering_hosts(job);
    struct lost_nodes lost = {.is_cut_off = is_stall && is_cut_off(hosts, lone_host)};
    bool has_other_silence = false;
    ARRAY_EACH(rank, job->ranks) {
        bool is_silent = rank->status == PROCESS_SILENT;
        bool is_lost = is_silent && is_stall && !json_get_integer(hosts, rank->host);
        const char *words = NULL;
        if (lost.is_cut_off && rank_is_alive(rank))
            words = HAS " lost contact with all other nodes, so this node is probably cut off";
        else if (is_lost && lone_host && json_object_size(hosts) == 2)
            words = "cannot be seen: the job's two nodes have lost contact, so either that one is "
                    "gone or the other is cut off";
        else if (is_lost && !lost.is_cut_off)
            words = "cannot be seen: no agent answers there, so the node is gone or cut off, "
                    "unless only the agents have died";
        else if (is_silent && !lost.is_cut_off)
            words = "cannot be seen: the agent does not answer";
        if (words)
            statements_add(
                statements,
                (struct statement){is_lost || lost.is_cut_off ? FINDING_LOST : FINDING_UNKNOWN,
                                   rank, .predicate = phrase("%s", words)});
        lost.has_any |= is_lost;
        has_other_silence |= is_silent && !is_lost;
    }
    json_decref(hosts);
    lost.has_any &= !has_other_silence && !job->unreached_tasks;
    return lost;
}
