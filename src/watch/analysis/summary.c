/* Causes are tried from the surest on, and the first that fits is the summary. */
#include "summary.h"

#include "fabdiag/util/hostlist.h"

static const struct watch_finding *first_of(const struct watch_findings *findings,
                                            enum watch_finding_kind kind)
{
    ARRAY_EACH(finding, findings->all)
        if (finding->kind == kind)
            return finding;
    return NULL;
}

static bool quote(struct sentence *sentence, const struct watch_finding *finding)
{
    if (!finding)
        return false;
    sentence->finding.kind = finding->kind;
    say(sentence, "%s", finding->message);
    ARRAY_EACH(number, finding->subjects.all)
        ARRAY_PUSH(sentence->finding.subjects.all, *number);
    ARRAY_EACH(number, finding->ranks.all)
        ARRAY_PUSH(sentence->finding.ranks.all, *number);
    ARRAY_EACH(number, finding->tasks.all)
        ARRAY_PUSH(sentence->finding.tasks.all, *number);
    return true;
}

/* For a death, a stop or a call that does not return. */
static bool explain_trouble(struct sentence *sentence, const struct watch_finding *finding)
{
    if (!quote(sentence, finding))
        return false;
    if (finding->subjects.all.count != 1)
        return true;
    const struct watched_rank *rank = job_find_rank(sentence->job, *finding->subjects.all.items);
    struct phrase source = stack_place_source(&rank->place);
    if (text_starts_with(rank->place.call, "MPI_"))
        say(sentence, ", inside %s", rank->place.call);
    say(sentence, "%s%s", *source.text ? ", " : "", source.text);
    return true;
}

/* The one host that is an end of all that is held up, or NULL. */
static const char *common_host(const struct watched_job *job, const struct pending_operation *first)
{
    const char *ends[] = {first->owner->host, first->peer->host};
    bool is_common[] = {true, !text_equal(ends[0], ends[1])};
    ARRAY_EACH(rank, job->ranks)
        ARRAY_EACH(operation, rank->pending)
            for (size_t i = 0; i < COUNT_OF(ends) && operation->is_held_up; i++)
                is_common[i] &=
                    text_equal(rank->host, ends[i]) || text_equal(operation->peer->host, ends[i]);
    return is_common[0] == is_common[1] ? NULL : ends[is_common[1]];
}

/* Returns their hosts, which the caller owns. */
static json_t *suspect_ends(struct sentence *sentence, const char *only_host)
{
    struct number_set *subjects = &sentence->finding.subjects;
    json_t *hosts = json_array();
    ARRAY_EACH(rank, sentence->job->ranks) {
        ARRAY_EACH(operation, rank->pending) {
            const struct watched_rank *ends[] = {rank, operation->peer};
            for (size_t i = 0; i < COUNT_OF(ends) && operation->is_held_up; i++) {
                ARRAY_PUSH(sentence->finding.ranks.all, ends[i]->number);
                if (!only_host || text_equal(ends[i]->host, only_host))
                    ARRAY_PUSH(subjects->all, ends[i]->number);
            }
        }
    }
    number_set_sort(subjects);
    ARRAY_EACH(number, subjects->all)
        json_add_text(hosts, job_find_rank(sentence->job, *number)->host);
    return hosts;
}

static bool explain_fabric(struct sentence *sentence)
{
    const struct pending_operation *first = NULL;
    ARRAY_EACH(rank, sentence->job->ranks)
        ARRAY_EACH(operation, rank->pending)
            first = !first && operation->is_held_up ? operation : first;
    if (!first)
        return false;
    json_t *hosts = suspect_ends(sentence, common_host(sentence->job, first));
    sentence->finding.kind = FINDING_FABRIC;
    if (json_array_size(hosts) == 2)
        say(sentence, "the link between %s and %s", json_item_text(hosts, 0),
            json_item_text(hosts, 1));
    else
        say(sentence, "the fabric at %s", hostlist_phrase(hosts).text);
    say(sentence,
        " is suspect: a transfer from rank %d to rank %d does not end, although both have done "
        "their part",
        first->owner->number, first->peer->number);
    json_decref(hosts);
    return true;
}

static void say_near_miss(struct sentence *sentence, const struct pending_operation *send)
{
    const struct watched_rank *ends[] = {send->owner, send->peer};
    sentence->finding.kind = FINDING_UNMATCHED;
    if (send->has_completed && say_last_send(sentence, send->owner, send->peer))
        return;
    say_suspects(sentence, &(struct rank_list){{&ends[0], 1, 1}});
    say(sentence, " has sent %s%s%s, which no receive of ", text_size(send->size).text,
        send->is_tagged ? " with " : "",
        send->is_tagged ? tag_text(send->owner->scheme, send->tag, 0).text : "");
    say_suspects(sentence, &(struct rank_list){{&ends[1], 1, 1}});
    say(sentence, " allows: %s", send_near_miss(send));
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (!*rank_call(ends[i]) && !*ends[i]->place.function)
            continue;
        say(sentence, "; ");
        say_one(sentence, ends[i], false);
    }
}

static bool explain_near_miss(struct sentence *sentence)
{
    ARRAY_EACH(rank, sentence->job->ranks) {
        ARRAY_EACH(send, rank->pending) {
            if (send_near_miss(send) && send->peer->is_blocked && rank->is_blocked) {
                say_near_miss(sentence, send);
                return true;
            }
        }
    }
    return false;
}

static bool explain_cycle(struct sentence *sentence, const struct watch_finding *cycle)
{
    if (!quote(sentence, cycle))
        return false;
    struct rank_groups groups =
        ranks_group(ranks_numbered(sentence->job, cycle->subjects), DOING_SOURCE);
    for (size_t i = 0; i < groups.all.count && groups.all.count <= 3; i++) {
        say(sentence, i ? ", and " : "; ");
        say_ranks(sentence, &groups.all.items[i]);
        say_doing(sentence, &groups.all.items[i]);
    }
    rank_groups_free(&groups);
    return true;
}

static bool is_absent(const struct watched_rank *rank)
{
    return rank_is_alive(rank) && !rank_is_waiting(rank) && !rank_has_finished(rank);
}

static bool sleeps_on_file(const struct watched_rank *rank)
{
    return is_absent(rank) && rank->place.activity == THREAD_SLEEPING && *rank->place.system_file;
}

static bool is_absent_and_awaited(const struct watched_rank *rank)
{
    return is_absent(rank) && rank->is_awaited;
}

/* Ranks that are doing something else than the others wait for. */
static bool explain_absence(struct sentence *sentence)
{
    rank_test *const tests[] = {sleeps_on_file, is_absent_and_awaited, is_absent};
    struct rank_list absent = {0};
    for (size_t i = 0; i < COUNT_OF(tests) && !absent.all.count; i++)
        absent = ranks_where(sentence->job, tests[i]);
    if (!absent.all.count)
        return false;
    struct rank_groups groups = ranks_group(absent, DOING_SOURCE);
    const struct rank_list *fewest = groups.all.items;
    sentence->finding.kind = FINDING_QUIET;
    say_suspects(sentence, fewest);
    say_doing(sentence, fewest);
    say_others(sentence, rank_is_waiting);
    if (!sleeps_on_file(fewest->all.items[0]))
        say(sentence, "; that may just be a long phase");
    rank_groups_free(&groups);
    return true;
}

static bool explain_proven(struct sentence *sentence, const struct watch_findings *findings,
                           bool all_are_stalled)
{
    return (all_are_stalled && explain_collectives(sentence)) || explain_fabric(sentence) ||
           explain_facing_calls(sentence) || explain_near_miss(sentence) ||
           explain_cycle(sentence, first_of(findings, FINDING_CYCLE)) ||
           explain_missing_sender(sentence) || explain_peer_elsewhere(sentence);
}

static bool is_unknown(const struct watched_rank *rank)
{
    return rank->status == PROCESS_SILENT;
}

static bool explain_likely(struct sentence *sentence, const struct watch_findings *findings)
{
    struct rank_list unknown = ranks_where(sentence->job, is_unknown);
    free(unknown.all.items);
    return explain_absence(sentence) ||
           (unknown.all.count && quote(sentence, first_of(findings, FINDING_UNKNOWN))) ||
           explain_lock(sentence) || explain_odd_call(sentence) ||
           quote(sentence, first_of(findings, FINDING_ENDED)) ||
           quote(sentence, first_of(findings, FINDING_UNMATCHED)) ||
           quote(sentence, findings->all.items);
}

static bool has_unseen_network(const struct watched_job *job)
{
    ARRAY_EACH(rank, job->ranks)
        if (!rank->has_opened_fabric && !text_equal(rank->host, job->ranks.items->host))
            return true;
    return false;
}

static void add_doubts(struct sentence *sentence, const struct watch_findings *findings)
{
    enum watch_finding_kind kind = sentence->finding.kind;
    if (findings->may_be_progressing)
        say(sentence, "; but the job may be making progress that cannot be seen");
    else if ((kind == FINDING_CYCLE || kind == FINDING_WAITING) &&
             has_unseen_network(sentence->job))
        say(sentence, "; a message that the network has lost would look the same");
}

struct watch_finding summarise(const struct watched_job *job, const struct watch_findings *findings,
                               bool all_are_stalled)
{
    struct sentence sentence;
    sentence_begin(&sentence, job);
    bool has_trouble =
        explain_trouble(&sentence, first_of(findings, FINDING_DIED)) ||
        quote(&sentence, first_of(findings, FINDING_LOST)) ||
        (all_are_stalled && (explain_trouble(&sentence, first_of(findings, FINDING_STOPPED)) ||
                             explain_trouble(&sentence, first_of(findings, FINDING_STUCK))));
    bool has_waits = !has_trouble && (explain_proven(&sentence, findings, all_are_stalled) ||
                                      (all_are_stalled && explain_likely(&sentence, findings)));
    if (has_waits || sentence.finding.kind == FINDING_STUCK)
        add_doubts(&sentence, findings);
    struct watch_finding summary = sentence_end(&sentence);
    if (has_trouble || has_waits)
        return summary;
    watch_finding_free(&summary);
    return (struct watch_finding){0};
}
