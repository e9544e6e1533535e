gstcl_sources = files(
  'base/gstclaggregator.c',
  'base/gstclcaps.c',
  'base/gstclelement.c',
  'base/gstclfilter.c',
  'base/gstclforeignmetas.c',
  'base/gstclmetas.c',
  'base/gstclpads.c',
  'base/gstclproperties.c',
  'base/gstclsettings.c',
  'base/gstclsharing.c',
  'base/gstclsplitter.c',
  'base/gstclsplittercaps.c',
  'base/gstclwarping.c',
  'cl/gstclbuffer.c',
  'cl/gstclbufferpool.c',
  'cl/gstclcamerameta.c',
  'cl/gstclcontext.c',
  'cl/gstclcustommeta.c',
  'cl/gstclerror.c',
  'cl/gstclframe.c',
  'cl/gstclframeinfo.c',
  'cl/gstclkeypointmeta.c',
  'cl/gstcllog.c',
  'cl/gstclmaskmeta.c',
  'cl/gstclmemory.c',
  'cl/gstclmetatransform.c',
  'cl/gstclmotionmeta.c',
  'cl/gstclpyramidmeta.c',
  'cl/gstcltensor.c',
  'cl/gstcltransformmeta.c',
  'cl/gstcluploadmeta.c',
  'cl/gstclwriteguard.c',
  'elements/gstclconvert.c',
  'elements/gstclconvertcaps.c',
  'elements/gstcldownload.c',
  'elements/gstclelements.c',
  'elements/gstclfill.c',
  'elements/gstclharris.c',
  'elements/gstclinvert.c',
  'elements/gstclkeypointenc.c',
  'elements/gstclkeypointoverlay.c',
  'elements/gstclkeypointtext.c',
  'elements/gstclmask.c',
  'elements/gstclmerge.c',
  'elements/gstclmergecaps.c',
  'elements/gstclnumbertext.c',
  'elements/gstclpyramid.c',
  'elements/gstclsplit.c',
  'elements/gstcltrack.c',
  'elements/gstclupload.c',
)

gstcl_headers = files(
  'cl/cl-prelude.h',
  'cl/cl.h',
  'cl/gstclbuffer.h',
  'cl/gstclbufferpool.h',
  'cl/gstclcontext.h',
  'cl/gstclkeypointmeta.h',
  'cl/gstclpyramidmeta.h',
)
install_headers(gstcl_headers, subdir: 'gstreamer-1.0/gst/cl')

gstcl_lib = shared_library('gstreamer-cl-1.0', gstcl_sources,
  dependencies: [opencl_dep, gst_dep, gst_base_dep, gst_video_dep],
  gnu_symbol_visibility: 'hidden',
  version: '0.0.0',
  install: true)

gstcl_dep = declare_dependency(link_with: gstcl_lib, include_directories: root_inc,
  dependencies: [gst_dep, gst_video_dep, cl_dep])
meson.override_dependency('gstreamer-cl-1.0', gstcl_dep)

import('pkgconfig').generate(gstcl_lib,
  name: 'gstreamer-cl-1.0',
  description: 'OpenCL memory, contexts and keypoints for GStreamer',
  requires: [gst_dep, gst_video_dep, cl_dep],
  subdirs: 'gstreamer-1.0')

gstcl_plugin = shared_library('gstopencl', 'plugin.c',
  c_args: ['-DPACKAGE="gst-cl"', '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: gstcl_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..')

plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
