#include "fabdiag/watch/analysis/findings.h"

#include "fabdiag/util/clock.h"
#include "fabdiag/util/hostlist.h"

enum {
    /* With fewer, it is clearer to say of each whom it waits for. */
    FEWEST_TO_FOLD_PEERS = 4
};

struct group {
    const struct remark *first;
    json_t *subjects; /* from rank to host */
    json_t *peers;
    int64_t age_ms;
};

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const int *)left, *(const int *)right);
}

static json_t *sorted_ranks(json_t *set)
{
    size_t count = 0;
    int *ranks = allocate(json_object_size(set) + 1, sizeof *ranks);
    for (void *at = json_object_iter(set); at; at = json_object_iter_next(set, at))
        ranks[count++] = (int)strtol(json_object_iter_key(at), NULL, 10);
    qsort(ranks, count, sizeof *ranks, by_value);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(sorted, json_integer(ranks[i]));
    free(ranks);
    return sorted;
}

/* "rank 1", "ranks 0-3,7" */
static void print_numbers(FILE *stream, const char *noun, json_t *set)
{
    json_t *ranks = sorted_ranks(set);
    fprintf(stream, "%s%s ", noun, json_array_size(ranks) == 1 ? "" : "s");
    for (size_t first = 0, last = 0; first < json_array_size(ranks); first = ++last) {
        json_int_t start = json_integer_value(json_array_get(ranks, first));
        while (json_integer_value(json_array_get(ranks, last + 1)) ==
               start + (json_int_t)(last + 1 - first))
            last++;
        fprintf(stream, last > first ? "%s%d-%d" : "%s%d", first ? "," : "", (int)start,
                (int)(start + (json_int_t)(last - first)));
    }
    json_decref(ranks);
}

static void print_hosts(FILE *stream, json_t *subjects)
{
    json_t *hosts = json_array();
    const char *rank = NULL;
    json_t *host = NULL;
    json_object_foreach(subjects, rank, host)
        json_add_unique(hosts, json_incref(host));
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
            print_numbers(stream, "rank", group->peers);
        else if (*words >= *VERB_S && *words <= *IT)
            fputs(forms[*words - *VERB_S][json_object_size(group->subjects) > 1], stream);
        else if (text_starts_with(words, "%s") && ++words)
            fputs(age_ns < SECOND ? text_duration(age_ns).text
                                  : phrase("%d s", (int)(age_ns / SECOND)).text,
                  stream);
        else
            fputc(*words, stream);
    }
}

static json_t *describe(const struct group *group)
{
    char *message = NULL;
    FILE *stream = memory_stream(&message, &(size_t){0});
    print_numbers(stream, "rank", group->subjects);
    print_hosts(stream, group->subjects);
    print_words(stream, group, group->first->predicate.text);
    print_words(stream, group, group->first->age_words ? group->first->age_words : "");
    fclose(stream);
    json_t *ranks = json_copy(group->subjects);
    json_object_update(ranks, group->peers);
    json_t *finding =
        json_pack("{sssososo}", "kind", group->first->kind, "ranks", sorted_ranks(ranks),
                  "subjects", sorted_ranks(group->subjects), "message", json_text(message));
    json_decref(ranks);
    free(message);
    return finding;
}

json_t *finding_on_programs(const char *kind, json_t *tasks, const char *predicate)
{
    char *message = NULL;
    FILE *stream = memory_stream(&message, &(size_t){0});
    print_numbers(stream, "the program of task", tasks);
    print_hosts(stream, tasks);
    fputs(predicate, stream);
    fclose(stream);
    json_t *finding = json_pack("{sss[]s[]soso}", "kind", kind, "ranks", "subjects", "tasks",
                                sorted_ranks(tasks), "message", json_text(message));
    free(message);
    return finding;
}

static void add_party(json_t *set, const struct party *party)
{
    if (party)
        json_object_set(set, phrase("%d", party->rank).text, json_object_get(party->state, "host"));
}

json_t *findings_fold(struct findings *findings)
{
    json_t *peers_by_predicate = json_object();
    ARRAY_EACH(remark, findings->remarks)
        add_party(json_child_object(peers_by_predicate, remark->predicate.text), remark->peer);
    ARRAY(struct group) groups = {0};
    json_t *places = json_object();
    ARRAY_EACH(remark, findings->remarks) {
        bool folds_peers =
            json_object_size(json_object_get(peers_by_predicate, remark->predicate.text)) >=
            FEWEST_TO_FOLD_PEERS;
        char *key = text_format("%d %s", remark->peer && !folds_peers ? remark->peer->rank : -1,
                                remark->predicate.text);
        if (!json_object_get(places, key) || !groups.items) {
            json_set_integer(places, key, (int64_t)groups.count);
            ARRAY_PUSH(groups,
                       (struct group){remark, json_object(), json_object(), remark->age_ms});
        }
        struct group *group = &groups.items[json_get_integer(places, key)];
        add_party(group->subjects, remark->subject);
        add_party(group->peers, remark->peer);
        group->age_ms = SMALLER(group->age_ms, remark->age_ms);
        free(key);
    }
    json_t *list = json_array();
    ARRAY_EACH(group, groups) {
        json_array_append_new(list, describe(group));
        json_decref(group->subjects);
        json_decref(group->peers);
    }
    json_decref(places);
    json_decref(peers_by_predicate);
    free(groups.items);
    free(findings->remarks.items);
    *findings = (struct findings){0};
    return list;
}
