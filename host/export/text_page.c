#include "host/export/text_page.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wchar.h>

#include "base/text.h"
#include "host/console/console.h"

enum {
    MIN_WIDTH = 60
};

struct page page_for(FILE *out)
{
    size_t width = console_width(out);
    return (struct page){out, width < MIN_WIDTH ? MIN_WIDTH : width, wants_colour(out)};
}

/* The length in bytes of the longest start of `text` that fills at most `width` columns. */
static size_t fitting_length(const char *text, size_t width)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t saved = uselocale(utf8);
    size_t size = strlen(text);
    size_t length = 0;
    while (length < size) {
        uint32_t character = 0;
        size_t step = utf8_decode((const uint8_t *)text + length, size - length, &character);
        int columns = wcwidth((wchar_t)character);
        size_t needed = columns < 0 ? 1 : (size_t)columns;
        if (step == 0 || needed > width)
            break;
        width -= needed;
        length += step;
    }
    uselocale(saved);
    return length;
}

static void print(const struct page *page, enum emphasis emphasis, bool must_fit,
                  const char *format, va_list arguments)
{
    static const char *const styles[] = {[PLAIN] = "", [BOLD] = "\033[1m", [WARNING] = "\033[33m"};
    char *raw = NULL;
    if (vasprintf(&raw, format, arguments) < 0)
        return;
    char *text = text_for_terminal(bytes_of(raw));
    bool is_cut = must_fit && text[fitting_length(text, page->width)];
    if (is_cut)
        text[fitting_length(text, page->width - strlen("..."))] = 0;
    bool is_styled = page->has_colour && emphasis != PLAIN;
    fprintf(page->out, "%s%s%s%s\n", is_styled ? styles[emphasis] : "", text, is_cut ? "..." : "",
            is_styled ? "\033[0m" : "");
    free(text);
    free(raw);
}

void page_line(const struct page *page, enum emphasis emphasis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(page, emphasis, true, format, arguments);
    va_end(arguments);
}

void page_sentence(const struct page *page, enum emphasis emphasis, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(page, emphasis, false, format, arguments);
    va_end(arguments);
}
