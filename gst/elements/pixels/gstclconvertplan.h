/* Works out what clconvert or clcrop does to a frame, from its properties and the caps of its two
 * sides. */
#pragma once

#include "gst/cl/gstclframeinfo-private.h"
#include "gst/elements/pixels/gstclconvertsettings.h"
#include "opencl/geometry/math/mapping.h"
#include "opencl/ops/pixels/convert.h"

typedef struct {
  const GstClConvertSettings *settings;
  const GstClFrameInfo *in, *out;
  const OclImage *picture; /* The input's visible picture. */
  int orientation;         /* As in OclConvertParams. */

  /* The results. */
  OclRect roi;
  OclConvertParams params;
} GstClConvertPlan;

/* Fills in the results. Fails if the settings do not fit the frames. */
gboolean gst_cl_convert_plan_make (GstClConvertPlan *plan, GError **error);

/* The largest centred rectangle of the output with the shape of this @part of the input, once that
 * is turned. It starts on a whole chroma sample, and in interlaced video on one of the top field.
 */
OclRect gst_cl_convert_plan_get_letterbox (const GstClConvertPlan *plan, OclRect part);

/* Whether the output would be the same bytes as the picture. */
gboolean gst_cl_convert_plan_changes_nothing (const GstClConvertPlan *plan);

/* Whether the output's two fields would each be made of the same field of the input. */
gboolean gst_cl_convert_plan_keeps_fields (const GstClConvertPlan *plan);

/* Where the picture's points lie in the output. */
OclMapping gst_cl_convert_plan_get_mapping (const GstClConvertPlan *plan);

/* Gives an @image with this @info its channels in the order R, G, B. */
void gst_cl_convert_plan_order_channels (const GstClConvertPlan *plan, const GstClFrameInfo *info,
                                         OclImage *image);
