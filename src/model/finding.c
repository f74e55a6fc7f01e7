#include "fabdiag/model/finding.h"

#include "fabdiag/protocol/command.h"
#include <stdarg.h>
#include <stdlib.h>

enum {
    MESSAGE_BYTES = 1536
};

#define FORMAT_INTO(buffer, format)                           \
    do {                                                      \
        va_list arguments;                                    \
        va_start(arguments, format);                          \
        vsnprintf(buffer, sizeof(buffer), format, arguments); \
        va_end(arguments);                                    \
    } while (false)

bool finding_set(struct finding *finding, enum verdict verdict, int rank, const char *message)
{
    if (finding->verdict)
        return false;
    *finding = (struct finding){verdict, text_copy(message), .rank = rank};
    return true;
}

void finding_clear(struct finding *finding)
{
    free(finding->message);
    free(finding->expected);
    free(finding->got);
    *finding = (struct finding){0};
}

static bool fail(struct finding *finding, const char *id, enum failure_kind kind,
                 struct blame blame, const char *message)
{
    if (!finding_set(finding, VERDICT_FAIL, blame.rank, message))
        return false;
    finding->kind = kind;
    finding->operation = id;
    finding->position = blame.position ? *blame.position : (struct position){0};
    finding->expected = blame.expected ? text_copy(blame.expected) : NULL;
    finding->got = blame.got ? text_copy(blame.got) : NULL;
    return false;
}

bool finding_fail(struct finding *finding, enum failure_kind kind, struct blame blame,
                  const char *format, ...)
{
    char message[MESSAGE_BYTES];
    FORMAT_INTO(message, format);
    return fail(finding, NULL, kind, blame, message);
}

bool finding_fail_operation(struct finding *finding, const char *id, enum failure_kind kind,
                            struct blame blame, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    FORMAT_INTO(message, format);
    return fail(finding, id, kind, blame, message);
}

bool finding_skip(struct finding *finding, const char *format, ...)
{
    char message[MESSAGE_BYTES];
    FORMAT_INTO(message, format);
    finding_set(finding, VERDICT_SKIP, NONE, message);
    return false;
}

bool finding_reject(struct finding *finding, const struct error *error)
{
    finding_set(finding, VERDICT_INVALID, NONE, error->text);
    return false;
}

bool finding_refuse(struct finding *finding, const struct position *position, const char *format,
                    ...)
{
    char message[MESSAGE_BYTES];
    FORMAT_INTO(message, format);
    struct error error;
    error_describe(&error, position, "%s", message);
    return finding_reject(finding, &error);
}
