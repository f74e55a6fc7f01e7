#include "pairing.h"

#include "fabdiag/results/results.h"
#include "fabdiag/util/text.h"

#include <string.h>

json_t *pairing_index(const json_t *results)
{
    json_t *index = json_object();
    const json_t *cases = results_decode(results).cases;
    RESULT_EACH(result, cases) {
        json_t *entry = json_child_object(index, result.provider);
        json_set_text(entry, "requested", result.requested_provider);
        json_object_set(json_child_object(entry, "cases"), result.id, result.json);
    }
    return index;
}

enum likeness {
    SAME_REQUEST,
    SAME_NAME,
    SAME_LOWEST_LAYER, /* -p all finds "tcp;ofi_rxm" in one version and "tcp" in the next */
    ONLY_ONES,         /* so the point is to compare the two */
    LIKENESS_COUNT,
};

static struct phrase key_of(const json_t *index, const char *name, enum likeness likeness)
{
    const char *requested = json_get_text(json_object_get(index, name), "requested");
    switch (likeness) {
    case SAME_REQUEST:
        return phrase("%s", *requested ? requested : name);
    case SAME_NAME:
        return phrase("%s", name);
    case SAME_LOWEST_LAYER:
        return phrase("%.*s", (int)strcspn(name, ";"), name);
    default:
        return phrase("%s", json_object_size(index) == 1 ? "" : name);
    }
}

json_t *pairing_make(json_t *old, json_t *new)
{
    json_t *pairs = json_object();
    json_t *taken = json_object();
    const char *old_name = NULL;
    const char *new_name = NULL;
    json_t *unused = NULL;
    for (int likeness = 0; likeness < LIKENESS_COUNT; likeness++) {
        json_object_foreach(new, new_name, unused) {
            json_object_foreach(old, old_name, unused) {
                if (json_object_get(pairs, new_name) || json_object_get(taken, old_name) ||
                    !text_equal(key_of(old, old_name, likeness).text,
                                key_of(new, new_name, likeness).text))
                    continue;
                json_set_text(pairs, new_name, old_name);
                json_object_set_new(taken, old_name, json_true());
            }
        }
    }
    json_decref(taken);
    return pairs;
}
