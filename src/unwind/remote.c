#include "remote.h"

#include "fabdiag/util/file.h"
#include "fabdiag/util/proc.h"
#include "fabdiag/util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

size_t remote_read_some(pid_t process, uint64_t address, void *destination, size_t size)
{
    ssize_t got = process_vm_readv(process, &(struct iovec){destination, size}, 1,
                                   &(struct iovec){(void *)(uintptr_t)address, size}, 1, 0);
    return got < 0 ? 0 : (size_t)got;
}

bool remote_read(pid_t process, uint64_t address, void *destination, size_t size)
{
    return remote_read_some(process, address, destination, size) == size;
}

uint64_t remote_word(pid_t process, uint64_t address)
{
    uint64_t word = 0;
    return remote_read(process, address, &word, sizeof word) ? word : 0;
}

char *remote_explain_refusal(int scope, bool is_own)
{
    if (scope >= 3)
        return text_copy("kernel.yama.ptrace_scope is 3, which forbids all tracing; an "
                         "administrator must set it to 0 or 1 and restart the node");
    if (!is_own)
        return text_copy("the process is another user's; run fabdiag as that user");
    if (scope > 0)
        return text_format("kernel.yama.ptrace_scope is %d; %sask an administrator to run 'sysctl "
                           "kernel.yama.ptrace_scope=0', or to run this command as root",
                           scope, scope == 1 ? "start the job under 'fabdiag watch', or " : "");
    return text_copy("the kernel forbids tracing it, as it does for a program that is set-uid or "
                     "not dumpable, and in some containers; run this command as root");
}

char *remote_refusal(pid_t process)
{
    /* The kernel checks the right before the address. */
    if (remote_read(process, 0, &(char){0}, 1) || errno == EFAULT || errno == ESRCH)
        return NULL;
    struct bytes setting = {0};
    struct error none;
    int scope = file_read("/proc/sys/kernel/yama/ptrace_scope", BUFSIZ, &setting, &none)
                    ? (int)strtol(setting.data, NULL, 10)
                    : 0;
    free(setting.data);
    return remote_explain_refusal(scope, proc_status(process, "Uid") == geteuid());
}
