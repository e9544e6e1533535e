demo = executable('demo', 'demo.c', 'demo-input.c', 'demo-play.c',
  include_directories: root_inc,
  dependencies: [gst_dep, m_dep, dependency('gstreamer-pbutils-1.0', version: gst_version)])
