support_sources = files(
  'fixture.c',
  'formats.c',
  'images.c',
  'scenes.c',
  'transfer.c',
)

support_deps = [opencl_dep, reference_dep, gst_check_dep]

support_lib = static_library('support', support_sources, dependencies: support_deps)
support_dep = declare_dependency(link_with: support_lib, dependencies: support_deps)
