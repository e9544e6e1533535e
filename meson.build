project('gst-cl', 'c',
  version: '1.2.0',
  license: 'MIT AND BSD-3-Clause',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')

# Results are compared bit for bit, so the host must not fuse a multiplication with an addition.
add_project_arguments('-ffp-contract=off', '-Wno-unused-parameter', '-Wshadow',
  '-Wmissing-prototypes', '-DCL_TARGET_OPENCL_VERSION=120', language: 'c')

gst_version = '>= 1.22'
m_dep = cc.find_library('m')
glib_dep = dependency('glib-2.0', version: '>= 2.68')
cl_dep = dependency('OpenCL')
yaml_dep = dependency('yaml-0.1')
gst_dep = dependency('gstreamer-1.0', version: gst_version)
gst_base_dep = dependency('gstreamer-base-1.0', version: gst_version)
gst_video_dep = dependency('gstreamer-video-1.0', version: gst_version)
gst_analytics_dep = dependency('gstreamer-analytics-1.0', required: get_option('analytics'))
if gst_analytics_dep.found()
  add_project_arguments('-DHAVE_ANALYTICS', '-DGST_USE_UNSTABLE_API', language: 'c')
endif

root_inc = include_directories('.')

install_data('LICENSE', 'NOTICE', install_dir: get_option('datadir') / 'doc' / meson.project_name())

subdir('kernels')
subdir('opencl')
subdir('gst')

gst_check_dep = dependency('gstreamer-check-1.0', version: gst_version,
  required: get_option('tests'))
if gst_check_dep.found()
  subdir('reference')
  subdir('tests')
endif
