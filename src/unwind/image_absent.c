/* In place of image.c, where fabdiag is built without libdw. */
#include "image.h"

struct images *images_create(void)
{
    return NULL;
}

void images_free(struct images *images)
{
    (void)images;
}

struct image *image_open(struct images *images, pid_t process, struct error *error)
{
    (void)images;
    (void)process;
    error_describe(error, NULL,
                   "fabdiag was built without libdw; install elfutils' headers (libdw-dev or "
                   "elfutils-devel), and build it afresh");
    return NULL;
}

uint64_t image_find_symbol(struct image *image, const char *module_part, const char *symbol)
{
    (void)image;
    (void)module_part;
    (void)symbol;
    return 0;
}

bool image_unwind(struct image *image, const struct snapshot *snapshot, struct thread_stack *thread)
{
    (void)image;
    (void)snapshot;
    (void)thread;
    return false;
}

bool image_find_frame_pointer(struct image *image, struct snapshot *snapshot)
{
    (void)image;
    (void)snapshot;
    return false;
}

void images_name_in_file(struct images *images, const char *path, uint64_t offset,
                         struct thread_stack *thread)
{
    (void)images;
    (void)path;
    (void)offset;
    (void)thread;
}
