#include "tests/support/transfer.h"

#include "tests/support/fixture.h"

#define POISON 0xa5

/* An image with its buffers mapped. */
typedef struct {
  const OclImage *image;
  guint8 *buffers[OCL_MAX_CHANNELS];
} Mapping;

static Mapping
mapping_open (const OclImage *image, OclAccess access)
{
  Mapping mapping = { .image = image };

  for (int p = 0; p < image->format.n_planes; p++) {
    OclBuffer *buffer = image->planes[p].buffer;
    assert_ok (mapping.buffers[p] =
                   ocl_buffer_map (buffer, access, ocl_buffer_get_size (buffer), &error));
  }
  return mapping;
}

static void
mapping_close (Mapping *mapping)
{
  for (int p = 0; p < mapping->image->format.n_planes; p++)
    ocl_buffer_unmap (mapping->image->planes[p].buffer);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Mapping, mapping_close)

/* x and y count the channel's samples from the first that the picture touches. */
static guint8 *
locate (const Mapping *mapping, int c, int x, int y)
{
  const OclImage *image = mapping->image;
  OclChannel channel = image->format.channels[c];
  const OclPlane *plane = &image->planes[channel.plane];
  gssize column = x + (image->phase_x >> channel.sub_x),
         row = y + (image->phase_y >> channel.sub_y);

  return mapping->buffers[channel.plane] + plane->offset + row * plane->stride +
         (channel.offset + column * channel.step) * ocl_depth_size (image->format.depth);
}

static guint64
load (const OclFormat *format, const guint8 *sample)
{
  guint64 bits = 0;
  memcpy (&bits, sample, ocl_depth_size (format->depth));
  return format->big_endian ? GUINT16_SWAP_LE_BE (bits) : bits;
}

static void
store (const OclFormat *format, guint8 *sample, guint64 bits)
{
  if (format->big_endian)
    bits = GUINT16_SWAP_LE_BE (bits);
  memcpy (sample, &bits, ocl_depth_size (format->depth));
}

static guint64
value_mask (const OclFormat *format)
{
  return G_MAXUINT64 >> (64 - format->bits) << format->shift;
}

static OclBuffer *
new_poisoned_buffer (gsize size)
{
  OclBuffer *buffer;
  guint8 *bytes;

  assert_ok (buffer = ocl_buffer_new (support_queue (), OCL_BUFFER_HOST, size, &error));
  assert_ok (bytes = ocl_buffer_map (buffer, OCL_WRITE, size, &error));
  memset (bytes, POISON, size);
  ocl_buffer_unmap (buffer);
  return buffer;
}

static OclImage
new_poisoned_image (const OclFormat *format, int width, int height, int phase_x, int phase_y)
{
  OclChannel coarsest = ocl_format_get_coarsest (format);
  int slack = support_one_in (3) ? 0 : 1;
  gboolean one_buffer = support_one_in (2), aligned = support_one_in (3);
  gssize sample_size = ocl_depth_size (format->depth), size = 0;
  OclRect crop = { phase_x, phase_y, width, height };
  OclImage whole = { .format = *format };

  crop.x += support_random_int (0, aligned ? 0 : 5 * slack) << coarsest.sub_x;
  crop.y += support_random_int (0, 2 * slack) << coarsest.sub_y;
  whole.width = crop.x + width + support_random_int (0, 5 * slack);
  whole.height = crop.y + height + support_random_int (slack, 3 * slack);

  for (int p = 0; p < format->n_planes; p++) {
    OclPlane *plane = &whole.planes[p];
    plane->offset = (one_buffer ? size : 0) + sample_size * support_random_int (slack, 40 * slack);
    plane->stride =
        (gssize) ocl_image_row_bytes (&whole, p) + sample_size * support_random_int (0, 19 * slack);
    if (aligned) {
      plane->offset = GST_ROUND_UP_16 (plane->offset);
      plane->stride = GST_ROUND_UP_16 (plane->stride);
    }
    size = plane->offset + plane->stride * ocl_image_rows (&whole, p);
    if (!one_buffer)
      plane->buffer = new_poisoned_buffer (size);
  }
  if (one_buffer) {
    g_autoptr (OclBuffer) buffer = new_poisoned_buffer (size);
    ocl_image_set_buffer (&whole, buffer);
    whole = ocl_image_ref (&whole);
  }
  return ocl_image_crop (&whole, crop);
}

OclImage
support_new_output (const OclFormat *format, int width, int height)
{
  return new_poisoned_image (format, width, height, 0, 0);
}

OclImage
support_upload (const RefImage *image, const OclFormat *format)
{
  RefFormat plain = support_ref_format (format);
  int phase_x = 0, phase_y = 0;

  fail_unless (memcmp (&plain, &image->format, sizeof plain) == 0, "The image has another format");
  for (int c = 0; c < format->n_channels; c++) {
    phase_x = MAX (phase_x, image->channels[c].phase_x);
    phase_y = MAX (phase_y, image->channels[c].phase_y);
  }

  OclImage uploaded = new_poisoned_image (format, image->width, image->height, phase_x, phase_y);
  g_auto (Mapping) mapping = mapping_open (&uploaded, OCL_WRITE);
  for (int c = 0; c < format->n_channels; c++) {
    for (int y = 0; y < image->channels[c].height; y++) {
      for (int x = 0; x < image->channels[c].width; x++)
        store (format, locate (&mapping, c, x, y),
               ref_image_get_bits (image, c, x, y) << format->shift);
    }
  }
  return uploaded;
}

static RefImage *
new_image_like (const OclImage *image)
{
  RefFormat plain = support_ref_format (&image->format);
  return ref_image_new_with_phase (&plain, image->width, image->height, image->phase_x,
                                   image->phase_y);
}

void
support_set_unused_bits (const OclImage *image)
{
  const OclFormat *format = &image->format;
  g_autoptr (RefImage) shape = new_image_like (image);
  g_auto (Mapping) mapping = mapping_open (image, OCL_READ_WRITE);

  for (int c = 0; c < format->n_channels; c++) {
    for (int y = 0; y < shape->channels[c].height; y++) {
      for (int x = 0; x < shape->channels[c].width; x++) {
        guint8 *sample = locate (&mapping, c, x, y);
        store (format, sample, load (format, sample) | ~value_mask (format));
      }
    }
  }
}

static RefImage *
read_samples (const OclImage *image, gboolean unused_bits_are_zero)
{
  const OclFormat *format = &image->format;
  RefImage *samples = new_image_like (image);
  g_auto (Mapping) mapping = mapping_open (image, OCL_READ);

  for (int c = 0; c < format->n_channels; c++) {
    for (int y = 0; y < samples->channels[c].height; y++) {
      for (int x = 0; x < samples->channels[c].width; x++) {
        guint64 bits = load (format, locate (&mapping, c, x, y));
        if (unused_bits_are_zero && (bits & ~value_mask (format)))
          ck_abort_msg ("Channel %d has unused bits set at (%d, %d)", c, x, y);
        ref_image_set_bits (samples, c, x, y, (bits & value_mask (format)) >> format->shift);
      }
    }
  }
  return samples;
}

RefImage *
support_download (const OclImage *image)
{
  return read_samples (image, FALSE);
}

static gboolean
is_padding_sample (const OclFormat *format, int plane, gssize index)
{
  for (int c = 0; c < format->n_channels; c++) {
    OclChannel channel = format->channels[c];
    if (channel.plane == plane && index % channel.step == channel.offset)
      return FALSE;
  }
  return TRUE;
}

static void
assert_surroundings (const OclImage *image, int first_plane, const guint8 *bytes)
{
  OclBuffer *buffer = image->planes[first_plane].buffer;
  gssize size = (gssize) ocl_buffer_get_size (buffer);
  int sample_size = ocl_depth_size (image->format.depth);
  g_autofree guint8 *expected = g_malloc (size);

  memset (expected, POISON, size);
  for (int p = 0; p < image->format.n_planes; p++) {
    const OclPlane *plane = &image->planes[p];
    gssize row_bytes = plane->buffer == buffer ? (gssize) ocl_image_row_bytes (image, p) : 0;

    for (int y = 0; y < ocl_image_rows (image, p); y++) {
      for (gssize x = 0, i = plane->offset + y * plane->stride; x < row_bytes; x++, i++)
        expected[i] = is_padding_sample (&image->format, p, x / sample_size) ? 0xff : bytes[i];
    }
  }

  for (gssize i = 0; i < size; i++) {
    if (bytes[i] != expected[i])
      ck_abort_msg ("%dx%d: byte %" G_GSSIZE_FORMAT ", %s, is 0x%02x", image->width, image->height,
                    i, expected[i] == POISON ? "outside the picture" : "of a padding sample",
                    bytes[i]);
  }
}

RefImage *
support_download_output (const OclImage *image)
{
  g_auto (Mapping) mapping = mapping_open (image, OCL_READ);

  for (int p = 0; p < image->format.n_planes; p++) {
    if (p == 0 || image->planes[p].buffer != image->planes[p - 1].buffer)
      assert_surroundings (image, p, mapping.buffers[p]);
  }
  return read_samples (image, TRUE);
}
