#include "opencl/runtime/list.h"

#define SMALLEST_BUFFER ((gsize) 128 * 1024)

static gsize
round_up (gsize size)
{
  gsize room = SMALLEST_BUFFER;

  while (room < size)
    room *= 4;
  return room;
}

gboolean
ocl_list_new_input (OclImage *list, OclQueue *queue, const void *data, gsize size, GError **error)
{
  g_autoptr (OclBuffer) buffer = ocl_buffer_new (queue, OCL_BUFFER_HOST, round_up (size), error);
  gpointer bytes = buffer ? ocl_buffer_map (buffer, OCL_WRITE, size, error) : NULL;
  if (!bytes)
    return FALSE;

  memcpy (bytes, data, size);
  ocl_buffer_unmap (buffer);
  *list = (OclImage){ .format = ocl_format_plain (OCL_U8, 1, FALSE),
                      .width = (int) size,
                      .height = 1,
                      .planes = { { g_steal_pointer (&buffer), 0, (gssize) size } } };
  return TRUE;
}

OclBuffer *
ocl_list_new_results (OclQueue *queue, gsize size, GError **error)
{
  return ocl_buffer_new (queue, OCL_BUFFER_RESULTS, round_up (size), error);
}

gboolean
ocl_list_read_results (OclBuffer *results, void *data, gsize size, GError **error)
{
  gconstpointer bytes = ocl_buffer_map (results, OCL_READ, size, error);
  if (!bytes)
    return FALSE;

  memcpy (data, bytes, size);
  ocl_buffer_unmap (results);
  return TRUE;
}
