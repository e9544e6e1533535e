python = import('python').find_installation()
example_deps = [gstcl_dep, dependency('gstreamer-app-1.0', version: gst_version)]

docs_tests = {
  'examples': [
    executable('keypoints', '../../docs/examples/keypoints.c', dependencies: example_deps),
    executable('own_kernel', '../../docs/examples/own_kernel.c', dependencies: example_deps),
  ],
  'manual': [gstcl_command],
  'python': [],
}

foreach name, programs : docs_tests
  test(name, python, args: ['-B', files(name + '.py'), programs], suite: 'docs', env: python_env,
    depends: [gstcl_plugin, gstcl_typelib], timeout: test_timeout)
endforeach
