#include "tests/robustness/scenarios.h"

#include <gst/check/gstcheck.h>

/* Scenarios share these, and so their kernels, which take long to build. */
#define FILL "clfill roi=<4,6,20,10> value=<10,20,30>"
#define HARRIS "clharris max-corners=20 min-distance=4"
#define TRACK "cltrack window-size=9 levels=2"
#define SMALL_RGB "video/x-raw,format=RGB,width=32,height=24"
#define MASK "p.src_0 ! clconvert offset=-128 ! video/x-raw,format=GRAY8"
#define OUT "fakesink name=out0"
#define TWO_OUTS(first, second)                                                                    \
  first " ! queue max-size-buffers=2 ! " OUT " " second                                            \
        " ! queue max-size-buffers=2 ! fakesink name=out1"

const Scenario scenarios[] = {
  { .name = "clupload", .pipeline = "clupload name=it ! clinvert ! " OUT },
  { .name = "cldownload", .pipeline = "clinvert ! cldownload name=it ! " OUT },
  { .name = "clinvert", .pipeline = "clinvert name=it ! " OUT },
  { .name = "clfill",
    .pipeline = FILL " name=it ! " OUT,
    .property = "value",
    .other_value = "<200,210,220>" },
  { .name = "clconvert",
    .pipeline = "clconvert name=it mean=<1,2,3> ! " SMALL_RGB " ! " OUT,
    .property = "mean",
    .other_value = "<30,20,10>" },
  { .name = "clsplit",
    .pipeline = "clsplit name=it " TWO_OUTS ("it.src_0", "it.src_1"),
    .spare_pad = "src_2" },
  { .name = "clmerge",
    .pipeline = "clsplit name=s clmerge name=it ! " OUT
                " s.src_0 ! it.sink_0 s.src_1 ! it.sink_1 s.src_2 ! it.sink_2",
    .spare_pad = "sink_3" },
  { .name = "clmask",
    .pipeline = "clpyramid name=p p.src ! it.sink clmask name=it value=<1,2,3> ! " OUT " " MASK
                " ! it.mask",
    .property = "value",
    .other_value = "<200,210,220>",
    .spare_pad = "background" },
  { .name = "clpyramid",
    .pipeline = "clpyramid name=it border=constant " TWO_OUTS ("it.src", "it.src_1"),
    .property = "border-value",
    .other_value = "255",
    .spare_pad = "src_2" },
  { .name = "clharris",
    .pipeline = HARRIS " name=it subpixel=true roi=<0,0,30,30> ! " OUT,
    .property = "roi",
    .other_value = "<10,12,36,26>" },
  { .name = "cltrack",
    .pipeline = HARRIS " ! " TRACK " name=it ! " OUT,
    .property = "max-tracks",
    .other_value = "999",
    .has_history = TRUE },
  { .name = "clkeypointoverlay",
    .pipeline = HARRIS " ! clkeypointoverlay name=it ! " OUT,
    .property = "color",
    .other_value = "0xffff00ff" },
  { .name = "clkeypointenc", .pipeline = HARRIS " ! clkeypointenc name=it ! " OUT },
  { .name = "all",
    .pipeline = "clupload name=it ! " FILL " ! clinvert ! clsplit name=s "
                "s.src_0 ! m.sink_0 s.src_1 ! m.sink_1 s.src_2 ! m.sink_2 "
                "clmerge name=m ! clpyramid name=p "
                "p.src ! " HARRIS " ! " TRACK " ! clkeypointoverlay ! k.sink " MASK " ! k.mask "
                "clmask name=k ! clconvert mean=<1,2,3> ! " SMALL_RGB " ! cldownload ! tee name=t "
                "t. ! clkeypointenc ! queue max-size-buffers=2 ! fakesink "
                "t. ! queue max-size-buffers=2 ! " OUT,
    .has_history = TRUE },
};

const int n_scenarios = G_N_ELEMENTS (scenarios);

const Scenario *
scenario_find (const char *name)
{
  for (int i = 0; i < n_scenarios; i++) {
    if (g_str_equal (scenarios[i].name, name))
      return &scenarios[i];
  }
  ck_abort_msg ("There is no scenario %s", name);
  return NULL;
}
