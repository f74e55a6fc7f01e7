/* tags.h - where an MPI keeps the program's own tag among libfabric's 64 bits. */
#ifndef FABDIAG_WATCH_ANALYSIS_TAGS_H
#define FABDIAG_WATCH_ANALYSIS_TAGS_H

#include "fabdiag/util/text.h"

struct tag_scheme {
    uint64_t own_bits; /* all, where the tags are raw */
    int context_shift;
    uint64_t context_bits;        /* after the shift */
    uint64_t acknowledgement_bit; /* of a synchronous send */
    uint64_t internal_bit;        /* of the library's own messages, such as a collective's */
};

/* `layout` is an enum tag_layout. */
struct tag_scheme tag_scheme_of(uint32_t layout, const char *provider);
/* "tag 7", "any tag", "tag 7 in communicator 3" */
struct phrase tag_text(struct tag_scheme scheme, uint64_t tag, uint64_t ignore);

#endif
