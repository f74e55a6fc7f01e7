#include "system_calls.h"

#include "fabdiag/util/memory.h"
#include "remote.h"

#include <poll.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum trait {
    ON_DESCRIPTOR = 1 << 0,  /* its first argument is one */
    ON_FIRST_PATH = 1 << 1,  /* its first argument is a path */
    ON_SECOND_PATH = 1 << 2, /* its second is */
    ON_POLL_LIST = 1 << 3,
    RESUMES = 1 << 4, /* after a stop, by itself */
    POLLS = 1 << 5,
};

#define ROW(name, traits)         \
    {                             \
        SYS_##name, #name, traits \
    }

static const struct row {
    long number;
    const char *name;
    unsigned traits;
} rows[] = {
    ROW(read, ON_DESCRIPTOR),
    ROW(readv, ON_DESCRIPTOR),
    ROW(pread64, ON_DESCRIPTOR),
    ROW(preadv, ON_DESCRIPTOR),
    ROW(write, ON_DESCRIPTOR),
    ROW(writev, ON_DESCRIPTOR),
    ROW(pwrite64, ON_DESCRIPTOR),
    ROW(pwritev, ON_DESCRIPTOR),
    ROW(sendfile, ON_DESCRIPTOR),
    ROW(splice, ON_DESCRIPTOR),
    ROW(close, ON_DESCRIPTOR),
    ROW(fsync, ON_DESCRIPTOR),
    ROW(fdatasync, ON_DESCRIPTOR),
    ROW(ftruncate, ON_DESCRIPTOR),
    ROW(fallocate, ON_DESCRIPTOR),
    ROW(fstat, ON_DESCRIPTOR),
    ROW(lseek, ON_DESCRIPTOR),
    ROW(getdents64, ON_DESCRIPTOR),
    ROW(ioctl, ON_DESCRIPTOR),
    ROW(flock, ON_DESCRIPTOR | RESUMES),
    ROW(fcntl, ON_DESCRIPTOR | RESUMES),
    ROW(accept, ON_DESCRIPTOR),
    ROW(accept4, ON_DESCRIPTOR),
    ROW(connect, ON_DESCRIPTOR),
    ROW(recvfrom, ON_DESCRIPTOR),
    ROW(recvmsg, ON_DESCRIPTOR),
    ROW(sendto, ON_DESCRIPTOR),
    ROW(sendmsg, ON_DESCRIPTOR),
    ROW(openat, ON_SECOND_PATH | RESUMES),
    ROW(newfstatat, ON_SECOND_PATH),
    ROW(faccessat, ON_SECOND_PATH),
    ROW(mkdirat, ON_SECOND_PATH),
    ROW(unlinkat, ON_SECOND_PATH),
    ROW(statfs, ON_FIRST_PATH),
    ROW(chdir, ON_FIRST_PATH),
    ROW(execve, ON_FIRST_PATH),
    ROW(ppoll, ON_POLL_LIST | RESUMES | POLLS),
    ROW(pselect6, RESUMES | POLLS),
    ROW(epoll_pwait, POLLS),
    ROW(sched_yield, RESUMES | POLLS),
    ROW(futex, RESUMES),
    ROW(nanosleep, RESUMES | POLLS),
    ROW(clock_nanosleep, RESUMES | POLLS),
    ROW(restart_syscall, RESUMES),
    ROW(wait4, RESUMES),
    ROW(waitid, RESUMES),
    ROW(rt_sigsuspend, RESUMES),
    ROW(rt_sigtimedwait, 0),
    ROW(semop, 0),
    ROW(semtimedop, 0),
    ROW(msgrcv, RESUMES),
    ROW(io_getevents, 0),
    ROW(mmap, 0),
    ROW(munmap, 0),
    ROW(msync, 0),
    ROW(mlock, 0),
    ROW(clone, 0),
    ROW(process_vm_readv, 0),
    ROW(process_vm_writev, 0),
#ifdef SYS_statx
    ROW(statx, ON_SECOND_PATH),
#endif
#ifdef SYS_open /* newer kinds of processor have none of these */
    ROW(open, ON_FIRST_PATH | RESUMES),
    ROW(creat, ON_FIRST_PATH | RESUMES),
    ROW(stat, ON_FIRST_PATH),
    ROW(lstat, ON_FIRST_PATH),
    ROW(access, ON_FIRST_PATH),
    ROW(mkdir, ON_FIRST_PATH),
    ROW(unlink, ON_FIRST_PATH),
    ROW(rename, ON_FIRST_PATH),
    ROW(poll, ON_POLL_LIST | RESUMES | POLLS),
    ROW(select, RESUMES | POLLS),
    ROW(epoll_wait, POLLS),
    ROW(pause, RESUMES),
    ROW(vfork, 0),
#endif
};

static struct row find_row(long number)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].number == number)
            return rows[i];
    return (struct row){0};
}

struct phrase system_call_name(long number)
{
    const char *name = number < 0 ? "" : find_row(number).name;
    return name ? phrase("%s", name) : phrase("system call %ld", number);
}

static struct phrase name_descriptor(pid_t process, int descriptor)
{
    struct phrase name = {""};
    struct phrase link = phrase("/proc/%d/fd/%d", (int)process, descriptor);
    return readlink(link.text, name.text, sizeof name.text - 1) < 0 ? (struct phrase){""} : name;
}

struct phrase system_call_file(pid_t process, const struct system_call *call)
{
    unsigned traits = find_row(call->number).traits;
    struct phrase path = {""};
    struct pollfd only;
    if (traits & ON_DESCRIPTOR)
        return name_descriptor(process, (int)call->arguments[0]);
    if (traits & ON_POLL_LIST && call->arguments[1] == 1 &&
        remote_read(process, call->arguments[0], &only, sizeof only))
        return name_descriptor(process, only.fd);
    if (traits & (ON_FIRST_PATH | ON_SECOND_PATH))
        remote_read_some(process, call->arguments[traits & ON_SECOND_PATH ? 1 : 0], path.text,
                         sizeof path.text - 1);
    return path;
}

bool system_call_survives_stop(long number)
{
    return find_row(number).traits & RESUMES;
}

bool system_call_wrapper_polls(const char *function)
{
    static const char *const prefixes[] = {"GI_", "libc_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        function += strspn(function, "_");
        function += text_starts_with(function, prefixes[i]) ? strlen(prefixes[i]) : 0;
    }
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (text_equal(rows[i].name, function))
            return rows[i].traits & POLLS;
    return false;
}

bool system_call_polls(long number)
{
    return find_row(number).traits & POLLS;
}
