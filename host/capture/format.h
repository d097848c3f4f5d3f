/* The header of a capture file, which chunks follow: see docs/capture-format.md. */
#ifndef HOST_CAPTURE_FORMAT_H
#define HOST_CAPTURE_FORMAT_H

#include <stdint.h>

#define CAPTURE_MAGIC "\x89GPR\r\n\x1a\n"
#define CAPTURE_EXTENSION ".gpr"

enum {
    CAPTURE_VERSION = 1
};

struct capture_header {
    char magic[8];
    uint32_t version;           /* little-endian */
    uint32_t required_features; /* a bit for each that a reader must know; none is defined */
};

#endif
