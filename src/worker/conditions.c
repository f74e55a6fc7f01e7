#include "conditions.h"

#include "fabdiag/util/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    CHURN_BYTES = 64 * 1024
};

static bool set_limit(int resource, int64_t value, const char *name, struct trouble *trouble)
{
    struct rlimit limit = {(rlim_t)value, (rlim_t)value};
    return value == NONE || setrlimit(resource, &limit) == 0 ||
           trouble_unsupported(trouble, "cannot set the %s limit to %lld: %s", name,
                               (long long)value, strerror(errno));
}

/* With CAP_IPC_LOCK, as root has it, the memlock limit does not apply. */
static bool drop_lock_capability(struct trouble *trouble)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    bool ok = syscall(SYS_capget, &header, sets) == 0;
    sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective &= ~CAP_TO_MASK(CAP_IPC_LOCK);
    sets[CAP_TO_INDEX(CAP_IPC_LOCK)].permitted &= ~CAP_TO_MASK(CAP_IPC_LOCK);
    return (ok && syscall(SYS_capset, &header, sets) == 0) ||
           trouble_unsupported(trouble, "cannot drop CAP_IPC_LOCK: %s", strerror(errno));
}

static void *churn(void *unused)
{
    for (;;) {
        char *pages =
            mmap(NULL, CHURN_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages != MAP_FAILED) {
            pages[0] = 1;
            munmap(pages, CHURN_BYTES);
        }
        clock_sleep(20 * MICROSECOND);
    }
    return unused;
}

bool conditions_apply(const struct open_command *settings, struct trouble *trouble)
{
    const struct endpoint_options *options = &settings->options;
    if (*settings->held_device && open(settings->held_device, O_RDWR | O_NONBLOCK) < 0)
        return trouble_unsupported(trouble, "cannot open %s: %s", settings->held_device,
                                   strerror(errno));
    if (!set_limit(RLIMIT_MEMLOCK, options->memlock_limit, "memlock", trouble) ||
        !set_limit(RLIMIT_NOFILE, options->files_limit, "files", trouble) ||
        (options->memlock_limit != NONE && !drop_lock_capability(trouble)))
        return false;
    pthread_t thread;
    int failure = options->churn ? pthread_create(&thread, NULL, churn, NULL) : 0;
    return !failure || trouble_broken_node(trouble, "cannot start a thread: %s", strerror(failure));
}
