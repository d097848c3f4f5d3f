#include "host/analysis/kernel_names.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/text.h"

enum {
    DEEPEST_KEPT_TEMPLATE = 4
};

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*): libstdc++'s, which has no C header
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

char *kernel_name_demangled(struct bytes mangled)
{
    char *name = text_from_bytes(mangled);
    /* Without this check a kernel called "f" would be read as the type float. */
    char *demangled =
        strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, &(int){0}) : NULL;
    if (!demangled)
        return name;
    free(name);
    name = text_from_bytes(bytes_of(demangled));
    free(demangled);
    return name;
}

static void drop_parameters(char *name)
{
    size_t length = strlen(name);
    if (length == 0 || name[length - 1] != ')')
        return;
    size_t depth = 0;
    for (size_t i = length; i-- > 1;) {
        depth += name[i] == ')';
        if (name[i] == '(' && --depth == 0) {
            name[i] = 0;
            return;
        }
    }
}

/* Empties the template arguments that lie deeper than `kept`: with 1, "f<a<b>>" gives "f<a<>>". */
static void drop_templates(char *name, size_t kept)
{
    size_t depth = 0;
    char *out = name;
    for (const char *c = name; *c; c++) {
        depth -= *c == '>' && depth > 0;
        if (depth <= kept)
            *out++ = *c;
        depth += *c == '<';
    }
    *out = 0;
}

static void drop_namespaces(char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    char *out = name;
    char *word = name;
    for (const char *c = name; *c;) {
        if (strncmp(c, anonymous, strlen(anonymous)) == 0) {
            c += strlen(anonymous);
        } else if (c[0] == ':' && c[1] == ':' && out > word) {
            out = word;
            c += 2;
        } else {
            bool is_in_word = isalnum((unsigned char)*c) || *c == '_';
            *out++ = *c++;
            if (!is_in_word)
                word = out;
        }
    }
    *out = 0;
}

char *kernel_name_shortened(const char *name, size_t width)
{
    static const char return_type[] = "void ";
    bool has_return_type = strncmp(name, return_type, strlen(return_type)) == 0;
    char *result = xstrdup(has_return_type ? name + strlen(return_type) : name);
    if (strlen(result) > width)
        drop_parameters(result);
    if (strlen(result) > width)
        drop_namespaces(result);
    for (size_t kept = DEEPEST_KEPT_TEMPLATE; kept > 0 && strlen(result) > width; kept--)
        drop_templates(result, kept);
    return result;
}
