/*
 * A file of CUPTI's records as a real GPU delivered them: record_cupti.c writes one, and the test
 * libcupti replays it. Each entry says where its record's pointers and times are, so that replaying
 * needs no knowledge of the layouts that it is there to test.
 */
#ifndef TESTS_REPLAY_RECORDING_H
#define TESTS_REPLAY_RECORDING_H

#include <stdint.h>

struct recording_header {
    uint32_t cupti_version;
    uint32_t main_thread;
};

/* Followed by the record and by its text, each padded to 8 bytes. An offset of 0 means none. */
struct recording_entry {
    uint32_t record_bytes;
    uint32_t text_bytes; /* a kernel's, device's or call's name, with its terminator */
    uint16_t text_at;
    uint16_t thread_at;
    uint16_t time_at[2];
};

#endif
