/* The check of a left and a right frame, for the elements that search along their rows. */
#pragma once

#include "gst/base/gstclproperties.h"
#include "gst/cl/gstclframe-private.h"
#include "opencl/geometry/camera/rig.h"

/* The cure for every fault of the cameras, as the last sentence of a message. */
#define GST_CL_RECTIFY_ADVICE                                                                      \
  "Put clundistort rectify=true before both pads, each with its own camera of the stereo "         \
  "calibration."

/* Two rows of a settings table, for a @Type that has the ints min_disparity and max_disparity. */
/* clang-format off */
#define GST_CL_DISPARITY_SETTINGS(Type)                                                            \
  { "min-disparity",                                                                               \
    "The least number of pixels by which a point lies further left in the right view",             \
    GST_CL_SETTING_INT, .offset = offsetof (Type, min_disparity),                                  \
    .lowest = -OCL_MAX_SIDE, .highest = OCL_MAX_SIDE },                                            \
  { "max-disparity", "The most pixels by which a point lies further left in the right view",       \
    GST_CL_SETTING_INT, .offset = offsetof (Type, max_disparity), .initial = 128,                  \
    .lowest = -OCL_MAX_SIDE, .highest = OCL_MAX_SIDE }
/* clang-format on */

/* Fails unless the two settings are in order. */
gboolean gst_cl_check_disparities (int min_disparity, int max_disparity, GError **error);

typedef enum {
  GST_CL_STEREO_NO_CAMERAS,
  GST_CL_STEREO_ONE_CAMERA,
  GST_CL_STEREO_NO_BASELINE,
  GST_CL_STEREO_CALIBRATED,
} GstClStereoCalibration;

typedef struct {
  GstClStereoCalibration calibration;
  /* These are set only for GST_CL_STEREO_CALIBRATED. */
  OclCamera left, right;
  OclRig rig;
} GstClStereoPair;

/* Fails, and says what to change, if the views differ in size or their camera metas show that the
 * search cannot succeed: the rig is vertical, not rectified, or exchanged for this range of
 * disparities. Views without cameras pass. Both frames must have a buffer. */
gboolean gst_cl_stereo_pair_read (GstClStereoPair *pair, const GstClFrame *left,
                                  const GstClFrame *right, int min_disparity, int max_disparity,
                                  GError **error);

/* A sentence that says why the pair gives no depth, or NULL if it does. */
const char *gst_cl_stereo_pair_explain (const GstClStereoPair *pair);
