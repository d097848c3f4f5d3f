#include "base/text.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/alloc.h"
#include "base/buffer.h"

size_t utf8_decode(const uint8_t *bytes, size_t size, uint32_t *character)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *character = value;
    return length;
}

static bool steers_terminal(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static char *escape(struct bytes bytes, bool for_terminal)
{
    struct buffer text = {0};
    const uint8_t *data = bytes.data;
    for (size_t i = 0; i < bytes.size;) {
        uint32_t character = 0;
        size_t length = utf8_decode(data + i, bytes.size - i, &character);
        if (length == 0 || character == 0 || (for_terminal && steers_terminal(character))) {
            char escaped[8];
            snprintf(escaped, sizeof escaped, "\\x%02x", data[i++]);
            buffer_append_text(&text, escaped);
        } else {
            buffer_append(&text, data + i, length);
            i += length;
        }
    }
    return buffer_take_text(&text);
}

char *text_from_bytes(struct bytes bytes)
{
    return escape(bytes, false);
}

char *text_for_terminal(struct bytes bytes)
{
    return escape(bytes, true);
}

/* Three significant digits in the largest unit that keeps the value at 1 or more. */
static struct short_text scaled(uint64_t amount, const char *const units[], size_t unit_count)
{
    double value = (double)amount;
    size_t unit = 0;
    for (; unit + 1 < unit_count && value >= 999.5; unit++)
        value /= 1000;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    struct short_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, units[unit]);
    return result;
}

struct short_text format_duration(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    return scaled(ns, units, COUNT_OF(units));
}

struct short_text format_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    return scaled(bytes, units, COUNT_OF(units));
}

struct short_text format_count(uint64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct short_text result = {{0}};
    char *next = result.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return result;
}
