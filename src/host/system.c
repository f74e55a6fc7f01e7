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

static void set_count(json_t *object, const char *key, int64_t count)
{
    if (count >= 0)
        json_set_integer(object, key, count);
}

static void add_memlock(json_t *system)
{
    struct rlimit limit;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    if (getrlimit(RLIMIT_MEMLOCK, &limit) == 0)
        json_set_integer(system, "memlock",
                         limit.rlim_cur == RLIM_INFINITY ? -1 : (int64_t)limit.rlim_cur);
    syscall(SYS_capget, &header, sets);
    json_object_set_new(
        system, "ignores_memlock",
        json_boolean(sets[CAP_TO_INDEX(CAP_IPC_LOCK)].effective & CAP_TO_MASK(CAP_IPC_LOCK)));
}

static void add_shared_memory(json_t *system, const char *devfs)
{
    struct phrase folder = phrase("%s/shm", devfs);
    struct statvfs status;
    json_object_set_new(system, "shm_is_writable", json_boolean(access(folder.text, W_OK) == 0));
    if (statvfs(folder.text, &status) != 0 || !status.f_blocks)
        return;
    json_set_integer(system, "shm_free", (int64_t)(status.f_bavail * status.f_frsize));
    json_set_integer(system, "shm_size", (int64_t)(status.f_blocks * status.f_frsize));
}

static void add_huge_pages(json_t *system, const char *procfs)
{
    struct phrase meminfo = phrase("%s/meminfo", procfs);
    set_count(system, "huge_pages", proc_field(meminfo.text, "HugePages_Total"));
    set_count(system, "free_huge_pages", proc_field(meminfo.text, "HugePages_Free"));
    set_count(system, "huge_page_size", proc_field(meminfo.text, "Hugepagesize"));
    set_count(system, "surplus_huge_pages_allowed",
              sysfs_count(procfs, "sys/vm/nr_overcommit_hugepages"));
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

json_t *system_describe(struct system_roots roots)
{
    json_t *system =
        json_pack("{sbsbssss}", "has_userfaultfd", has_userfaultfd(), "has_cross_memory_attach",
                  has_cross_memory_attach(), "kdreg2", system_device_state(roots.devfs, "kdreg2"),
                  "gpu", system_device_state(roots.devfs, "nvidia[0-9]*"));
    set_count(system, "ptrace_scope", sysfs_count(roots.procfs, "sys/kernel/yama/ptrace_scope"));
    add_memlock(system);
    add_shared_memory(system, roots.devfs);
    add_huge_pages(system, roots.procfs);
    return system;
}

const char *system_device_state(const char *devfs, const char *pattern)
{
    glob_t found = {0};
    glob(phrase("%s/%s", devfs, pattern).text, GLOB_NOSORT, NULL, &found);
    const char *state = found.gl_pathc ? "denied" : "absent";
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (access(found.gl_pathv[i], R_OK | W_OK) == 0)
            state = "usable";
    globfree(&found);
    return state;
}
