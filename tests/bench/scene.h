/* The pictures of one size that all rows, and the peers, work on: a photo, tiled so that the detail
 * in a pixel stays real. */
#pragma once

#include "opencl/geometry/math/matrix.h"
#include "tests/support/images.h"

/* The camera goes round a small circle in so many frames. */
#define BENCH_N_FRAMES 8

/* In the unit of bench_get_camera_position(). */
#define BENCH_BASELINE 12

/* Takes a usual width to an odd one whose rows start at no multiple of 8 bytes. */
#define BENCH_ODD_CUT 5

typedef struct {
  int width, height;
  RefImage *rgba, *nv12;
  /* Gray. These move by whole pixels, which keeps the photo's sharpness. */
  RefImage *stepping[BENCH_N_FRAMES];
  /* Gray. These move by fractions too, as a tracker meets them. */
  RefImage *gliding[BENCH_N_FRAMES];
  /* Gray. As gliding, behind a pole that is elsewhere in each frame. It ends about a tenth of the
   * tracks, as a drive does, so a tracker must search for corners all the time. */
  RefImage *crossed[BENCH_N_FRAMES];
  /* Gray. As gliding, but in bands that lie at four depths, so that the camera's heading shows. */
  RefImage *parallax[BENCH_N_FRAMES];
  /* Gray. The same from BENCH_BASELINE further right. */
  RefImage *parallax_right[BENCH_N_FRAMES];
  /* Gray. The right view of stepping[0]. */
  RefImage *right;
  RefImage *noise;
} BenchScene;

/* Where the camera is on its circle. The picture moves the other way. */
OclPoint bench_get_camera_position (int frame);

/* Reads a JPEG or PNG file as RGBA. */
RefImage *bench_read_photo (const char *path);

BenchScene *bench_scene_new (const RefImage *photo, int width, int height);
void bench_scene_free (BenchScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (BenchScene, bench_scene_free)

/* Writes the pictures with no header or padding to files such as @folder/1280x720.nv12. */
void bench_scene_export (const BenchScene *scene, const char *folder);

/* A copy of the left part of @picture, which has samples of one byte. */
RefImage *bench_picture_cut (const RefImage *picture, int width);
