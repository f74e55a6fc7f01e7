#include "process.h"

#include "fabdiag/util/memory.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* libfabric's calls carry no context of ours, so this much has to be global. */
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
_Thread_local struct thread this_thread;
static struct {
    pthread_mutex_t lock;
    struct watch_page *watched;
    bool is_shared;
    pthread_key_t ending;
    bool parts_in_use[PAGE_THREADS];
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

/* For a thread that the page has no part for. */
struct spare_part {
    struct page_thread recorder;
    struct watched_thread own;
};

static int32_t launched_rank(void)
{
    /* Launchers that can run inside another come first. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK",    "PMIX_RANK",
                                            "FLUX_TASK_RANK",       "PALS_RANKID", "ALPS_APP_PE",
                                            "SLURM_PROCID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *text = getenv(variables[i]);
        if (text)
            return (int32_t)strtol(text, NULL, 10);
    }
    return NONE;
}

static void send_to_agent(const char *name, int file)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strnlen(name, sizeof address.sun_path - 1);
    memcpy(address.sun_path + 1, name, length);
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof file)] = {0};
    struct msghdr message = {.msg_name = &address,
                             .msg_namelen = offsetof(struct sockaddr_un, sun_path) + 1 + length,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &file, sizeof file);
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sender < 0)
        return;
    setsockopt(sender, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 1},
               sizeof(struct timeval));
    sendmsg(sender, &message, MSG_NOSIGNAL);
    close(sender);
}

/* With a file of -1 the page is private. It stays at one address, which objects remember. */
static bool map_page(int file)
{
    int flags =
        (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | (process.watched ? MAP_FIXED : 0);
    void *page =
        mmap(process.watched, sizeof *process.watched, PROT_READ | PROT_WRITE, flags, file, 0);
    if (page != MAP_FAILED)
        process.watched = page;
    return page != MAP_FAILED;
}

/* A child must not write to its parent's page. It gets its own if it starts MPI or a fabric. */
static void leave_parent(void)
{
    process.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    process.is_shared = false;
    memset(process.parts_in_use, 0, sizeof process.parts_in_use);
    map_page(-1);
    if (!this_thread.is_inside && !this_thread.mpi_frame)
        this_thread.recorder = NULL;
}

static void give_part_back(void *unused)
{
    (void)unused;
    struct thread *thread = &this_thread;
    if (!thread->recorder)
        return;
    page_set_call(thread->recorder, CALL_NONE);
    thread->own->mpi.is_inside = thread->own->mpi.is_polling = false;
    pthread_mutex_lock(&process.lock);
    if (thread->part == NONE)
        munmap(thread->recorder, sizeof(struct spare_part));
    else
        process.parts_in_use[thread->part] = false;
    pthread_mutex_unlock(&process.lock);
    thread->recorder = NULL;
}

static void share_page(const char *agent)
{
    bool is_first = !process.watched;
    int file = memfd_create("fabdiag-watch", MFD_CLOEXEC);
    if (file < 0)
        return;
    if ((!is_first || pthread_key_create(&process.ending, give_part_back) == 0) &&
        ftruncate(file, sizeof *process.watched) == 0 && map_page(file)) {
        if (is_first)
            pthread_atfork(NULL, NULL, leave_parent);
        process.is_shared = true;
        process.watched->launched_rank = launched_rank();
        process.watched->page.threads[0].thread_id = getpid();
        send_to_agent(agent, file);
    }
    close(file);
}

struct watch_page *process_page(void)
{
    const char *agent = getenv(WATCH_SOCKET_VARIABLE);
    int cause = errno;
    pthread_mutex_lock(&process.lock);
    if (agent && !process.is_shared)
        share_page(agent);
    pthread_mutex_unlock(&process.lock);
    errno = cause;
    return process.watched;
}

struct watch_page *process_page_so_far(void)
{
    return process.watched;
}

bool thread_take_part(struct thread *thread)
{
    pthread_mutex_lock(&process.lock);
    *thread = (struct thread){process.watched, .part = NONE, .mpi_frame = thread->mpi_frame};
    for (int part = 0; part < PAGE_THREADS && thread->part == NONE; part++)
        thread->part = process.parts_in_use[part] ? NONE : part;
    if (thread->part != 0)
        thread->watched->has_threads = true;
    if (thread->part != NONE) {
        process.parts_in_use[thread->part] = true;
        thread->recorder = &thread->watched->page.threads[thread->part];
        thread->own = &thread->watched->threads[thread->part];
        thread->recorder->now_ms = page_now_ms(thread->watched->page.threads);
        thread->recorder->thread_id = (int32_t)syscall(SYS_gettid);
    } else {
        struct spare_part *spare =
            mmap(NULL, sizeof *spare, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        thread->recorder = spare == MAP_FAILED ? NULL : &spare->recorder;
        thread->own = spare == MAP_FAILED ? NULL : &spare->own;
        thread->watched->has_uncounted_threads = true;
    }
    pthread_mutex_unlock(&process.lock);
    pthread_setspecific(process.ending, thread);
    return thread->recorder != NULL;
}

/* So that the agent can tell an end from a death. */
__attribute__((destructor)) static void note_exit(void)
{
    if (process.watched)
        process.watched->has_exited = true;
}
