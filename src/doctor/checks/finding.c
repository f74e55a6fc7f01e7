#include "checks.h"

#include <stdarg.h>
#include <string.h>

void remark(struct finding *finding, enum health health, const char *advice, const char *format,
            ...)
{
    char text[sizeof finding->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (health < SMALLER(finding->health, HEALTH_WARN))
        return;
    if (health > finding->health && finding->health < HEALTH_WARN)
        *finding = (struct finding){0};
    finding->health = LARGER(finding->health, health);
    if (!strstr(finding->message, text))
        text_append(finding->message, sizeof finding->message, "%s%s",
                    *finding->message ? "; " : "", text);
    if (advice && !strstr(finding->advice, advice))
        text_append(finding->advice, sizeof finding->advice, "%s%s", *finding->advice ? " " : "",
                    advice);
}
