/* The memory that the process occupies. */
#pragma once

#include <glib.h>

/* In bytes, without what the allocator could give back. Always 0 under a sanitizer, whose own
 * records grow, and which finds leaks by itself. */
gint64 resident_get_size (void);
