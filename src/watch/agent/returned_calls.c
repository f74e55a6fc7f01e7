#include "returned_calls.h"

#include "fabdiag/util/clock.h"
#include "mpi_state.h"

#define NAMING_TIMEOUT_NS (2 * SECOND)

enum {
    MOST_SITES = 64
};

/* In a state's list. */
enum place {
    FINALIZE,
    LAST_SEND,
    FIRST_COLLECTIVE,
};

/* The caller owns it. */
static json_t *describe_site(const struct process *process, uint64_t address)
{
    const struct mapped_file *file = mapped_files_find(&process->files, address);
    return file ? json_pack("{sosI}", "file", json_text(file->path), "offset",
                            (json_int_t)(address - file->start))
                : json_object();
}

void returned_calls_add(const struct process *process, json_t *state)
{
    const struct watch_page *watched = process->watched;
    int64_t count = (int64_t)(watched->collective_count & INT64_MAX);
    json_t *list = json_pack("[oo]", describe_site(process, watched->finalize_caller),
                             describe_site(process, mpi_state_of(process).last_send_caller));
    for (int64_t number = LARGER(count - WATCH_COLLECTIVES, 0); number < count; number++) {
        const struct watched_collective *call = &watched->collectives[number % WATCH_COLLECTIVES];
        json_t *entry = describe_site(process, call->caller);
        json_set_integer(entry, "number", number);
        json_set_text(entry, "name", mpi_function_name(call->function));
        json_set_integer(entry, "root", call->root);
        json_array_append_new(list, entry);
    }
    json_object_set_new(state, "returned", list);
}

static json_t *entry_of(const json_t *state, size_t place)
{
    return json_array_get(json_object_get(state, "returned"), place);
}

struct sites {
    struct call_site all[MOST_SITES];
    size_t count;
};

/* It is added if it is new. NULL if there is no such call, or no room. */
static const struct call_site *site_of(struct sites *sites, const json_t *entry)
{
    struct call_site site = {json_get_text(entry, "file"),
                             .offset = (uint64_t)json_get_integer(entry, "offset")};
    for (size_t i = 0; i < sites->count; i++)
        if (sites->all[i].offset == site.offset && text_equal(sites->all[i].path, site.path))
            return &sites->all[i];
    if (!*site.path || sites->count == MOST_SITES)
        return NULL;
    sites->all[sites->count] = site;
    return &sites->all[sites->count++];
}

static void visit(json_t *states, struct sites *sites)
{
    const char *key = NULL;
    json_t *state = NULL;
    for (size_t i = 0; i < FIRST_COLLECTIVE + WATCH_COLLECTIVES; i++) {
        json_object_foreach(states, key, state) {
            const struct call_site *site = site_of(sites, entry_of(state, i));
            if (site && *site->source)
                json_set_text(entry_of(state, i), "source", site->source);
        }
    }
}

void returned_calls_name(json_t *states)
{
    struct sites sites = {.count = 0};
    visit(states, &sites);
    call_sites_name(sites.all, sites.count, NAMING_TIMEOUT_NS);
    visit(states, &sites);
}

void returned_calls_read(const json_t *state, struct watched_rank *rank)
{
    rank->finalize_source = json_get_text(entry_of(state, FINALIZE), "source");
    rank->send_source = json_get_text(entry_of(state, LAST_SEND), "source");
    const json_t *entry = NULL;
    for (size_t place = FIRST_COLLECTIVE; (entry = entry_of(state, place)); place++)
        ARRAY_PUSH(rank->collectives,
                   (struct world_collective){
                       json_get_integer(entry, "number"), json_get_text(entry, "name"),
                       (int)json_get_integer(entry, "root"), json_get_text(entry, "source")});
}
