#include "opencl/geometry/tags/tag.h"

OclPoint
ocl_tag_get_centre (const OclTag *tag)
{
  const OclPoint *p = tag->corners;
  return (OclPoint){ (p[0].x + p[1].x + p[2].x + p[3].x) / 4,
                     (p[0].y + p[1].y + p[2].y + p[3].y) / 4 };
}

gboolean
ocl_tag_map (OclTag *tag, const OclMapping *mapping)
{
  for (int i = 0; i < 4; i++)
    tag->corners[i] = ocl_mapping_apply (mapping, tag->corners[i]);
  /* Only rectifying turns the camera's axes. The camera's matrix takes up any other mapping. */
  tag->pose = ocl_rigid_multiply ((OclRigid){ mapping->rotation, { 0, 0, 0 } }, tag->pose);

  OclPoint centre = ocl_tag_get_centre (tag);
  if (!isfinite (centre.x) || !isfinite (centre.y))
    return FALSE;
  return mapping->window.width == 0 || ocl_rect_contains (mapping->window, centre.x, centre.y);
}
