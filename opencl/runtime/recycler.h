/* Keeps released allocations for reuse, and lets go of the kinds that are no longer asked for.
 * Thread-safe. */
#pragma once

#include <glib.h>

typedef struct OclRecycler OclRecycler;

/* Whenever something new has to be made, the idle items are cut down to @max_idle_bytes. */
OclRecycler *ocl_recycler_new (guint64 max_idle_bytes);
void ocl_recycler_free (OclRecycler *recycler);

/* The item of this @kind and @size that has been idle longest, provided that @reserve others
 * remain. NULL tells the caller to make one. */
gpointer ocl_recycler_take (OclRecycler *recycler, guint kind, gsize size, guint reserve);
void ocl_recycler_put (OclRecycler *recycler, guint kind, gsize size, gpointer item,
                       GDestroyNotify destroy);

/* Destroys every idle item. Returns whether there was one. */
gboolean ocl_recycler_empty (OclRecycler *recycler);
