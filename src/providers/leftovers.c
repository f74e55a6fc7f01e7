/* The files that shm leaves in /dev/shm when its process is killed, named PID:UID:ENDPOINT. */
#include "fabdiag/providers/providers.h"

#include "fabdiag/util/proc.h"
#include "fabdiag/util/text.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_gone(pid_t process)
{
    return process > 0 && proc_is_gone(process);
}

json_t *provider_count_leftovers(const char *folder)
{
    json_t *count = json_pack("{sisi}", "files", 0, "bytes", 0);
    glob_t found = {0};
    glob(phrase("%s/[0-9]*:*:*", folder).text, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct stat status;
        if (!is_gone((pid_t)strtol(basename(found.gl_pathv[i]), NULL, 10)) ||
            lstat(found.gl_pathv[i], &status) != 0)
            continue;
        json_add_integer(count, "files", 1);
        json_add_integer(count, "bytes", (int64_t)status.st_blocks * S_BLKSIZE);
    }
    globfree(&found);
    return count;
}

void provider_remove_leftovers(pid_t dead_process)
{
    glob_t found = {0};
    if (!is_gone(dead_process))
        return; /* the id has a new owner, and so may the files */
    glob(phrase("/dev/shm/%d:*:*", dead_process).text, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
}
