#include "report.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool trouble_unsupported(struct trouble *trouble, const char *format, ...)
{
    trouble->unsupported = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trouble->text, sizeof trouble->text, format, arguments);
    va_end(arguments);
    return false;
}

bool trouble_broken_node(struct trouble *trouble, const char *format, ...)
{
    trouble->unsupported = trouble->is_node_broken = true;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trouble->text, sizeof trouble->text, format, arguments);
    va_end(arguments);
    return false;
}

bool trouble_check(struct trouble *trouble, const char *call, ssize_t result)
{
    if (result >= 0)
        return true;
    trouble->status = (int)-result;
    trouble->unsupported = result == -FI_ENOSYS || result == -FI_EOPNOTSUPP;
    TEXT_SET(trouble->call, call);
    TEXT_SET(trouble->text, phrase("%s returned %s (%s)", call, status_name((int)result).text,
                                   fi_strerror(trouble->status))
                                .text);
    return false;
}

bool trouble_close(struct trouble *trouble, struct page_thread *recorder, struct fid *object,
                   const char *what)
{
    ssize_t result = WATCHED(recorder, fi_close, object);
    return !result || trouble_check(trouble, phrase("fi_close of %s", what).text, result);
}

static void send_all(int socket, const void *data, size_t size)
{
    for (const char *at = data; size;) {
        ssize_t sent = send(socket, at, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            _exit(EXIT_FAILURE); /* the agent has gone */
        at += LARGER(sent, 0);
        size -= LARGER(sent, 0);
    }
}

static void send_frame(struct rank *rank, enum frame_type type, const void *fixed,
                       size_t fixed_size, const void *trailer, size_t trailer_size)
{
    struct frame_header header = {.size = fixed_size + trailer_size, .type = type};
    char *bytes = allocate(sizeof header + header.size, 1);
    memcpy(bytes, &header, sizeof header);
    memcpy(bytes + sizeof header, fixed, fixed_size);
    if (trailer_size)
        memcpy(bytes + sizeof header + fixed_size, trailer, trailer_size);
    pthread_mutex_lock(&rank->process->send_lock);
    send_all(rank->process->channel->descriptor, bytes, sizeof header + header.size);
    pthread_mutex_unlock(&rank->process->send_lock);
    free(bytes);
}

void report_answer(struct rank *rank, uint32_t ticket, struct answer answer, json_t *results)
{
    answer.rank = rank->number;
    answer.ticket = ticket;
    char *text = results ? json_dumps(results, JSON_COMPACT) : NULL;
    send_frame(rank, FRAME_ANSWER, &answer, sizeof answer, text, text ? strlen(text) : 0);
    free(text);
    json_decref(results);
}

void report_done(struct rank *rank, uint32_t ticket, const struct trouble *trouble)
{
    struct answer answer = {0};
    if (trouble) {
        answer.status = trouble->status;
        answer.unsupported = trouble->unsupported;
        answer.is_node_broken = trouble->is_node_broken;
        TEXT_SET(answer.text, trouble->text);
        const char *cause = provider_explain_error(&rank->provider, trouble->call, trouble->status);
        if (cause)
            text_append(answer.text, sizeof answer.text, ". %s", cause);
    }
    report_answer(rank, ticket, answer, NULL);
}

void report_bytes(struct rank *rank, uint32_t ticket, struct bytes bytes)
{
    struct answer answer = {.rank = rank->number, .ticket = ticket};
    send_frame(rank, FRAME_ANSWER, &answer, sizeof answer, bytes.data, bytes.size);
}

void report_completion(struct rank *rank, struct completion completion, struct bytes found)
{
    completion.rank = rank->number;
    rank->completions_reported++;
    send_frame(rank, FRAME_COMPLETION, &completion, sizeof completion, found.data, found.size);
}

void report_notice(struct rank *rank, struct notice notice)
{
    notice.rank = rank->number;
    send_frame(rank, FRAME_NOTICE, &notice, sizeof notice, NULL, 0);
}

void report_observation(struct rank *rank, const char *key, int status)
{
    struct notice notice = {.kind = NOTICE_OBSERVATION, .status = status};
    TEXT_SET(notice.text, key);
    report_notice(rank, notice);
}

void report_violation(struct rank *rank, enum failure_kind kind, uint32_t line, const char *format,
                      ...)
{
    struct notice notice = {.kind = NOTICE_VIOLATION, .failure = kind, .line = line};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice.text, sizeof notice.text, format, arguments);
    va_end(arguments);
    report_notice(rank, notice);
}
