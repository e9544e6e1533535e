#include "gst/base/gstclrangecheck.h"

#include "gst/base/gstclelement.h"
#include "opencl/ops/pixels/extremes.h"

/* Samples that span no more than 12 bits leave a detector 16 gray levels or fewer. */
#define NARROW_SPAN (1U << 12)
/* A proper video may fade in from black, so it takes this many narrow frames to cause a warning. */
#define NARROW_FRAMES 25
/* Blank frames show nothing either way. The check gives up on a stream that has only those. */
#define CHECKED_FRAMES 250

void
gst_cl_range_check_finish (GstClRangeCheck *range, gpointer element)
{
  if (range->is_decided || range->frames == 0)
    return;
  range->is_decided = TRUE;
  if (range->narrow_frames > 0)
    GST_ELEMENT_WARNING (element, STREAM, FORMAT,
                         ("The 16-bit video only has values from %u to %u, and only its top 8 bits "
                          "are searched, so points will be missed. For a 10-bit, 12-bit or thermal "
                          "camera, put \"clequalize method=stretch\" first.",
                          range->least, range->greatest),
                         (NULL));
}

/* The first frame that spans enough ends the check, so proper video pays for it once. */
gboolean
gst_cl_range_check_frame (GstClRangeCheck *range, gpointer element, GstClFrame *frame,
                          GError **error)
{
  const OclFormat *format = &frame->layout.format;
  guint least, greatest;

  if (range->is_decided || format->n_channels > 1 || format->bits != 16)
    return TRUE;

  const OclImage *gray = gst_cl_frame_read (frame, 1, error);
  if (!gray ||
      !ocl_find_extremes (gst_cl_element_get_queue (element), gray, &least, &greatest, error))
    return FALSE;

  GST_CL_DEBUG (element, "The 16-bit samples run from %u to %u", least, greatest);
  range->frames++;
  if (greatest - least >= NARROW_SPAN) {
    range->is_decided = TRUE;
  } else if (greatest > least) {
    range->narrow_frames++;
    range->least = least;
    range->greatest = greatest;
  }
  if (range->narrow_frames == NARROW_FRAMES || range->frames == CHECKED_FRAMES)
    gst_cl_range_check_finish (range, element);
  return TRUE;
}
