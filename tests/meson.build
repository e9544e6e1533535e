# For the tests of opencl/, which need no plugin and so no scan for plugins.
no_plugins_env = {
  'GST_REGISTRY_DISABLE': 'yes',
}

# For the tests of the plugin, which keep out of the user's registry.
plugin_env = {
  'GST_PLUGIN_PATH': plugin_dir,
  'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
  'GST_CL_TEST_DATA': meson.current_source_dir() / 'data',
}

# For Python programs that use the typelib.
python_env = plugin_env + {
  'GI_TYPELIB_PATH': plugin_dir,
  'LD_LIBRARY_PATH': plugin_dir,
  'PYTHONPATH': plugin_dir,
}

# The paths of a discrete GPU, on any device.
gpu_paths_env = {
  'GST_CL_DEBUG': 'staging,gpu-shapes',
}

# Only its transfers, which needs no new kernels.
staging_env = {
  'GST_CL_DEBUG': 'staging',
}

# A cold kernel cache on a slow machine is what takes the time.
test_timeout = 900

subdir('support')
subdir('sanitizers')

# Tests start in this order. The long ones come first, so that no core waits at the end.
subdir('install')
subdir('kernels')
subdir('elements')
subdir('robustness')
subdir('command')
subdir('docs')
subdir('peers')
subdir('pipelines')
subdir('compat')
subdir('bench')
subdir('conformance')
subdir('library')
subdir('geometry')
