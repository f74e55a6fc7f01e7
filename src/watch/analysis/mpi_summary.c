/* Explanations from the MPI calls that the ranks are in. */
#include "summary.h"

static bool is_blocked_in(const struct watched_rank *rank, enum mpi_role role)
{
    return rank && rank->is_blocked && rank_role(rank) == role;
}

/* NULL if it cannot be told, and "" if they match. Two communicators that are not the world may
 * be the same or not. */
static const char *difference(const struct mpi_call *send, const struct mpi_call *receive)
{
    bool has_same_tag =
        receive->receive_tag == MPI_ARGUMENT_ANY || receive->receive_tag == send->send_tag;
    if (send->communicator == COMMUNICATOR_UNKNOWN || receive->communicator == COMMUNICATOR_UNKNOWN)
        return NULL;
    if (send->communicator != receive->communicator)
        return has_same_tag ? "only the communicator differs"
                            : "the tag and the communicator differ";
    if (send->communicator != COMMUNICATOR_WORLD)
        return NULL;
    return has_same_tag ? "" : "only the tag differs";
}

bool explain_facing_calls(struct sentence *sentence)
{
    ARRAY_EACH(sender, sentence->job->ranks) {
        const struct mpi_call *send = &sender->mpi.call;
        const struct watched_rank *receiver = job_find_rank(sentence->job, send->destination);
        if (!is_blocked_in(sender, MPI_ROLE_SEND) || !is_blocked_in(receiver, MPI_ROLE_RECEIVE))
            continue;
        const struct mpi_call *receive = &receiver->mpi.call;
        const char *words = difference(send, receive);
        if (!words || (receive->source != sender->number && receive->source != MPI_ARGUMENT_ANY))
            continue;
        sentence->finding.kind = *words ? FINDING_UNMATCHED : FINDING_FABRIC;
        say_one(sentence, sender, true);
        say(sentence, *words ? ", but " : ", and ");
        say_one(sentence, receiver, true);
        say(sentence, ": %s", *words ? words : "the two match, so the transport is suspect");
        return true;
    }
    return false;
}

static const struct pending_operation *receive_from_any(const struct watched_rank *rank)
{
    ARRAY_EACH(operation, rank->pending)
        if (operation_is_receiving(operation->kind) && operation->is_tagged &&
            operation->peer_number == ANY_PEER)
            return operation;
    return NULL;
}

/* How many messages that the receiver's call would take; -1 if they cannot be counted. Where
 * libfabric does not carry them all, those of other tags count too. */
static int64_t count_sent(const struct watched_rank *sender, const struct watched_rank *receiver)
{
    const struct pending_operation *receive = receive_from_any(receiver);
    int64_t count = 0;
    if (receive && !rank_has_hidden_traffic(receiver)) {
        ARRAY_EACH(total, sender->sent)
            if (total->peer == receiver && receive_allows_tag(receive, total))
                count += total->count;
        return count;
    }
    if (sender->mpi.visibility != MPI_CALLS_SEEN ||
        receiver->mpi.call.communicator != COMMUNICATOR_WORLD)
        return -1;
    ARRAY_EACH(sends, sender->messages.mpi_sends)
        count += sends->destination == receiver->number ? sends->count : 0;
    return count;
}

/* Those that have sent fewer than some other rank has; or all, if none has sent any. */
static void say_senders(struct sentence *sentence, const struct watched_rank *receiver)
{
    int64_t fewest = INT64_MAX;
    int64_t most = 0;
    struct rank_list behind = {0};
    ARRAY_EACH(rank, sentence->job->ranks) {
        int64_t count = rank == receiver ? -1 : count_sent(rank, receiver);
        if (count >= 0 && count < fewest)
            behind.all.count = 0;
        if (count >= 0 && count <= fewest) {
            fewest = count;
            ARRAY_PUSH(behind.all, rank);
        }
        most = LARGER(most, count);
    }
    if (behind.all.count && (fewest == 0 || fewest < most)) {
        say(sentence, "; ");
        say_suspects(sentence, &behind);
        say(sentence, " %s sent it %s", behind.all.count > 1 ? "have" : "has",
            fewest ? "the fewest" : "none");
    }
    free(behind.all.items);
}

bool explain_missing_sender(struct sentence *sentence)
{
    ARRAY_EACH(rank, sentence->job->ranks) {
        if (!is_blocked_in(rank, MPI_ROLE_RECEIVE) || rank->mpi.call.source != MPI_ARGUMENT_ANY)
            continue;
        sentence->finding.kind = FINDING_WAITING;
        say_one(sentence, rank, false);
        say(sentence, ", for one more message");
        say_senders(sentence, rank);
        return true;
    }
    return false;
}

/* A small send returns at once, so the mistake may lie behind its rank. It may also have been
 * received by an earlier call, which only libfabric's counts rule out. */
bool say_last_send(struct sentence *sentence, const struct watched_rank *sender,
                   const struct watched_rank *receiver)
{
    const struct mpi_call *send = &sender->mpi.last_send;
    if (!send->name || !*send->name || send->destination != receiver->number ||
        rank_role(receiver) != MPI_ROLE_RECEIVE)
        return false;
    const char *words = difference(send, &receiver->mpi.call);
    if (!words || !*words)
        return false;
    say_one(sentence, receiver, true);
    say(sentence, ", but the last that ");
    say_suspects(sentence, &(struct rank_list){{&sender, 1, 1}});
    say(sentence, " has sent it is an %s with tag %d%s: %s", send->name, send->send_tag,
        source_text(sender->send_source).text, words);
    return true;
}

bool explain_peer_elsewhere(struct sentence *sentence)
{
    ARRAY_EACH(rank, sentence->job->ranks) {
        const struct watched_rank *peer = rank_call_peer(sentence->job, rank);
        if (!rank->is_blocked || !peer || rank_call_peer(sentence->job, peer))
            continue;
        sentence->finding.kind = FINDING_WAITING;
        if (say_last_send(sentence, peer, rank)) {
            say(sentence, "; ");
            say_one(sentence, peer, false);
        } else {
            say_one(sentence, peer, true);
            say(sentence, ", while ");
            say_one(sentence, rank, false);
        }
        return true;
    }
    return false;
}

static bool is_any(const struct watched_rank *rank)
{
    return rank->status != PROCESS_SILENT;
}

static bool is_in_window_call(const struct watched_rank *rank)
{
    return is_blocked_in(rank, MPI_ROLE_WINDOW);
}

bool explain_lock(struct sentence *sentence)
{
    const struct watched_rank *asker = NULL;
    const struct watched_rank *holder = NULL;
    ARRAY_EACH(rank, sentence->job->ranks) {
        if (!asker && is_in_window_call(rank))
            asker = rank;
        if (!holder && rank->mpi.locks > 0 && !is_in_window_call(rank))
            holder = rank;
    }
    if (!asker || !holder)
        return false;
    struct rank_list holders = {{&holder, 1, 1}};
    sentence->finding.kind = FINDING_WAITING;
    say_suspects(sentence, &holders);
    say(sentence, " holds a lock on a window and");
    say_doing(sentence, &holders);
    say(sentence, ", while ");
    say_one(sentence, asker, false);
    return true;
}

static bool has_left_out(const struct watched_rank *finished, const struct watched_rank *other)
{
    return rank_has_finished(finished) && rank_role(other) == MPI_ROLE_COLLECTIVE &&
           finished->mpi.world_collectives < other->mpi.world_collectives;
}

static bool has_mpi_call(const struct watched_job *job)
{
    ARRAY_EACH(rank, job->ranks)
        if (*rank_call(rank))
            return true;
    return false;
}

static bool is_in_partial_collective(const struct watched_rank *rank)
{
    return rank_role(rank) == MPI_ROLE_COLLECTIVE &&
           rank->mpi.call.communicator == COMMUNICATOR_OTHER;
}

/* The one group that is in a collective of a communicator other than the world, or NULL. */
static const struct rank_list *find_members(const struct rank_groups *groups)
{
    const struct rank_list *members = NULL;
    ARRAY_EACH(group, groups->all) {
        if (!is_in_partial_collective(group->all.items[0]))
            continue;
        if (members)
            return NULL;
        members = group;
    }
    return members;
}

/* Only a receive of the collective itself shows that a rank belongs to the communicator. */
static const struct watched_rank *find_missing_member(const struct rank_list *members)
{
    ARRAY_EACH(member, members->all)
        ARRAY_EACH(operation, (*member)->pending)
            if (operation_is_receiving(operation->kind) && operation_is_internal(operation) &&
                operation->peer && !is_in_partial_collective(operation->peer))
                return operation->peer;
    return NULL;
}

static void say_partial_collective(struct sentence *sentence, const struct rank_list *members)
{
    const struct watched_rank *missing = find_missing_member(members);
    sentence->finding.kind = FINDING_WAITING;
    if (missing) {
        say_one(sentence, missing, true);
        say(sentence, ", but belongs with ");
    }
    say_ranks(sentence, members);
    say(sentence, "%s", missing ? ", which" : "");
    say_doing(sentence, members);
    if (missing)
        return;
    say_others(sentence, is_any);
    say(sentence, "; either a member of that communicator has left the call out, or it should not "
                  "have been made");
}

/* One collective may be called from several lines, so those count only if nothing else differs. */
bool explain_odd_call(struct sentence *sentence)
{
    if (!has_mpi_call(sentence->job))
        return false;
    struct rank_groups groups = ranks_group(ranks_where(sentence->job, is_any), 0);
    if (groups.all.count == 1) {
        rank_groups_free(&groups);
        groups = ranks_group(ranks_where(sentence->job, is_any), DOING_SOURCE);
    }
    const struct rank_list *members = find_members(&groups);
    if (members && members->all.count > 1 && groups.all.count > 1) {
        say_partial_collective(sentence, members);
        rank_groups_free(&groups);
        return true;
    }
    const struct rank_list *fewest = groups.all.items;
    const struct rank_list *most = &groups.all.items[groups.all.count - 1];
    sentence->finding.kind = has_left_out(fewest->all.items[0], most->all.items[0]) ||
                                     has_left_out(most->all.items[0], fewest->all.items[0])
                                 ? FINDING_MISMATCH
                                 : FINDING_WAITING;
    (fewest == most ? say_ranks : say_suspects)(sentence, fewest);
    say_doing(sentence, fewest);
    say_others(sentence, is_any);
    rank_groups_free(&groups);
    return true;
}
