/* Layouts for the tests of opencl/, which knows none by name. Each stands for a family. */
#pragma once

#include "opencl/runtime/image.h"
#include "reference/image.h"

extern const OclFormat support_gray8, support_gray16_be;
extern const OclFormat support_rgb, support_bgrx, support_argb, support_rgba64, support_gbr;
extern const OclFormat support_i420, support_y41b, support_y42b, support_y444, support_yuv9,
    support_a420;
extern const OclFormat support_nv12, support_nv21, support_yuy2, support_uyvy, support_ayuv;
extern const OclFormat support_p010, support_i420_10, support_i422_12be;
extern const OclFormat support_s8_x2, support_s16_x3, support_s32_x1, support_f32_planar_x3,
    support_f64_x2;

/* For the messages of failed tests. */
char *support_describe_format (const OclFormat *format);

/* What is left of @format when the layout is taken away. */
RefFormat support_ref_format (const OclFormat *format);
RefBorder support_ref_border (OclBorder border);
RefRect support_ref_rect (OclRect rect);
