#include "sentence.h"

#include "fabdiag/util/hostlist.h"

#include <stdarg.h>

enum {
    MOST_OTHER_GROUPS = 2
};

static int by_value(const void *left, const void *right)
{
    return COMPARE(*(const int *)left, *(const int *)right);
}

void number_set_sort(struct number_set *set)
{
    size_t kept = 0;
    if (set->all.count)
        qsort(set->all.items, set->all.count, sizeof(int), by_value);
    ARRAY_EACH(number, set->all)
        if (!kept || *number != set->all.items[kept - 1])
            set->all.items[kept++] = *number;
    set->all.count = kept;
}

void number_set_print(FILE *stream, const char *noun, struct number_set set)
{
    const int *numbers = set.all.items;
    fprintf(stream, "%s%s ", noun, set.all.count == 1 ? "" : "s");
    for (size_t first = 0, last = 0; first < set.all.count; first = ++last) {
        while (last + 1 < set.all.count && numbers[last + 1] == numbers[last] + 1)
            last++;
        fprintf(stream, last > first ? "%s%d-%d" : "%s%d", first ? "," : "", numbers[first],
                numbers[last]);
    }
}

struct rank_list ranks_where(const struct watched_job *job, rank_test *test)
{
    struct rank_list list = {0};
    ARRAY_EACH(rank, job->ranks)
        if (test(rank))
            ARRAY_PUSH(list.all, rank);
    return list;
}

struct rank_list ranks_numbered(const struct watched_job *job, struct number_set numbers)
{
    struct rank_list list = {0};
    ARRAY_EACH(number, numbers.all)
        ARRAY_PUSH(list.all, job_find_rank(job, *number));
    return list;
}

static int smallest_first(const void *left, const void *right)
{
    const struct rank_list *a = left;
    const struct rank_list *b = right;
    return a->all.count != b->all.count ? COMPARE(a->all.count, b->all.count)
                                        : COMPARE(a->all.items[0]->number, b->all.items[0]->number);
}

struct rank_groups ranks_group(struct rank_list list, unsigned details)
{
    struct rank_groups groups = {0};
    json_t *places = json_object(); /* from 1, by what they are doing */
    ARRAY_EACH(rank, list.all) {
        struct phrase doing = rank_doing(*rank, details);
        size_t place = (size_t)json_get_integer(places, doing.text);
        if (!place || place > groups.all.count) {
            ARRAY_PUSH(groups.all, (struct rank_list){0});
            place = groups.all.count;
            json_object_set_new_nocheck(places, doing.text, json_integer((json_int_t)place));
        }
        ARRAY_PUSH(groups.all.items[place - 1].all, *rank);
    }
    if (groups.all.count)
        qsort(groups.all.items, groups.all.count, sizeof *groups.all.items, smallest_first);
    json_decref(places);
    free(list.all.items);
    return groups;
}

void rank_groups_free(struct rank_groups *groups)
{
    ARRAY_EACH(group, groups->all)
        free(group->all.items);
    free(groups->all.items);
}

void sentence_begin(struct sentence *sentence, const struct watched_job *job)
{
    *sentence = (struct sentence){.job = job};
    sentence->stream = memory_stream(&sentence->finding.message, &sentence->size);
}

struct watch_finding sentence_end(struct sentence *sentence)
{
    fclose(sentence->stream);
    number_set_sort(&sentence->finding.subjects);
    number_set_sort(&sentence->finding.ranks);
    return sentence->finding;
}

void say(struct sentence *sentence, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(sentence->stream, format, arguments);
    va_end(arguments);
}

void say_ranks(struct sentence *sentence, const struct rank_list *list)
{
    struct number_set numbers = {0};
    ARRAY_EACH(rank, list->all) {
        ARRAY_PUSH(numbers.all, (*rank)->number);
        ARRAY_PUSH(sentence->finding.ranks.all, (*rank)->number);
    }
    number_set_print(sentence->stream, "rank", numbers);
    free(numbers.all.items);
}

void say_suspects(struct sentence *sentence, const struct rank_list *list)
{
    json_t *hosts = json_array();
    ARRAY_EACH(rank, list->all) {
        json_add_text(hosts, (*rank)->host);
        ARRAY_PUSH(sentence->finding.subjects.all, (*rank)->number);
    }
    say_ranks(sentence, list);
    say(sentence, " (%s)", hostlist_phrase(hosts).text);
    json_decref(hosts);
}

void say_doing(struct sentence *sentence, const struct rank_list *list)
{
    const struct watched_rank *first = list->all.items[0];
    unsigned details = DOING_SOURCE | (list->all.count > 1 ? DOING_PLURAL : DOING_MESSAGE);
    ARRAY_EACH(rank, list->all)
        if (!text_equal(rank_doing(*rank, DOING_SOURCE).text, rank_doing(first, DOING_SOURCE).text))
            details &= ~DOING_SOURCE;
    say(sentence, " %s", rank_doing(first, details).text);
}

void say_one(struct sentence *sentence, const struct watched_rank *rank, bool is_suspect)
{
    struct rank_list one = {{&rank, 1, 1}};
    (is_suspect ? say_suspects : say_ranks)(sentence, &one);
    say_doing(sentence, &one);
}

static bool has_named(const struct sentence *sentence, const struct watched_rank *rank)
{
    const struct number_set *named = &sentence->finding.ranks;
    return named->all.count &&
           bsearch(&rank->number, named->all.items, named->all.count, sizeof(int), by_value);
}

void say_others(struct sentence *sentence, rank_test *test)
{
    struct rank_list others = {0};
    number_set_sort(&sentence->finding.ranks);
    ARRAY_EACH(rank, sentence->job->ranks)
        if (test(rank) && !has_named(sentence, rank))
            ARRAY_PUSH(others.all, rank);
    struct rank_groups groups = ranks_group(others, DOING_SOURCE);
    for (size_t i = 0; i < SMALLER(groups.all.count, MOST_OTHER_GROUPS); i++) {
        const struct rank_list *group = &groups.all.items[groups.all.count - 1 - i];
        say(sentence, i ? ", and " : ", while ");
        say_ranks(sentence, group);
        say_doing(sentence, group);
    }
    if (groups.all.count > MOST_OTHER_GROUPS)
        say(sentence, ", and others elsewhere");
    rank_groups_free(&groups);
}
