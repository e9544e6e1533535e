# These use libc alone, so that they share no code, and no mistake, with what they check.
reference_sources = files(
  'anchor.c',
  'colormap.c',
  'components.c',
  'convert.c',
  'copy.c',
  'debayer.c',
  'disparity.c',
  'equalize.c',
  'fill.c',
  'flow.c',
  'harris.c',
  'image.c',
  'invert.c',
  'mask.c',
  'match.c',
  'orb.c',
  'overlay.c',
  'power.c',
  'pyramid.c',
  'stereo.c',
  'subpixel.c',
  'tags.c',
  'tonemap.c',
  'track.c',
  'user.c',
  'warp.c',
  'window.c',
)

reference_lib = static_library('reference', reference_sources,
  include_directories: root_inc,
  dependencies: m_dep)

reference_dep = declare_dependency(link_with: reference_lib, include_directories: root_inc,
  dependencies: m_dep)
