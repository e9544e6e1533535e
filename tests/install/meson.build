test('install', import('python').find_installation(), args: ['-B', files('install.py')],
  suite: 'install', timeout: test_timeout)
