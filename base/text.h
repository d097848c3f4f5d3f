/* Turns untrusted bytes into text, and numbers into short text. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdint.h>

#include "base/bytes.h"

/* Valid UTF-8 for the caller to free. NUL and bytes that are not UTF-8 become \xNN. */
char *text_from_bytes(struct bytes bytes);
/* The same, with control and direction-changing characters escaped too. */
char *text_for_terminal(struct bytes bytes);

/* Decodes one UTF-8 character and returns its length, or 0 if the bytes do not start with one. */
size_t utf8_decode(const uint8_t *bytes, size_t size, uint32_t *character);

/* Returned by value, so that several can be arguments of one printf. */
struct short_text {
    char text[32];
};

struct short_text format_duration(uint64_t ns);
struct short_text format_bytes(uint64_t bytes);
struct short_text format_count(uint64_t count);

#endif
