#include "extension.h"

#include "../memory/hits.h"

/* struct fi_gni_ops_domain of fi_ext_gni.h. Unlike libfabric's own tables it starts with no size.
 */
struct extension_ops {
    int (*set_val)(struct fid *domain, int selector, void *value);
    int (*get_val)(struct fid *domain, int selector, void *value);
    int (*flush_cache)(struct fid *domain);
};

union cell {
    int32_t number;
    const char *word;
};

static int set_val(const struct domain *domain, int selector, union cell *cell)
{
    return domain->extension_ops->set_val(&domain->domain->fid, selector, cell);
}

static int get_val(const struct domain *domain, int selector, union cell *cell)
{
    return domain->extension_ops->get_val(&domain->domain->fid, selector, cell);
}

static int flush_cache(const struct domain *domain)
{
    return domain->extension_ops->flush_cache(&domain->domain->fid);
}

static union cell cell_of(const struct domain_value *value, int32_t number)
{
    return value->words ? (union cell){.word = value->words[number]} : (union cell){number};
}

static struct phrase text_of(const struct domain_value *value, union cell cell)
{
    return value->words ? phrase("%s", cell.word ? cell.word : "") : phrase("%d", cell.number);
}

json_t *extension_read(struct rank *rank)
{
    json_t *read = json_object();
    for (const struct domain_value *value = rank->provider.extension->values; value->name;
         value++) {
        union cell cell = {.word = NULL};
        if (WATCHED(rank->recorder, get_val, rank->domain, value->selector, &cell) == 0)
            json_set_text(read, value->name, text_of(value, cell).text);
    }
    return read;
}

static bool set_all(struct rank *rank, const struct domain_settings *settings,
                    struct trouble *trouble)
{
    const struct domain_value *values = rank->provider.extension->values;
    for (size_t i = 0; values[i].name; i++) {
        union cell cell = cell_of(&values[i], settings->numbers[i]);
        if (settings->given & 1U << i &&
            !trouble_check(
                trouble, phrase("setting %s", values[i].name).text,
                WATCHED(rank->recorder, set_val, rank->domain, values[i].selector, &cell)))
            return false;
    }
    return true;
}

static bool confirm(struct rank *rank, const struct domain_settings *settings,
                    struct trouble *trouble)
{
    const struct extension *extension = rank->provider.extension;
    json_t *read = extension_read(rank);
    bool ok = true;
    rank->domain->cache = extension->read_cache(read);
    for (size_t i = 0; ok && extension->values[i].name; i++) {
        const struct domain_value *value = &extension->values[i];
        struct phrase wanted = text_of(value, cell_of(value, settings->numbers[i]));
        const char *actual = json_get_text(read, value->name);
        ok = !(settings->given & 1U << i) || text_equal(actual, wanted.text) ||
             trouble_unsupported(trouble, "%s was set to %s, but this build of %s keeps it at %s",
                                 value->name, wanted.text, rank->provider.name, actual);
    }
    json_decref(read);
    return ok;
}

bool extension_open(struct rank *rank, struct trouble *trouble)
{
    struct domain *domain = rank->domain;
    void *ops = NULL;
    if (!rank->provider.extension)
        return true;
    if (!TRY(trouble, rank->recorder, fi_open_ops, &domain->domain->fid,
             rank->provider.extension->interface, 0, &ops, NULL))
        return false;
    domain->extension_ops = ops;
    return set_all(rank, &rank->settings.domain_settings, trouble);
}

bool extension_confirm(struct rank *rank, struct trouble *trouble)
{
    return !rank->provider.extension || confirm(rank, &rank->settings.domain_settings, trouble);
}

void extension_tune(struct rank *rank, const struct command *command)
{
    struct trouble trouble = {0};
    if (set_all(rank, &command->tune, &trouble))
        confirm(rank, &command->tune, &trouble);
    report_done(rank, command->ticket, &trouble);
}

void extension_flush(struct rank *rank, const struct command *command)
{
    struct trouble trouble = {0};
    TRY(&trouble, rank->recorder, flush_cache, rank->domain);
    hits_doubt(rank->process, (struct span){.size = SIZE_MAX});
    report_done(rank, command->ticket, &trouble);
}
