#include "gst/base/gstclforeignmetas.h"

#include "gst/cl/gstclframe-private.h"
#include "gst/cl/gstcllog-private.h"
#include "gst/cl/gstclregions-private.h"

#include <math.h>

/* Keeps an edge that rounding put just below a whole number from losing a pixel. */
#define ROUNDING 1e-6

static gboolean
has_tag (const GstMeta *meta, const char *tag)
{
  return gst_meta_api_type_has_tag (meta->info->api, g_quark_from_static_string (tag));
}

static gboolean
stays_behind (const GstMeta *meta)
{
  return !meta->info->transform_func || has_tag (meta, GST_META_TAG_MEMORY_STR) ||
         has_tag (meta, GST_META_TAG_MEMORY_REFERENCE_STR) ||
         meta->info->api == GST_VIDEO_CROP_META_API_TYPE;
}

static gboolean
copy_meta (GstBuffer *to, GstMeta *meta, GstBuffer *from)
{
  return meta->info->transform_func (to, meta, from, _gst_meta_transform_copy,
                                     &(GstMetaTransformCopy){ FALSE, 0, -1 });
}

static int
round_down (double position)
{
  return (int) floor (CLAMP (position, -G_MAXINT / 2.0, G_MAXINT / 2.0) + ROUNDING);
}

/* The bounds of what becomes of @box, which counts from the buffer's corner and not from @crop's.
 * They are empty if the mapping has no place for it. */
static OclRect
map_box (OclRect box, OclRect crop, const OclMapping *mapping)
{
  OclPoint least = { INFINITY, INFINITY }, most = { -INFINITY, -INFINITY };

  /* The middles of the sides too, since a lens bends them. */
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++) {
      OclPoint p =
          ocl_mapping_apply (mapping, (OclPoint){ box.width * 0.5 * column + box.x - crop.x - 0.5,
                                                  box.height * 0.5 * row + box.y - crop.y - 0.5 });
      least = (OclPoint){ fmin (least.x, p.x + 0.5), fmin (least.y, p.y + 0.5) };
      most = (OclPoint){ fmax (most.x, p.x + 0.5), fmax (most.y, p.y + 0.5) };
    }
  }
  if (!isfinite (most.x - least.x + most.y - least.y))
    return (OclRect){ 0 };
  return (OclRect){ round_down (least.x), round_down (least.y), round_down (most.x - least.x),
                    round_down (most.y - least.y) };
}

typedef struct {
  OclRect crop;
  const OclMapping *mapping;
} Move;

/* A GstClMoveBoxFunc that cuts the box to what a crop leaves of it. */
static gboolean
move_box (OclRect *box, gconstpointer data)
{
  const Move *move = data;
  OclRect crop = move->crop, window = move->mapping->window;

  *box = map_box (crop.width > 0 ? ocl_rect_intersect (*box, crop) : *box, crop, move->mapping);
  if (window.width > 0)
    *box = ocl_rect_intersect (*box, window);
  return box->width > 0 || (crop.width == 0 && window.width == 0);
}

static void
move_region (GstBuffer *to, GstVideoRegionOfInterestMeta *region, OclRect crop,
             const OclMapping *mapping)
{
  OclRect box = { (int) region->x, (int) region->y, (int) region->w, (int) region->h };

  if (!move_box (&box, &(Move){ crop, mapping }))
    return;

  GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id (
      to, region->roi_type, MAX (box.x, 0), MAX (box.y, 0), box.width, box.height);
  moved->id = region->id;
  moved->parent_id = region->parent_id;
  for (GList *link = region->params; link; link = link->next)
    gst_video_region_of_interest_meta_add_param (moved, gst_structure_copy (link->data));
}

static void
move_overlay (GstBuffer *to, const GstVideoOverlayCompositionMeta *meta, OclRect crop,
              const OclMapping *mapping)
{
  GstVideoOverlayComposition *overlay = gst_video_overlay_composition_copy (meta->overlay);

  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles (overlay); i++) {
    GstVideoOverlayRectangle *rectangle = gst_video_overlay_composition_get_rectangle (overlay, i);
    OclRect box;
    gst_video_overlay_rectangle_get_render_rectangle (rectangle, &box.x, &box.y,
                                                      (guint *) &box.width, (guint *) &box.height);
    box = map_box (box, crop, mapping);
    gst_video_overlay_rectangle_set_render_rectangle (rectangle, box.x, box.y, MAX (box.width, 1),
                                                      MAX (box.height, 1));
  }
  gst_buffer_add_video_overlay_composition_meta (to, overlay);
  gst_video_overlay_composition_unref (overlay);
}

/* GStreamer's scale transform knows no offset, so it fits only a picture that fills the output. */
static gboolean
transform_by_gstreamer (GstBuffer *to, GstMeta *meta, GstBuffer *from, OclRect crop,
                        const GstClMetaTransform *transform)
{
  const OclMapping *mapping = &transform->mapping;
  OclRect picture = { crop.x, crop.y, transform->in_width, transform->in_height };
  OclRect content = map_box (picture, crop, mapping);
  const double *m = mapping->matrix.m;
  GstVideoInfo in, out;

  if (!ocl_mapping_is_affine (mapping))
    return FALSE;
  gst_video_info_set_format (&in, GST_VIDEO_FORMAT_GRAY8, picture.x + picture.width,
                             picture.y + picture.height);
  gst_video_info_set_format (&out, GST_VIDEO_FORMAT_GRAY8, mapping->width, mapping->height);

  /* A pyramid's level, whose odd size was rounded up, overhangs by less than a pixel. */
  gboolean fills = ABS (content.x) <= 1 && ABS (content.y) <= 1 &&
                   ABS (content.width - out.width) <= 1 && ABS (content.height - out.height) <= 1;
  if (fills && crop.x == 0 && crop.y == 0 && m[0] > 0 && m[4] > 0 && m[1] == 0 && m[3] == 0)
    return meta->info->transform_func (to, meta, from, gst_video_meta_transform_scale_get_quark (),
                                       &(GstVideoMetaTransform){ &in, &out });

#if GST_CHECK_VERSION(1, 28, 0)
  /* GStreamer drops the boxes that such a matrix would tilt, and reports success. */
  if (!(m[1] == 0 && m[3] == 0) && !(m[0] == 0 && m[4] == 0) && gst_cl_is_analytics_meta (meta))
    return FALSE;

  /* This is the reverse of how gstclmetatransform.c reads such a matrix. */
  GstVideoMetaTransformMatrix matrix;
  gst_video_meta_transform_matrix_init (
      &matrix, &in, &(GstVideoRectangle){ picture.x, picture.y, picture.width, picture.height },
      &out, &(GstVideoRectangle){ 0, 0, out.width, out.height });
  for (int i = 0; i < 2; i++, m += 3) {
    matrix.matrix[i][0] = (float) m[0];
    matrix.matrix[i][1] = (float) m[1];
    matrix.matrix[i][2] = (float) (m[2] - (hypot (m[0], m[1]) - 1) / 2);
  }
  return meta->info->transform_func (to, meta, from, gst_video_meta_transform_matrix_get_quark (),
                                     &matrix);
#else
  return FALSE;
#endif
}

/* The analytics meta holds boxes, but has no tag that says so before GStreamer 1.28. */
static gboolean
has_coordinates (const GstMeta *meta)
{
  return has_tag (meta, GST_META_TAG_VIDEO_SIZE_STR) || gst_cl_is_analytics_meta (meta);
}

static gboolean
move_other (GstBuffer *to, GstMeta *meta, GstBuffer *from, OclRect crop,
            const GstClMetaTransform *transform)
{
  if (transform_by_gstreamer (to, meta, from, crop, transform))
    return TRUE;
  return gst_cl_is_analytics_meta (meta) &&
         gst_cl_carry_analytics (to, meta, move_box, &(Move){ crop, &transform->mapping });
}

void
gst_cl_carry_foreign_meta (GstBuffer *to, GstMeta *meta, GstBuffer *from,
                           const GstClMetaTransform *transform)
{
  const OclMapping *mapping = &transform->mapping;
  OclRect crop = gst_cl_buffer_get_crop (from);
  GType api = meta->info->api;
  gboolean moves = crop.x != 0 || crop.y != 0 || !ocl_mapping_is_identity (mapping) ||
                   mapping->width != transform->in_width || mapping->height != transform->in_height;

  if (stays_behind (meta))
    return;
  if (moves && api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
    move_region (to, (GstVideoRegionOfInterestMeta *) meta, crop, mapping);
  else if (moves && api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
    move_overlay (to, (GstVideoOverlayCompositionMeta *) meta, crop, mapping);
  else if (!moves || !has_coordinates (meta))
    copy_meta (to, meta, from);
  else if (!move_other (to, meta, from, crop, transform))
    GST_CAT_WARNING (gst_cl_debug, "dropping what cannot follow the picture of a %s",
                     g_type_name (api));
}
