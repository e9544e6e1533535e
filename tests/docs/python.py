"""The typelib gives Python what the manual says it does."""
import gi
import numpy as np

from scratch import ScratchTest, main

gi.require_version("Gst", "1.0")
gi.require_version("GstBase", "1.0")
gi.require_version("GstCl", "1.0")
from gi.repository import GLib, Gst, GstBase, GstCl  # noqa: E402

Gst.init(None)
CAPS = "video/x-raw,format=GRAY8,width=64,height=48,framerate=30/1"


def make_set(count):
    records = np.zeros((count, 10), "<f4")
    records[:, 0] = np.arange(count)
    keypoints = GstCl.KeypointSet.new(records.tobytes(), 64, 48)
    keypoints.add_column("score", (np.arange(count, dtype="<f8") / 2).tobytes())
    return keypoints


def read_scores(keypoints):
    return np.frombuffer(keypoints.get_column("score").get_data(), "<f8").tolist()


class Detector(GstBase.BaseTransform):
    def do_transform_ip(self, buffer):
        GstCl.buffer_set_keypoint_set(buffer, make_set(3))
        return Gst.FlowReturn.OK


for name, direction in ("sink", Gst.PadDirection.SINK), ("src", Gst.PadDirection.SRC):
    Detector.add_pad_template(
        Gst.PadTemplate.new(name, direction, Gst.PadPresence.ALWAYS, Gst.Caps.new_any()))
Detector.set_metadata("Detector", "Filter", "Attaches three points", "The gst-cl authors")


class Python(ScratchTest):
    def play(self, pipeline):
        self.addCleanup(pipeline.set_state, Gst.State.NULL)
        pipeline.set_state(Gst.State.PLAYING)

    def pull(self, pipeline):
        return pipeline.get_by_name("sink").emit("try-pull-sample", 60 * Gst.SECOND).get_buffer()

    def test_frames_from_our_pool_on_a_shared_context(self):
        context = GstCl.Context.new(None)
        pool = GstCl.buffer_pool_new(context)
        config = pool.get_config()
        Gst.BufferPool.config_set_params(config, Gst.Caps.from_string(CAPS), 64 * 48, 2, 0)
        self.assertTrue(pool.set_config(config) and pool.set_active(True))
        self.addCleanup(pool.set_active, False)

        pipeline = Gst.parse_launch(
            f"appsrc name=in caps={CAPS} format=time ! clinvert name=it ! appsink name=sink")
        pipeline.set_context(context.to_gst_context())
        self.play(pipeline)
        _, frame = pool.acquire_buffer(None)
        frame.fill(0, bytes([5]) * (64 * 48))
        GstCl.buffer_set_keypoint_set(frame, make_set(2))
        pipeline.get_by_name("in").emit("push-buffer", frame)

        out, element = self.pull(pipeline), pipeline.get_by_name("it")
        self.assertEqual(set(out.extract_dup(0, 64 * 48)), {250})
        self.assertEqual(read_scores(GstCl.buffer_get_keypoint_set(out)), [0, 0.5])
        self.assertIn(element.get_property("device-name"), GstCl.list_devices())
        self.assertIs(GstCl.Context.from_gst_context(element.get_context(GstCl.CONTEXT_TYPE)),
                      context)

    def test_a_python_element_attaches_keypoints(self):
        pipeline = Gst.parse_launch(f"videotestsrc num-buffers=1 ! capsfilter name=in caps={CAPS} "
                                    "clinvert name=it ! appsink name=sink")
        detector = Detector()
        pipeline.add(detector)
        pipeline.get_by_name("in").link(detector)
        detector.link(pipeline.get_by_name("it"))
        self.play(pipeline)

        out = self.pull(pipeline)
        keypoints = GstCl.buffer_get_keypoint_set(out)
        self.assertEqual((keypoints.get_count(), keypoints.list_columns()), (3, ["score"]))
        self.assertEqual(read_scores(keypoints), [0, 0.5, 1])

        with self.assertRaisesRegex(GLib.Error, "not writable"):
            GstCl.buffer_set_keypoint_set(out, keypoints)

    def test_selecting_keeps_columns_in_step(self):
        keypoints = make_set(5).select([4, 1])
        records = np.frombuffer(keypoints.get_records().get_data(), "<f4").reshape(-1, 10)
        self.assertEqual((records[:, 0].tolist(), read_scores(keypoints)), ([4, 1], [2, 0.5]))
        keypoints.remove_column("score")
        self.assertIsNone(keypoints.get_column("score"))

    def test_arrays_mean_what_numpy_says(self):
        pairs = np.arange(200, dtype=np.float32).reshape(100, 2) + 0.5
        for points in pairs, pairs.astype(">f8"), pairs[:, None], pairs.tolist():
            records = np.frombuffer(
                GstCl.KeypointSet.new(points, 640, 480).get_records().get_data(), "<f4")
            self.assertEqual(records.reshape(-1, 10)[:, :2].tolist(), pairs.tolist())

        keypoints = make_set(4)
        keypoints.add_column("score", np.linspace(0.25, 2, 8)[::2])
        keypoints.add_column("depth", np.array([1.5, 2, 3, 4]))
        self.assertEqual(keypoints.get_column("depth").get_data()[:4], np.float32(1.5).tobytes())
        for rows in np.array([False, True, False, True]), [False, True, False, True], [1, -1]:
            self.assertEqual(read_scores(keypoints.select(rows)), [0.75, 1.75])
        self.assertEqual(keypoints.select([]).get_count(), 0)

    def test_arrays_that_could_be_misread_raise(self):
        for call in (lambda: GstCl.KeypointSet.new(np.zeros((20, 3)), 64, 48),
                     lambda: GstCl.KeypointSet.new(np.zeros(5, "f4,f4"), 64, 48),
                     lambda: make_set(2).add_column("score", np.zeros(4)),
                     lambda: make_set(2).add_column("score", [None, None]),
                     lambda: make_set(2).add_column("descriptor", np.zeros((2, 32))),
                     lambda: make_set(2).select([True]),
                     lambda: make_set(2).select([0.5]),
                     lambda: make_set(2).select([-3])):
            self.assertRaises((TypeError, ValueError, IndexError), call)

    def test_wrong_data_raises(self):
        for message, call in {
            "41 bytes": lambda: GstCl.KeypointSet.new(bytes(41), 64, 48),
            "score has 7 bytes": lambda: make_set(2).add_column("score", bytes(7)),
            "32 bytes for each": lambda: make_set(2).add_column("descriptor", bytes(32)),
            "cannot name": lambda: make_set(2).add_column("a, b", bytes(2)),
            "no row 2": lambda: make_set(2).select([2]),
            "clharris": lambda: GstCl.buffer_get_keypoint_set(Gst.Buffer.new()),
            "clmotion": lambda: GstCl.buffer_get_motion(Gst.Buffer.new()),
            "clundistort": lambda: GstCl.buffer_get_camera(Gst.Buffer.new()),
            "clconvert": lambda: GstCl.buffer_get_transform(Gst.Buffer.new()),
        }.items():
            self.assertRaisesRegex(GLib.Error, message, call)


main()
