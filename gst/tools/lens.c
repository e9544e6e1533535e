#include "gst/tools/lens.h"

#define BOTH "lens right-lens"

Setting lens_settings[] = {
  [LENS_CALIBRATION] = { "calibration", "FILE",
                         "From OpenCV, ROS, Kalibr, EuRoC, KITTI or Gyroflow", BOTH },
  { "partner", "FILE", "The second file of a stereo rig that has two", BOTH },
  { "camera", "N", "The camera, or the left one, if the file has several (0)", "lens" },
  { "model", "NAME", "radial-tangential or equidistant, if the file does not say", BOTH },
  { "mode", "NAME", "The recording mode, if a Gyroflow profile has several", BOTH },
  { NULL },
};
