#include "fabdiag/stacks/merge.h"

#include "ranks.h"

#include <string.h>

/* Takes over the thread. */
static struct stack_group *join_group(struct stack_groups *groups, struct thread_stack thread,
                                      const char *problem)
{
    char *place = thread_stack_key(&thread);
    char *key = text_format("%d\n%s\n%s", thread.activity, problem, place);
    groups->places = groups->places ? groups->places : json_object();
    const json_t *found = json_object_get(groups->places, key);
    size_t index = found ? (size_t)json_integer_value(found) : groups->all.count;
    if (found) {
        thread_stack_keep_common(&groups->all.items[index].thread, &thread);
        thread_stack_free(&thread);
    } else {
        json_object_set_new_nocheck(groups->places, key, json_integer((json_int_t)index));
        ARRAY_PUSH(groups->all,
                   (struct stack_group){.thread = thread,
                                        .problem = *problem ? text_copy(problem) : NULL});
    }
    free(key);
    free(place);
    return &groups->all.items[index];
}

static void add_rank(struct stack_group *group, int rank)
{
    /* A rank's threads come one after another, and many of them are alike. */
    if (!group->ranks.all.count || group->ranks.all.items[group->ranks.all.count - 1] != rank)
        ARRAY_PUSH(group->ranks.all, rank);
}

void stack_merge_add(struct stack_merge *merge, int rank, const char *host, int pid,
                     const json_t *stacks)
{
    const json_t *threads = json_object_get(stacks, "threads");
    const char *problem = json_get_text(stacks, "problem");
    if (!json_array_size(threads) && !*problem)
        return;
    ARRAY_PUSH(merge->ranks, (struct merged_rank){rank, pid, text_copy(host)});
    add_rank(
        join_group(&merge->leading, thread_stack_from_json(json_array_get(threads, 0)), problem),
        rank);
    for (size_t i = 1; i < json_array_size(threads); i++)
        add_rank(join_group(&merge->others, thread_stack_from_json(json_array_get(threads, i)), ""),
                 rank);
}

static void pack_groups(const struct stack_groups *groups, bool is_leading, json_t *parts)
{
    ARRAY_EACH(group, groups->all) {
        json_t *part = thread_stack_to_json(&group->thread);
        json_object_set_new(part, "ranks", rank_list_to_json(&group->ranks));
        json_object_set_new(part, "leading", json_boolean(is_leading));
        json_set_text(part, "problem", group->problem ? group->problem : "");
        json_array_append_new(parts, part);
    }
}

json_t *stack_merge_pack(const struct stack_merge *merge)
{
    enum {
        RANKS_IN_A_PART = 4096
    };
    json_t *parts = json_array();
    json_t *processes = NULL;
    pack_groups(&merge->leading, true, parts);
    pack_groups(&merge->others, false, parts);
    ARRAY_EACH(each, merge->ranks) {
        if ((each - merge->ranks.items) % RANKS_IN_A_PART == 0)
            json_array_append_new(parts, json_pack("{so}", "processes", processes = json_array()));
        json_array_append_new(processes,
                              json_pack("[iio]", each->rank, each->pid, json_text(each->host)));
    }
    return parts;
}

static int integer_at(const json_t *array, size_t index)
{
    return (int)json_integer_value(json_array_get(array, index));
}

void stack_merge_add_part(struct stack_merge *merge, const json_t *part)
{
    const json_t *processes = json_object_get(part, "processes");
    const json_t *ranks = json_object_get(part, "ranks");
    for (size_t i = 0; i < json_array_size(processes); i++) {
        const json_t *each = json_array_get(processes, i);
        ARRAY_PUSH(merge->ranks, (struct merged_rank){integer_at(each, 0), integer_at(each, 1),
                                                      text_copy(json_item_text(each, 2))});
    }
    if (!json_array_size(ranks))
        return;
    struct stack_group *group =
        join_group(json_get_flag(part, "leading") ? &merge->leading : &merge->others,
                   thread_stack_from_json(part), json_get_text(part, "problem"));
    for (size_t i = 0; i < json_array_size(ranks); i++)
        add_rank(group, integer_at(ranks, i));
}

static int fewest_first(const void *left, const void *right)
{
    const struct stack_group *one = left;
    const struct stack_group *other = right;
    int order = COMPARE(one->ranks.all.count, other->ranks.all.count);
    order = order ? order : COMPARE(one->ranks.all.items[0], other->ranks.all.items[0]);
    return order ? order : COMPARE(other->thread.frames.count, one->thread.frames.count);
}

static void finish_groups(struct stack_groups *groups)
{
    ARRAY_EACH(group, groups->all)
        rank_list_sort(&group->ranks);
    if (groups->all.count)
        qsort(groups->all.items, groups->all.count, sizeof *groups->all.items, fewest_first);
}

void stack_merge_finish(struct stack_merge *merge)
{
    finish_groups(&merge->leading);
    finish_groups(&merge->others);
    if (merge->ranks.count)
        qsort(merge->ranks.items, merge->ranks.count, sizeof *merge->ranks.items, rank_compare);
}

static void free_groups(struct stack_groups *groups)
{
    ARRAY_EACH(group, groups->all) {
        free(group->ranks.all.items);
        thread_stack_free(&group->thread);
        free(group->problem);
    }
    free(groups->all.items);
    json_decref(groups->places);
}

void stack_merge_free(struct stack_merge *merge)
{
    free_groups(&merge->leading);
    free_groups(&merge->others);
    ARRAY_EACH(each, merge->ranks)
        free(each->host);
    free(merge->ranks.items);
    *merge = (struct stack_merge){0};
}
