#include "gst/tools/lens.h"

#define BOTH "lens right-lens"

Setting lens_settings[] = {
  { "calibration", "FILE", "From OpenCV, ROS, Kalibr, EuRoC, KITTI or Gyroflow", BOTH },
  { "partner", "FILE", "The second file of a stereo rig that has two", BOTH },
  { "camera", "N", "The camera, or the left one, if the file has several (0)", "lens" },
  { "model", "NAME", "radial-tangential or equidistant, if the file does not say", BOTH },
  { NULL },
};
