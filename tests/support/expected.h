/* What the references make of a frame with given caps. The numbers come from the standards and the
 * manual, and not from the elements' own reading of caps. */
#pragma once

#include "gst/cl/gstclkeypointmeta.h"
#include "reference/convert.h"
#include "reference/harris.h"
#include "tests/support/frames.h"

/* What clconvert does by default. A tensor's white is 255. */
RefConvertParams support_conversion (const char *from, const char *to);
RefImage *support_convert (const RefImage *image, const char *to, const RefConvertParams *params);

/* The gray picture that clharris searches. */
RefImage *support_luma (const RefImage *image, const char *caps);
/* The defaults of clharris. */
RefHarrisParams support_harris_params (const RefImage *gray);
/* These give arrays of GstClKeypoint. The second reads the meta as another language would. */
GArray *support_corners (const RefImage *gray, const RefHarrisParams *params);
GArray *support_read_keypoints (GstSample *sample);

void support_assert_keypoints (GstSample *sample, const GArray *expected, const char *what);
/* @sample has the corners of @image by the default settings, and there are some. */
void support_assert_default_corners (GstSample *sample, const RefImage *image, const char *caps);
