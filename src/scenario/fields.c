#include "fabdiag/scenario/steps.h"

#define WORDS(...)                 \
    .words = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }
#define POSTING_STEPS                                                                         \
    (STEP_BIT(STEP_SEND) | STEP_BIT(STEP_RECV) | STEP_BIT(STEP_PEEK) | STEP_BIT(STEP_WRITE) | \
     STEP_BIT(STEP_READ))
/* Far beyond any memory, yet sums of a few cannot overflow. */
#define BYTES TYPE_NUMBER, .highest = UINT64_C(1) << 56

const struct field_spec field_specs[FIELD_TOTAL] = {
    [FIELD_ID] = {"id", .type = TYPE_NAME},
    [FIELD_RANK] = {"rank", .type = TYPE_RANK},
    [FIELD_TO] = {"to", .type = TYPE_RANK},
    [FIELD_FROM] = {"from", .type = TYPE_RANK},
    [FIELD_PEER] = {"peer", .type = TYPE_RANK},
    [FIELD_BETWEEN] = {"between", .type = TYPE_RANK_PAIR},
    [FIELD_SIZE] = {"size", BYTES},
    [FIELD_BUFFER] = {"buffer", TYPE_REFERENCE, .refers_to = STEP_BIT(STEP_ALLOC)},
    [FIELD_AT] = {"at", BYTES},
    [FIELD_REGISTER] = {"register", .type = TYPE_FLAG},
    [FIELD_COUNT] = {"count", TYPE_NUMBER, .highest = UINT64_C(1) << 40},
    [FIELD_IOV] = {"iov", TYPE_NUMBER, .lowest = 1, .highest = MAX_PIECES},
    [FIELD_DESCENDING] = {"descending", .type = TYPE_FLAG},
    [FIELD_TAG] = {"tag", .type = TYPE_TAG},
    [FIELD_IGNORE] = {"ignore", .type = TYPE_NUMBER},
    [FIELD_DATA] = {"data", .type = TYPE_TAG},
    [FIELD_INJECT] = {"inject", .type = TYPE_FLAG},
    [FIELD_COMPLETION] = {"completion", TYPE_WORD,
                          WORDS("default", "inject", "transmit", "delivery", "match")},
    [FIELD_CLAIM] = {"claim", TYPE_REFERENCE, .refers_to = STEP_BIT(STEP_PEEK)},
    [FIELD_DISCARD] = {"discard", .type = TYPE_FLAG},
    [FIELD_MULTI] = {"multi", .type = TYPE_FLAG},
    [FIELD_MIN_FREE] = {"min-free", BYTES},
    [FIELD_REPOST] = {"repost", .type = TYPE_FLAG},
    [FIELD_THEN] = {"then", TYPE_WORD, WORDS("claim", "discard")},
    [FIELD_REGION] = {"region", TYPE_REFERENCE, .refers_to = STEP_BIT(STEP_REGISTER)},
    [FIELD_OFFSET] = {"offset", BYTES},
    [FIELD_UNKNOWN] = {"unknown", .type = TYPE_FLAG},
    [FIELD_FOR] = {"for", TYPE_REFERENCES, .refers_to = POSTING_STEPS},
    [FIELD_EXPECT] = {"expect", .type = TYPE_EXPECTATION},
    [FIELD_WITHIN] = {"within", .type = TYPE_TIME},
    [FIELD_LEN] = {"len", .type = TYPE_NUMBER},
    [FIELD_OLEN] = {"olen", .type = TYPE_NUMBER},
    [FIELD_MESSAGE] = {"message", TYPE_REFERENCE, .refers_to = STEP_BIT(STEP_SEND)},
    [FIELD_MESSAGES] = {"messages", .type = TYPE_NUMBER},
    [FIELD_BLOCK] = {"block", .type = TYPE_FLAG},
    [FIELD_VARY] = {"vary", .type = TYPE_FLAG},
    [FIELD_KIND] = {"kind", TYPE_WORD, WORDS("mmap", "heap", "huge", "memfd")},
    [FIELD_MISALIGN] = {"misalign", TYPE_NUMBER, .highest = 1 << 20},
    [FIELD_HOW] = {"how", TYPE_WORD,
                   WORDS("munmap", "map-fixed", "mremap", "madvise", "malloc", "brk",
                         "hole-punch")},
    [FIELD_REMAP_VIA] = {"via", TYPE_WORD, WORDS("libc", "syscall")},
    [FIELD_ACCESS] = {"access", TYPE_WORDS,
                      WORDS("send", "recv", "read", "write", "remote-read", "remote-write")},
    [FIELD_ONLY] = {"only", TYPE_WORD, WORDS("tx", "rx")},
    [FIELD_ADDRESS] = {"address", TYPE_WORD, WORDS("new", "same", "reinsert")},
    [FIELD_CHILD] = {"child", TYPE_WORD, WORDS("exit", "write", "linger", "open")},
    [FIELD_TIME] = {"time", .type = TYPE_TIME},
    [FIELD_ITERATIONS] = {"iterations", TYPE_NUMBER, .lowest = 1, .highest = UINT64_C(1) << 40},
    [FIELD_VERIFY] = {"verify", .type = TYPE_FLAG},
    [FIELD_DURATION] = {"duration", TYPE_TIME, .lowest = 1},
    [FIELD_WINDOW] = {"window", TYPE_NUMBER, .lowest = 1, .highest = MAX_STREAM_WINDOW},
    [FIELD_STREAM_VIA] = {"via", TYPE_WORD, WORDS("send", "read", "write")},
    [FIELD_CHUNK] = {"chunk", BYTES, .lowest = 1},
    [FIELD_BOUNCE] = {"bounce", TYPE_NUMBER, .highest = MAX_STREAM_WINDOW},
    [FIELD_THREADS] = {"threads", TYPE_NUMBER, .lowest = 1, .highest = MAX_STREAM_THREADS},
    [FIELD_RECOVER] = {"recover", TYPE_TIME, .lowest = 1},
    [FIELD_THAT] = {"that", .type = TYPE_CONDITION},
    [FIELD_BECAUSE] = {"because", .type = TYPE_TEXT},
    [FIELD_TIMES] = {"times", TYPE_NUMBER, .highest = UINT64_C(1) << 40},
    [FIELD_AS] = {"as", .type = TYPE_NAME},
    [FIELD_STEPS] = {"steps", .type = TYPE_STEPS},
    [FIELD_BRANCHES] = {"branches", .type = TYPE_STEPS},
};
