/* A summary as text for people, and as JSON for programs. The caller checks `out` for errors. */
#ifndef HOST_EXPORT_REPORT_H
#define HOST_EXPORT_REPORT_H

#include <stdio.h>

#include "host/analysis/summary.h"

/* Each table shows at most `top` rows. */
void report_text(const struct summary *summary, size_t top, FILE *out);
void report_json(const struct summary *summary, FILE *out);

#endif
