#include "gst/elements/pixels/gstclorientation.h"

#include "kernels/pixels/convert_types.h"

static GstEvent *
reset_tag (GstEvent *event)
{
  g_autoptr (GstEvent) original = event;
  GstTagList *tags;

  gst_event_parse_tag (original, &tags);
  if (gst_tag_list_get_tag_size (tags, GST_TAG_IMAGE_ORIENTATION) == 0)
    return g_steal_pointer (&original);

  tags = gst_tag_list_copy (tags);
  gst_tag_list_add (tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
  return gst_event_new_tag (tags);
}

/* The pad still holds the previous stream's start. */
static gboolean
starts_new_stream (GstPad *sinkpad, GstEvent *event)
{
  g_autofree char *previous = gst_pad_get_stream_id (sinkpad);
  const char *id;

  gst_event_parse_stream_start (event, &id);
  return g_strcmp0 (id, previous) != 0;
}

GstEvent *
gst_cl_orientation_take_event (GstClOrientation *orientation, GstPad *sinkpad, GstEvent *event,
                               GstVideoOrientationMethod direction)
{
  GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
  GstTagList *tags;

  if (GST_EVENT_TYPE (event) == GST_EVENT_STREAM_START && starts_new_stream (sinkpad, event))
    *orientation = (GstClOrientation){ 0 };
  if (GST_EVENT_TYPE (event) != GST_EVENT_TAG)
    return event;

  /* A list replaces the earlier one of its scope, also if it has no orientation. */
  gst_event_parse_tag (event, &tags);
  gboolean has_tag = gst_video_orientation_from_tag (tags, &method);
  if (gst_tag_list_get_scope (tags) == GST_TAG_SCOPE_STREAM) {
    orientation->stream = method;
    orientation->has_stream_tag = has_tag;
  } else {
    orientation->global = method;
  }
  if (!has_tag)
    return event;

  orientation->resets_tag = direction == GST_VIDEO_ORIENTATION_AUTO;
  return orientation->resets_tag ? reset_tag (event) : event;
}

void
gst_cl_orientation_update_tags (GstClOrientation *orientation, GstPad *sinkpad, GstPad *srcpad,
                                GstVideoOrientationMethod direction)
{
  gboolean is_auto = direction == GST_VIDEO_ORIENTATION_AUTO;
  GstEvent *event;

  if (is_auto == orientation->resets_tag ||
      !gst_cl_orientation_resolve (orientation, GST_VIDEO_ORIENTATION_AUTO))
    return;

  orientation->resets_tag = is_auto;
  for (guint i = 0; (event = gst_pad_get_sticky_event (sinkpad, GST_EVENT_TAG, i)); i++)
    gst_pad_push_event (srcpad, is_auto ? reset_tag (event) : event);
}

int
gst_cl_orientation_resolve (const GstClOrientation *orientation,
                            GstVideoOrientationMethod direction)
{
  static const int steps[GST_VIDEO_ORIENTATION_CUSTOM + 1] = {
    [GST_VIDEO_ORIENTATION_90R] = OCL_TRANSPOSE | OCL_FLIP_X,
    [GST_VIDEO_ORIENTATION_180] = OCL_FLIP_X | OCL_FLIP_Y,
    [GST_VIDEO_ORIENTATION_90L] = OCL_TRANSPOSE | OCL_FLIP_Y,
    [GST_VIDEO_ORIENTATION_HORIZ] = OCL_FLIP_X,
    [GST_VIDEO_ORIENTATION_VERT] = OCL_FLIP_Y,
    [GST_VIDEO_ORIENTATION_UL_LR] = OCL_TRANSPOSE,
    [GST_VIDEO_ORIENTATION_UR_LL] = OCL_TRANSPOSE | OCL_FLIP_X | OCL_FLIP_Y,
  };

  if (direction == GST_VIDEO_ORIENTATION_AUTO)
    direction = orientation->has_stream_tag ? orientation->stream : orientation->global;
  return steps[direction];
}
