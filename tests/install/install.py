"""The project installs to an empty prefix, and works there with its sources gone."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PHOTO = ROOT / "tests" / "data" / "camera.png"
SETUP = ("meson", "setup", "--buildtype=plain", "--libdir=lib", "-Dtests=disabled", "-Dwerror=true")


class Install(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.prefix = self.folder / "prefix"
        self.work = self.folder / "work"
        self.env = {name: value for name, value in os.environ.items()
                    if not name.startswith(("GIT_", "GST_PLUGIN_PATH"))}
        self.env["GST_REGISTRY"] = str(self.folder / "registry.bin")

        # A repository of its own, so that what is not committed yet is tested too.
        self.origin = self.work / "origin"
        generated = shutil.ignore_patterns(".git", ".mypy_cache", "build*", "demo-output")
        shutil.copytree(ROOT, self.origin, ignore=generated)
        for step in ("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "All"):
            self.call("git", "-C", self.origin, "-c", "user.name=Test", "-c", "user.email=", *step)

    def call(self, *command, text=""):
        result = subprocess.run(command, cwd=self.folder, env=self.env, input=text, text=True,
                                capture_output=True, timeout=600)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def add_to_path(self, name, folder):
        self.env[name] = os.pathsep.join(filter(None, [str(folder), self.env.get(name)]))

    def flags(self, *arguments):
        return self.call("pkg-config", *arguments, "gstreamer-cl-1.0").split()

    def check_installation(self, source):
        self.call(*SETUP, f"--prefix={self.prefix}", source / "build", source)
        self.call("meson", "install", "-C", source / "build")
        shutil.copytree(source / "docs" / "examples", self.folder / "examples")
        shutil.rmtree(self.work)

        self.add_to_path("GST_PLUGIN_PATH", self.prefix / "lib" / "gstreamer-1.0")
        self.add_to_path("PKG_CONFIG_PATH", self.prefix / "lib" / "pkgconfig")
        self.assertIn(str(self.prefix), self.call("gst-inspect-1.0", "opencl"))
        corners = self.run_main_job()
        self.assertGreater(len(corners), 10)

        self.add_to_path("LD_LIBRARY_PATH", self.prefix / "lib")
        self.assertRegex(self.run_example("keypoints", PHOTO), f"^{len(corners)} corners")
        self.assertRegex(self.run_example("own_kernel"), r"^([1-9]\d* bright pixels\n){5}0 bytes")

        headers = sorted((self.prefix / "include").rglob("*.h"))
        self.check_headers(headers)
        self.check_symbols(headers)

    def run_main_job(self):
        self.call("gst-launch-1.0", "uridecodebin", f"uri={PHOTO.as_uri()}",
                  *"! clharris ! clkeypointenc ! filesink location=corners.jsonl".split())
        return json.loads((self.folder / "corners.jsonl").read_text())["keypoints"]

    def run_example(self, name, *arguments):
        self.call("cc", "-Wall", "-Werror", f"examples/{name}.c", "-o", name,
                  *self.flags("--cflags", "--libs", "gstreamer-app-1.0"))
        return self.call(self.folder / name, *arguments)

    def check_headers(self, headers):
        self.assertIn("cl.h", [header.name for header in headers])
        flags = self.flags("--cflags")
        for header in headers:
            for compiler in ("cc", "-xc", "-std=c99"), ("c++", "-xc++", "-std=c++11"):
                self.call(*compiler, "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *flags, "-",
                          text=f"#include <gst/cl/{header.name}>\n")

    def check_symbols(self, headers):
        code = re.sub(r"(?s)/\*.*?\*/", "", "".join(header.read_text() for header in headers))
        declared = set(re.findall(r"\b(gst_cl_\w+) \(", code))
        self.assertEqual(self.list_symbols("libgstreamer-cl-1.0.so.0"), declared)
        self.assertEqual(self.list_symbols("gstreamer-1.0/libgstopencl.so"),
                         {"gst_plugin_opencl_get_desc", "gst_plugin_opencl_register"})

        # It links only if each of them has C's linkage.
        uses = "".join(f"auto use_{name} = {name};\n" for name in declared)
        self.call("c++", "-xc++", "-", "-o", "uses", *self.flags("--cflags", "--libs"),
                  text=f"#include <gst/cl/cl.h>\n{uses}int main () {{}}\n")

    def list_symbols(self, library):
        return set(self.call("nm", "--dynamic", "--defined-only", "--format=just-symbols",
                             self.prefix / "lib" / library).split())

    def test_from_tarball(self):
        build = self.origin / "build"
        self.call(*SETUP, build, self.origin)
        self.call("meson", "dist", "-C", build, "--no-tests", "--formats=gztar")
        [tarball] = (build / "meson-dist").glob("*.tar.gz")
        shutil.unpack_archive(tarball, self.work)
        self.check_installation(self.work / tarball.name.removesuffix(".tar.gz"))

    def test_from_clone(self):
        self.call("git", "clone", self.origin.as_uri(), self.work / "clone")
        self.check_installation(self.work / "clone")


unittest.main(verbosity=2)
