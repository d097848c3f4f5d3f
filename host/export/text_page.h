/* Lines and tables for a terminal. Everything is escaped, and made to fit the width. */
#ifndef HOST_EXPORT_TEXT_PAGE_H
#define HOST_EXPORT_TEXT_PAGE_H

#include <stdbool.h>
#include <stdio.h>

enum emphasis {
    PLAIN,
    BOLD,
    WARNING,
};

struct page {
    FILE *out;
    size_t width;
    bool has_colour;
};

struct page page_for(FILE *out);

/* One line, cut at the page's edge with "...". */
void page_line(const struct page *page, enum emphasis emphasis, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A line that must be read whole, so the terminal is left to wrap it. */
void page_sentence(const struct page *page, enum emphasis emphasis, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
