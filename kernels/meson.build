kernel_files = files(
  'convert.cl',
  'copy.cl',
  'fill.cl',
  'harris.cl',
  'invert.cl',
  'mask.cl',
  'overlay.cl',
  'pyramid.cl',
  'pyramid_rows.cl',
  'pyramid_tiles.cl',
  'subpixel.cl',
  'thinning.cl',
  'track.cl',
  'warp.cl',
)

kernel_headers = files(
  'blocks.h',
  'candidates.h',
  'common.h',
  'image.h',
  'layout.h',
  'pixels.h',
  'resize.h',
  'runs.h',
  'shared.h',
  'values.h',
  'warp_layers.h',
  'warp_positions.h',
  'warp_types.h',
  'window.h',
)

kernel_sources = custom_target('kernel-sources',
  input: kernel_files,
  depend_files: kernel_headers,
  output: ['sources.c', 'sources.h'],
  command: [import('python').find_installation(), files('embed.py'), '@OUTPUT@', '@INPUT@'])
