#include "fabdiag/protocol/operation.h"

#include <inttypes.h>

struct phrase operation_text(enum operation_kind kind, uint64_t size, int32_t peer, bool tagged,
                             uint64_t tag)
{
    const struct operation_row *row = operation_row(kind);
    struct phrase result = phrase("%s", row->noun);
    if (operation_has_memory(kind))
        text_append(result.text, sizeof result.text, " of %s", text_size(size).text);
    if (peer == UNKNOWN_PEER)
        text_append(result.text, sizeof result.text, " %s an unknown peer", row->preposition);
    if (peer >= 0)
        text_append(result.text, sizeof result.text, " %s rank %d", row->preposition, peer);
    if (tagged)
        text_append(result.text, sizeof result.text,
                    tag > 99999 ? ", tag %#" PRIx64 : ", tag %" PRIu64, tag);
    return result;
}
