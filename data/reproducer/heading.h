/* The fixed part of the programs that `fabdiag report` writes.
 *
 * src/export/template.c joins these files in the order of program.c. It replaces heading.h,
 * settings.h and steps.h with the case's own, resolves each `#if USES_...`, and drops every
 * function and function-like macro that nothing uses. So each of those is a paragraph by itself,
 * and shares its name with no field or variable.
 *
 * A case uses the names of its steps, fields and words: see translation_use. All are on here,
 * so that the whole program can be compiled and linted as it stands. */

#define USES_ALLOC 1
#define USES_BLOCK 1
#define USES_BRK 1
#define USES_BUFFER 1
#define USES_CACHE 1
#define USES_CLOSE 1
#define USES_CONTENT_CHECKS 1
#define USES_CQ_SIZE 1
#define USES_DATA 1
#define USES_FREEZE 1
#define USES_GREETING 1
#define USES_HEAP 1
#define USES_HOLE_PUNCH 1
#define USES_IOV 1
#define USES_KILL 1
#define USES_MANUAL_PROGRESS 1
#define USES_MATCH_COMPLETE 1
#define USES_MEMFD 1
#define USES_MESSAGES 1
#define USES_MIN_FREE 1
#define USES_MR_LOCAL 1
#define USES_MULTI 1
#define USES_OLD_ADDRESS 1
#define USES_ORDER_CHECKS 1
#define USES_PEEK 1
#define USES_READ 1
#define USES_REGISTER 1
#define USES_REMAP 1
#define USES_REOPEN 1
#define USES_RESTART 1
#define USES_REUSE_CONTEXTS 1
#define USES_SEPARATE_CQS 1
#define USES_SYSCALL 1
#define USES_TAGGED 1
#define USES_TIMEOUT 1
#define USES_UNREGISTERED 1
#define USES_WRITE 1
