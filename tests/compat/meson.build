foreach recording : ['1.0.0', '1.1.0']
  # The release's headers with today's library, as a program that was built back then has them.
  released_dep = declare_dependency(link_with: gstcl_lib,
    include_directories: recording / 'include',
    dependencies: [gst_dep, gst_video_dep, gst_app_dep, cl_dep])

  programs = []
  foreach name : ['keypoints', 'own_kernel']
    programs += executable(name + '-' + recording, recording / 'examples' / name + '.c',
      dependencies: released_dep)
  endforeach

  if recording == '1.0.0'
    test('released-metas',
      executable('metas', 'metas.c', 'serialized.c', dependencies: [released_dep, gst_check_dep]),
      args: files(recording / 'outputs' / 'metas.txt'), suite: ['compat', 'metas'],
      env: no_plugins_env)
  else
    programs += executable('results-' + recording, 'results.c', 'serialized.c',
      dependencies: released_dep)
  endif

  test('compat-' + recording, import('python').find_installation(),
    args: ['-B', files('compat.py'), meson.current_source_dir() / recording,
      meson.project_build_root(), programs],
    suite: 'compat', env: python_env, depends: [gstcl_plugin, gstcl_typelib],
    timeout: test_timeout)
endforeach
