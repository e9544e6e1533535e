"""A source tarball installs to an empty prefix, and works there with its sources gone."""
import os
import re
import shutil
import unittest

from installed import ROOT, InstalledTest

SETUP = ("meson", "setup", "--buildtype=plain", "--libdir=lib", "-Dtests=disabled", "-Dwerror=true",
         "-Dintrospection=enabled")

# What an application needs for a prefix that the system does not search.
VARIABLES = {
    "GST_PLUGIN_PATH": "lib/gstreamer-1.0",
    "PKG_CONFIG_PATH": "lib/pkgconfig",
    "LD_LIBRARY_PATH": "lib",
    "GI_TYPELIB_PATH": "lib/girepository-1.0",
}


class Install(InstalledTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.folder / "prefix"
        self.work = self.folder / "work"
        self.env = {name: value for name, value in os.environ.items()
                    if not name.startswith(("GIT_", "GST_PLUGIN_PATH", "GI_TYPELIB_PATH"))}
        self.env["GST_REGISTRY"] = str(self.folder / "registry.bin")

    def unpack_tarball(self):
        # A repository of its own, so that what is not committed yet is tested too.
        origin, build = self.work / "origin", self.work / "origin" / "build"
        shutil.copytree(ROOT, origin, ignore=shutil.ignore_patterns(
            ".git", ".mypy_cache", "build", "build-*", "demo-output"))
        for step in ("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "All"):
            self.call("git", "-C", origin, "-c", "user.name=Test", "-c", "user.email=", *step)

        self.call(*SETUP, build, origin)
        self.call("meson", "dist", "-C", build, "--no-tests", "--formats=gztar")
        [tarball] = (build / "meson-dist").glob("*.tar.gz")
        shutil.unpack_archive(tarball, self.work)
        return self.work / tarball.name.removesuffix(".tar.gz")

    def set_variable(self, name):
        folders = [str(self.prefix / VARIABLES[name]), self.env.get(name)]
        self.env[name] = os.pathsep.join(filter(None, folders))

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

    def test_installation(self):
        source = self.unpack_tarball()
        self.call(*SETUP, f"--prefix={self.prefix}", source / "build", source)
        self.call("meson", "install", "-C", source / "build")
        shutil.copytree(source / "docs" / "examples", self.folder / "examples")
        shutil.rmtree(self.work)

        # A pipeline needs only this one.
        self.set_variable("GST_PLUGIN_PATH")
        self.assertIn(str(self.prefix), self.call("gst-inspect-1.0", "opencl"))
        self.check_main_job()

        for name in "PKG_CONFIG_PATH", "LD_LIBRARY_PATH", "GI_TYPELIB_PATH":
            self.set_variable(name)
        [overrides] = self.prefix.rglob("gi/overrides")
        self.env["PYTHONPATH"] = str(overrides.parents[1])
        self.check_typelib()
        self.check_examples(self.folder / "examples")

        headers = sorted((self.prefix / "include").rglob("*.h"))
        self.check_headers(headers)
        self.check_symbols(headers)

    def test_the_manual_gives_every_variable(self):
        pages = [page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]]
        self.assertTrue(any(all(name in page for name in VARIABLES) for page in pages))


unittest.main(verbosity=2)
