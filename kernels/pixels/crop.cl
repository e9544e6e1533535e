/* Converts regions of one frame into the slots of a batch of tensors, as convert.cl would each. */

#include "kernels/pixels/convert.h"

/* @out is the first slot. Each slot has @items_down items along the grid's second axis. */
kernel void
crop (IMAGE_ARGS (in), IMAGE_ARGS (out), Constants constants, PLANE_ARGS (list), long slot_size,
      int items_down, ulong opaque)
{
  const int index = get_global_id (1) / items_down, top = get_global_id (1) % items_down * ROWS;
  global const OclCropSlot *slot = (global const OclCropSlot *) PLANE_ROW (list, 0) + index;
  Image in = IMAGE (in), out = IMAGE (out);
  Axis axes[2][2][2];

  FOR_CHANNELS (p) {
    out.planes[p] += index * slot_size;
  }
  if (index >= list.width / (int) sizeof *slot) {
    const OutRun zeros[4] = { 0 };
    for (int y = top; y < min (top + ROWS, out.height); y++) {
      FOR_RUNS (x, out) {
        store_pixels (&out, x, y, zeros);
      }
    }
    return;
  }

  in.phase_x += slot->source.x;
  in.phase_y += slot->source.y;
  in.width = slot->source.z - slot->source.x;
  in.height = slot->source.w - slot->source.y;
  UNROLL
  for (int i = 0; i < 4; i++) {
    axes[0][i / 2][i % 2].start = slot->starts[i];
    axes[0][i / 2][i % 2].step = slot->steps[i];
  }
  constants.area_scales[0] = slot->area_scales[0];
  constants.area_scales[1] = slot->area_scales[1];
  resize_rows (&in, &out, top, axes, &constants, slot->content, opaque);
}
