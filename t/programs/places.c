/* Something to read the stacks of. Tests find a line by the word in brackets at its end.
 *
 * usage: places WAY [FILE]
 *        places without-profiler COMMAND...
 * It prints "ready" first. A way that checks its system calls exits if one is disturbed. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

APART static int compute(const char *file)
{
    for (volatile unsigned long turns = 1; turns; turns++) /* [compute] */
        continue;
    return !file;
}

APART static int yield(const char *file)
{
    while (sched_yield() == 0) /* [yield] */
        continue;
    return !file;
}

__attribute__((always_inline)) static inline int open_for_reading(const char *file)
{
    return open(file, O_RDONLY) < 0; /* [open] */
}

APART static int open_fifo(const char *file)
{
    return 2 * open_for_reading(file); /* [inlined] */
}

APART static int read_fifo(const char *file)
{
    return read(open(file, O_RDWR), &(char){0}, 1) != 1; /* [read] */
}

/* A stop would end it early, with a part written. */
APART static int write_zeros(int file)
{
    static const char zeros[1 << 20];
    return write(file, zeros, sizeof zeros) != sizeof zeros; /* [write] */
}

APART static int write_fifo(const char *file)
{
    return 2 * write_zeros(open(file, O_RDWR)); /* [zeros] */
}

/* A stop would fail it with EINTR. */
APART static int wait_in_epoll(const char *file)
{
    int set = epoll_create1(0);
    while (epoll_wait(set, &(struct epoll_event){0}, 1, file ? 0 : -1) == 0) /* [epoll] */
        continue;
    return 1;
}

/* A stop would end it with the one byte that is there. */
APART static int read_low_water(const char *file)
{
    int ends[2];
    char bytes[8];
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 ||
           setsockopt(ends[0], SOL_SOCKET, SO_RCVLOWAT, &(int){sizeof bytes}, sizeof(int)) != 0 ||
           write(ends[1], "x", 1) != 1 ||
           read(ends[0], bytes, sizeof bytes) + !file; /* [low-water] */
}

/* From /dev/urandom it never sleeps, and nearly any stop would cut a read short. */
APART static int read_busily(const char *file)
{
    static char bytes[1 << 18];
    int source = open(file, O_RDONLY);
    while (read(source, bytes, sizeof bytes) == sizeof bytes)
        continue;
    return 1;
}

APART static int poll_eventfd(const char *file)
{
    int events = eventfd(0, EFD_NONBLOCK);
    for (eventfd_t n; !eventfd_write(events, 1) && !eventfd_read(events, &n);) /* [eventfd] */
        continue;
    return 1 + !file;
}

/* As in a container, or with kernel.perf_event_paranoid above 2. */
static int run_without_profiler(char **command)
{
    struct sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execv(command[0], command);
    return 2;
}

static volatile sig_atomic_t has_signal; // NOLINT: a handler has nothing else

static void note_signal(int number)
{
    has_signal = number;
}

/* It counts on every signal that it sends itself. */
APART static int signal_itself(const char *file)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = note_signal}, NULL);
    do {
        has_signal = 0;
        raise(SIGUSR1);
    } while (has_signal);
    return 1 + !file;
}

/* The parent is in state D, where it cannot be stopped, until the child has opened the file. */
APART static int stay_in_kernel(const char *file)
{
    if (syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0) == 0) /* [clone] */
        _exit(prctl(PR_SET_PDEATHSIG, SIGKILL) + open(file, O_RDONLY) < 0);
    return wait(NULL) < 0;
}

static void *compute_in_thread(void *file)
{
    return compute(file) ? NULL : file;
}

APART static int join_threads(const char *file)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, compute_in_thread, (void *)file);
    if (puts("started") >= 0)
        fflush(stdout);
    return pthread_join(threads[0], NULL) != 0; /* [join] */
}

APART static int fork_helper(const char *file)
{
    if (fork() == 0)
        _exit(prctl(PR_SET_PDEATHSIG, SIGKILL) + pause());
    return 2 * open_fifo(file);
}

APART static int forbid_tracing(const char *file)
{
    prctl(PR_SET_DUMPABLE, 0);
    return 2 * open_fifo(file);
}

/* Prints the longest time in microseconds for which it did not run, whenever that grows. */
APART static int time_stops(const char *file)
{
    struct timespec before;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &before);
    for (long longest = 0; clock_gettime(CLOCK_MONOTONIC, &now) == 0; before = now) {
        long gap = (now.tv_sec - before.tv_sec) * 1000000 + (now.tv_nsec - before.tv_nsec) / 1000;
        if (gap > longest && printf("%ld\n", longest = gap) > 0)
            fflush(stdout);
    }
    return !file;
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        int (*run)(const char *file);
    } ways[] = {{"compute", compute},          {"yield", yield},
                {"open", open_fifo},           {"read", read_fifo},
                {"write", write_fifo},         {"epoll", wait_in_epoll},
                {"signals", signal_itself},    {"kernel", stay_in_kernel},
                {"threads", join_threads},     {"fork", fork_helper},
                {"private", forbid_tracing},   {"stops", time_stops},
                {"low-water", read_low_water}, {"busy", read_busily},
                {"eventfd", poll_eventfd}};
    if (count > 2 && strcmp(words[1], "without-profiler") == 0)
        return run_without_profiler(words + 2);
    /* Where kernel.yama.ptrace_scope is 1, only an ancestor could trace it otherwise. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (size_t i = 0; count > 1 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(words[1], ways[i].name) == 0 && puts("ready") >= 0 && fflush(stdout) == 0)
            return ways[i].run(words[2]) != 0; /* [main] */
    return 2;
}
