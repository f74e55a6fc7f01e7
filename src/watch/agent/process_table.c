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

size_t process_table_size(const json_t *table)
{
    return json_object_size(json_object_get(table, "ranks")) + process_table_task_count(table);
}

void process_table_advance_clock(json_t *table, int64_t step_ns)
{
    json_add_integer(table, "clock_ns", step_ns);
}

int64_t process_table_idle_ns(const json_t *table, const json_t *state)
{
    return json_get_integer(table, "clock_ns") - json_get_integer(state, "moved_ns");
}

static bool has_gone(const json_t *state)
{
    return process_has_gone(text_index(watched_status_names, json_get_text(state, "status")));
}

uint64_t process_table_idle_digest(const json_t *table, int64_t least_ns)
{
    uint64_t digest = 0;
    const char *key = NULL;
    json_t *state = NULL;
    json_object_foreach(process_table_states(table), key, state)
        if (!has_gone(state) && process_table_idle_ns(table, state) >= least_ns)
            digest += 1 + (uint64_t)json_get_integer(state, "moved_ns");
    return digest;
}

/* Times are by the calendar, since a later hub is on another node. */
static int64_t calendar_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / MILLISECOND;
}

void process_table_note_signal(json_t *table)
{
    if (!process_table_signalled_ms(table))
        json_set_integer(table, "signalled_ms", calendar_ms());
}

int64_t process_table_signalled_ms(const json_t *table)
{
    return json_get_integer(table, "signalled_ms");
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

static void date_death(json_t *state, const json_t *earlier)
{
    if (json_object_get(state, "dead_for_ms") &&
        json_object_set(state, "died_ms", json_object_get(earlier, "died_ms")) != 0)
        json_set_integer(state, "died_ms", calendar_ms() - json_get_integer(state, "dead_for_ms"));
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
        bool has_moved = !earlier || json_get_integer(earlier, "progress") !=
                                         json_get_integer(state, "progress");
        has_progressed |= has_moved;
        json_set_integer(state, "moved_ns",
                         has_moved ? json_get_integer(table, "clock_ns")
                                   : json_get_integer(earlier, "moved_ns"));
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

static void silence(json_t *state)
{
    if (has_gone(state))
        return;
    json_set_text(state, "status", watched_status_names[PROCESS_SILENT]);
    json_object_del(state, "outstanding");
    json_object_del(state, "sent");
    json_object_del(state, "stacks");
}

void process_table_silence(json_t *table, uint32_t task)
{
    const char *key = NULL;
    json_t *state = NULL;
    json_object_foreach(process_table_states(table), key, state)
        if (json_get_integer(state, "task") == task)
            silence(state);
}

void process_table_forget_details(json_t *table)
{
    const char *key = NULL;
    json_t *state = NULL;
    json_object_foreach(process_table_states(table), key, state)
        silence(state);
}

json_t *process_table_look_up(const json_t *table, json_t *keys)
{
    json_t *found = json_object();
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at))
        json_object_set(found, json_object_iter_key(at),
                        json_object_get(json_object_get(table, "ranks"), json_object_iter_key(at)));
    return found;
}
