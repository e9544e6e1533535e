"""The installed Debian packages work with no variable but PATH. scripts/test-packages runs it."""
import unittest
from pathlib import Path

from installed import InstalledTest


class Packages(InstalledTest):
    def test_main_job(self):
        self.assertRegex(self.call("gst-inspect-1.0", "opencl"), r"Filename +(/usr)?/lib/")
        self.check_main_job()

    def test_typelib(self):
        self.check_typelib()

    def test_examples(self):
        self.check_examples(Path("/usr/share/doc/libgstreamer-cl-1.0-dev/examples"))


unittest.main(verbosity=2)
