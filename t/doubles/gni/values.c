/* The domain's extension and its use of kdreg, after gnix_dom.c and gnix_mr_notifier.c. */
#include "cache.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const cache_names[] = {"internal", "udreg", "none"};

static bool kdreg_is(const char *state)
{
    const char *value = getenv("GNI_DOUBLE_KDREG");
    return value && strcmp(value, state) == 0;
}

bool values_has_kdreg(void)
{
    return !kdreg_is("no");
}

/* Any open file of that name stands for the device, which nobody without root could make. */
static bool process_holds_kdreg(void)
{
    glob_t descriptors = {0};
    bool found = false;
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &descriptors);
    for (size_t i = 0; !found && i < descriptors.gl_pathc; i++) {
        char target[PATH_MAX] = "";
        found = readlink(descriptors.gl_pathv[i], target, sizeof target - 1) > 0 &&
                strcmp(basename(target), "kdreg") == 0;
    }
    globfree(&descriptors);
    return found;
}

int values_open_kdreg(void)
{
    int failure = !values_has_kdreg()     ? 0
                  : kdreg_is("unloaded")  ? ENOENT
                  : process_holds_kdreg() ? EBUSY
                                          : 0;
    if (failure && getenv("FI_LOG_LEVEL"))
        fprintf(stderr, "gni: kdreg device open failed: %s\n", strerror(failure));
    return -failure;
}

void values_start(struct gni *gni)
{
    static const int32_t defaults[SELECTOR_COUNT] = {
        [MSG_RENDEZVOUS_THRESHOLD] = 16384, [RMA_RDMA_THRESHOLD] = 8192,
        [MBOX_MSG_MAX_SIZE] = 16384,        [MAX_RETRANSMITS] = 5,
        [MR_UDREG_REG_LIMIT] = 2048,        [MR_SOFT_REG_LIMIT] = 4096,
        [MR_HARD_REG_LIMIT] = -1,           [MR_HARD_STALE_REG_LIMIT] = 128,
    };
    memcpy(gni->values, defaults, sizeof defaults);
    gni->values[MR_CACHE_LAZY_DEREG] = values_has_kdreg();
}

/* The limit counts attempts, and the first is always made. */
bool values_exhaust(const struct gni *gni)
{
    return gni->values[ERR_INJECT_COUNT] > 0 &&
           gni->values[ERR_INJECT_COUNT] >= gni->values[MAX_RETRANSMITS];
}

static int set_cache_type(struct gni *gni, const char *name)
{
    for (int type = CACHE_INTERNAL; type <= CACHE_NONE && !gni->cache_has_started; type++) {
        if (strcmp(name, cache_names[type]) == 0) {
            gni->values[MR_CACHE] = type;
            return 0;
        }
    }
    return -FI_EINVAL;
}

static int set_value(struct fid *fid, int selector, void *value)
{
    struct gni *gni = ((struct domain *)fid)->state;
    if (selector < 0 || selector >= SELECTOR_COUNT ||
        (selector == MR_UDREG_REG_LIMIT && *(int32_t *)value < 0))
        return -FI_EINVAL;
    if (selector == MR_CACHE)
        return set_cache_type(gni, *(const char **)value);
    if (selector != XPMEM_ENABLE)
        gni->values[selector] = *(int32_t *)value;
    return 0;
}

static int get_value(struct fid *fid, int selector, void *value)
{
    const struct gni *gni = ((struct domain *)fid)->state;
    if (selector < 0 || selector >= SELECTOR_COUNT)
        return -FI_EINVAL;
    if (selector == MR_CACHE)
        *(const char **)value = cache_names[gni->values[MR_CACHE]];
    else if (selector == XPMEM_ENABLE)
        *(bool *)value = false;
    else
        *(int32_t *)value = gni->values[selector];
    return 0;
}

static int flush(struct fid *fid)
{
    struct domain *domain = (struct domain *)fid;
    struct gni *gni = domain->state;
    pthread_mutex_lock(&domain->lock);
    if (gni->values[MR_CACHE] == CACHE_INTERNAL)
        cache_flush(domain);
    pthread_mutex_unlock(&domain->lock);
    return 0;
}

int values_open_ops(const char *name, void **ops)
{
    static const struct {
        int (*set_val)(struct fid *fid, int selector, void *value);
        int (*get_val)(struct fid *fid, int selector, void *value);
        int (*flush_cache)(struct fid *fid);
    } table = {set_value, get_value, flush};
    if (strcmp(name, "domain ops 1") != 0)
        return -FI_EINVAL;
    *ops = OBJECT_TABLE(table);
    return 0;
}
