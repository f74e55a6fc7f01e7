/* Exit codes that several commands share. */
#include "cli.h"

enum exit_code code_of_stopped_job(const struct job *job)
{
    int signal_number = job ? job_signal(job) : 0;
    return signal_number ? EXIT_AFTER_SIGNAL + signal_number : EXIT_COULD_NOT_RUN;
}
