/* The scenarios. To add an element to the tests of all elements, add an entry here. */
#include "tests/support/scenarios.h"

/* Scenarios share these settings, and so their kernels, which take long to build. */
#define FILL "clfill roi=<4,6,20,10> value=<10,20,30>"
#define HARRIS "clharris max-corners=40 min-distance=4"
#define TRACK "cltrack window-size=9 levels=2"
#define ORB "clorb max-features=40 levels=2"
#define LENS "clundistort intrinsics=<100,100,60,50> distortion=<-0.1,0.01,0.0,0.0>"
#define SHIFT "clwarp matrix=<1,0,-3,0,1,0>"
#define KERNEL                                                                                     \
  "clkernel name=it parameters=\"p,gain=1.0\" source=\"float4 process (Input in, Parameters p, "   \
  "int x, int y) { return p.gain * pixel (in, x, y); }\""
#define AS_BAYER "capssetter join=false caps=video/x-bayer,format=rggb"
#define SMALL_RGB "video/x-raw,format=RGB,width=32,height=24"
#define MASK "p.src_0 ! clconvert offset=-128 ! video/x-raw,format=GRAY8"

#define STILL "videotestsrc pattern=white num-buffers=1 ! video/x-raw,format=GRAY8,SIZE"
#define QUEUE "queue max-size-buffers=2"
#define OUT "fakesink name=out0"
#define TWO_OUTS(first, second)                                                                    \
  first " ! " QUEUE " ! " OUT " " second " ! " QUEUE " ! fakesink name=out1"
#define TEXT_AND_OUT "tee name=t t. ! clkeypointenc ! " QUEUE " ! fakesink t. ! " QUEUE " ! " OUT

const Scenario scenarios[] = {
#include "tests/support/scenarios/dense.inc"
#include "tests/support/scenarios/flow.inc"
#include "tests/support/scenarios/jobs.inc"
#include "tests/support/scenarios/lens.inc"
#include "tests/support/scenarios/matching.inc"
#include "tests/support/scenarios/pixels.inc"
#include "tests/support/scenarios/stabilize.inc"
#include "tests/support/scenarios/tags.inc"
#include "tests/support/scenarios/tracking.inc"
};

const int n_scenarios = G_N_ELEMENTS (scenarios);
