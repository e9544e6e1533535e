/* A corner or a track. This is the keypoint meta's record, and GstClKeypoint, byte for byte. */
#pragma once

#include <glib.h>

typedef struct {
  float x, y; /* (0, 0) is the centre of the top-left pixel. */
  float strength;
  guint32 level;
  guint64 id;
  float dx, dy;
  guint32 age;
  guint32 reserved;
} OclKeypoint;
