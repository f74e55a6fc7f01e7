/* Preloaded into a ping-pong, this counts the instructions that the program runs between reading a
 * completion and its next fi_tinject, and the cache lines that they lie in. It steps through some
 * rounds with x86's trap flag, and prints both figures to the file that PATH_FIGURES names. */
#include <dlfcn.h>
#include <rdma/fi_tagged.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#ifdef __x86_64__

enum {
    PERIOD = 100, /* of the rounds that are counted */
    TRAP_FLAG = 0x100,
    LINE_BYTES = 64,
    MOST_LINES = 1024,
};

/* The wrappers stand in libfabric's tables, so they have no argument to carry this in. */
static struct {
    struct fi_ops_fabric fabric, real_fabric;
    struct fi_ops_domain domain, real_domain;
    struct fi_ops_cq queue, real_queue;
    struct fi_ops_tagged tagged, real_tagged;
    long rounds;
    long instructions;
    size_t line_count;
    uintptr_t lines[MOST_LINES];
} probe;

static ssize_t inject(struct fid_ep *endpoint, const void *bytes, size_t size, fi_addr_t peer,
                      uint64_t tag)
{
    probe.rounds++;
    if (probe.instructions) {
        FILE *figures = fopen(getenv("PATH_FIGURES"), "a");
        fprintf(figures, "%ld %zu\n", probe.instructions, probe.line_count);
        fclose(figures);
        probe.instructions = 0;
        probe.line_count = 0;
    }
    return probe.real_tagged.inject(endpoint, bytes, size, peer, tag);
}

static void count_instruction(int signal_number, siginfo_t *details, void *state)
{
    (void)signal_number, (void)details;
    greg_t *registers = ((ucontext_t *)state)->uc_mcontext.gregs;
    uintptr_t line = (uintptr_t)registers[REG_RIP] / LINE_BYTES;
    size_t index = 0;
    while (index < probe.line_count && probe.lines[index] != line)
        index++;
    if (index == probe.line_count && index < MOST_LINES)
        probe.lines[probe.line_count++] = line;
    probe.instructions++;
    registers[REG_EFL] |= TRAP_FLAG;
    if ((uintptr_t)registers[REG_RIP] == (uintptr_t)inject)
        registers[REG_EFL] &= ~TRAP_FLAG;
}

static ssize_t read_queue(struct fid_cq *queue, void *entries, size_t room)
{
    ssize_t count = probe.real_queue.read(queue, entries, room);
    if (count > 0 && probe.rounds % PERIOD == PERIOD / 2 && !probe.instructions) {
        sigaction(SIGTRAP,
                  &(struct sigaction){.sa_sigaction = count_instruction, .sa_flags = SA_SIGINFO},
                  NULL);
        __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
    }
    return count;
}

/* Points an object at a copy of its table, with one function replaced. */
#define WRAP(table, name, member, function)                                     \
    (probe.name = probe.real_##name = *(table), probe.name.member = (function), \
     (table) = &probe.name)

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attributes,
                      struct fid_cq **queue, void *context)
{
    int result = probe.real_domain.cq_open(domain, attributes, queue, context);
    if (!result)
        WRAP((*queue)->ops, queue, read, read_queue);
    return result;
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **endpoint,
                         void *context)
{
    int result = probe.real_domain.endpoint(domain, info, endpoint, context);
    if (!result)
        WRAP((*endpoint)->tagged, tagged, inject, inject);
    return result;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain,
                       void *context)
{
    int result = probe.real_fabric.domain(fabric, info, domain, context);
    if (!result)
        WRAP((*domain)->ops, domain, cq_open, open_queue);
    probe.domain.endpoint = open_endpoint;
    return result;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
    __typeof__(fi_fabric) *real = dlsym(RTLD_NEXT, "fi_fabric");
    int result = real(attr, fabric, context);
    if (!result)
        WRAP((*fabric)->ops, fabric, domain, open_domain);
    return result;
}

#endif
