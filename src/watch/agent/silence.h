/* silence.h - how the hub and the agents reckon each other's silence. */
#ifndef FABDIAG_WATCH_AGENT_SILENCE_H
#define FABDIAG_WATCH_AGENT_SILENCE_H

#include "fabdiag/util/clock.h"

/* A longer time between two turns of an agent's loop was not spent watching. */
#define LONGEST_STEP_NS SECOND
/* An agent that owes an answer for so long is taken for gone. */
#define LOST_AFTER_NS (5 * SECOND)

#endif
