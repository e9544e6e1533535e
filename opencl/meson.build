opencl_sources = files(
  'buffer.c',
  'color.c',
  'convert.c',
  'copy.c',
  'device.c',
  'discovery.c',
  'error.c',
  'fill.c',
  'harris.c',
  'image.c',
  'invert.c',
  'kernel.c',
  'mask.c',
  'pixels.c',
  'pyramid.c',
  'queue.c',
  'recycler.c',
  'selection.c',
  'spacing.c',
  'spans.c',
)

opencl_lib = static_library('opencl', opencl_sources, kernel_sources,
  include_directories: root_inc,
  dependencies: [glib_dep, cl_dep, m_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true)

opencl_dep = declare_dependency(link_with: opencl_lib, include_directories: root_inc,
  dependencies: [glib_dep, cl_dep, m_dep])
