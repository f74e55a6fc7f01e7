#include "fabdiag/protocol/command.h"

#include <inttypes.h>

struct phrase operation_text(enum operation_kind kind, uint64_t size, int32_t peer, bool tagged,
                             uint64_t tag)
{
    static const struct {
        const char *noun;
        const char *direction;
    } words[OPERATION_KIND_COUNT] = {
        [OPERATION_SEND] = {"send", "to"},   [OPERATION_RECV] = {"receive", "from"},
        [OPERATION_PEEK] = {"peek", "from"}, [OPERATION_READ] = {"read", "from"},
        [OPERATION_WRITE] = {"write", "to"}, [OPERATION_ATOMIC] = {"atomic", "to"},
    };
    struct phrase result = phrase("%s", words[kind].noun);
    if (kind != OPERATION_PEEK)
        text_append(result.text, sizeof result.text, " of %s", text_size(size).text);
    if (peer == UNKNOWN_PEER)
        text_append(result.text, sizeof result.text, " %s an unknown peer", words[kind].direction);
    if (peer >= 0)
        text_append(result.text, sizeof result.text, " %s rank %d", words[kind].direction, peer);
    if (tagged)
        text_append(result.text, sizeof result.text,
                    tag > 99999 ? ", tag %#" PRIx64 : ", tag %" PRIu64, tag);
    return result;
}
