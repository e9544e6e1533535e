kernel_tests = [
  'anchor',
  'buffer',
  'colormap',
  'combiner',
  'components',
  'convert',
  'copy',
  'crop',
  'debayer',
  'discovery',
  'disparity',
  'equalize',
  'fill',
  'flow',
  'harris',
  'hostcopy',
  'invert',
  'mask',
  'match',
  'orb',
  'overlay',
  'pyramid',
  'stereo',
  'subpixel',
  'tagsearch',
  'track',
  'tracker',
  'userkernel',
  'warp',
]

oclgrind = find_program('oclgrind', required: false)
# Oclgrind cannot run, or gets wrong, some intrinsics that its own compiler emits. One comes from
# inlining, and others from optimising the kernels that are named here.
unoptimised = ['equalize', 'pyramid', 'track', 'warp']

foreach name : kernel_tests
  program = executable(name, name + '.c', dependencies: support_dep)
  build_options = '-Drestrict= -DONLY_ATOMIC_SHARING'
  if name in unoptimised
    build_options += ' -Dalways_inline=unused -cl-opt-disable'
  endif

  # A CPU is slow to build a GPU's kernels, so all but the first few count as slow tests.
  test(name, program, suite: 'kernels', env: no_plugins_env, timeout: test_timeout)
  test(name + '-gpu-paths', program, suite: ['kernels', 'gpu-paths'],
    env: no_plugins_env + gpu_paths_env + {'GST_CL_TEST_QUICK': '1'}, timeout: test_timeout)
  test(name + '-all-gpu-paths', program, suite: ['gpu-paths', 'slow'],
    env: no_plugins_env + gpu_paths_env, timeout: test_timeout)

  foreach suffix, paths_env : {'': {}, '-gpu-paths': gpu_paths_env}
    env = no_plugins_env + paths_env

    # Oclgrind exits with 0 whatever it finds, so the fixture reads its log after each test.
    if oclgrind.found()
      test(name + suffix + '-oclgrind', oclgrind,
        args: ['--data-races', '--check-api', '--build-options', build_options, program],
        suite: ['oclgrind', 'slow'],
        env: env + {
          'GST_CL_DEVICE': 'Oclgrind',
          'GST_CL_TEST_QUICK': '1',
          'OCLGRIND_LOG': meson.current_build_dir() / name + suffix + '-oclgrind.log',
        },
        timeout: test_timeout)
    endif
  endforeach
endforeach
