/* Plain values that say where a frame's samples lie. A format is data: it specialises a kernel
 * through build options, and no code knows formats by name. */
#pragma once

#include "kernels/layout.h"
#include "opencl/geometry/math/rect.h"
#include "opencl/runtime/buffer.h"

#define OCL_MAX_SIDE 16384
#define OCL_ALL_CHANNELS 0xfU
#define OCL_COLOR_CHANNELS 0x7U

/* Pixel (x, y) has this channel in row y >> sub_y of its plane, at sample offset + (x >> sub_x) *
 * step. */
typedef struct {
  guint8 plane, offset, step, sub_x, sub_y;
} OclChannel;

/* Channels come in the order R, G, B, A or Y, U, V, A. Unused channels are all zeros.
 */
typedef struct {
  OclDepth depth;
  /* The value is @bits wide and starts at bit @shift of the stored sample. */
  int bits, shift;
  gboolean big_endian;
  int n_channels, n_planes;
  OclChannel channels[OCL_MAX_CHANNELS];
} OclFormat;

typedef struct {
  OclBuffer *buffer;
  gssize offset, stride; /* In bytes. Kernels need positive multiples of the sample's size. */
} OclPlane;

/* An image borrows its buffers, unless it comes from ocl_image_allocate() or ocl_image_ref(). */
typedef struct {
  OclFormat format;
  int width, height;
  /* A view may start in the middle of a subsampled chroma sample: pixel (0, 0) is pixel
   * (phase_x, phase_y) of the planes. */
  int phase_x, phase_y;
  OclPlane planes[OCL_MAX_CHANNELS];
} OclImage;

int ocl_depth_size (OclDepth depth);

/* Whole samples with no subsampling, as in tensors and gray video. */
OclFormat ocl_format_plain (OclDepth depth, int n_channels, gboolean planar);
gboolean ocl_format_equal (const OclFormat *a, const OclFormat *b);
/* The least and the greatest value of a sample. */
void ocl_format_get_range (const OclFormat *format, double *lowest, double *highest);
/* The stored bits for @value, rounded to even and saturated. */
guint64 ocl_format_encode (const OclFormat *format, double value);
/* The greatest subsampling of any channel. */
OclChannel ocl_format_get_coarsest (const OclFormat *format);

/* How much of a plane the image covers. */
gsize ocl_image_row_bytes (const OclImage *image, int plane);
int ocl_image_rows (const OclImage *image, int plane);

/* Whether all but the buffers is the same. */
gboolean ocl_image_has_layout (const OclImage *image, const OclImage *layout);

/* Views. @rect lies inside the image; @channels has a bit for each one to keep. */
OclImage ocl_image_crop (const OclImage *image, OclRect rect);
OclImage ocl_image_select (const OclImage *image, guint channels);

/* An image of @model's size, channels and subsampling whose channels are the one-channel @planes.
 */
OclImage ocl_image_join (const OclImage *model, const OclImage *planes);

/* Lays the planes out one after another from offset 0, with strides that are multiples of
 * @alignment. Returns their size. */
gsize ocl_image_pack (OclImage *image, int alignment);
void ocl_image_set_buffer (OclImage *image, OclBuffer *buffer);

/* A new image for kernels to fill, packed with @alignment in one buffer. */
gboolean ocl_image_allocate (OclImage *image, OclQueue *queue, const OclFormat *format, int width,
                             int height, int alignment, GError **error);
/* A copy of the value with references of its own, for ocl_image_clear() to drop. */
OclImage ocl_image_ref (const OclImage *image);
void ocl_image_clear (OclImage *image);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (OclImage, ocl_image_clear)

static inline OclRect
ocl_image_get_rect (const OclImage *image)
{
  return (OclRect){ 0, 0, image->width, image->height };
}

/* Left, top, right and bottom, as kernels take a rectangle. */
static inline cl_int4
ocl_rect_get_edges (OclRect rect)
{
  return (cl_int4){ { rect.x, rect.y, rect.x + rect.width, rect.y + rect.height } };
}

static inline int
ocl_divide_up (int count, int unit)
{
  return (count + unit - 1) / unit;
}
