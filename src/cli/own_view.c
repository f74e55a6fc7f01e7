/* `run --tui` is two processes, so that a terminal which does not read can never stall the job: the
 * one that the shell waits for is the view, and its child is the job. */
#include "cli.h"

#include "fabdiag/util/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static enum exit_code await_job(pid_t job)
{
    int status = 0;
    while (waitpid(job, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    fprintf(stderr, "fabdiag: the run was ended by %s\n", text_signal(WTERMSIG(status)).text);
    return EXIT_AFTER_SIGNAL + WTERMSIG(status);
}

static enum exit_code be_view(const struct arguments *arguments, int socket, pid_t job)
{
    struct tui_options options = make_tui_options(arguments);
    options.is_own = true;
    options.signals = signals_take_over();
    /* The job prints once the socket has closed, and must have its signal before that. */
    int signal_number = tui_show(feed_adopt(dup(socket)), &options);
    if (signal_number || recv(socket, &(char){0}, 1, MSG_DONTWAIT | MSG_PEEK) != 0)
        kill(job, signal_number ? signal_number : SIGINT);
    close(socket);
    close(options.signals);
    return await_job(job);
}

enum exit_code own_view_run(struct launch *launch, enum exit_code (*run_job)(struct launch *launch))
{
    int sockets[2];
    pid_t view = getpid();
    signal(SIGCHLD, SIG_DFL); /* an ignored one is inherited, and makes waitpid fail */
    pid_t job = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 ? fork() : -1;
    if (job < 0) {
        struct error error;
        error_describe(&error, NULL, "cannot start the view: %s", strerror(errno));
        return complain(EXIT_COULD_NOT_RUN, &error);
    }
    close(sockets[job != 0]);
    if (job)
        return be_view(launch->arguments, sockets[0], job);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    launch->view_socket = sockets[1];
    return getppid() == view ? run_job(launch) : EXIT_COULD_NOT_RUN;
}

void own_view_await_closing(int socket)
{
    char unread[512];
    shutdown(socket, SHUT_WR);
    for (ssize_t size;
         (size = read(socket, unread, sizeof unread)) > 0 || (size < 0 && errno == EINTR);)
        continue;
}
