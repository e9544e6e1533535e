"""Observes what users can depend on, in whichever build of the plugin GStreamer finds."""
import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstCl", "1.0")
from gi.repository import GObject, Gst, GstCl  # noqa: E402

Gst.init(None)

DATA = Path(__file__).resolve().parents[1] / "data"
SONAME = "libgstreamer-cl-1.0.so.0"

# These decoders give the same pixels in every version.
GRAY = "filesrc location=camera.png ! pngdec"
RGB = "filesrc location=coffee.png ! pngdec"
CLIP = "filesrc location=coffee.webm ! matroskademux ! vp9dec ! identity eos-after=7"
TENSOR = "other/tensors,types=float32,layout=planar,channels=3,width=224,height=224"
LENS = "clundistort intrinsics=<400,400,240,160> distortion=<0,0,0,0> remap=false"
FEATURES = f"{RGB} ! {LENS} ! clorb max-features=20 ! clkeypointenc"
MOTION = f"{CLIP} ! {LENS} ! clharris max-corners=40 ! cltrack ! clmotion"
STEREO = (f"{GRAY} ! clconvert roi=<10,0,480,320> ! s.right {GRAY} ! clconvert roi=<0,0,480,320> "
          "! clharris max-corners=20 ! s.sink clstereo name=s ! clkeypointenc")

CORNERS = {
    "corners.jsonl": f"{GRAY} ! clharris ! clkeypointenc",
    "corners.csv": f"{CLIP} ! clharris max-corners=10 ! clkeypointenc ! text/csv",
    "no-corners.jsonl": f"{GRAY} ! clharris threshold=1e9 ! clkeypointenc",
    "levels.csv": f"{GRAY} ! clpyramid ! clharris levels=2 grid=<4,4> cell-corners=1 "
                  "roi=<20,20,400,400> ! clkeypointenc ! text/csv",
    "subpixel.csv": f"{GRAY} ! clharris method=min-eigen subpixel=true max-corners=30 "
                    "! clkeypointenc ! text/csv",
    "letterboxed.csv": f"{RGB} ! clharris max-corners=30 ! clconvert add-borders=true ! {TENSOR} "
                       "! clkeypointenc ! text/csv",
    "features.jsonl": FEATURES,
    "features.csv": f"{FEATURES} ! text/csv",
}
# Estimates may improve, so these are held to their form and only loosely to their numbers.
ESTIMATES = {
    "motion.jsonl": f"{MOTION} ! clkeypointenc",
    "motion.csv": f"{MOTION} ! clkeypointenc content=motion ! text/csv",
    "stereo.jsonl": STEREO,
    "stereo.csv": f"{STEREO} ! text/csv",
}
TRACKS = {
    "tracks.csv": f"{CLIP} ! clharris max-corners=30 ! cltrack ! clkeypointenc ! text/csv",
}
FRAMES = {
    "tensor": f"{RGB} ! clconvert scale=0.00392157 ! {TENSOR}",
    "colour": f"{CLIP} ! clconvert ! video/x-raw,format=RGB",
    "fill and invert": f"{GRAY} ! clupload ! clfill roi=<20,30,100,60> value=<77> ! clinvert "
                       "! cldownload",
    "pyramid": f"{GRAY} ! clpyramid name=p p.src_2",
    "split and merge": f"{RGB} ! clsplit name=s s.src_0 ! m.sink_2 s.src_1 ! m.sink_1 "
                       "s.src_2 ! m.sink_0 clmerge name=m",
    "mask": f"{GRAY} ! m.sink {GRAY} ! clfill roi=<0,0,200,300> ! m.mask clmask name=m value=<9>",
    "overlay": f"{GRAY} ! clharris ! clkeypointoverlay",
}
# The C examples are named without a suffix.
EXAMPLES = {
    "keypoints": ["coffee.webm"],
    "own_kernel": [],
    "to_numpy.py": ["coffee.png"],
    "camera_motion.py": ["coffee.webm"],
    "letterbox.py": ["camera.png"],
}


def run(*command):
    return subprocess.run(command, cwd=DATA, stdout=subprocess.PIPE, text=True, check=True,
                          timeout=300).stdout


def run_pipeline(description):
    with tempfile.NamedTemporaryFile() as output:
        run("gst-launch-1.0", "-q", *description.split(), "!", "filesink",
            f"location={output.name}")
        return output.read()


def hash_frames(description):
    return hashlib.sha256(run_pipeline(description)).hexdigest()


def run_example(path):
    interpreter = [sys.executable, "-B"] if path.suffix == ".py" else []
    return run(*interpreter, path, *EXAMPLES[path.name.partition("-")[0]])


def list_symbols(library):
    return run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()


def list_python_names():
    """The typelib's functions, constants and types, and the members of those types."""
    names = []
    for name in dir(GstCl):
        if name.startswith("_"):
            continue
        names.append(name)
        if isinstance(item := getattr(GstCl, name), type):
            names += {f"{name}.{member}" for base in item.__mro__ if "GstCl" in base.__module__
                      for member in vars(base) if not member.startswith("_")}
    return sorted(names)


def describe_property(element, spec):
    flags = {"readable": GObject.ParamFlags.READABLE, "writable": GObject.ParamFlags.WRITABLE,
             "mutable-playing": Gst.PARAM_MUTABLE_PLAYING}
    description = {"type": spec.value_type.name,
                   "flags": [name for name, flag in flags.items() if spec.flags & flag]}
    if spec.flags & GObject.ParamFlags.WRITABLE:
        if spec.value_type.name == "GstValueArray":
            items = Gst.util_get_object_array(element, spec.name)[1]
            description["default"] = [items.get_nth(i) for i in range(items.n_values)]
        else:
            description["default"] = element.get_property(spec.name)
    if hasattr(spec, "minimum"):
        description["range"] = f"{spec.minimum} {spec.maximum}"
    if spec.value_type.is_a(GObject.TYPE_ENUM):
        description["values"] = {value.value_nick: number
                                 for number, value in spec.enum_class.__enum_values__.items()}
    return description


def describe_element(factory):
    element = factory.create()
    base = element.__gtype__
    while base.name.startswith("GstCl"):
        base = base.parent
    return {
        "base": base.name,
        "klass": factory.get_metadata("klass").split("/"),
        "rank": factory.get_rank(),
        "pads": {pad.name_template: {"direction": pad.direction.value_nick,
                                     "presence": pad.presence.value_nick,
                                     "caps": pad.get_caps().to_string().split("; ")}
                 for pad in factory.get_static_pad_templates()},
        "properties": {spec.name: describe_property(element, spec)
                       for spec in element.list_properties()
                       if spec.owner_type.name.startswith("GstCl")},
    }


def describe_elements():
    return {factory.get_name(): describe_element(factory)
            for factory in Gst.Registry.get().get_feature_list_by_plugin("opencl")}
