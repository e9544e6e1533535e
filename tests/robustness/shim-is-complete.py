"""The shim defines every OpenCL function that the library calls, so none escapes the tests.

usage: shim-is-complete.py LIBRARY PROGRAM-WITH-THE-SHIM
"""
import re
import subprocess
import sys


def list_opencl_functions(path, which):
    symbols = subprocess.check_output(["nm", "--dynamic", which, path], text=True)
    return set(re.findall(r" (cl[A-Z]\w+)", symbols))


called = list_opencl_functions(sys.argv[1], "--undefined-only")
missing = called - list_opencl_functions(sys.argv[2], "--defined-only")
assert "clEnqueueNDRangeKernel" in called
assert not missing, f"Add these to tests/robustness/shim.c: {', '.join(sorted(missing))}"
