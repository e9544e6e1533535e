#include "gst/cl/gstclmaskmeta-private.h"

#include "gst/cl/gstclmetatransform-private.h"
#include "opencl/ops/pixels/mask.h"
#include "opencl/ops/warp/warp.h"

#include <math.h>

#define WARNED_KEY "gst-cl-warned-of-lost-mask"

/* The plane stays as it was attached. It is resampled only for an element that reads it. */
typedef struct {
  GstMeta parent;
  OclImage plane;
  GArray *mappings; /* Of OclMapping: what the picture has been through since, in order. */
  OclRect picture;  /* The part of the buffer that the last of them leads to. */
} MaskMeta;

static const GstMetaInfo *get_mask_info (void);

static gboolean
mask_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  const MaskMeta *model = params;
  MaskMeta *self = (MaskMeta *) meta;

  self->plane = ocl_image_ref (&model->plane);
  self->mappings = g_array_ref (model->mappings);
  self->picture = model->picture;
  return TRUE;
}

static void
mask_free (GstMeta *meta, GstBuffer *buffer)
{
  ocl_image_clear (&((MaskMeta *) meta)->plane);
  g_array_unref (((MaskMeta *) meta)->mappings);
}

static void
attach (GstBuffer *buffer, const OclImage *plane, GArray *mappings, int width, int height)
{
  OclRect crop = gst_cl_buffer_get_crop (buffer);

  gst_buffer_add_meta (buffer, get_mask_info (),
                       &(MaskMeta){ .plane = *plane,
                                    .mappings = mappings,
                                    .picture = { crop.x, crop.y, width, height } });
}

/* A new list of the mappings from the plane to @buffer's visible picture, which a crop meta may
 * have changed since. NULL if they do not lead to a picture of this size. */
static GArray *
get_mappings (const MaskMeta *self, GstBuffer *buffer, int width, int height)
{
  OclRect crop = gst_cl_buffer_get_crop (buffer), visible = crop.width > 0 ? crop : self->picture;

  if (visible.width != width || visible.height != height)
    return NULL;

  GArray *mappings = g_array_copy (self->mappings);
  if (!ocl_rect_equal (visible, self->picture)) {
    OclMapping shift = ocl_mapping_crop (
        (OclRect){ visible.x - self->picture.x, visible.y - self->picture.y, width, height });
    g_array_append_val (mappings, shift);
  }
  return mappings;
}

static gboolean
mask_transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  const MaskMeta *self = (MaskMeta *) meta;
  GstClMetaTransform transform;

  if (GST_META_TRANSFORM_IS_COPY (type))
    return to == from || gst_buffer_add_meta (to, meta->info, meta);
  if (!gst_cl_meta_transform_parse (type, data, &transform))
    return FALSE;

  const OclMapping *mapping = &transform.mapping;
  g_autoptr (GArray) mappings = get_mappings (self, from, transform.in_width, transform.in_height);
  if (!mappings)
    return FALSE;
  if (!ocl_mapping_is_identity (mapping) || mapping->width != transform.in_width ||
      mapping->height != transform.in_height)
    g_array_append_vals (mappings, mapping, 1);
  attach (to, &self->plane, mappings, mapping->width, mapping->height);
  return TRUE;
}

/* GStreamer's converters and scalers drop a meta that has any other tag than these. */
static gpointer
register_mask (gpointer unused)
{
  static const gchar *tags[] = { GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                 GST_META_TAG_VIDEO_ORIENTATION_STR, NULL };
  return (gpointer) gst_meta_register (gst_meta_api_type_register ("GstClMaskMetaAPI", tags),
                                       "GstClMaskMeta", sizeof (MaskMeta), mask_init, mask_free,
                                       mask_transform);
}

static const GstMetaInfo *
get_mask_info (void)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, register_mask, NULL);
}

GType
gst_cl_mask_meta_api_get_type (void)
{
  return get_mask_info ()->api;
}

static gboolean
marker_init (GstMeta *meta, gpointer params, GstBuffer *buffer)
{
  return TRUE;
}

static gboolean
marker_transform (GstBuffer *to, GstMeta *meta, GstBuffer *from, GQuark type, gpointer data)
{
  return to == from || gst_buffer_add_meta (to, meta->info, NULL);
}

/* An empty meta goes with each mask. It has no tags, so the elements that drop the mask keep it,
 * and that shows the loss. */
static gpointer
register_marker (gpointer unused)
{
  static const gchar *tags[] = { NULL };
  return (gpointer) gst_meta_register (gst_meta_api_type_register ("GstClMaskMarkerMetaAPI", tags),
                                       "GstClMaskMarkerMeta", sizeof (GstMeta), marker_init, NULL,
                                       marker_transform);
}

static const GstMetaInfo *
get_marker_info (void)
{
  static GOnce once = G_ONCE_INIT;
  return g_once (&once, register_marker, NULL);
}

void
gst_cl_mask_meta_add (GstBuffer *buffer, const OclImage *plane)
{
  g_autoptr (GArray) none = g_array_new (FALSE, FALSE, sizeof (OclMapping));

  attach (buffer, plane, none, plane->width, plane->height);
  gst_buffer_add_meta (buffer, get_marker_info (), NULL);
}

/* A mask of a frame, and the way from its plane to the frame's picture. */
typedef struct {
  const OclImage *plane;
  GArray *mappings;
} Mask;

static void
mask_clear (gpointer mask)
{
  g_array_unref (((Mask *) mask)->mappings);
}

/* An array of Mask, which borrows the planes from the frame's buffer. */
static GArray *
find_masks (const GstClFrame *frame, gpointer element)
{
  GArray *masks = g_array_new (FALSE, FALSE, sizeof (Mask));
  gpointer state = NULL;

  g_array_set_clear_func (masks, mask_clear);
  for (GstMeta *meta;
       (meta = gst_buffer_iterate_meta_filtered (frame->buffer, &state, get_mask_info ()->api));) {
    const MaskMeta *self = (MaskMeta *) meta;
    Mask mask = { &self->plane,
                  get_mappings (self, frame->buffer, frame->layout.width, frame->layout.height) };
    if (mask.mappings)
      g_array_append_val (masks, mask);
  }

  if (masks->len < gst_buffer_get_n_meta (frame->buffer, get_marker_info ()->api) &&
      g_object_replace_data (element, WARNED_KEY, NULL, element, NULL, NULL))
    GST_ELEMENT_WARNING (element, STREAM, FORMAT,
                         ("The mask of clmask is ignored, because an element after it has changed "
                          "the picture without moving the mask. Put clmask after that element, or "
                          "crop, scale and rotate with clconvert."),
                         (NULL));
  return masks;
}

static const guint8 *
map_plane (const OclImage *plane, GError **error)
{
  OclBuffer *bytes = plane->planes[0].buffer;
  return ocl_buffer_map (bytes, OCL_READ, ocl_buffer_get_size (bytes), error);
}

/* Sets @usable to @plane, or to a copy of it if another device has it. */
static gboolean
bring_to_device (OclQueue *queue, const OclImage *plane, OclImage *usable, GError **error)
{
  OclBuffer *bytes = plane->planes[0].buffer;
  gsize size = ocl_buffer_get_size (bytes);

  if (ocl_buffer_is_usable_on (bytes, queue)) {
    *usable = ocl_image_ref (plane);
    return TRUE;
  }

  g_autoptr (OclBuffer) copy = ocl_buffer_new (queue, OCL_BUFFER_HOST, size, error);
  guint8 *to = copy ? ocl_buffer_map (copy, OCL_WRITE, size, error) : NULL;
  const guint8 *from = to ? map_plane (plane, error) : NULL;
  if (from) {
    memcpy (to, from, size);
    ocl_buffer_unmap (bytes);
    *usable = *plane;
    usable->planes[0].buffer = ocl_buffer_ref (copy);
  }
  if (to)
    ocl_buffer_unmap (copy);
  return from != NULL;
}

static void
replace_image (OclImage *image, const OclImage *with)
{
  ocl_image_clear (image);
  *image = ocl_image_ref (with);
}

static gboolean
follow_mapping (OclQueue *queue, const OclMapping *mapping, OclImage *plane, GError **error)
{
  OclWarpParams params = { .method = OCL_WARP_NEAREST, .border = OCL_BORDER_CONSTANT };
  g_auto (OclImage) moved = { 0 };

  if (!ocl_image_allocate (&moved, queue, &plane->format, mapping->width, mapping->height,
                           GST_CL_VIDEO_ROW_ALIGNMENT, error) ||
      !ocl_warp (queue, plane, &moved, mapping, &params, error))
    return FALSE;
  replace_image (plane, &moved);
  return TRUE;
}

static gboolean
intersect (OclQueue *queue, const OclImage *other, OclImage *plane, GError **error)
{
  g_auto (OclImage) both = { 0 };

  if (!ocl_image_allocate (&both, queue, &plane->format, plane->width, plane->height,
                           GST_CL_VIDEO_ROW_ALIGNMENT, error) ||
      !ocl_mask (queue, plane, &both, &(OclMaskParams){ .mask = other }, error))
    return FALSE;
  replace_image (plane, &both);
  return TRUE;
}

gboolean
gst_cl_frame_read_mask (const GstClFrame *frame, gpointer element, OclImage *mask, GError **error)
{
  g_autoptr (GArray) masks = find_masks (frame, element);
  OclQueue *queue = frame->context->queue;

  *mask = (OclImage){ 0 };
  for (guint i = 0; i < masks->len; i++) {
    const Mask *next = &g_array_index (masks, Mask, i);
    g_auto (OclImage) plane = { 0 };

    if (!bring_to_device (queue, next->plane, &plane, error))
      return FALSE;
    for (guint m = 0; m < next->mappings->len; m++) {
      if (!follow_mapping (queue, &g_array_index (next->mappings, OclMapping, m), &plane, error))
        return FALSE;
    }
    if (i > 0 && !intersect (queue, mask, &plane, error))
      return FALSE;
    replace_image (mask, &plane);
  }
  return TRUE;
}

/* Goes back through the mappings from pixel to nearest pixel, as resampling the plane does. */
static gboolean
mask_contains (const Mask *mask, const guint8 *bytes, const OclKeypoint *keypoint)
{
  OclPoint pixel = { floor (keypoint->x + 0.5), floor (keypoint->y + 0.5) };

  for (guint m = mask->mappings->len; m-- > 0;) {
    const OclMapping *mapping = &g_array_index (mask->mappings, OclMapping, m);
    if (!ocl_rect_contains ((OclRect){ 0, 0, mapping->width, mapping->height }, pixel.x, pixel.y))
      return FALSE;
    pixel = ocl_mapping_apply_inverse (mapping, pixel);
    pixel = (OclPoint){ floor (pixel.x + 0.5), floor (pixel.y + 0.5) };
  }
  return ocl_rect_contains (ocl_image_get_rect (mask->plane), pixel.x, pixel.y) &&
         bytes[(gssize) pixel.y * mask->plane->planes[0].stride + (gssize) pixel.x] != 0;
}

OclKeypoints *
gst_cl_frame_apply_mask (const GstClFrame *frame, gpointer element, OclKeypoints *keypoints,
                         GError **error)
{
  g_autoptr (GArray) masks = find_masks (frame, element);
  guint count = keypoints->count;

  if (masks->len == 0 || count == 0)
    return ocl_keypoints_ref (keypoints);

  g_autofree guint *rows = g_new (guint, count);
  for (guint i = 0; i < count; i++)
    rows[i] = i;

  for (guint m = 0; m < masks->len; m++) {
    const Mask *mask = &g_array_index (masks, Mask, m);
    const guint8 *bytes = map_plane (mask->plane, error);
    guint kept = 0;

    if (!bytes)
      return NULL;
    for (guint i = 0; i < count; i++) {
      if (mask_contains (mask, bytes, &keypoints->points[rows[i]]))
        rows[kept++] = rows[i];
    }
    ocl_buffer_unmap (mask->plane->planes[0].buffer);
    count = kept;
  }
  return count == keypoints->count ? ocl_keypoints_ref (keypoints)
                                   : ocl_keypoints_select (keypoints, rows, count);
}
