/* ---- Verdicts, the watchdog and clean-up ---- */

static volatile sig_atomic_t is_interrupted;
static double call_limit_ms;

/* The shm provider names its files after a process, and a killed one leaves them behind. */
static void remove_files(pid_t pid)
{
    char pattern[32];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "/dev/shm/%d:*:*", pid);
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
}

static void end_process(struct rank *rank)
{
    if (!rank->pid)
        return;
    kill(rank->pid, SIGKILL);
    waitpid(rank->pid, NULL, 0);
    remove_files(rank->pid);
    remove_files(rank->address_maker);
    rank->pid = 0;
}

/* A crash is the cause of whatever the other ranks saw, so it replaces an earlier failure. */
static void look_for_crash(void)
{
    for (int i = 0; i < RANKS; i++) {
        struct rank *rank = &shared->ranks[i];
        siginfo_t end = {0};
        if (!rank->pid || waitid(P_PID, rank->pid, &end, WEXITED | WNOHANG | WNOWAIT) ||
            !end.si_pid)
            continue;
        shared->failure = "crash";
        snprintf(shared->message, sizeof shared->message, "rank %d died (%s) in %s", i,
                 end.si_code == CLD_EXITED ? "it called exit" : strsignal(end.si_status),
                 rank->call ? rank->call : "no call to libfabric");
    }
}

static _Noreturn void conclude(void)
{
    if (shared->failure && strcmp(shared->failure, "corrupt") != 0) {
        usleep(100 * 1000);
        look_for_crash();
    }
    for (int i = 0; i < RANKS; i++)
        end_process(&shared->ranks[i]);
    if (shared->failure)
        printf("%s: %s\n", shared->failure, shared->message);
    else
        puts("ok: nothing went wrong");
    exit(!shared->failure ? 0 : strcmp(shared->failure, "cannot run") == 0 ? 2 : 1);
}

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(const char *kind,
                                                                 const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!shared->failure) {
        vsnprintf(shared->message, sizeof shared->message, format, values);
        shared->failure = kind;
    }
    va_end(values);
    if (!self)
        conclude();
    atomic_flag_clear(&shared->lock);
    for (;;)
        pause();
}

static void take_lock(void)
{
    while (atomic_flag_test_and_set(&shared->lock)) {
        if (!self)
            look_for_crash();
        if (!self && shared->failure)
            conclude();
        usleep(10);
    }
}

static void nap(void)
{
    atomic_flag_clear(&shared->lock);
    usleep(20);
    take_lock();
}

static void enter_call(const char *name)
{
    self->call_deadline_ms = shared->clock_ms + call_limit_ms;
    self->call = name;
    atomic_flag_clear(&shared->lock);
}

static ssize_t leave_call(ssize_t result)
{
    self->call = NULL;
    take_lock();
    return result;
}

/* A call under the watchdog. */
#define CALL(function, ...) (enter_call(#function), leave_call((ssize_t)function(__VA_ARGS__)))

static void check_call(const char *name, ssize_t result)
{
    if (result < 0)
        fail("wrong-result", "on rank %d, %s returned %s", me, name, outcome_text((int)result));
}

#define MUST(function, ...) check_call(#function, CALL(function, __VA_ARGS__))

/* The parent lets time pass, and watches the ranks. */
static void tick(void)
{
    struct timespec before, after;
    clock_gettime(CLOCK_MONOTONIC, &before);
    nap();
    clock_gettime(CLOCK_MONOTONIC, &after);
    double ms = (after.tv_sec - before.tv_sec) * 1e3 + (after.tv_nsec - before.tv_nsec) / 1e6;
    ms = ms < 5 ? ms : 5;
    shared->clock_ms += ms;
    look_for_crash();
    if (shared->failure)
        conclude();
    if (is_interrupted)
        fail("cannot run", "interrupted");
    for (int i = 0; i < RANKS; i++) {
        struct rank *rank = &shared->ranks[i];
        const char *call = rank->call;
#if USES_FREEZE
        if (rank->is_frozen)
            rank->call_deadline_ms += ms;
#endif
        if (is_running(rank) && call && shared->clock_ms > rank->call_deadline_ms) {
            kill(rank->pid, SIGUSR1); /* for its backtrace */
            fail("hang", "rank %d is stuck in %s", i, call);
        }
    }
#if USES_TIMEOUT
    if (shared->deadline_ms && shared->clock_ms > shared->deadline_ms)
        fail("timeout", "the steps took more than %g ms", TIMEOUT_MS);
#endif
}

/* Has a rank run a function, between two readings of its queues. */
static void on_rank(int number, void (*job)(void *argument), void *argument)
{
    shared->ranks[number].argument = argument;
    shared->ranks[number].job = job;
    while (shared->ranks[number].job)
        tick();
}

static void do_nothing(void *unused)
{
    (void)unused;
}

/* Every rank goes once round its loop, so that one which is stuck shows as a hang. */
static void synchronise(void)
{
    for (int i = 0; i < 2 * RANKS; i++)
        if (is_running(&shared->ranks[i % RANKS]))
            on_rank(i % RANKS, do_nothing, NULL);
}

static void sleep_ms(double ms)
{
    for (double end = shared->clock_ms + ms; shared->clock_ms < end;)
        tick();
}
