/* keep_alive.h - staying in a job during long work between its turns. */
#ifndef FABDIAG_RUN_KEEP_ALIVE_H
#define FABDIAG_RUN_KEEP_ALIVE_H

struct job;

/* Exchanges beats without waiting, and keeps other frames for the next turn. */
void job_keep_alive(struct job *job);

#endif
