#include "fabdiag/watch/analysis/tags.h"

#include "fabdiag/protocol/watch_page.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/util/memory.h"

#include <inttypes.h>

#define BITS(count) ((UINT64_C(1) << (count)) - 1)
#define BIT(number) (UINT64_C(1) << (number))

/* From Open MPI's mtl_ofi_types.h and MPICH's ofi_capability_sets.h, for their default layouts. */
struct tag_scheme tag_scheme_of(uint32_t layout, const char *provider)
{
    if (layout == TAGS_OPEN_MPI)
        return (struct tag_scheme){BITS(32), 34, BITS(30), BIT(33), BIT(31)};
    /* As observed in version 2021.17. The sender's rank is in the 20 bits from bit 40 on. */
    if (layout == TAGS_INTEL_MPI)
        return (struct tag_scheme){BITS(20), 24, BITS(12), 0, BIT(20)};
    if (layout != TAGS_MPICH)
        return (struct tag_scheme){.own_bits = UINT64_MAX};
    int bits =
        provider_traits(provider).mpich_tag_bits ? provider_traits(provider).mpich_tag_bits : 31;
    /* A context's lowest bit is set for collectives, and the next three tell sub-communicators. */
    return (struct tag_scheme){BITS(bits), bits + 4, BITS(12), 0, BIT(bits)};
}

/* From coll_tags.h; the later ones differ between versions. */
static struct phrase open_mpi_collective(int tag)
{
    static const char *const names[] = {
        "Allgather", "Allgatherv", "Allreduce", "Alltoall", "Alltoallv", "Alltoallw",     "Barrier",
        "Bcast",     "Exscan",     "Gather",    "Gatherv",  "Reduce",    "Reduce_scatter"};
    const int first = -10;
    return tag <= first && tag > first - (int)COUNT_OF(names)
               ? phrase("MPI_%s's tag", names[first - tag])
               : phrase("a collective's tag %d", tag);
}

/* From mpir_tags.h. */
static struct phrase mpich_collective(uint64_t tag)
{
    static const char *const names[] = {
        [1] = "Barrier", "Bcast",      "Gather",   "Gatherv",   "Scatter", "Scatterv",
        "Allgather",     "Allgatherv", "Alltoall", "Alltoallv", "Reduce",  [14] = "Allreduce"};
    return tag < COUNT_OF(names) && names[tag] ? phrase("MPI_%s's tag", names[tag])
                                               : phrase("a collective's tag %" PRIu64, tag);
}

struct phrase tag_text(struct tag_scheme scheme, uint64_t tag, uint64_t ignore)
{
    uint64_t own = tag & scheme.own_bits;
    uint64_t context = tag >> scheme.context_shift & scheme.context_bits;
    struct phrase text =
        phrase(own > 99999 && !scheme.context_shift ? "tag %#" PRIx64 : "tag %" PRIu64, own);
    if (tag & scheme.internal_bit & ~ignore)
        text = scheme.internal_bit & scheme.own_bits ? open_mpi_collective((int)own)
                                                     : mpich_collective(own);
    if (scheme.context_shift ? ignore & 1 : ignore == UINT64_MAX)
        text = phrase("any tag");
    else if (!scheme.context_shift && ignore)
        text_append(text.text, sizeof text.text, " (ignoring %#" PRIx64 ")", ignore);
    if (tag & scheme.acknowledgement_bit)
        text = phrase("the acknowledgement of %s", text.text);
    if (context)
        text_append(text.text, sizeof text.text, " in communicator %" PRIu64, context);
    return text;
}
