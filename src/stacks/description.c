/* A merge as JSON and as sentences. */
#include "ranks.h"

#include "fabdiag/util/hostlist.h"

#include <string.h>

static int by_name(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static json_t *list_hosts(const struct stack_merge *merge, const struct rank_list *ranks)
{
    ARRAY(const char *) names = {0};
    ARRAY_EACH(rank, ranks->all) {
        const struct merged_rank *found = bsearch(rank, merge->ranks.items, merge->ranks.count,
                                                  sizeof *merge->ranks.items, rank_compare);
        if (found)
            ARRAY_PUSH(names, found->host);
    }
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, by_name);
    json_t *hosts = json_array();
    ARRAY_EACH(name, names)
        if (name == names.items || !text_equal(*name, name[-1]))
            json_array_append_new(hosts, json_text(*name));
    free(names.items);
    return hosts;
}

/* "ranks 2-3 (n1)" */
static struct phrase name_ranks(const struct stack_merge *merge, const struct rank_list *ranks)
{
    json_t *hosts = list_hosts(merge, ranks);
    struct phrase name =
        phrase("%.150s (%.150s)", rank_list_phrase(ranks).text, hostlist_phrase(hosts).text);
    json_decref(hosts);
    return name;
}

/* What follows the ranks in a sentence. The caller frees it. */
static char *make_predicate(const struct stack_group *group, bool is_plural)
{
    struct stack_place place = stack_place_of(&group->thread);
    struct phrase doing = stack_place_phrase(&place, is_plural);
    if (!group->problem)
        return text_copy(doing.text);
    if (place.activity == THREAD_UNKNOWN)
        return text_format("show%s no stack: %s", is_plural ? "" : "s", group->problem);
    return text_format("%s, and show%s no stack: %s", doing.text, is_plural ? "" : "s",
                       group->problem);
}

static char *make_sentence(const char *subject, const struct stack_group *group, size_t count)
{
    char *predicate = make_predicate(group, count > 1);
    char *sentence = text_format("%s %s", subject, predicate);
    free(predicate);
    return sentence;
}

static json_t *describe_groups(const struct stack_merge *merge, const struct stack_groups *groups)
{
    json_t *list = json_array();
    ARRAY_EACH(group, groups->all) {
        struct stack_place place = stack_place_of(&group->thread);
        json_t *hosts = list_hosts(merge, &group->ranks);
        char *hostlist = hostlist_write(hosts);
        char *message =
            make_sentence(name_ranks(merge, &group->ranks).text, group, group->ranks.all.count);
        json_t *entry = json_pack("{sosososo?so?}", "ranks", rank_list_to_json(&group->ranks),
                                  "hosts", json_text(hostlist), "message", json_text(message),
                                  "call", *place.call ? json_text(place.call) : NULL, "problem",
                                  group->problem ? json_text(group->problem) : NULL);
        json_object_update_new(entry, thread_stack_to_json(&group->thread));
        json_array_append_new(list, entry);
        json_decref(hosts);
        free(hostlist);
        free(message);
    }
    return list;
}

void stack_merge_describe(const struct stack_merge *merge, json_t *document)
{
    json_object_set_new(document, "groups", describe_groups(merge, &merge->leading));
    json_object_set_new(document, "other_threads", describe_groups(merge, &merge->others));
}

static const char *kind_of(const struct stack_group *group)
{
    struct stack_place place = stack_place_of(&group->thread);
    switch (place.activity) {
    case THREAD_POLLING:
        return "waiting";
    case THREAD_SLEEPING:
        return *place.call ? "waiting" : "quiet";
    case THREAD_COMPUTING:
        return "quiet";
    case THREAD_STOPPED:
        return "stopped";
    case THREAD_CRASHED:
        return "died";
    case THREAD_UNKNOWN:
        break;
    }
    return "unknown";
}

static int most_first(const void *left, const void *right)
{
    const struct rank_list *one = &((const struct stack_group *)left)->ranks;
    const struct rank_list *other = &((const struct stack_group *)right)->ranks;
    int order = COMPARE(other->all.count, one->all.count);
    return order ? order : COMPARE(one->all.items[0], other->all.items[0]);
}

/* Groups that read the same become one, which owns only its ranks. */
static struct stack_groups fold_groups(const struct stack_groups *groups)
{
    struct stack_groups folded = {.places = json_object()};
    ARRAY_EACH(group, groups->all) {
        char *key = make_predicate(group, true);
        const json_t *found = json_object_get(folded.places, key);
        size_t index = found ? (size_t)json_integer_value(found) : folded.all.count;
        if (index >= folded.all.count) {
            json_object_set_new_nocheck(folded.places, key, json_integer((json_int_t)index));
            ARRAY_PUSH(folded.all,
                       (struct stack_group){.thread = group->thread, .problem = group->problem});
        }
        struct stack_group *same = &folded.all.items[index];
        ARRAY_EACH(rank, group->ranks.all)
            ARRAY_PUSH(same->ranks.all, *rank);
        free(key);
    }
    ARRAY_EACH(group, folded.all)
        rank_list_sort(&group->ranks);
    if (folded.all.count)
        qsort(folded.all.items, folded.all.count, sizeof *folded.all.items, most_first);
    return folded;
}

json_t *stack_merge_findings(const struct stack_merge *merge)
{
    json_t *findings = json_array();
    struct stack_groups folded = fold_groups(&merge->leading);
    ARRAY_EACH(group, folded.all) {
        size_t count = group->ranks.all.count;
        bool is_majority = count > 1 && 2 * count > merge->ranks.count;
        struct phrase subject =
            is_majority ? rank_list_phrase(&group->ranks) : name_ranks(merge, &group->ranks);
        json_array_append_new(findings,
                              rank_list_finding(&group->ranks, kind_of(group),
                                                make_sentence(subject.text, group, count)));
        free(group->ranks.all.items);
    }
    free(folded.all.items);
    json_decref(folded.places);
    return findings;
}
