#include "fabdiag/unwind/call_site.h"

#include "fabdiag/util/clock.h"
#include "image.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file's mappings follow one another. */
static void add_mapping(struct mapped_files *files, char *line)
{
    char *end = NULL;
    char *path = strchr(line, '/');
    if (!path)
        return;
    path[strcspn(path, "\n")] = '\0';
    uint64_t start = strtoull(line, &end, 16);
    if (!files->all.count || !text_equal(files->all.items[files->all.count - 1].path, path))
        ARRAY_PUSH(files->all, (struct mapped_file){start, .path = text_copy(path)});
    files->all.items[files->all.count - 1].end = strtoull(end + 1, NULL, 16);
}

struct mapped_files mapped_files_read(pid_t process)
{
    struct mapped_files files = {0};
    FILE *maps = fopen(phrase("/proc/%d/maps", (int)process).text, "re");
    char *line = NULL;
    for (size_t size = 0; maps && getline(&line, &size, maps) > 0;)
        add_mapping(&files, line);
    if (maps)
        fclose(maps);
    free(line);
    return files;
}

const struct mapped_file *mapped_files_find(const struct mapped_files *files, uint64_t address)
{
    ARRAY_EACH(file, files->all)
        if (address >= file->start && address < file->end)
            return file;
    return NULL;
}

void mapped_files_free(struct mapped_files *files)
{
    ARRAY_EACH(file, files->all)
        free(file->path);
    free(files->all.items);
}

static _Noreturn void write_sources(const struct call_site *sites, size_t count, int output)
{
    struct images *images = images_create();
    for (size_t i = 0; i < count; i++) {
        struct thread_stack thread = {.system_call = "", .system_file = ""};
        images_name_in_file(images, sites[i].path, sites[i].offset - 1, &thread);
        struct stack_place place = stack_place_of(&thread);
        if (write(output, place.source, sizeof sites->source) < 0)
            break;
    }
    _exit(EXIT_SUCCESS);
}

/* The files may be large, damaged or on a dead server. */
void call_sites_name(struct call_site *sites, size_t count, int64_t limit_ns)
{
    int64_t deadline = clock_now_ns() + limit_ns;
    int ends[2];
    if (!count || pipe2(ends, O_CLOEXEC) != 0)
        return;
    pid_t child = fork();
    if (child == 0)
        write_sources(sites, count, ends[1]);
    close(ends[1]);
    for (size_t i = 0; i < count; i++) {
        int timeout_ms = (int)(LARGER(deadline - clock_now_ns(), 0) / MILLISECOND);
        if (poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, timeout_ms) != 1 ||
            read(ends[0], sites[i].source, sizeof sites->source) <= 0)
            break;
    }
    /* The pipe closes when the child ends. One that is stuck in a file system may never. */
    if (child > 0 && kill(child, SIGKILL) == 0 &&
        poll(&(struct pollfd){ends[0], 0, 0}, 1, 100) == 1)
        waitpid(child, NULL, 0);
    close(ends[0]);
}
