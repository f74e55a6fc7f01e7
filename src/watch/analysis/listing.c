/* A rank and its operations, as the report lists them. */
#include "fabdiag/watch/analysis/parties.h"

#include <inttypes.h>

static json_t *describe_claim(const struct claim *claim)
{
    static const char *const kinds[OPERATION_KIND_COUNT] = {"send", "recv",  "peek",
                                                            "read", "write", "atomic"};
    struct tag_scheme scheme = claim->owner->scheme;
    uint64_t tag = claim->tag & scheme.own_bits;
    bool has_tag = claim->is_tagged && tag <= INT64_MAX &&
                   (claim->ignore & scheme.own_bits & INT32_MAX) != (scheme.own_bits & INT32_MAX);
    json_t *entry = json_pack(
        "{ssso?sbso?sIsfsIsb}", "op", kinds[claim->kind], "peer",
        claim->peer ? json_integer(claim->peer->rank) : NULL, "any_peer", claim->any_peer, "tag",
        has_tag ? json_integer(scheme.own_bits == UINT32_MAX ? (int32_t)tag : (json_int_t)tag)
                : NULL,
        "size", (json_int_t)claim->size, "age_s", (double)claim->age_ms / 1000, "count",
        (json_int_t)claim->count, "refused", claim->is_refused);
    if (claim->is_tagged) {
        json_set_text(entry, "raw_tag", phrase("0x%" PRIx64, claim->tag).text);
        json_set_text(entry, "raw_ignore", phrase("0x%" PRIx64, claim->ignore).text);
    }
    return entry;
}

json_t *party_describe(const struct party *party)
{
    static const char *const activities[] = {"waiting", "polling", "quiet", "stuck"};
    static const char *const copied[] = {"host", "pid",      "provider",  "libfabric",
                                         "call", "unlisted", "unreported"};
    json_t *entry = json_pack("{sisss[]}", "rank", party->rank, "state",
                              party->activity == ACTIVITY_NONE ? fate_names[party->fate]
                                                               : activities[party->activity],
                              "outstanding");
    for (size_t i = 0; i < COUNT_OF(copied); i++)
        json_object_set(entry, copied[i], json_object_get(party->state, copied[i]));
    json_object_set(entry, "completions", json_object_get(party->state, "progress"));
    ARRAY_EACH(claim, party->claims)
        if (!claim->has_completed)
            json_array_append_new(json_object_get(entry, "outstanding"), describe_claim(claim));
    return entry;
}
