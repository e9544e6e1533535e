#include "opencl/geometry/tags/tagmarks.h"

#include "opencl/geometry/keypoints/marks.h"

static OclPoint
project (const OclTag *tag, const OclCamera *camera, OclVector on_tag)
{
  OclVector point = ocl_rigid_apply (&tag->pose, ocl_vector_scale (on_tag, tag->size));

  if (point.z <= 0)
    return (OclPoint){ NAN, NAN };
  return ocl_matrix_apply (
      &camera->matrix,
      ocl_lens_distort (&camera->lens, (OclPoint){ point.x / point.z, point.y / point.z }));
}

/* Each axis is half the tag's side. The blue one is drawn out of the tag, against z, where it shows
 * which way the tag faces. */
static void
add_axes_of_pose (GArray *marks, const OclTag *tag, const OclCamera *camera, OclTagColors colors)
{
  const OclVector ends[] = { { 0.5, 0, 0 }, { 0, 0.5, 0 }, { 0, 0, -0.5 } };
  OclPoint origin = project (tag, camera, (OclVector){ 0, 0, 0 });

  for (int i = 0; i < 3; i++)
    ocl_marks_add_thick_line (marks, origin, project (tag, camera, ends[i]), colors.axes[i]);
}

static void
add_flat_axes (GArray *marks, const OclTag *tag, OclTagColors colors)
{
  const OclPoint square[] = { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } },
                 ends[] = { { 1, 0 }, { 0, 1 } };
  OclMatrix homography;

  if (!ocl_matrix_from_quads (square, tag->corners, &homography))
    return;
  for (int i = 0; i < 2; i++)
    ocl_marks_add_thick_line (marks, ocl_matrix_apply (&homography, (OclPoint){ 0, 0 }),
                              ocl_matrix_apply (&homography, ends[i]), colors.axes[i]);
}

void
ocl_tag_add_marks (GArray *marks, const OclTag *tag, const OclCamera *camera, OclTagColors colors)
{
  OclPoint rightmost = tag->corners[0];

  for (int i = 0; i < 4; i++) {
    ocl_marks_add_thick_line (marks, tag->corners[i], tag->corners[(i + 1) % 4], colors.outline);
    if (tag->corners[i].x > rightmost.x)
      rightmost = tag->corners[i];
  }

  /* The id grows with the tag, so that it can be read in a large picture too. */
  const OclPoint *p = tag->corners;
  int scale = (int) CLAMP (hypot (p[2].x - p[0].x, p[2].y - p[0].y) / 48 + 1, 1, 6);
  ocl_marks_add_number (marks, (float) rightmost.x + 5, (float) (rightmost.y - 4 * scale), tag->id,
                        scale, colors.outline);

  if (camera && tag->size > 0)
    add_axes_of_pose (marks, tag, camera, colors);
  else
    add_flat_axes (marks, tag, colors);
}
