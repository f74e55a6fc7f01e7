#include "shortage.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* More than any provider's pools take at once. */
    AMPLE_MIB = 256
};

/* FI_ENOMEM alone proves nothing: providers also say it of full queues and of pinned memory. */
static bool has_ample_memory(void)
{
    size_t size = (size_t)AMPLE_MIB << 20;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory != MAP_FAILED && munmap(memory, size) == 0;
}

void shortage_explain(const struct rank *rank, struct trouble *trouble)
{
    if (!trouble->status || trouble->unsupported)
        return;
    struct phrase symptom = phrase("%s", trouble->text);
    if (trouble->status == FI_ENOMEM && !has_ample_memory())
        trouble_broken_node(
            trouble, "out of memory: %s, and the process cannot get %d MiB more; see 'ulimit -v'",
            symptom.text, AMPLE_MIB);
    else if (rank->provider.shared_bytes && access("/dev/shm", W_OK | X_OK) != 0)
        trouble_broken_node(trouble, "cannot write to /dev/shm (%s), so %s", strerror(errno),
                            symptom.text);
}
