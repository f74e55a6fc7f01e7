/* A PMI2 library whose server is the folder DOUBLE_PMI_FOLDER, for launchers that we lack and for
 * jobs that are larger than we can start. The task is PMI_RANK of PMI_SIZE. Each call is logged in
 * the file calls-RANK. With DOUBLE_PMI_NO_FENCE set, a fence waits for nobody. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SUCCESS = 0,
    FAILURE = -1,
    POLL_US = 2000,
};

int PMI2_Init(int *spawned, int *size, int *rank, int *application);
int PMI2_Job_GetId(char *id, int size);
int PMI2_KVS_Put(const char *key, const char *value);
int PMI2_KVS_Fence(void);
int PMI2_KVS_Get(const char *job, int owner, const char *key, char *value, int size, int *length);
int PMI2_Abort(int whole_job, const char *why);
int PMI2_Finalize(void);

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

__attribute__((format(printf, 2, 3))) static FILE *open_file(const char *mode, const char *format,
                                                             ...)
{
    char path[4096];
    va_list arguments;
    int length = snprintf(path, sizeof path / 2, "%s/", getenv("DOUBLE_PMI_FOLDER"));
    va_start(arguments, format);
    vsnprintf(path + length, sizeof path / 2, format, arguments);
    va_end(arguments);
    return fopen(path, mode);
}

static int write_and_close(FILE *file, const char *text)
{
    if (!file)
        return FAILURE;
    fprintf(file, "%s\n", text);
    return fclose(file) == 0 ? SUCCESS : FAILURE;
}

static int note_call(const char *call)
{
    return write_and_close(open_file("ae", "calls-%d", number_in("PMI_RANK")), call);
}

/* Cray's library starts the node's other ranks from its constructor, unless it is told not to. */
__attribute__((constructor)) static void load(void)
{
    if (!getenv("PMI_NO_FORK") || !getenv("PMI_NO_PREINITIALIZE"))
        note_call("fork");
}

int PMI2_Init(int *spawned, int *size, int *rank, int *application)
{
    *spawned = *application = 0;
    *size = number_in("PMI_SIZE");
    *rank = number_in("PMI_RANK");
    return note_call("init");
}

int PMI2_Job_GetId(char *id, int size)
{
    snprintf(id, size, "double");
    return SUCCESS;
}

/* With the limits of the real ones, and no key may be put twice. */
int PMI2_KVS_Put(const char *key, const char *value)
{
    note_call("put");
    if (strlen(key) > 63 || strlen(value) > 1023 || strchr(value, ';'))
        return FAILURE;
    return write_and_close(open_file("wxe", "%s", key), value);
}

int PMI2_KVS_Fence(void)
{
    note_call("fence");
    int result = write_and_close(open_file("we", "fence-%d", number_in("PMI_RANK")), "");
    for (int rank = 0; !getenv("DOUBLE_PMI_NO_FENCE") && rank < number_in("PMI_SIZE"); rank++) {
        FILE *file = NULL;
        while (!(file = open_file("re", "fence-%d", rank)))
            usleep(POLL_US);
        fclose(file);
    }
    return result;
}

int PMI2_KVS_Get(const char *job, int owner, const char *key, char *value, int size, int *length)
{
    (void)job;
    (void)owner;
    note_call("get");
    FILE *file = open_file("re", "%s", key);
    if (!file)
        return FAILURE;
    *length = fgets(value, size, file) ? (int)strcspn(value, "\n") : 0;
    value[*length] = '\0';
    fclose(file);
    return SUCCESS;
}

int PMI2_Abort(int whole_job, const char *why)
{
    (void)why;
    return note_call(whole_job ? "abort" : "abort-self");
}

int PMI2_Finalize(void)
{
    return note_call("finalize");
}
