#ifndef HOST_EXPORT_PERFETTO_H
#define HOST_EXPORT_PERFETTO_H

#include <stdio.h>

#include "host/timeline/timeline.h"

/* Walks the timeline into a native Perfetto trace. The caller checks `out` for errors. */
int export_perfetto(struct timeline *timeline, FILE *out, struct error *error);

#endif
