peer_tests = [
  'convert',
  'example',
  'harris',
  'orb',
  'track',
]

python = import('python').find_installation()

foreach name : peer_tests
  test(name, python, args: ['-B', files(name + '.py')], suite: 'peers', env: plugin_env,
    depends: gstcl_plugin, timeout: test_timeout)
endforeach
