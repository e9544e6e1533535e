# What scripts/test-sanitizers preloads.
if get_option('b_sanitize') == 'thread'
  shared_module('glib-locks', 'glib-locks.c', dependencies: [gst_dep, dependency('dl')],
    override_options: ['b_sanitize=none'])
elif get_option('b_sanitize').contains('address')
  shared_module('startup-leaks', 'startup-leaks.c', dependencies: dependency('dl'),
    link_args: '-Wl,-z,initfirst', override_options: ['b_sanitize=none'])
endif
