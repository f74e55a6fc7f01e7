/* ---- Before and after the steps ---- */

static bool must_succeed(const struct op *op)
{
    if (op->is_excused)
        return false;
#if USES_WRITE || USES_READ
    if (op->is_first_error)
        return true;
    if (shared->ranks[op->rank].may_be_disabled ||
        (op->peer != ANY && shared->ranks[op->peer].may_be_disabled))
        return false;
#endif
    if (op->kind != OP_RECV || op->status == OK || op->is_cancelled)
        return true;
    if (op->flags & FI_MULTI_RECV && op->status == PENDING)
        return false;
#if USES_CLOSE || USES_KILL || USES_REOPEN || USES_RESTART || USES_WRITE || USES_READ
    /* A receive from any source is as good as from the lost rank whose message it would take. */
    bool awaits_lost_rank = false;
    EACH_OP(send) {
        if (!may_take(op, send))
            continue;
        bool is_lost = send->is_severed || shared->ranks[send->rank].may_be_disabled;
#if USES_CONTENT_CHECKS
        if (!is_lost)
            return true;
#endif
        awaits_lost_rank |= is_lost;
    }
    return !awaits_lost_rank;
#else
    return true;
#endif
}

/* Each operation that no step has judged must succeed. */
static void wait_for_the_rest(double within_ms)
{
    static const int plain[] = {OK, 0}, cancelled[] = {OK, FI_ECANCELED, WITHDRAWN, 0};
    double deadline = shared->clock_ms + within_ms + allowance_ms();
    EACH_OP(op)
        while (is_outstanding(op) && must_succeed(op) && shared->clock_ms < deadline)
            tick();
    synchronise();
    for (int pending = 0; pending <= 1; pending++)
        EACH_OP(op)
            if ((op->status == PENDING) == pending && must_succeed(op))
                judge(op, op->is_cancelled ? cancelled : plain);
}

#if USES_GREETING
/* Ranks that will talk exchange a message, one direction at a time. */
static void greet(bool upwards)
{
    for (int from = 0; from < RANKS; from++) {
        for (int to = 0; to < RANKS; to++) {
            if (!TALKS[from][to] || from == to || (to > from) != upwards)
                continue;
#if USES_TAGGED
            RECV(call_fi_trecv, .rank = to, .peer = ANY, .size = 8, .tagged = true);
            SEND(call_fi_tsend, .rank = from, .peer = to, .size = 8, .tagged = true);
#else
            RECV(call_fi_recv, .rank = to, .peer = ANY, .size = 8);
            SEND(call_fi_send, .rank = from, .peer = to, .size = 8);
#endif
        }
    }
    wait_for_the_rest(SETUP_MS);
}

#endif
static void note_interruption(int signal_number)
{
    is_interrupted = signal_number;
}

/* The first process only waits, so that however it is killed, its child can still clean up. */
static void leave_a_stand_in(void)
{
    int status = 0;
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    pid_t child = fork();
    if (child != 0)
        exit(child > 0 && waitpid(child, &status, 0) > 0 && WIFEXITED(status) ? WEXITSTATUS(status)
                                                                              : 2);
    setpgid(0, 0);
    signal(SIGHUP, SIG_IGN); /* which an orphaned group gets if one of it is stopped */
    signal(SIGTTOU, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGTERM, note_interruption);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static void begin(void)
{
    leave_a_stand_in();
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        puts("cannot run: there is no memory");
        exit(2);
    }
    printf("%s, with libfabric %s\n", provider, fi_tostr(&(uint32_t){0}, FI_TYPE_VERSION));
    fflush(stdout);
    take_lock();
    for (int i = 0; i < RANKS; i++) {
        start_process(i);
        on_rank(i, open_here, NULL);
    }
    synchronise();
#if USES_GREETING
    greet(true);
    greet(false);
#endif
#if USES_TIMEOUT
    shared->deadline_ms = shared->clock_ms + TIMEOUT_MS;
#endif
}

static void finish_here(void *unused)
{
    if (ep)
        close_here(unused);
    if (CALL(fi_close, &domain->fid) == 0)
        CALL(fi_close, &fabric->fid);
#if USES_CONTENT_CHECKS
    EACH_OP(op) {
#if USES_BUFFER
        if (op->buffer)
            continue;
#endif
        if (op->process == self->pid) {
            check_own_guards(op);
            check_filled(op, 0, is_source(op) ? SPENT : BLANK);
        }
    }
#endif
}

static _Noreturn void finish(void)
{
    for (int i = 0; i < RANKS; i++) {
#if USES_FREEZE
        set_frozen(i, false);
#endif
        shared->ranks[i].is_paused[0] = shared->ranks[i].is_paused[1] = false;
    }
    wait_for_the_rest(WAIT_MS);
#if USES_ALLOC
    for (int i = 0; i < shared->buffer_count; i++)
        if (shared->buffers[i].data)
            inspect(&shared->buffers[i]);
#endif
    /* All stop before any closes, so that none sees another's closing as an error. */
    for (int i = 0; i < RANKS; i++)
        shared->ranks[i].is_paused[0] = shared->ranks[i].is_paused[1] = true;
    synchronise();
    for (int i = 0; i < RANKS; i++)
        if (shared->ranks[i].pid)
            on_rank(i, finish_here, NULL);
    conclude();
}
