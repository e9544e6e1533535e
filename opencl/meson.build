opencl_sources = files(
  'buffer.c',
  'device.c',
  'discovery.c',
  'error.c',
  'image.c',
  'kernel.c',
  'queue.c',
  'recycler.c',
  'spans.c',
)

opencl_lib = static_library('opencl', opencl_sources, kernel_sources,
  include_directories: root_inc,
  dependencies: [glib_dep, cl_dep, m_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true)

opencl_dep = declare_dependency(link_with: opencl_lib, include_directories: root_inc,
  dependencies: [glib_dep, cl_dep, m_dep])
