/* The base of elements that find keypoints in a video's luma. It reads the frame's mask, attaches
 * and posts the points, and warns of 16-bit video whose top 8 bits hold almost nothing. */
#pragma once

#include "gst/base/gstclfilter.h"
#include "gst/base/gstclrangecheck.h"
#include "opencl/geometry/keypoints/keypoints.h"

#define GST_TYPE_CL_DETECTOR (gst_cl_detector_get_type ())
#define GST_CL_DETECTOR(object)                                                                    \
  G_TYPE_CHECK_INSTANCE_CAST (object, GST_TYPE_CL_DETECTOR, GstClDetector)
#define GST_CL_DETECTOR_CLASS(klass)                                                               \
  G_TYPE_CHECK_CLASS_CAST (klass, GST_TYPE_CL_DETECTOR, GstClDetectorClass)

typedef struct {
  GstClFilter parent;

  /*< protected >*/
  GstClRangeCheck range;
} GstClDetector;

typedef struct {
  GstClFilterClass parent_class;

  /* Returns the frame's points, and sets *@post if they are to be posted too. @mask is NULL, or a
   * plane of the frame's size that is not 0 where points may lie. A subclass that finds
   * something other than points overrides process() instead, and checks the range itself. */
  OclKeypoints *(*detect) (GstClDetector *detector, GstClFrame *frame, const OclImage *mask,
                           gboolean *post, GError **error);
} GstClDetectorClass;

GType gst_cl_detector_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstClDetector, gst_object_unref)
