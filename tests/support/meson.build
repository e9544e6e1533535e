support_sources = files(
  'calibrations.c',
  'conversions.c',
  'corner.c',
  'expected.c',
  'fixture.c',
  'formats.c',
  'frames.c',
  'images.c',
  'metas.c',
  'orbfeatures.c',
  'pipeline.c',
  'scenario-table.c',
  'scenarios.c',
  'scenes.c',
  'tagscenes.c',
  'transfer.c',
  'warping.c',
)

gst_app_dep = dependency('gstreamer-app-1.0', version: gst_version)
support_deps = [opencl_dep, reference_dep, gst_check_dep, gst_app_dep, gst_video_dep]

support_lib = static_library('support', support_sources, dependencies: support_deps)
support_dep = declare_dependency(link_with: support_lib, dependencies: support_deps)
