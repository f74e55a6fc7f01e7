#include "fabdiag/params/params.h"

const char *const param_type_names[] = {"integer", "real", "time", "flag", "text"};

const struct param_spec param_specs[PARAM_COUNT] = {
    [PARAM_BOOTSTRAP_LOCAL_PRIORITY] =
        {"bootstrap.local.priority", PARAM_TYPE_INTEGER, "1", "0", "100",
         "Priority of running as one task without a launcher; 0 rules it out."},
    [PARAM_BOOTSTRAP_PMI2_PRIORITY] =
        {"bootstrap.pmi2.priority", PARAM_TYPE_INTEGER, "20", "0", "100",
         "Priority of finding the other tasks through PMI2; 0 rules it out."},
    [PARAM_BOOTSTRAP_PMI2_LIBRARY] =
        {"bootstrap.pmi2.library", PARAM_TYPE_TEXT, "", NULL, NULL,
         "The PMI2 library to load, by name or path; by default the launcher's."},
    [PARAM_BOOTSTRAP_PMIX_PRIORITY] =
        {"bootstrap.pmix.priority", PARAM_TYPE_INTEGER, "30", "0", "100",
         "Priority of finding the other tasks through PMIx; 0 rules it out."},
    [PARAM_BOOTSTRAP_PMIX_LIBRARY] = {"bootstrap.pmix.library", PARAM_TYPE_TEXT, "libpmix.so.2",
                                      NULL, NULL, "The PMIx library to load, by name or path."},
    [PARAM_CONTROL_FANOUT] = {"control.fanout", PARAM_TYPE_INTEGER, "16", "1", "256",
                              "Children of each task in the control tree."},
    [PARAM_CONTROL_INTERFACE] =
        {"control.interface", PARAM_TYPE_TEXT, "", NULL, NULL,
         "Network interface of the control tree; by default tasks reach each other by host name."},
    [PARAM_DEADLINE_AGENT] = {"deadline.agent", PARAM_TYPE_TIME, "6s", "100ms", "1000h",
                              "Silence after which a task counts as lost."},
    [PARAM_DEADLINE_CASE] = {"deadline.case", PARAM_TYPE_TIME, "60s", "1ms", "1000h",
                             "Time for a whole case, unless its scenario has a timeout."},
    [PARAM_DEADLINE_RATE] =
        {"deadline.rate", PARAM_TYPE_INTEGER, "64MiB", "1KiB", "1TiB",
         "Bytes a second that deadlines allow for the data that is being moved."},
    [PARAM_DEADLINE_SCALE] = {"deadline.scale", PARAM_TYPE_REAL, "1", "0.001", "1000",
                              "Multiplies every deadline; --time-scale sets it."},
    [PARAM_DEADLINE_SETUP] =
        {"deadline.setup", PARAM_TYPE_TIME, "20s", "1ms", "1000h",
         "Time for loading libfabric, and for each call that opens an endpoint."},
    [PARAM_DEADLINE_STARTUP] = {"deadline.startup", PARAM_TYPE_TIME, "30s", "1ms", "1000h",
                                "Time for all the tasks of a job to join, besides 5 ms for each."},
    [PARAM_DEADLINE_WAIT] = {"deadline.wait", PARAM_TYPE_TIME, "5s", "1ms", "1000h",
                             "Time for an operation to complete, unless its wait has a within."},
    [PARAM_DEADLINE_WATCHDOG] =
        {"deadline.watchdog", PARAM_TYPE_TIME, "2s", "1ms", "1000h",
         "Time for one libfabric call, unless the scenario has a watchdog."},
    [PARAM_EXPLORE_DEADLINE] =
        {"explore.deadline", PARAM_TYPE_TIME, "150ms", "1ms", "1h",
         "Time for an operation or a call while 'explore' searches and shrinks."},
    [PARAM_EXPLORE_SHRINK_TIME] = {"explore.shrink-time", PARAM_TYPE_TIME, "60s", "1ms", "1000h",
                                   "Time for which 'explore' shrinks one failure, at most."},
    [PARAM_FAULT_LINK_COMMAND] =
        {"fault.link-command", PARAM_TYPE_TEXT, "", NULL, NULL,
         "The shell command of 'link' steps, which gets 'down' or 'up' and two hosts."},
    [PARAM_HOST_DEVFS] = {"host.devfs", PARAM_TYPE_TEXT, "/dev", NULL, NULL,
                          "Where device files are, for 'doctor' and for 'hold: kdreg'."},
    [PARAM_HOST_PROCFS] = {"host.procfs", PARAM_TYPE_TEXT, "/proc", NULL, NULL,
                           "Where 'doctor' reads the kernel's settings."},
    [PARAM_HOST_SYSFS] = {"host.sysfs", PARAM_TYPE_TEXT, "/sys", NULL, NULL,
                          "Where sysfs is mounted, which has the NICs' counters."},
    [PARAM_LINKS_DURATION] =
        {"links.duration", PARAM_TYPE_TIME, "100ms", "1ms", "1h",
         "Time for which 'links' measures bandwidth, for each pair and direction."},
    [PARAM_LINKS_RETESTS] = {"links.retests", PARAM_TYPE_INTEGER, "48", "1", "100000",
                             "Pairs on each NIC that 'links' retests alone, at most."},
    [PARAM_LINKS_SIZE] = {"links.size", PARAM_TYPE_INTEGER, "256KiB", "1KiB", "64MiB",
                          "Size of the messages with which 'links' measures bandwidth."},
    [PARAM_LINKS_TIMEOUT] = {"links.timeout", PARAM_TYPE_TIME, "2s", "1ms", "1h",
                             "Silence after which 'links' calls a pair unreachable."},
    [PARAM_REPORT_EVENTS] = {"report.events", PARAM_TYPE_INTEGER, "6", "0", "64",
                             "How many of each rank's last events a failure shows."},
    [PARAM_RUN_JOBS] = {"run.jobs", PARAM_TYPE_INTEGER, "0", "0", "64",
                        "Cases that may run at once; 0 chooses by the CPUs and memory at hand."},
    [PARAM_RUN_PIN] =
        {"run.pin", PARAM_TYPE_FLAG, "yes", NULL, NULL,
         "In a local run, give each rank that measures a CPU of its own, if there are enough."},
    [PARAM_RUN_SEED] = {"run.seed", PARAM_TYPE_INTEGER, "1", "0", "4294967295",
                        "Seed of the jitter between steps that race."},
    [PARAM_VIEW_ATTACH] = {"view.attach", PARAM_TYPE_FLAG, "yes", NULL, NULL,
                           "Let 'fabdiag top' attach: open a port for it and write a run file."},
    [PARAM_VIEW_DETAILS] =
        {"view.details", PARAM_TYPE_INTEGER, "32", "1", "256",
         "Ranks in a sample that come with their operations, peers, events and log."},
    [PARAM_VIEW_FOLDER] =
        {"view.folder", PARAM_TYPE_TEXT, "", NULL, NULL,
         "Where run files go; by default $XDG_STATE_HOME/fabdiag or ~/.local/state/fabdiag."},
    [PARAM_VIEW_INTERVAL] = {"view.interval", PARAM_TYPE_TIME, "500ms", "20ms", "1h",
                             "Time between samples, for the live view and for recordings."},
    [PARAM_VIEW_RANKS] = {"view.ranks", PARAM_TYPE_INTEGER, "4096", "1", "16384",
                          "Ranks in a sample; beyond it, those in trouble are kept first."},
    [PARAM_VIEW_STALL] = {"view.stall", PARAM_TYPE_TIME, "1s", "20ms", "1000h",
                          "Time after which the live view calls a waiting rank stalled."},
    [PARAM_WATCH_STALL_COMMAND] =
        {"watch.stall-command", PARAM_TYPE_TEXT, "", NULL, NULL,
         "The shell command that 'watch' runs on a stall, which gets the suspect hosts."},
    [PARAM_WORKER_COLD_START] =
        {"worker.cold-start", PARAM_TYPE_FLAG, "no", NULL, NULL,
         "Start every rank as a new program, never as a fork of one that has loaded libfabric."},
};
