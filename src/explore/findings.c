/* The scenario file of a finding. */
#include "search.h"

#include "fabdiag/util/authorship.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* With a dash for all but letters, digits and the `kept` signs. */
static struct phrase provider_name(const struct search *self, const char *kept)
{
    struct phrase name = self->report->provider;
    for (char *letter = name.text; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) || strchr(kept, *letter) ? *letter : '-';
    return name;
}

/* It may replace an earlier finding, but steps aside for a file of the user's. */
static char *path_for(const struct search *self, const struct failing_plan *failing)
{
    const char *folder = self->request->folder;
    char *stem = text_format("%s%s%s-%s-%" PRIu64 "-%" PRIu64, folder,
                             text_ends_with(folder, "/") ? "" : "/", provider_name(self, "_").text,
                             failing->result.kind_name, self->request->seed, failing->number);
    char *path = text_format("%s.yaml", stem);
    for (int copy = 2; authorship_is_users(path); copy++) {
        free(path);
        path = text_format("%s_%d.yaml", stem, copy);
    }
    free(stem);
    return path;
}

static struct phrase rate_text(const struct explore_entry *entry)
{
    if (!entry->runs)
        return phrase("the run was stopped before its rate was measured");
    return phrase("it failed in %u of %u runs%s", entry->failures, entry->runs,
                  entry->is_confirmed ? ", with full deadlines too" : "");
}

static char *compose(const struct search *self, const struct failing_plan *failing,
                     const struct explore_entry *entry)
{
    char *trigger = json_join(entry->traits, " + ");
    /* As JSON in ASCII, no text of a provider's can end the comment. */
    char *message = allocated(json_dumps(json_object_get(failing->result.json, "message"),
                                         JSON_ENCODE_ANY | JSON_ENSURE_ASCII));
    char *steps = script_text(&failing->script, 0);
    char *text = text_format(
        "# %s by fabdiag explore from the %zu steps of scenario %" PRIu64 " of seed %" PRIu64 ".\n"
        "# On %s of libfabric %s (%s), %s.\n"
        "# Failure: %s\n"
        "# Traits: %s\n"
        "about: Every operation ends as the rules of libfabric allow, with the right data.\n"
        "tags: [explore]\n%s",
        entry->is_fully_shrunk ? "Shrunk" : "Not fully shrunk", entry->drawn_steps, failing->number,
        self->request->seed, provider_name(self, "_;").text, self->report->libfabric.text,
        failing->result.kind_name, rate_text(entry).text, message, *trigger ? trigger : "none",
        steps);
    free(message);
    free(trigger);
    free(steps);

    return text;
}

void findings_write(struct search *self, const struct failing_plan *failing,
                    struct explore_entry *entry)
{
    char *path = path_for(self, failing);
    entry->kind = failing->result.kind;
    entry->number = failing->number;
    entry->steps = script_length(&failing->script);
    entry->is_reportable = !traits_have(failing->script.traits, TRAIT_ATOMIC);
    entry->scenario = compose(self, failing, entry);
    struct error error;
    if (authorship_write(path, entry->scenario, &error)) {
        entry->file = path;
        runner_say(&self->runner, "wrote %s: %zu steps; %s", path, entry->steps,
                   rate_text(entry).text);
    } else {
        run_abort(self->runner.run, &error);
        self->runner.has_stopped = true;
        free(path);
    }
}
