demo = executable('demo', 'demo.c',
  dependencies: [gst_dep, dependency('gstreamer-pbutils-1.0', version: gst_version)])
