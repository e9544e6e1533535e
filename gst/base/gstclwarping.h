/* What clwarp, clundistort and clstabilize share: making a frame from another through a mapping. */
#pragma once

#include "gst/base/gstclfilter.h"
#include "opencl/ops/warp/warp.h"

typedef struct {
  OclWarpMethod method;
  OclBorder border;
  /* The border's gray, as a full-range RGB level from 0 to 255. It is opaque. */
  double border_level;
  gboolean expects_row_shifts;
} GstClWarpStyle;

GType gst_cl_warp_method_get_type (void);

/* The table's entry for the property method, whose OclWarpMethod lies at @field_offset. */
#define GST_CL_WARP_METHOD_SETTING(field_offset)                                                   \
  {                                                                                                \
    "method", "How to find the value of a point that lies between the input's pixels",             \
        GST_CL_SETTING_ENUM, field_offset, .enum_type = gst_cl_warp_method_get_type                \
  }

/* A frame for the source pad that shows @in through @mapping, which has the output's size. It has
 * @in's timestamps, and its metas have moved with the picture. @earlier is as for
 * gst_cl_carry_metas(). */
GstBuffer *gst_cl_filter_warp (GstClFilter *filter, GstClFrame *in, const OclMapping *mapping,
                               const OclMapping *earlier, const GstClWarpStyle *style,
                               GError **error);

/* The output to choose where the caps leave it open. A 0 stands for what the input has. */
typedef struct {
  int width, height;
  int par_n, par_d;
} GstClWarpShape;

/* For the methods of GstClFilterClass, in an element whose output may have any size. */
GstCaps *gst_cl_warping_transform_caps (const GstCaps *caps);
GstCaps *gst_cl_warping_fixate_caps (const GstCaps *caps, const GstCaps *choices,
                                     GstClWarpShape preferred);
