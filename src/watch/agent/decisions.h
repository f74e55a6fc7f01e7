/* decisions.h - when the hub reports, runs the site's command, and ends the job. */
#ifndef FABDIAG_WATCH_AGENT_DECISIONS_H
#define FABDIAG_WATCH_AGENT_DECISIONS_H

#include "hub_state.h"

enum round_kind decide_next_round(const struct hub *hub);
void decide_after_round(struct hub *hub);
void decide_on_progress(struct hub *hub);
void decide_on_alarm(struct hub *hub, enum report_reason alarm);
/* Ends the job, if that is decided, once the site's command is over. */
void decide_to_stop(struct hub *hub);
/* Makes the closing report, unless one of trouble has to stand. */
void decide_at_end(struct hub *hub);
bool hub_has_told_trouble(const struct hub *hub);

#endif
