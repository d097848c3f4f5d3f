#ifndef HOST_CAPTURE_NEWEST_H
#define HOST_CAPTURE_NEWEST_H

#include "base/error.h"

/* The most recently written capture in this directory, for the caller to free. NULL for none. */
char *newest_capture(struct error *error);

#endif
