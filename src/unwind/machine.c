#include "machine.h"

#include "fabdiag/util/memory.h"
#include "remote.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#if defined(__x86_64__)

enum {
    FP_NUMBER = 6,
    SP_NUMBER = 7,
};

bool machine_read_registers(pid_t thread, struct registers *registers)
{
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGS, thread, NULL, &r) != 0)
        return false;
    *registers = (struct registers){r.rip,
                                    r.rsp,
                                    {r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8,
                                     r.r9, r.r10, r.r11, r.r12, r.r13, r.r14, r.r15},
                                    UINT16_MAX,
                                    (long)r.orig_rax};
    return true;
}

/* ax, bx, cx, dx, si, di, bp, sp and ip, then r8 to r15 */
uint64_t machine_profiled_registers(void)
{
    return 0xff01ff;
}

struct registers machine_registers_from_profile(const uint64_t *values)
{
    static const int places[] = {0, 3, 2, 1, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16};
    struct registers registers = machine_few_registers(values[8], values[SP_NUMBER]);
    for (size_t number = 0; number < COUNT_OF(places); number++)
        registers.values[number] = values[places[number]];
    registers.known = UINT16_MAX;
    return registers;
}

/* The address that the instruction's 32-bit operand means, if it has that opcode; else 0. */
static uint64_t operand_of(pid_t process, uint64_t instruction, const char *opcode)
{
    char bytes[16];
    int32_t distance = 0;
    size_t length = strlen(opcode);
    if (!remote_read(process, instruction, bytes, length + sizeof distance) ||
        memcmp(bytes, opcode, length) != 0)
        return 0;
    memcpy(&distance, bytes + length, sizeof distance);
    return instruction + length + sizeof distance + (uint64_t)(int64_t)distance;
}

/* A call into a library goes to a stub that jumps through the global offset table, or with -fno-plt
 * through the table itself. A stub may begin with endbr64 and bnd. */
uint64_t machine_called_address(pid_t process, uint64_t return_address)
{
    static const char *const jumps[] = {"\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25",
                                        "\xf3\x0f\x1e\xfa\xf2\xff\x25"};
    uint64_t slot = operand_of(process, return_address - 6, "\xff\x15");
    uint64_t stub = operand_of(process, return_address - 5, "\xe8");
    for (size_t i = 0; stub && !slot && i < COUNT_OF(jumps); i++)
        slot = operand_of(process, stub, jumps[i]);
    return slot ? remote_word(process, slot) : stub;
}

#else

enum {
    FP_NUMBER = 29,
    SP_NUMBER = 31,
};

bool machine_read_registers(pid_t thread, struct registers *registers)
{
#if defined(__aarch64__)
    struct user_regs_struct r;
    if (ptrace(PTRACE_GETREGSET, thread, (void *)NT_PRSTATUS, &(struct iovec){&r, sizeof r}) != 0)
        return false;
    *registers = machine_few_registers(r.pc, r.sp);
    memcpy(registers->values, r.regs, sizeof r.regs);
    registers->known = UINT32_MAX;
    return true;
#else
    (void)thread;
    (void)registers;
    errno = ENOSYS;
    return false;
#endif
}

/* x0 to x30, sp and pc. No other kind of processor is profiled: the kernel refuses 0. */
uint64_t machine_profiled_registers(void)
{
#if defined(__aarch64__)
    return 0x1ffffffff;
#else
    return 0;
#endif
}

struct registers machine_registers_from_profile(const uint64_t *values)
{
    struct registers registers = machine_few_registers(values[MOST_REGISTERS], values[SP_NUMBER]);
    memcpy(registers.values, values, sizeof registers.values);
    registers.known = UINT32_MAX;
    return registers;
}

uint64_t machine_called_address(pid_t process, uint64_t return_address)
{
    (void)process;
    (void)return_address;
    return 0;
}

#endif

struct registers machine_few_registers(uint64_t pc, uint64_t sp)
{
    return (struct registers){pc, sp, {[SP_NUMBER] = sp}, UINT32_C(1) << SP_NUMBER, -1};
}

void machine_set_frame_pointer(struct registers *registers, uint64_t value)
{
    registers->values[FP_NUMBER] = value;
    registers->known |= UINT32_C(1) << FP_NUMBER;
}
