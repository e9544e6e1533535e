gstcl_sources = files(
  'base/gstclaggregator.c',
  'base/gstclaggregatorbacklog.c',
  'base/gstclaggregatorlinks.c',
  'base/gstclaggregatorpad.c',
  'base/gstclaggregatorpairing.c',
  'base/gstclaggregatorseek.c',
  'base/gstclallocation.c',
  'base/gstclcaps.c',
  'base/gstclcapswatch.c',
  'base/gstcldetector.c',
  'base/gstclelement.c',
  'base/gstclfilter.c',
  'base/gstclforeignmetas.c',
  'base/gstclmetas.c',
  'base/gstclpads.c',
  'base/gstclproperties.c',
  'base/gstclrangecheck.c',
  'base/gstclsettings.c',
  'base/gstclsharing.c',
  'base/gstclsplitter.c',
  'base/gstclsplittercaps.c',
  'base/gstcltracking.c',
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
  'cl/gstclkeypointset.c',
  'cl/gstcllog.c',
  'cl/gstclmaskmeta.c',
  'cl/gstclmemory.c',
  'cl/gstclmetatransform.c',
  'cl/gstclmotionmeta.c',
  'cl/gstclposemeta.c',
  'cl/gstclpyramidmeta.c',
  'cl/gstclstaging.c',
  'cl/gstcltagmeta.c',
  'cl/gstcltensor.c',
  'cl/gstcltransformmeta.c',
  'cl/gstcluploadmeta.c',
  'cl/gstclwarpmeta.c',
  'cl/gstclwriteguard.c',
  'elements/corners/gstclharris.c',
  'elements/dense/gstclcolormap.c',
  'elements/dense/gstcldisparity.c',
  'elements/gstclelements.c',
  'elements/matching/gstclmatch.c',
  'elements/matching/gstclorb.c',
  'elements/matching/gstclstereo.c',
  'elements/matching/gstclstereopair.c',
  'elements/odometry/gstclodometry.c',
  'elements/output/gstclkeypointenc.c',
  'elements/output/gstclkeypointoverlay.c',
  'elements/output/gstclkeypointtext.c',
  'elements/output/gstclmotiontext.c',
  'elements/output/gstclnumbertext.c',
  'elements/output/gstclposetext.c',
  'elements/output/gstcltextwriter.c',
  'elements/pixels/gstclconvert.c',
  'elements/pixels/gstclconvertcaps.c',
  'elements/pixels/gstclconvertplan.c',
  'elements/pixels/gstclequalize.c',
  'elements/pixels/gstclfill.c',
  'elements/pixels/gstclinvert.c',
  'elements/pixels/gstclkernel.c',
  'elements/pixels/gstclkernelparameters.c',
  'elements/pixels/gstclmask.c',
  'elements/pixels/gstclmerge.c',
  'elements/pixels/gstclmergecaps.c',
  'elements/pixels/gstclorientation.c',
  'elements/pixels/gstclsplit.c',
  'elements/stabilize/gstclsceneanalysis.c',
  'elements/stabilize/gstclstabilize.c',
  'elements/tags/gstcltag.c',
  'elements/tags/gstcltagtext.c',
  'elements/tracking/gstclmotion.c',
  'elements/tracking/gstclpyramid.c',
  'elements/tracking/gstcltrack.c',
  'elements/tracking/gstcltrackrequests.c',
  'elements/transfer/gstcldownload.c',
  'elements/transfer/gstclupload.c',
  'elements/warp/gstclundistort.c',
  'elements/warp/gstclwarp.c',
)

gstcl_headers = files(
  'cl/cl-prelude.h',
  'cl/cl.h',
  'cl/gstclbuffer.h',
  'cl/gstclbufferpool.h',
  'cl/gstclcamerameta.h',
  'cl/gstclcontext.h',
  'cl/gstclerror.h',
  'cl/gstclkeypointmeta.h',
  'cl/gstclkeypointset.h',
  'cl/gstclmotionmeta.h',
  'cl/gstclposemeta.h',
  'cl/gstclpyramidmeta.h',
  'cl/gstcltagmeta.h',
  'cl/gstcltransformmeta.h',
  'cl/gstclversion.h',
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

# GStreamer's registry notices a change of the elements only if the plugin's own file changes.
library_stamp = custom_target(input: gstcl_lib, output: 'library.stamp',
  command: ['touch', '@OUTPUT@'])

gstcl_plugin = shared_library('gstopencl', 'plugin.c',
  c_args: ['-DPACKAGE="gst-cl"', '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: gstcl_dep,
  link_depends: library_stamp,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  install_rpath: '$ORIGIN/..')

# The scanner runs a program that is linked to the library, which a sanitizer's build cannot do.
gir_scanner = find_program('g-ir-scanner',
  required: get_option('introspection').require(get_option('b_sanitize') == 'none'))
gstcl_typelib = []
if gir_scanner.found()
  gstcl_typelib = import('gnome').generate_gir(gstcl_lib,
    sources: gstcl_headers,
    namespace: 'GstCl',
    nsversion: '1.0',
    identifier_prefix: 'GstCl',
    symbol_prefix: 'gst_cl',
    header: 'gst/cl/cl.h',
    export_packages: 'gstreamer-cl-1.0',
    includes: ['Gst-1.0', 'GstVideo-1.0'],
    dependencies: gstcl_dep,
    # The scanner cannot parse the intrinsics that OpenCL's header includes where it finds SSE.
    extra_args: ['--quiet', '-U__MMX__', '-U__SSE__', '-U__SSE2__'],
    install: true)[1]
  subdir('gi/overrides')
  meson.add_devenv(
    {'GI_TYPELIB_PATH': meson.current_build_dir(), 'PYTHONPATH': meson.current_build_dir()},
    method: 'prepend')
endif

plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')

subdir('tools')
