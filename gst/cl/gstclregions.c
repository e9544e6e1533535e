#include "gst/cl/gstclregions-private.h"

#include <gst/video/video.h>

gboolean
gst_cl_is_analytics_meta (const GstMeta *meta)
{
  return g_str_equal (g_type_name (meta->info->api), "GstAnalyticsRelationMetaAPI");
}

#ifdef HAVE_ANALYTICS
#include <gst/analytics/analytics.h>
#include <math.h>

/* The bounds of a box that is turned about its middle. */
static OclRect
get_box (GstAnalyticsODMtd *item, float *confidence)
{
  OclRect box;

#if GST_CHECK_VERSION(1, 26, 0)
  float angle;
  gst_analytics_od_mtd_get_oriented_location (item, &box.x, &box.y, &box.width, &box.height, &angle,
                                              confidence);
  double c = fabsf (cosf (angle)), s = fabsf (sinf (angle));
  double width = c * box.width + s * box.height, height = s * box.width + c * box.height;
  return (OclRect){ (int) lrint (box.x + (box.width - width) / 2),
                    (int) lrint (box.y + (box.height - height) / 2), (int) lrint (width),
                    (int) lrint (height) };
#else
  gst_analytics_od_mtd_get_location (item, &box.x, &box.y, &box.width, &box.height, confidence);
  return box;
#endif
}

static gboolean
add_analytics_boxes (GArray *regions, GstMeta *meta, GError **error)
{
  gpointer state = NULL;
  GstAnalyticsODMtd item;
  float confidence;

  while (gst_analytics_relation_meta_iterate ((GstAnalyticsRelationMeta *) meta, &state,
                                              gst_analytics_od_mtd_get_mtd_type (), &item)) {
    GstClRegion region = { get_box (&item, &confidence), gst_analytics_od_mtd_get_obj_type (&item),
                           (int) item.id };
    g_array_append_val (regions, region);
  }
  return TRUE;
}

static gboolean
copy_classes (GstAnalyticsRelationMeta *to, GstAnalyticsClsMtd *item, GstAnalyticsMtd *copy)
{
  gsize count = gst_analytics_cls_mtd_get_length (item);
  g_autofree float *levels = g_new (float, count);
  g_autofree GQuark *classes = g_new (GQuark, count);

  for (gsize i = 0; i < count; i++) {
    levels[i] = gst_analytics_cls_mtd_get_level (item, i);
    classes[i] = gst_analytics_cls_mtd_get_quark (item, i);
  }
  return gst_analytics_relation_meta_add_cls_mtd (to, count, levels, classes, copy);
}

static gboolean
copy_track (GstAnalyticsRelationMeta *to, GstAnalyticsTrackingMtd *item, GstAnalyticsMtd *copy)
{
  GstClockTime first_seen, last_seen;
  gboolean is_lost;
  guint64 id;

  gst_analytics_tracking_mtd_get_info (item, &id, &first_seen, &last_seen, &is_lost);
  if (!gst_analytics_relation_meta_add_tracking_mtd (to, id, first_seen, copy))
    return FALSE;
  gst_analytics_tracking_mtd_update_last_seen (copy, last_seen);
  return !is_lost || gst_analytics_tracking_mtd_set_lost (copy);
}

gboolean
gst_cl_carry_analytics (GstBuffer *to, GstMeta *meta, GstClMoveBoxFunc move, gconstpointer data)
{
  GstAnalyticsRelationMeta *from = (GstAnalyticsRelationMeta *) meta,
                           *moved = gst_buffer_add_analytics_relation_meta (to);
  /* The meta numbers its items from 0, so the ids of the copies are their indexes here. */
  g_autoptr (GArray) originals = g_array_new (FALSE, FALSE, sizeof (guint));
  gboolean is_whole = TRUE;
  gpointer state = NULL;
  GstAnalyticsMtd item, copy;

  while (gst_analytics_relation_meta_iterate (from, &state, GST_ANALYTICS_MTD_TYPE_ANY, &item)) {
    GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type (&item);
    gboolean is_copied = FALSE;

    if (type == gst_analytics_od_mtd_get_mtd_type ()) {
      float confidence;
      OclRect box = get_box (&item, &confidence);
      if (!move (&box, data))
        continue;
      is_copied = gst_analytics_relation_meta_add_od_mtd (
          moved, gst_analytics_od_mtd_get_obj_type (&item), box.x, box.y, box.width, box.height,
          confidence, &copy);
    } else if (type == gst_analytics_cls_mtd_get_mtd_type ()) {
      is_copied = copy_classes (moved, &item, &copy);
    } else if (type == gst_analytics_tracking_mtd_get_mtd_type ()) {
      is_copied = copy_track (moved, &item, &copy);
    }
    if (is_copied)
      g_array_append_val (originals, item.id);
    is_whole &= is_copied;
  }

  for (guint a = 0; a < originals->len; a++) {
    for (guint b = 0; b < originals->len; b++)
      gst_analytics_relation_meta_set_relation (
          moved,
          gst_analytics_relation_meta_get_relation (from, g_array_index (originals, guint, a),
                                                    g_array_index (originals, guint, b)),
          a, b);
  }
  return is_whole;
}
#else
static gboolean
add_analytics_boxes (GArray *regions, GstMeta *meta, GError **error)
{
  g_set_error (error, GST_STREAM_ERROR, GST_STREAM_ERROR_NOT_IMPLEMENTED,
               "The frame has analytics boxes, but gst-cl was built without the library "
               "gstreamer-analytics. Install its development files, and build gst-cl again.");
  return FALSE;
}

gboolean
gst_cl_carry_analytics (GstBuffer *to, GstMeta *meta, GstClMoveBoxFunc move, gconstpointer data)
{
  return FALSE;
}
#endif

GArray *
gst_cl_buffer_list_regions (GstBuffer *buffer, GError **error)
{
  g_autoptr (GArray) regions = g_array_new (FALSE, FALSE, sizeof (GstClRegion));
  gpointer state = NULL;

  for (GstMeta *meta; (meta = gst_buffer_iterate_meta (buffer, &state));) {
    if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) {
      const GstVideoRegionOfInterestMeta *roi = (GstVideoRegionOfInterestMeta *) meta;
      GstClRegion region = { { (int) roi->x, (int) roi->y, (int) roi->w, (int) roi->h },
                             roi->roi_type,
                             roi->id };
      g_array_append_val (regions, region);
    } else if (gst_cl_is_analytics_meta (meta) && !add_analytics_boxes (regions, meta, error)) {
      return NULL;
    }
  }
  return g_steal_pointer (&regions);
}
