recording = '1.0.0'

# The release's headers with today's library, as a program that was built back then has them.
released_dep = declare_dependency(link_with: gstcl_lib,
  include_directories: recording / 'include',
  dependencies: [gst_dep, gst_video_dep, gst_app_dep, cl_dep])

released_examples = []
foreach name : ['keypoints', 'own_kernel']
  released_examples += executable(name, recording / 'examples' / name + '.c',
    dependencies: released_dep)
endforeach

test('compat', import('python').find_installation(),
  args: ['-B', files('compat.py'), meson.current_source_dir() / recording,
    meson.project_build_root(), released_examples],
  suite: 'compat', env: plugin_env, depends: gstcl_plugin, timeout: test_timeout)

test('released-metas', executable('metas', 'metas.c', dependencies: [released_dep, gst_check_dep]),
  args: files(recording / 'outputs' / 'metas.txt'), suite: ['compat', 'metas'],
  env: no_plugins_env)
