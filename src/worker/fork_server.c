#include "fork_server.h"

#include "crash.h"
#include "endpoint/discovery.h"
#include "fabdiag/providers/providers.h"
#include "fabdiag/util/proc.h"
#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct child {
    uint32_t number;
    pid_t id;
    bool is_alive;
};

struct fork_server {
    int socket;
    int child_signals;
    bool has_threads;
    ARRAY(struct child) children;
};

static void tell_agent(const struct fork_server *fork_server, struct fork_server_packet packet,
                       const char *text)
{
    while (!fork_server_send(fork_server->socket, packet, NULL, text) && errno == EAGAIN)
        poll(&(struct pollfd){.fd = fork_server->socket, .events = POLLOUT}, 1, -1);
}

static _Noreturn void become_child(const struct fork_server *fork_server, pid_t parent,
                                   struct fork_server_packet request, const int *descriptors)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    setpgid(0, 0);
    close(fork_server->socket);
    close(fork_server->child_signals);
    dup2(descriptors[CHILD_LOG], STDOUT_FILENO);
    dup2(descriptors[CHILD_LOG], STDERR_FILENO);
    close(descriptors[CHILD_LOG]);
    if (!fork_server->has_threads && request.kind == FORK_SERVER_FORK)
        process_run(descriptors, request.value, request.detail);
    execl("/proc/self/exe", "fabdiag-worker", "ranks",
          phrase("%d %d %d %d %d", descriptors[CHILD_CHANNEL], descriptors[CHILD_PAGES],
                 descriptors[CHILD_BACKTRACE], request.value, request.detail)
              .text,
          (char *)NULL);
    perror("fabdiag-worker: cannot run itself again");
    _exit(EXIT_FAILURE);
}

static void fork_child(struct fork_server *fork_server, struct fork_server_packet request,
                       const int *descriptors)
{
    pid_t parent = getpid();
    errno = EMFILE;
    pid_t id = descriptors[0] < 0 ? -1 : fork();
    if (id == 0)
        become_child(fork_server, parent, request, descriptors);
    struct fork_server_packet reply = {FORK_SERVER_FORKED, request.child, id > 0 ? id : -errno, 0};
    if (id > 0) {
        setpgid(id, id); /* on both sides, since either may run first */
        ARRAY_PUSH(fork_server->children, (struct child){request.child, id, true});
    }
    for (int i = 0; i < CHILD_DESCRIPTOR_COUNT; i++)
        close(descriptors[i]);
    tell_agent(fork_server, reply, NULL);
}

/* Until it is reaped its id stays taken, so the group that is killed is still its own. */
static void reap(struct fork_server *fork_server, struct child *child)
{
    int status = 0;
    kill(-child->id, SIGKILL);
    waitpid(child->id, &status, 0);
    while (waitpid(-child->id, NULL, 0) > 0) /* its own children, which this process adopts */
        continue;
    child->is_alive = false;
    tell_agent(fork_server,
               (struct fork_server_packet){FORK_SERVER_EXITED, child->number, status, 0}, NULL);
}

static void check_children(struct fork_server *fork_server)
{
    struct signalfd_siginfo signals;
    while (read(fork_server->child_signals, &signals, sizeof signals) > 0)
        continue;
    ARRAY_EACH(child, fork_server->children) {
        siginfo_t info = {0};
        if (child->is_alive && waitid(P_PID, child->id, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
            info.si_pid)
            reap(fork_server, child);
        else if (child->is_alive && waitid(P_PID, child->id, &info, WSTOPPED | WNOHANG) == 0 &&
                 info.si_pid)
            tell_agent(fork_server,
                       (struct fork_server_packet){FORK_SERVER_STOPPED, child->number, 0, 0}, NULL);
    }
}

static void act_on_child(struct fork_server *fork_server, struct fork_server_packet request)
{
    for (size_t i = 0; i < fork_server->children.count; i++) {
        const struct child *child = &fork_server->children.items[i];
        if (child->number != request.child)
            continue;
        if (request.kind == FORK_SERVER_RELEASE && !child->is_alive)
            ARRAY_REMOVE(fork_server->children, i);
        else if (request.kind == FORK_SERVER_SIGNAL && child->is_alive && request.detail)
            syscall(SYS_tgkill, child->id, request.detail, request.value);
        else if (request.kind == FORK_SERVER_SIGNAL && child->is_alive)
            kill(-child->id, request.value);
        return;
    }
}

/* False once the agent has gone. */
static bool serve_requests(struct fork_server *fork_server)
{
    for (;;) {
        struct fork_server_packet request;
        int descriptors[CHILD_DESCRIPTOR_COUNT] = {-1, -1, -1, -1};
        ssize_t size =
            fork_server_receive(fork_server->socket, &request, sizeof request, descriptors);
        if (size <= 0)
            return size < 0;
        if (request.kind == FORK_SERVER_FORK || request.kind == FORK_SERVER_FORK_COLD)
            fork_child(fork_server, request, descriptors);
        else
            act_on_child(fork_server, request);
    }
}

static void announce(struct fork_server *fork_server, bool is_catalogue)
{
    crash_prepare();
    json_t *inventory = discovery_inventory(is_catalogue);
    /* A fork has only the calling thread, so a library that has started others needs an exec. */
    fork_server->has_threads = proc_own_status("Threads") > 1;
    char *text = allocated(json_dumps(inventory, JSON_COMPACT));
    tell_agent(fork_server, (struct fork_server_packet){.kind = FORK_SERVER_READY}, text);
    free(text);
    json_decref(inventory);
}

int fork_server_serve(int socket, bool is_catalogue)
{
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);
    struct fork_server fork_server = {.socket = socket,
                                      .child_signals = signalfd(-1, &child_signal, SFD_NONBLOCK)};
    announce(&fork_server, is_catalogue);
    /* Until now it died with the agent, as it might have been stuck in libfabric. From now on it
     * has children to clean up after, and sees the agent's death on the socket. */
    prctl(PR_SET_PDEATHSIG, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    while (serve_requests(&fork_server)) {
        struct pollfd sources[] = {{socket, POLLIN, 0}, {fork_server.child_signals, POLLIN, 0}};
        poll(sources, COUNT_OF(sources), -1);
        check_children(&fork_server);
    }
    ARRAY_EACH(child, fork_server.children)
        if (child->is_alive)
            kill(-child->id, SIGKILL);
    ARRAY_EACH(child, fork_server.children) {
        if (child->is_alive)
            reap(&fork_server, child);
        provider_remove_leftovers(child->id);
    }
    free(fork_server.children.items);
    return EXIT_SUCCESS;
}
