#include "opencl/geometry/camera/camera.h"

OclCamera
ocl_camera_map (const OclCamera *camera, const OclMapping *mapping)
{
  OclCamera mapped = *camera;

  mapped.width = mapping->width;
  mapped.height = mapping->height;
  if (!mapping->has_lens) {
    mapped.matrix = ocl_matrix_multiply (mapping->matrix, camera->matrix);
    return mapped;
  }

  mapped.matrix = ocl_matrix_multiply (mapping->matrix, ocl_matrix_transpose (mapping->rotation));
  mapped.lens = (OclLens){ 0 };
  mapped.rotation = ocl_matrix_multiply (mapping->rotation, camera->rotation);
  ocl_matrix_apply_to_vector (mapping->rotation, camera->translation, mapped.translation);
  return mapped;
}

void
ocl_camera_unproject (const OclCamera *camera, OclPoint *points, guint count)
{
  OclMatrix inverse;

  ocl_matrix_invert (camera->matrix, &inverse);
  for (guint i = 0; i < count; i++)
    points[i] = ocl_matrix_apply (&inverse, points[i]);
  if (ocl_lens_distorts (&camera->lens))
    ocl_lens_undistort_points (&camera->lens, points, count);
}

void
ocl_camera_add_rays (const OclCamera *camera, OclKeypoints *keypoints)
{
  OclRay *rays = ocl_keypoints_add_column (keypoints, OCL_COLUMN_RAY);
  g_autofree OclPoint *points = g_new (OclPoint, keypoints->count);

  for (guint i = 0; i < keypoints->count; i++)
    points[i] = (OclPoint){ keypoints->points[i].x, keypoints->points[i].y };
  ocl_camera_unproject (camera, points, keypoints->count);
  for (guint i = 0; i < keypoints->count; i++)
    rays[i] = (OclRay){ (float) points[i].x, (float) points[i].y };
}
