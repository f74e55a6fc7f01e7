#include "collection.h"

#include "fabdiag/util/hostlist.h"
#include "fabdiag/util/number_list.h"

enum {
    MOST_RANKS = 1 << 24 /* their number comes from another program's variables */
};

void collection_note_launch(struct collection *collection, const char *name, int64_t rank_count)
{
    collection->launches = collection->launches ? collection->launches : json_object();
    json_t *key = json_text(name);
    int64_t earlier = json_get_integer(collection->launches, json_string_value(key));
    json_set_integer(collection->launches, json_string_value(key),
                     LARGER(earlier, SMALLER(rank_count, MOST_RANKS)));
    json_decref(key);
}

json_t *collection_pack(const struct collection *collection)
{
    return json_pack("{sO*soso*}", "launches", collection->launches, "tasks",
                     rank_list_to_json(&collection->answered_tasks), "error",
                     collection->error ? json_text(collection->error) : NULL);
}

void collection_add(struct collection *collection, const json_t *packed)
{
    const json_t *tasks = json_object_get(packed, "tasks");
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach(json_object_get(packed, "launches"), name, count)
        collection_note_launch(collection, name, json_integer_value(count));
    for (size_t i = 0; i < json_array_size(tasks); i++)
        ARRAY_PUSH(collection->answered_tasks.all,
                   (int)json_integer_value(json_array_get(tasks, i)));
    if (!collection->error && json_object_get(packed, "error"))
        collection->error = text_copy(json_get_text(packed, "error"));
}

void collection_free(struct collection *collection)
{
    stack_merge_free(&collection->merge);
    json_decref(collection->launches);
    free(collection->answered_tasks.all.items);
    free(collection->error);
}

/* The numbers below `end` that no item begins with. The items are in order. */
static struct rank_list find_gaps(const void *items, size_t count, size_t size, int64_t end)
{
    struct rank_list gaps = {0};
    for (int number = 0; number < end; number++)
        if (!count || !bsearch(&number, items, count, size, rank_compare))
            ARRAY_PUSH(gaps.all, number);
    return gaps;
}

static struct phrase name_hosts(const json_t *hosts, const struct rank_list *tasks)
{
    json_t *names = json_array();
    ARRAY_EACH(task, tasks->all)
        if (*json_item_text(hosts, (size_t)*task))
            json_add_text(names, json_item_text(hosts, (size_t)*task));
    struct phrase list = json_array_size(names) ? hostlist_phrase(names) : phrase("unknown host");
    json_decref(names);
    return list;
}

/* Returns whether there are any. */
static bool add_silent_tasks(struct collection *collection, const json_t *hosts, json_t *findings)
{
    const struct rank_list *answered = &collection->answered_tasks;
    struct rank_list silent = find_gaps(answered->all.items, answered->all.count, sizeof(int),
                                        (int64_t)json_array_size(hosts));
    if (silent.all.count) {
        json_t *finding = rank_list_finding(
            &(struct rank_list){0}, "unknown",
            text_format("fabdiag's %s (%s) did not answer",
                        number_list_phrase("task", silent.all.items, silent.all.count).text,
                        name_hosts(hosts, &silent).text));
        json_object_set_new(finding, "tasks", rank_list_to_json(&silent));
        json_array_append_new(findings, finding);
    }
    free(silent.all.items);
    return silent.all.count > 0;
}

static bool add_missing_ranks(const struct collection *collection, json_t *findings)
{
    const struct stack_merge *merge = &collection->merge;
    int64_t rank_count =
        json_integer_value(json_object_iter_value(json_object_iter(collection->launches)));
    struct rank_list missing =
        find_gaps(merge->ranks.items, merge->ranks.count, sizeof *merge->ranks.items, rank_count);
    if (missing.all.count)
        json_array_append_new(
            findings,
            rank_list_finding(
                &missing, "unknown",
                text_format(missing.all.count == 1
                                ? "%s is missing: it has ended, or runs on a node that was not read"
                                : "%s are missing: they have ended, or run on nodes that were not "
                                  "read",
                            rank_list_phrase(&missing).text)));
    free(missing.all.items);
    return missing.all.count > 0;
}

static json_t *describe_ranks(const struct stack_merge *merge)
{
    json_t *list = json_array();
    ARRAY_EACH(each, merge->ranks)
        json_array_append_new(list, json_pack("{sisosi}", "rank", each->rank, "host",
                                              json_text(each->host), "pid", each->pid));
    return list;
}

static bool check_launches(const struct collection *collection, const char *target,
                           struct error *error)
{
    if (json_object_size(collection->launches) <= 1)
        return true;
    json_t *names = json_array();
    for (void *at = json_object_iter(collection->launches); at;
         at = json_object_iter_next(collection->launches, at))
        json_add_text(names, *json_object_iter_key(at) ? json_object_iter_key(at) : "(no name)");
    json_t *list = json_join_sorted(names);
    error_describe(error, NULL,
                   "several jobs match '%s': %s; choose one with --run, or give the process id of "
                   "its launcher",
                   target, json_string_value(list));
    json_decref(list);
    json_decref(names);
    return false;
}

static bool check_found(const struct collection *collection, const struct stacks_request *request,
                        const json_t *hosts, struct error *error)
{
    const char *job = request->launch ? request->launch : getenv("SLURM_JOB_ID");
    if (collection->error)
        return error_set(error, "%s", collection->error);
    if (collection->merge.ranks.count ||
        collection->answered_tasks.all.count < json_array_size(hosts))
        return check_launches(collection, request->target, error);
    return error_set(error, "no process of %s%s is called '%s' on %s", job ? "job " : "yours",
                     job ? job : "", request->target,
                     name_hosts(hosts, &collection->answered_tasks).text);
}

json_t *collection_conclude(struct collection *collection, const struct stacks_request *request,
                            const json_t *hosts, struct stacks_outcome *outcome)
{
    struct stack_merge *merge = &collection->merge;
    stack_merge_finish(merge);
    rank_list_sort(&collection->answered_tasks);
    outcome->ending = STACKS_BAD_REQUEST;
    if (!check_found(collection, request, hosts, &outcome->error))
        return NULL;
    json_t *findings = stack_merge_findings(merge);
    bool has_missing_ranks = add_missing_ranks(collection, findings);
    bool has_failed = add_silent_tasks(collection, hosts, findings);
    ARRAY_EACH(group, merge->leading.all)
        has_failed |= group->problem != NULL;
    outcome->ending = has_failed ? STACKS_INCOMPLETE : STACKS_READ;
    json_t *document = json_pack("{sssbso}", "format", "fabdiag-stacks/1", "complete",
                                 !has_failed && !has_missing_ranks, "findings", findings);
    stack_merge_describe(merge, document);
    json_object_set_new(document, "ranks", describe_ranks(merge));
    return document;
}
