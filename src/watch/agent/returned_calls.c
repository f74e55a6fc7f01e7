#include "returned_calls.h"

#include "fabdiag/util/clock.h"
#include "mpi_state.h"

#define NAMING_TIMEOUT_NS (2 * SECOND)

enum {
    MOST_SITES = 16
};

static const char *const calls[] = {"finalize", "send"};

void returned_calls_add(const struct process *process, json_t *state)
{
    uint64_t addresses[] = {process->watched->finalize_caller,
                            mpi_state_of(process).last_send_caller};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const struct mapped_file *file = mapped_files_find(&process->files, addresses[i]);
        if (file)
            json_object_set_new(json_child_object(state, "returned"), calls[i],
                                json_pack("{sosI}", "file", json_text(file->path), "offset",
                                          (json_int_t)(addresses[i] - file->start)));
    }
}

static json_t *entry_of(const json_t *state, const char *call)
{
    return json_object_get(json_object_get(state, "returned"), call);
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
    if (!entry || sites->count == MOST_SITES)
        return NULL;
    sites->all[sites->count] = site;
    return &sites->all[sites->count++];
}

static void visit(json_t *states, struct sites *sites)
{
    const char *key = NULL;
    json_t *state = NULL;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        json_object_foreach(states, key, state) {
            const struct call_site *site = site_of(sites, entry_of(state, calls[i]));
            if (site && *site->source)
                json_set_text(entry_of(state, calls[i]), "source", site->source);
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

const char *returned_call_source(const json_t *state, const char *call)
{
    return json_get_text(entry_of(state, call), "source");
}
