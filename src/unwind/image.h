/* image.h - the programs and libraries of a process, with which libdw unwinds and names a stack.
 * image_absent.c stands in where fabdiag is built without libdw. */
#ifndef FABDIAG_UNWIND_IMAGE_H
#define FABDIAG_UNWIND_IMAGE_H

#include "fabdiag/unwind/stack.h"
#include "snapshot.h"

/* The images of several processes, so that they read each file's debugging information once. */
struct images;
struct image;

struct images *images_create(void);
void images_free(struct images *images);

/* It lasts as long as `images`. NULL after a failure. */
struct image *image_open(struct images *images, pid_t process, struct error *error);
/* The address of a symbol in the first module whose file name has that part, or 0. */
uint64_t image_find_symbol(struct image *image, const char *module_part, const char *symbol);
/* Adds the frames to `thread`. False if it could not get to the outermost. */
bool image_unwind(struct image *image, const struct snapshot *snapshot,
                  struct thread_stack *thread);
/* For a snapshot that lacks the frame pointer, and cannot be unwound to its end. If the stack shows
 * what that register holds, this sets it. */
bool image_find_frame_pointer(struct image *image, struct snapshot *snapshot);
/* Adds the frames at `offset` from where a file's first mapping starts. It needs no process. */
void images_name_in_file(struct images *images, const char *path, uint64_t offset,
                         struct thread_stack *thread);

#endif
