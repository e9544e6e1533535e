/* Compiles one program into the driver's cache. opencl/runtime/precompile.h says why.
 *
 * usage: gst-cl-precompile DEVICE SOURCE-FILE OPTIONS */
#include "opencl/runtime/queue.h"

#include <stdlib.h>

static gboolean
precompile (const char *choice, const char *path, const char *options, GError **error)
{
  g_autofree char *source = NULL;
  if (!g_file_get_contents (path, &source, NULL, error))
    return FALSE;

  g_autoptr (OclQueue) queue = ocl_queue_new (choice, error);
  cl_program program =
      queue ? ocl_programs_get (queue->device->programs, source, options, FALSE, NULL, error)
            : NULL;
  size_t size;

  /* The driver has to make the machine code in order to know its size. */
  return program && OCL_CALL (error, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES,
                              sizeof size, &size, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc == 4 && precompile (argv[1], argv[2], argv[3], &error))
    return EXIT_SUCCESS;
  g_printerr ("%s\n", error ? error->message : "This program is run by the plugin opencl.");
  return EXIT_FAILURE;
}
