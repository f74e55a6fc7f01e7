#include "process_table.h"

#include "fabdiag/util/clock.h"
#include "processes.h"

json_t *process_table_create(void)
{
    return json_pack("{s{}s{}s{}s{}s{}}", "states", "ranks", "taken", "tasks", "unseen");
}

json_t *process_table_states(const json_t *table)
{
    return json_object_get(table, "states");
}

json_t *process_table_unseen(const json_t *table)
{
    return json_object_get(table, "unseen");
}

size_t process_table_task_count(const json_t *table)
{
    return json_object_size(json_object_get(table, "tasks"));
}

int process_table_owner(const json_t *table, uint64_t name)
{
    const json_t *rank = json_object_get(json_object_get(table, "ranks"), name_key(name).text);
    return rank ? (int)json_integer_value(rank) : UNKNOWN_PEER;
}

/* The launcher's rank if that is free; otherwise a number that no task can have. */
static int64_t choose_rank(json_t *table, const json_t *state, uint32_t task_count)
{
    json_t *taken = json_object_get(table, "taken");
    int64_t rank = json_get_integer(state, "launched_rank");
    for (int64_t next = task_count > 1 ? task_count : 0;
         rank < 0 || json_object_get(taken, phrase("%d", (int)rank).text);)
        rank = next++;
    json_object_set_new(taken, phrase("%d", (int)rank).text, json_true());
    return rank;
}

/* By the calendar, since a later hub is on another node. */
static void date_death(json_t *state, const json_t *earlier)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (json_object_get(state, "dead_for_ms") &&
        json_object_set(state, "died_ms", json_object_get(earlier, "died_ms")) != 0)
        json_set_integer(state, "died_ms",
                         now.tv_sec * 1000 + now.tv_nsec / MILLISECOND -
                             json_get_integer(state, "dead_for_ms"));
}

bool process_table_update(json_t *table, uint32_t task, uint32_t task_count, const json_t *states)
{
    json_t *ranks = json_object_get(table, "ranks");
    bool has_progressed = false;
    json_t *state = NULL;
    json_child_object(json_object_get(table, "tasks"), phrase("%u", task).text);
    for (size_t i = 0; (state = json_array_get(states, i)); i++) {
        const char *key = json_get_text(state, "key");
        const json_t *earlier = json_object_get(process_table_states(table), key);
        int64_t rank =
            earlier ? json_get_integer(earlier, "rank") : choose_rank(table, state, task_count);
        has_progressed |= !earlier || json_get_integer(earlier, "progress") !=
                                          json_get_integer(state, "progress");
        date_death(state, earlier);
        json_set_integer(state, "rank", rank);
        json_set_integer(state, "task", task);
        json_set_integer(ranks, key, rank);
        const json_t *name = NULL;
        for (size_t k = 0; (name = json_array_get(json_object_get(state, "names"), k)); k++)
            json_set_integer(ranks, name_key((uint64_t)json_integer_value(name)).text, rank);
        json_object_set(process_table_states(table), key, state);
    }
    return has_progressed;
}

void process_table_silence(json_t *table, uint32_t task)
{
    const char *key = NULL;
    json_t *state = NULL;
    json_object_foreach(process_table_states(table), key, state) {
        if (json_get_integer(state, "task") != task ||
            process_has_gone(text_index(watched_status_names, json_get_text(state, "status"))))
            continue;
        json_set_text(state, "status", watched_status_names[PROCESS_SILENT]);
        json_object_del(state, "outstanding");
        json_object_del(state, "sent");
    }
}

json_t *process_table_look_up(const json_t *table, json_t *keys)
{
    json_t *found = json_object();
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at))
        json_object_set(found, json_object_iter_key(at),
                        json_object_get(json_object_get(table, "ranks"), json_object_iter_key(at)));
    return found;
}
