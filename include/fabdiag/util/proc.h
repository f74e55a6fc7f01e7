/* proc.h - what /proc says about processes and memory. Each reading is -1 where it is unknown. */
#ifndef FABDIAG_UTIL_PROC_H
#define FABDIAG_UTIL_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A line of any file that is laid out like a process's status. */
int64_t proc_field(const char *path, const char *field);
/* A line such as "VmRSS" of a process's status, in bytes where the unit is kB. */
int64_t proc_status(pid_t process, const char *field);
int64_t proc_own_status(const char *field);
int64_t proc_open_files(void);
int64_t proc_mappings(void);
int64_t proc_available_memory_bytes(void);

/* The letter that ps shows; 'X' if there is no such process. */
char proc_state(pid_t process);
bool proc_is_gone(pid_t process); /* a zombie is too */

/* How long a thread has been ready to run but without a CPU, in all. The kernel adds a wait only
 * once it is over. */
int64_t proc_cpu_wait_ns(pid_t process, pid_t thread);

struct thread_use {
    bool is_runnable; /* on a CPU, or waiting for one */
    int64_t cpu_ns;   /* that it has used in all */
};

struct thread_use proc_thread_use(pid_t process, pid_t thread);

/* The longest that any one thread of the process has waited. */
int64_t proc_longest_cpu_wait_ns(pid_t process);

/* The CPUs that this process may run on; at least 1. */
int proc_usable_cpus(void);

#endif
