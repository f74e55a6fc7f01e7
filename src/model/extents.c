#include "fabdiag/model/extents.h"

static struct extent clip(struct extent extent, uint64_t from, uint64_t to)
{
    uint64_t start = LARGER(extent.at, from);
    uint64_t end = SMALLER(extent.at + extent.run.size, to);
    if (start < end)
        extent.run = run_after(extent.run, start - extent.at);
    extent.run.size = end > start ? end - start : 0;
    extent.at = start;
    return extent;
}

static bool overlaps(const struct extent *extent, struct memory_range range)
{
    return ranges_overlap((struct memory_range){.at = extent->at, .size = extent->run.size}, range);
}

void extents_forget(struct extents *extents, struct memory_range range)
{
    for (size_t i = extents->parts.count; i-- > 0;) {
        if (!overlaps(&extents->parts.items[i], range))
            continue;
        struct extent sides[] = {clip(extents->parts.items[i], 0, range.at),
                                 clip(extents->parts.items[i], range.at + range.size, UINT64_MAX)};
        ARRAY_REMOVE(extents->parts, i);
        for (size_t side = 0; side < COUNT_OF(sides); side++)
            if (sides[side].run.size)
                ARRAY_PUSH(extents->parts, sides[side]);
    }
}

void extents_set(struct extents *extents, struct extent extent)
{
    extents_forget(extents, (struct memory_range){.at = extent.at, .size = extent.run.size});
    if (extent.run.size)
        ARRAY_PUSH(extents->parts, extent);
}

void extents_copy(const struct extents *extents, struct memory_range range, bool with_landing,
                  struct extents *copy)
{
    ARRAY_EACH(extent, extents->parts) {
        if (!overlaps(extent, range) || (extent->is_landing && !with_landing))
            continue;
        struct extent part = clip(*extent, range.at, range.at + range.size);
        part.at -= range.at;
        ARRAY_PUSH(copy->parts, part);
    }
}

void extents_forget_landings(struct extents *extents, struct memory_range range, int writer)
{
    for (size_t i = extents->parts.count; i-- > 0;) {
        const struct extent *extent = &extents->parts.items[i];
        if (extent->is_landing && (writer == NONE || extent->writer == writer) &&
            overlaps(extent, range))
            ARRAY_REMOVE(extents->parts, i);
    }
}

bool extents_has_landing(const struct extents *extents, struct memory_range range)
{
    ARRAY_EACH(extent, extents->parts)
        if (extent->is_landing && overlaps(extent, range))
            return true;
    return false;
}

bool extents_agree(const struct extents *extents, const struct contents *contents,
                   struct extent *wrong)
{
    bool agree = true;
    ARRAY_EACH(extent, extents->parts) {
        uint64_t offset = contents_compare(contents, extent->at, extent->run);
        if (offset != CONTENTS_AGREE && (agree || offset < wrong->at)) {
            *wrong = clip(*extent, offset, UINT64_MAX);
            agree = false;
        }
    }
    return agree;
}

void extents_set_bytes(struct extents *extents, uint64_t at, struct bytes bytes)
{
    extents_forget(extents, (struct memory_range){.at = at, .size = bytes.size});
    for (size_t done = 0; done < bytes.size;) {
        struct contents contents = {0};
        contents_describe(&contents, bytes.data + done, bytes.size - done);
        for (size_t i = 0; i < contents.count; done += contents.runs[i++].size)
            ARRAY_PUSH(extents->parts, (struct extent){at + done, .run = contents.runs[i]});
    }
}
