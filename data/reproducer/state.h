/* ---- State. Each rank is a process, and their parent runs the steps. ---- */

enum {
    ANY = -1,
    OK = 1 << 30, /* these four are outcomes, like libfabric's error codes */
    PENDING,
    WITHDRAWN, /* cancelled before libfabric had accepted it */
    ANY_ERROR,
};

#if USES_ALLOC
struct buffer {
    int line;
    const char *id;
    int rank;
    size_t size, misalign;
    bool on_heap, in_memfd;

    char name[64];
    char *base;
    size_t span;
    int file;
    uint8_t *data;     /* NULL once it is gone */
    int16_t *expected; /* for each byte; -1 where operations have raced for it */
    bool is_due;       /* to be inspected */
};

#endif
#if USES_REMAP
struct remapping {
    bool (*how)(const struct remapping *remapping);
    const char *buffer;
    size_t at, size;
    bool by_syscall;

    struct buffer *memory;
    char *start; /* whole pages */
    size_t length;
};

#endif
#if USES_REGISTER
struct region {
    const char *id, *buffer;
    size_t at, size;
    uint64_t access;
    bool reuses_key;

    struct buffer *memory;
    struct fid_mr *mr; /* NULL once it is closed */
    uint64_t requested_key, key, address;
    bool is_lost; /* with its endpoint */
};

#endif
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped for the reader
struct op {
    ssize_t (*call)(struct op *op);
    enum kind {
        OP_SEND,
        OP_RECV,
        OP_PEEK,
        OP_WRITE,
        OP_READ
    } kind;
    int line, rank, peer, count;
    const char *id;
    size_t size, at;
    bool tagged, injects, has_data;
    uint64_t tag, ignore, data, flags;
#if USES_IOV
    bool descending;
#endif
#if USES_PEEK
    double within_ms;
    const char *claim;
    struct op *claimed;
#endif
#if USES_MULTI || USES_MESSAGES
    bool sets_min_free, reposts;
    size_t min_free;
    int messages;
#endif
#if USES_ALLOC
    const char *buffer;
    struct buffer *memory;
    bool is_raced; /* another operation has used the same bytes, so they prove nothing */
#endif
#if USES_REGISTER || USES_MR_LOCAL || USES_UNREGISTERED
    bool is_unregistered;
#endif
#if USES_MR_LOCAL
    struct fid_mr *own_mr;
#endif
#if USES_WRITE || USES_READ
    const char *region;
    size_t offset;
    struct region *target;
    size_t reach;   /* the bytes of the target that it may touch */
    bool is_flying; /* a write that has ended, and may yet land */
    bool is_first_error;
#endif

    /* The step has set those above. */
    char name[128];
    struct op *first; /* of the `count` that one step posts */
    pid_t process;
    struct context *context;
    size_t pieces;
    struct iovec iov[MAX_PIECES];
    void *desc[MAX_PIECES];
    unsigned seed; /* of a source's bytes */
    int status;
    size_t len, olen, right_bytes;
    struct op *match;  /* a receive's send, or a send's receive */
    bool is_queued;    /* libfabric has not accepted it yet */
    bool was_refused;  /* and it never will */
    bool is_abandoned; /* its own endpoint has gone */
    bool is_severed;   /* that, or its peer's */
    bool is_excused;   /* it need not have succeeded by the end */
    bool is_loose;     /* the order of matching does not bind it */
    bool is_ambiguous; /* a send that looks like another */
    bool is_cancelled, is_cut_short;
};

struct rank {
    pid_t pid, address_maker;
    void (*job)(void *argument);
    void *argument;
    const char *_Atomic call; /* in progress */
    double call_deadline_ms;
    char address[256];
    size_t address_size;
    int address_serial;
    bool is_down, is_frozen, is_paused[2], may_be_disabled, wants_reinsertion;
};

/* A process holds the lock at all times, except in a call to libfabric or asleep. */
static struct shared {
    atomic_flag lock;
    double clock_ms; /* it lags on a busy machine */
#if USES_TIMEOUT
    double deadline_ms;
#endif
    const char *failure;
    char message[512];
    struct rank ranks[RANKS];
    int op_count;
    struct op ops[MAX_OPS];
#if USES_ALLOC
    int buffer_count;
    struct buffer buffers[MAX_BUFFERS];
    size_t bytes_used;
    int16_t expected[BUFFER_BYTES];
#endif
#if USES_REMAP
    struct remapping remapping;
#endif
#if USES_BLOCK
    double block_ms;
    bool has_overslept;
#endif
#if USES_REGISTER
    int region_count;
    struct region regions[MAX_REGIONS];
#endif
} * shared;

#define EACH_OP(each) \
    for (struct op * (each) = shared->ops; (each) < shared->ops + shared->op_count; (each)++)

/* The rest belongs to one process. */
static const char *provider, *node;
static struct rank *self; /* NULL in the parent */
static int me;
static struct fi_info *info;
static struct fid_fabric *fabric;
static struct fid_domain *domain;
static struct fid_av *av;
static struct fid_cq *cq[2]; /* for transmits and for receives, which may be the same */
static struct fid_ep *ep;
static fi_addr_t peers[RANKS];
static int peer_serials[RANKS];
static bool has_closed;
static struct context {
    struct fi_context2 space;
    struct op *op;
} contexts[MAX_OPS];
static int context_count;
static bool has_injected;

static bool is_source(const struct op *op)
{
    return op->kind == OP_SEND || op->kind == OP_WRITE;
}

static bool is_receive(const struct op *op)
{
    return op->kind == OP_RECV || op->kind == OP_PEEK;
}

static bool is_outstanding(const struct op *op)
{
    return op->status == PENDING && !op->is_abandoned;
}

static bool is_running(const struct rank *rank)
{
    return rank->pid && !rank->is_frozen;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The first operation of the latest step with that id. */
static struct op *op_named(const char *id)
{
    struct op *op = shared->ops + shared->op_count - 1;
    while (!op->id || strcmp(op->id, id) != 0)
        op--;
    return op->first;
}

#define EACH_NAMED(each, id) \
    for (struct op * (each) = op_named(id), *end = (each) + (each)->count; (each) < end; (each)++)

static const char *outcome_text(int status)
{
    static char text[96];
    snprintf(text, sizeof text, "error %d (%s)", status, fi_strerror(abs(status)));
    return status == OK ? "success" : status == WITHDRAWN ? "a cancel before it was posted" : text;
}
