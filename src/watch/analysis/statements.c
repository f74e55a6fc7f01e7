#include "statements.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/hostlist.h"
#include "sentence.h"

#include <string.h>

enum {
    /* With fewer, it is clearer to say of each whom it waits for. */
    FEWEST_TO_FOLD_PEERS = 4
};

/* Statements that become one finding. */
struct group {
    const struct statement **items;
    size_t count;
    struct number_set subjects;
    struct number_set peers;
    int64_t age_ms;
};

static int subject_of(const struct statement *statement)
{
    return statement->program ? statement->program->task : statement->subject->number;
}

static int by_subject(const void *left, const void *right)
{
    return COMPARE(subject_of(*(const struct statement *const *)left),
                   subject_of(*(const struct statement *const *)right));
}

/* In the order of the ranks, which is how the two lists are read. */
static void print_hosts(FILE *stream, const struct group *group)
{
    json_t *hosts = json_array(); /* as hostlist.h takes them */
    qsort(group->items, group->count, sizeof(const struct statement *), by_subject);
    for (size_t i = 0; i < group->count; i++) {
        const struct statement *each = group->items[i];
        json_add_text(hosts, each->program ? each->program->host : each->subject->host);
    }
    fprintf(stream, " (%s) ", hostlist_phrase(hosts).text);
    json_decref(hosts);
}

static void print_words(FILE *stream, const struct group *group, const char *words)
{
    static const char *const forms[][2] = {
        {"s", ""}, {"has", "have"}, {"is", "are"}, {"it", "they"}};
    int64_t age_ns =
        (group->age_ms < 1000 ? group->age_ms : (group->age_ms + 500) / 1000 * 1000) * MILLISECOND;
    for (; *words; words++) {
        if (*words == *PEER)
            number_set_print(stream, "rank", group->peers);
        else if (*words >= *VERB_S && *words <= *IT)
            fputs(forms[*words - *VERB_S][group->subjects.all.count > 1], stream);
        else if (text_starts_with(words, "%s") && ++words)
            fputs(age_ns < SECOND ? text_duration(age_ns).text
                                  : phrase("%d s", (int)(age_ns / SECOND)).text,
                  stream);
        else
            fputc(*words, stream);
    }
}

static char *write_message(const struct group *group)
{
    const struct statement *first = group->items[0];
    char *message = NULL;
    size_t size = 0;
    FILE *stream = memory_stream(&message, &size);
    number_set_print(stream, first->program ? "the program of task" : "rank", group->subjects);
    print_hosts(stream, group);
    if (first->is_doing)
        fputs(rank_doing(first->subject, DOING_SOURCE | (group->count > 1 ? DOING_PLURAL : 0)).text,
              stream);
    else
        print_words(stream, group, first->predicate.text);
    print_words(stream, group, first->age_words ? first->age_words : "");
    fclose(stream);
    return message;
}

static struct watch_finding fold_group(struct group group)
{
    struct watch_finding finding = {.kind = group.items[0]->kind};
    group.age_ms = INT64_MAX;
    for (size_t i = 0; i < group.count; i++) {
        const struct statement *each = group.items[i];
        ARRAY_PUSH(group.subjects.all, subject_of(each));
        if (each->subject)
            ARRAY_PUSH(finding.ranks.all, each->subject->number);
        if (each->peer) {
            ARRAY_PUSH(group.peers.all, each->peer->number);
            ARRAY_PUSH(finding.ranks.all, each->peer->number);
        }
        group.age_ms = SMALLER(group.age_ms, each->age_ms);
    }
    number_set_sort(&group.subjects);
    number_set_sort(&group.peers);
    number_set_sort(&finding.ranks);
    finding.message = write_message(&group);
    *(group.items[0]->program ? &finding.tasks : &finding.subjects) = group.subjects;
    free(group.peers.all.items);
    return finding;
}

static int by_place(const void *left, const void *right)
{
    return COMPARE(*(const struct statement *const *)left, *(const struct statement *const *)right);
}

static int by_text_and_peer(const void *left, const void *right)
{
    const struct statement *a = *(const struct statement *const *)left;
    const struct statement *b = *(const struct statement *const *)right;
    int order = strcmp(a->predicate.text, b->predicate.text);
    return order ? order : COMPARE(a->peer ? a->peer->number : -1, b->peer ? b->peer->number : -1);
}

/* How many of the sorted statements, from the first on, become one finding. */
static size_t group_size(const struct statement **sorted, size_t count)
{
    size_t same_text = 1;
    size_t same_peer = 1;
    size_t peers = 1;
    for (; same_text < count &&
           text_equal(sorted[same_text]->predicate.text, sorted[0]->predicate.text);
         same_text++) {
        peers += sorted[same_text]->peer != sorted[same_text - 1]->peer;
        same_peer += peers == 1;
    }
    return peers >= FEWEST_TO_FOLD_PEERS ? same_text : same_peer;
}

void statements_fold(const struct statements *statements, struct watch_findings *findings)
{
    size_t count = statements->all.count;
    const size_t item_size = sizeof(const struct statement *);
    const struct statement **sorted = allocate(count + 1, item_size);
    struct watch_finding *by_first = allocate(count + 1, sizeof *by_first);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &statements->all.items[i];
    qsort(sorted, count, item_size, by_text_and_peer);
    for (size_t at = 0, size = 0; at < count; at += size) {
        size = group_size(sorted + at, count - at);
        qsort(sorted + at, size, item_size, by_place);
        size_t first = sorted[at] - statements->all.items;
        by_first[first] = fold_group((struct group){sorted + at, .count = size});
    }
    for (size_t i = 0; i < count; i++)
        if (by_first[i].message)
            ARRAY_PUSH(findings->all, by_first[i]);
    free(by_first);
    free(sorted);
}

void watch_finding_free(struct watch_finding *finding)
{
    free(finding->subjects.all.items);
    free(finding->ranks.all.items);
    free(finding->tasks.all.items);
    free(finding->message);
}

void watch_findings_free(struct watch_findings *findings)
{
    ARRAY_EACH(finding, findings->all)
        watch_finding_free(finding);
    watch_finding_free(&findings->summary);
    free(findings->all.items);
}
