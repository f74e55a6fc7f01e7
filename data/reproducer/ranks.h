/* ---- The ranks' processes ---- */

static void print_backtrace(int signal_number)
{
    void *frames[32];
    backtrace_symbols_fd(frames, backtrace(frames, 32), STDERR_FILENO);
    if (signal_number != SIGUSR1)
        raise(signal_number);
}

static _Noreturn void serve(void)
{
    for (;; nap()) {
        call_limit_ms = WATCHDOG_MS;
        if (ep)
            insert_new_addresses();
#if USES_WRITE
        for (struct buffer *each = shared->buffers; each < shared->buffers + shared->buffer_count;
             each++)
            if (each->rank == me && each->data && each->is_due)
                inspect_here(each);
#endif
        if (self->job) {
            self->job(self->argument);
            self->job = NULL;
        }
        if (ep && !(self->is_paused[0] && self->is_paused[1]))
            post_queued();
        for (int i = 0; ep && i <= (cq[1] != cq[0]); i++)
            if (!self->is_paused[i])
                read_queue(cq[i]);
    }
}

static void start_process(int number)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGUSR1};
    shared->ranks[number].call = NULL;
    pid_t pid = fork();
    if (pid < 0)
        fail("cannot run", "fork failed");
    if (pid > 0) {
        shared->ranks[number].pid = pid;
        return;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    backtrace(&(void *){NULL}, 1); /* its first call loads a library, which a handler must not */
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_handler = print_backtrace, .sa_flags = SA_RESETHAND},
                  NULL);
    me = number;
    self = &shared->ranks[number];
    take_lock();
    serve();
}

/* Nothing is expected any longer of the operations of, to or from that rank. */
static void sever(int number)
{
    struct rank *rank = &shared->ranks[number];
    rank->is_down = true;
    rank->may_be_disabled = false;
    EACH_OP(op) {
        if (op->rank != number && op->peer != number)
            continue;
        op->is_excused = op->is_severed = op->is_loose = true;
#if USES_WRITE
        op->is_raced |= op->kind == OP_WRITE;
#endif
    }
}

static void close_rank(int number)
{
    sever(number);
    on_rank(number, close_here, NULL);
}

static void kill_rank(int number)
{
    sever(number);
    end_process(&shared->ranks[number]);
    shared->ranks[number].is_frozen = false;
    EACH_OP(op) {
        if (op->rank != number || !is_outstanding(op))
            continue;
        op->is_abandoned = true;
#if USES_WRITE
        op->is_flying = op->kind == OP_WRITE;
#endif
    }
#if USES_ALLOC
    for (int i = 0; i < shared->buffer_count; i++)
        if (shared->buffers[i].rank == number)
            shared->buffers[i].data = NULL;
#endif
#if USES_REGISTER
    for (int i = 0; i < shared->region_count; i++)
        if (shared->regions[i].memory->rank == number && shared->regions[i].mr) {
            shared->regions[i].is_lost = true;
            lose_region(&shared->regions[i]);
        }
#endif
}

#if USES_REOPEN || USES_RESTART
enum address {
    NEW_ADDRESS,
    SAME_ADDRESS,      /* the peers are not told */
    REINSERTED_ADDRESS /* the same, which the peers remove and insert */
};

static void reopen_rank(int number, enum address address)
{
    struct rank *rank = &shared->ranks[number];
    if (!rank->is_down)
        close_rank(number);
    rank->address_size = address == NEW_ADDRESS ? 0 : rank->address_size;
    rank->wants_reinsertion = address == REINSERTED_ADDRESS;
    rank->is_down = rank->is_paused[0] = rank->is_paused[1] = false;
    on_rank(number, open_here, NULL);
    synchronise();
}

static void restart_rank(int number, enum address address)
{
    kill_rank(number);
    start_process(number);
    reopen_rank(number, address);
}

#endif
/* A paused rank makes no calls. The queue is FI_TRANSMIT, FI_RECV or both. */
static void set_paused(int number, uint64_t queues, bool is_paused)
{
    if (queues & FI_TRANSMIT)
        shared->ranks[number].is_paused[0] = is_paused;
    if (queues & FI_RECV)
        shared->ranks[number].is_paused[1] = is_paused;
    on_rank(number, do_nothing, NULL);
}

static void set_frozen(int number, bool is_frozen)
{
    struct rank *rank = &shared->ranks[number];
    if (rank->is_frozen == is_frozen)
        return;
    kill(rank->pid, is_frozen ? SIGSTOP : SIGCONT);
    if (is_frozen)
        waitid(P_PID, rank->pid, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
    rank->is_frozen = is_frozen;
}
