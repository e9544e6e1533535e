#include "opencl/ops/pixels/userkernel.h"

#include "opencl/ops/pixels.h"
#include "opencl/ops/pixels/fields.h"
#include "opencl/ops/pixels/usersource.h"

struct OclUserKernel {
  char *text, *name;
  OclUserParameters parameters;
  char *program; /* Made by the first run. */
  GHashTable *cache;
  OclUserLines lines;
};

OclUserKernel *
ocl_user_kernel_new (const char *text, const char *name, const OclUserParameters *parameters,
                     GError **error)
{
  if (!ocl_user_source_check (text, name, parameters, error))
    return NULL;

  OclUserKernel *self = g_new0 (OclUserKernel, 1);
  self->text = g_strdup (text);
  self->name = g_strdup (name);
  self->parameters = *parameters;
  return self;
}

void
ocl_user_kernel_free (OclUserKernel *kernel)
{
  g_clear_pointer (&kernel->cache, g_hash_table_unref);
  g_free (kernel->program);
  g_free (kernel->text);
  g_free (kernel->name);
  g_free (kernel);
}

gboolean
ocl_user_kernel_takes (const OclUserKernel *kernel, const OclUserParameters *parameters)
{
  return ocl_user_parameters_have_same_types (&kernel->parameters, parameters);
}

static gboolean
has_word_pixels (const OclImage *image)
{
  const OclPlane *plane = &image->planes[0];

  return ocl_depth_size (image->format.depth) == 1 && image->format.channels[0].step == 4 &&
         (plane->offset | plane->stride) % 4 == 0;
}

/* A CPU's kernel gains nothing from knowing this, so it has one variant for all sizes. */
static gboolean
has_whole_chroma (const OclDevice *device, const OclImage *in, const OclImage *out)
{
  return !device->cpu_shapes && in->phase_x == 0 && in->phase_y == 0 &&
         out->height % (1 << ocl_format_get_coarsest (&out->format).sub_y) == 0;
}

static gboolean
build (OclUserKernel *self, OclQueue *queue, OclKernel *kernel, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *log = NULL;

  if (!self->program)
    self->program = ocl_user_source_compose (self->text, &self->parameters, kernel, &self->lines);
  kernel->source = self->program;
  kernel->cache = &self->cache;
  if (ocl_kernel_build (queue, kernel, &log, &failure))
    return TRUE;

  if (g_error_matches (failure, OCL_ERROR, OCL_ERROR_BUILD) && log && *log)
    ocl_user_source_explain (self->name, self->lines, &self->parameters, log, error);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* @parity is that of the field @out, or -1 if @out is the whole frame. */
static gboolean
launch (OclUserKernel *self, OclQueue *queue, const OclImage *in, const OclImage *out,
        const OclUserNumbers *numbers, cl_int parity, GError **error)
{
  OclKernel kernel = { .name = "gst_cl_run_user" };
  /* Wide pixels take short runs, which keep the loads of neighbouring items close together. */
  OclGrid grid = ocl_pixels_specialize (
      &kernel, queue->device,
      &(OclPixelWork){ .in = in, .out = out, .gathers = in->format.channels[0].step > 2 });
  OclArg args[] = { OCL_IMAGE (in, OCL_READ), OCL_IMAGE (out, OCL_WRITE), OCL_VALUE (*numbers),
                    OCL_VALUE (parity) };
  int work_size = in->format.depth == OCL_F64 ? sizeof (double) : sizeof (float);

  ocl_kernel_define (&kernel, "WORD_PIXELS", has_word_pixels (in));
  ocl_kernel_define (&kernel, "WHOLE_CHROMA", has_whole_chroma (queue->device, in, out));
  ocl_kernel_define (&kernel, "INTERLACED", parity >= 0);
  return ocl_pixels_define_values (&kernel, queue->device, &in->format, &out->format, work_size,
                                   error) &&
         build (self, queue, &kernel, error) &&
         ocl_kernel_launch (queue, &kernel, grid, args, G_N_ELEMENTS (args), error);
}

gboolean
ocl_user_kernel_run (OclUserKernel *kernel, OclQueue *queue, const OclImage *in,
                     const OclImage *out, const OclUserParameters *parameters,
                     gboolean is_interlaced, GError **error)
{
  int sub_y = ocl_format_get_coarsest (&in->format).sub_y;

  /* The fields matter only where each has chroma rows of its own. */
  if (!is_interlaced || sub_y == 0 || in->height <= 1 << sub_y)
    return launch (kernel, queue, in, out, &parameters->numbers, -1, error);

  OclImage top = ocl_image_get_field (out, 0), bottom = ocl_image_get_field (out, 1);
  return launch (kernel, queue, in, &top, &parameters->numbers, 0, error) &&
         launch (kernel, queue, in, &bottom, &parameters->numbers, 1, error);
}
