/*
 * The files that the host installs on a board. They live in a directory named after their hash:
 * each file's, in this order, seeded with that of the one before.
 */
#ifndef PROTO_BOARD_FILES_H
#define PROTO_BOARD_FILES_H

#define AGENT_FILE_NAME "gpremote-agent"
#define TRACER_FILE_NAME "libgpremote-tracer.so"

enum {
    BOARD_FILE_COUNT = 2
};

#define BOARD_FILE_NAMES                  \
    {                                     \
        AGENT_FILE_NAME, TRACER_FILE_NAME \
    }

#endif
