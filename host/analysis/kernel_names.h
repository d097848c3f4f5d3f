/* Kernel names for people to read. The caller frees each result. */
#ifndef HOST_ANALYSIS_KERNEL_NAMES_H
#define HOST_ANALYSIS_KERNEL_NAMES_H

#include "base/bytes.h"

/* Valid UTF-8. A name that is not C++, or that the demangler refuses, stays as it is. */
char *kernel_name_demangled(struct bytes mangled);

/*
 * Drops the least telling parts until the name has at most `width` bytes, as far as that helps: the
 * return type, the parameters, the namespaces, then nested template arguments.
 */
char *kernel_name_shortened(const char *name, size_t width);

#endif
