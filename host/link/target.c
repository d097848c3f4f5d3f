#include "host/link/target.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool target_is_local(const struct target *target)
{
    return strcmp(target->name, LOCAL_TARGET) == 0;
}

/* Names reach ssh's command line and a ProxyCommand's shell, so they hold nothing special. */
static bool copy_name(char *field, size_t capacity, const char *start, const char *end)
{
    if (start == end || (size_t)(end - start) >= capacity || *start == '-')
        return false;
    for (const char *c = start; c < end; c++)
        if (!isalnum((unsigned char)*c) && !strchr("._-+:%@", *c))
            return false;
    snprintf(field, capacity, "%.*s", (int)(end - start), start);
    return true;
}

static bool copy_port(struct address *address, const char *text)
{
    char *end = NULL;
    long port = strtol(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || port < 1 || port > 65535)
        return false;
    snprintf(address->port, sizeof address->port, "%ld", port);
    return true;
}

static bool parse(const char *text, struct address *address)
{
    const char *at = strrchr(text, '@');
    if (at && !copy_name(address->user, sizeof address->user, text, at))
        return false;
    const char *host = at ? at + 1 : text;
    const char *end = strchr(host, ':');
    if (!end || strchr(end + 1, ':'))
        end = host + strlen(host);
    const char *rest = end;
    if (*host == '[') {
        end = strchr(++host, ']');
        if (!end)
            return false;
        rest = end + 1;
    }
    return copy_name(address->host, sizeof address->host, host, end) &&
           (!*rest || (*rest == ':' && copy_port(address, rest + 1)));
}

int address_parse(const char *text, struct address *address, struct error *error)
{
    static const char scheme[] = "ssh://";
    *address = (struct address){0};
    if (parse(strncmp(text, scheme, strlen(scheme)) == 0 ? text + strlen(scheme) : text, address))
        return 0;
    error_set_cause(error, "'%s' is not a target", text);
    return suggest(error, "Give local, an alias from your SSH config, or [user@]host[:port].");
}
