#include "opencl/runtime/image.h"

#include <math.h>

int
ocl_depth_size (OclDepth depth)
{
  static const int sizes[] = { [OCL_U8] = 1,  [OCL_S8] = 1,  [OCL_U16] = 2, [OCL_S16] = 2,
                               [OCL_S32] = 4, [OCL_F32] = 4, [OCL_F64] = 8, [OCL_F16] = 2 };
  return sizes[depth];
}

OclFormat
ocl_format_plain (OclDepth depth, int n_channels, gboolean planar)
{
  OclFormat format = { .depth = depth,
                       .bits = 8 * ocl_depth_size (depth),
                       .n_channels = n_channels,
                       .n_planes = planar ? n_channels : 1 };

  for (int c = 0; c < n_channels; c++)
    format.channels[c] = planar ? (OclChannel){ .plane = c, .step = 1 }
                                : (OclChannel){ .offset = c, .step = n_channels };
  return format;
}

gboolean
ocl_format_equal (const OclFormat *a, const OclFormat *b)
{
  return a->depth == b->depth && a->bits == b->bits && a->shift == b->shift &&
         a->big_endian == b->big_endian &&
         memcmp (a->channels, b->channels, sizeof a->channels) == 0;
}

void
ocl_format_get_range (const OclFormat *format, double *lowest, double *highest)
{
  if (format->depth >= OCL_F32) {
    *lowest = -INFINITY;
    *highest = INFINITY;
    return;
  }

  gboolean is_signed = format->depth != OCL_U8 && format->depth != OCL_U16;
  *lowest = is_signed ? -ldexp (1, format->bits - 1) : 0;
  *highest = *lowest + ldexp (1, format->bits) - 1;
}

/* Rounds to the nearest half-precision number, ties to even. */
static guint16
encode_half (double value)
{
  if (isnan (value))
    return 0x7e00;

  /* Whatever rounds to 2^16 or more gets the bits of infinity. */
  double magnitude = MIN (fabs (value), 0x1p16);
  int exponent = ilogb (MAX (magnitude, 0x1p-14));
  int bits = ((exponent + 14) << 10) + (int) rint (ldexp (magnitude, 10 - exponent));
  return (signbit (value) ? 0x8000 : 0) | bits;
}

guint64
ocl_format_encode (const OclFormat *format, double value)
{
  double largest = format->depth == OCL_F16 ? OCL_LARGEST_HALF : FLT_MAX;

  if (format->depth >= OCL_F32 && format->depth != OCL_F64 && isfinite (value))
    value = CLAMP (value, -largest, largest);
  if (format->depth == OCL_F16)
    return encode_half (value);
  if (format->depth == OCL_F64)
    return (union {
             double value;
             guint64 bits;
           }){ value }
        .bits;
  if (format->depth == OCL_F32)
    return (union {
             float value;
             guint32 bits;
           }){ (float) value }
        .bits;

  double lowest, highest;
  ocl_format_get_range (format, &lowest, &highest);
  gint64 number = isnan (value) ? 0 : llrint (CLAMP (value, lowest, highest));
  guint64 bits = ((guint64) number & (((guint64) 1 << format->bits) - 1)) << format->shift;
  return format->big_endian ? GUINT16_SWAP_LE_BE (bits) : bits;
}

OclChannel
ocl_format_get_coarsest (const OclFormat *format)
{
  OclChannel coarsest = { 0 };

  for (int c = 0; c < format->n_channels; c++) {
    coarsest.sub_x = MAX (coarsest.sub_x, format->channels[c].sub_x);
    coarsest.sub_y = MAX (coarsest.sub_y, format->channels[c].sub_y);
  }
  return coarsest;
}

/* The channels of a plane agree on its rows, and on its bytes for whole chroma samples. */
static OclChannel
coarsest_in_plane (const OclFormat *format, int plane)
{
  OclChannel found = { 0 };

  for (int c = 0; c < format->n_channels; c++) {
    if (format->channels[c].plane == plane && format->channels[c].sub_x >= found.sub_x)
      found = format->channels[c];
  }
  return found;
}

gsize
ocl_image_row_bytes (const OclImage *image, int plane)
{
  OclChannel channel = coarsest_in_plane (&image->format, plane);
  gsize samples = ocl_divide_up (image->phase_x + image->width, 1 << channel.sub_x);
  return samples * channel.step * ocl_depth_size (image->format.depth);
}

int
ocl_image_rows (const OclImage *image, int plane)
{
  return ocl_divide_up (image->phase_y + image->height,
                        1 << coarsest_in_plane (&image->format, plane).sub_y);
}

gboolean
ocl_image_has_layout (const OclImage *image, const OclImage *layout)
{
  gboolean same = ocl_format_equal (&image->format, &layout->format) &&
                  image->width == layout->width && image->height == layout->height &&
                  image->phase_x == layout->phase_x && image->phase_y == layout->phase_y;

  for (int p = 0; same && p < image->format.n_planes; p++)
    same = image->planes[p].offset == layout->planes[p].offset &&
           image->planes[p].stride == layout->planes[p].stride;
  return same;
}

OclImage
ocl_image_crop (const OclImage *image, OclRect rect)
{
  OclChannel coarsest = ocl_format_get_coarsest (&image->format);
  int x = image->phase_x + rect.x, y = image->phase_y + rect.y;
  OclImage view = *image;

  view.width = rect.width;
  view.height = rect.height;
  view.phase_x = x % (1 << coarsest.sub_x);
  view.phase_y = y % (1 << coarsest.sub_y);
  for (int p = 0; p < view.format.n_planes; p++) {
    OclChannel channel = coarsest_in_plane (&view.format, p);
    gssize column = (x - view.phase_x) >> channel.sub_x, row = (y - view.phase_y) >> channel.sub_y;
    view.planes[p].offset +=
        row * view.planes[p].stride + column * channel.step * ocl_depth_size (view.format.depth);
  }
  return view;
}

OclImage
ocl_image_select (const OclImage *image, guint channels)
{
  OclImage view = *image;
  OclFormat *format = &view.format;
  guint planes = 0;

  memset (format->channels, 0, sizeof format->channels);
  memset (view.planes, 0, sizeof view.planes);
  format->n_channels = format->n_planes = 0;
  for (int c = 0; c < image->format.n_channels; c++) {
    if (channels & (1U << c))
      planes |= 1U << image->format.channels[c].plane;
  }

  guint8 renumbered[OCL_MAX_CHANNELS] = { 0 };
  for (int p = 0; p < image->format.n_planes; p++) {
    if (planes & (1U << p)) {
      renumbered[p] = format->n_planes;
      view.planes[format->n_planes++] = image->planes[p];
    }
  }
  for (int c = 0; c < image->format.n_channels; c++) {
    if (channels & (1U << c)) {
      OclChannel *channel = &format->channels[format->n_channels++];
      *channel = image->format.channels[c];
      channel->plane = renumbered[channel->plane];
    }
  }

  /* With the chroma gone, the phase moves into the offsets. */
  return ocl_image_crop (&view, ocl_image_get_rect (&view));
}

OclImage
ocl_image_join (const OclImage *model, const OclImage *planes)
{
  OclImage joined = { .width = model->width, .height = model->height };

  joined.format = ocl_format_plain (model->format.depth, model->format.n_channels, TRUE);
  for (int c = 0; c < joined.format.n_channels; c++) {
    joined.format.channels[c].sub_x = model->format.channels[c].sub_x;
    joined.format.channels[c].sub_y = model->format.channels[c].sub_y;
    joined.planes[c] = planes[c].planes[0];
  }
  return joined;
}

gsize
ocl_image_pack (OclImage *image, int alignment)
{
  gssize size = 0;

  for (int p = 0; p < image->format.n_planes; p++) {
    image->planes[p].offset = size;
    image->planes[p].stride =
        (gssize) ocl_divide_up ((int) ocl_image_row_bytes (image, p), alignment) * alignment;
    size += image->planes[p].stride * ocl_image_rows (image, p);
  }
  return size;
}

void
ocl_image_set_buffer (OclImage *image, OclBuffer *buffer)
{
  for (int p = 0; p < image->format.n_planes; p++)
    image->planes[p].buffer = buffer;
}

gboolean
ocl_image_allocate (OclImage *image, OclQueue *queue, const OclFormat *format, int width,
                    int height, int alignment, GError **error)
{
  OclImage layout = { .format = *format, .width = width, .height = height };
  g_autoptr (OclBuffer) buffer =
      ocl_buffer_new (queue, OCL_BUFFER_DEVICE, ocl_image_pack (&layout, alignment), error);

  ocl_image_set_buffer (&layout, buffer);
  *image = ocl_image_ref (&layout);
  return buffer != NULL;
}

OclImage
ocl_image_ref (const OclImage *image)
{
  for (int p = 0; p < image->format.n_planes; p++) {
    if (image->planes[p].buffer)
      ocl_buffer_ref (image->planes[p].buffer);
  }
  return *image;
}

void
ocl_image_clear (OclImage *image)
{
  for (int p = 0; p < image->format.n_planes; p++)
    g_clear_pointer (&image->planes[p].buffer, ocl_buffer_unref);
  *image = (OclImage){ 0 };
}
