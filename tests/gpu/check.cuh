// Stops a test program at the first failed runtime or driver call.
#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(call) check_status(static_cast<int>(call), #call)

inline void check_status(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s failed with %d\n", call, status);
        exit(1);
    }
}
