#include "fabdiag/host/system.h"

#include "fabdiag/util/proc.h"
#include "sysfs.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/capability.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const device_states[] = {"", "absent", "denied", "usable", NULL};

const struct json_field system_fields[] = {
    {JSON_FIELD(system_facts, memlock, AS_INTEGER), -1},
    {JSON_FIELD(system_facts, shm_free, AS_INTEGER), -1},
    {JSON_FIELD(system_facts, shm_size, AS_INTEGER), -1},
    {JSON_FIELD(system_facts, huge_page_size, AS_INTEGER), -1},
    {JSON_FIELD(system_facts, ptrace_scope, AS_INTEGER), -1},
    {JSON_FIELD(system_facts, huge_pages, AS_INTEGER), -1},
    {JSON_FIELD(system_facts, free_huge_pages, AS_INTEGER), -1},
    {JSON_FIELD(system_facts, surplus_huge_pages_allowed, AS_INTEGER), -1},
    {JSON_FIELD(system_facts, ignores_memlock, AS_FLAG)},
    {JSON_FIELD(system_facts, has_userfaultfd, AS_FLAG)},
    {JSON_FIELD(system_facts, has_cross_memory_attach, AS_FLAG)},
    {JSON_FIELD(system_facts, shm_is_writable, AS_FLAG)},
    {JSON_FIELD(system_facts, kdreg2, AS_ENUM), DEVICE_NOT_LOOKED_FOR, device_states},
    {JSON_FIELD(system_facts, gpu, AS_ENUM), DEVICE_NOT_LOOKED_FOR, device_states},
    {0},
};

static bool ignores_memlock(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    syscall(SYS_capget, &header, sets);
    return sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective & CAP_TO_MASK(CAP_IPC_LOCK);
}

/* With the flags of libfabric 1.x, which need more privilege than those of 2.x. */
static bool has_userfaultfd(void)
{
    int descriptor = (int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK);
    return descriptor >= 0 && close(descriptor) == 0;
}

/* Between siblings, since Yama lets a parent read its child. */
static bool has_cross_memory_attach(void)
{
    char byte = 0;
    struct iovec place = {&byte, 1};
    pid_t target = fork();
    if (target == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sleep(60);
        _exit(EXIT_SUCCESS);
    }
    pid_t reader = target < 0 ? -1 : fork();
    if (reader == 0)
        _exit(process_vm_readv(target, &place, 1, &place, 1, 0) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = -1;
    if (reader > 0)
        waitpid(reader, &status, 0);
    if (target > 0 && kill(target, SIGKILL) == 0)
        waitpid(target, NULL, 0);
    return status == 0;
}

struct system_facts system_describe(struct system_roots roots)
{
    struct phrase meminfo = phrase("%s/meminfo", roots.procfs);
    struct phrase shm = phrase("%s/shm", roots.devfs);
    struct rlimit limit = {0};
    struct statvfs room;
    getrlimit(RLIMIT_MEMLOCK, &limit);
    bool has_size = statvfs(shm.text, &room) == 0 && room.f_blocks;
    return (struct system_facts){
        .memlock = limit.rlim_cur == RLIM_INFINITY ? -1 : (int64_t)limit.rlim_cur,
        .shm_free = has_size ? (int64_t)(room.f_bavail * room.f_frsize) : -1,
        .shm_size = has_size ? (int64_t)(room.f_blocks * room.f_frsize) : -1,
        .huge_page_size = proc_field(meminfo.text, "Hugepagesize"),
        .ptrace_scope = sysfs_count(roots.procfs, "sys/kernel/yama/ptrace_scope"),
        .huge_pages = proc_field(meminfo.text, "HugePages_Total"),
        .free_huge_pages = proc_field(meminfo.text, "HugePages_Free"),
        .surplus_huge_pages_allowed = sysfs_count(roots.procfs, "sys/vm/nr_overcommit_hugepages"),
        .ignores_memlock = {true, ignores_memlock()},
        .has_userfaultfd = {true, has_userfaultfd()},
        .has_cross_memory_attach = {true, has_cross_memory_attach()},
        .shm_is_writable = {true, access(shm.text, W_OK) == 0},
        .kdreg2 = system_device_state(roots.devfs, "kdreg2"),
        .gpu = system_device_state(roots.devfs, "nvidia[0-9]*"),
    };
}

enum device_state system_device_state(const char *devfs, const char *pattern)
{
    glob_t found = {0};
    glob(phrase("%s/%s", devfs, pattern).text, GLOB_NOSORT, NULL, &found);
    enum device_state state = found.gl_pathc ? DEVICE_DENIED : DEVICE_ABSENT;
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (access(found.gl_pathv[i], R_OK | W_OK) == 0)
            state = DEVICE_USABLE;
    globfree(&found);
    return state;
}
