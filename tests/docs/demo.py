"""The program behind scripts/demo, on awkward files. Argument: that program."""
import struct
import zlib

import numpy as np

from scratch import DATA, PROGRAMS, ScratchTest, main

BARS = "videotestsrc num-buffers=3 ! video/x-raw,width={},height={},format={}"
SOUND = "audiotestsrc num-buffers=4 ! audioconvert ! avenc_aac"


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def deep_png(pixels):
    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 16, 2, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    return (b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", header)
            + png_chunk(b"IDAT", zlib.compress(rows)) + png_chunk(b"IEND", b""))


class Demo(ScratchTest):
    def demo(self, *arguments, status=0):
        return self.run_program(PROGRAMS["demo"], "out", *arguments, status=status)

    def decode(self, name, video_format):
        self.launch(f"uridecodebin uri={(self.folder / name).as_uri()} ! videoconvert "
                    f"! video/x-raw,format={video_format} ! filesink location=decoded")
        return np.fromfile(self.folder / "decoded", np.uint8)

    def test_own_clip(self):
        self.assertRegex(self.demo((DATA / "coffee.webm").as_uri()),
                         r"(?s)Device: +\w.*120 frames, [\d.]+ frames a second")
        last = self.read_frames("out/coffee-keypoints.jsonl")[-1]
        self.assertEqual(max(point["age"] for point in last["keypoints"]), 119)
        self.assertEqual(self.decode("out/coffee-annotated.webm", "GRAY8").size, 120 * 480 * 320)

    def test_frames_of_the_same_time_are_all_written(self):
        # In ticks of about 1/15 s, these frames share their times in pairs.
        self.launch("videotestsrc num-buffers=12 pattern=ball ! video/x-raw,width=160,height=120,"
                    "framerate=30/1,format=I420 ! matroskamux timecodescale=66661111 "
                    "! filesink location=pairs.mkv")
        self.demo("pairs.mkv")
        self.assertEqual(self.decode("out/pairs-annotated.webm", "GRAY8").size,
                         len(self.read_frames("out/pairs-keypoints.jsonl")) * 160 * 120)

    def test_stabilize(self):
        self.launch(f"filesrc location={DATA / 'coffee.png'} ! decodebin ! videoconvertscale "
                    "! imagefreeze num-buffers=30 ! video/x-raw,width=240,height=160,"
                    "framerate=30/1 ! vp8enc ! webmmux ! filesink location=still.webm")
        self.demo("--shake", "still.webm")
        frames = self.decode("out/still-stabilized.webm", "GRAY8").reshape(-1, 160, 2, 240)
        shaken, steadied = np.abs(np.diff(frames.astype(int), axis=0)).mean(axis=(0, 1, 3))
        self.assertLess(steadied, shaken / 3)
        self.assertIn("needs a video", self.demo("--stabilize", DATA / "coffee.png", status=1))

    def test_find(self):
        self.launch(f"filesrc location={DATA / 'coffee.png'} ! decodebin ! videoconvert "
                    "! videocrop left=150 top=20 right=150 bottom=130 ! pngenc "
                    "! filesink location=cup.png")
        self.demo("--find", "cup.png", DATA / "coffee.png")
        [frame] = self.read_frames("out/coffee-keypoints.jsonl")
        np.testing.assert_allclose(frame["motion"]["matrix"][2:6:3], (150, 20), atol=1.5)
        drawn = self.decode("out/coffee-annotated.png", "RGB").reshape(400, 600, 3)
        self.assertEqual(drawn[145, 150].tolist(), [0, 255, 0])

        self.assertIn("in 0 frames", self.demo("--find", DATA / "camera.png", DATA / "coffee.png"))
        self.assertIsNone(self.read_frames("out/coffee-keypoints.jsonl")[0]["motion"])
        self.assertIn("picture first",
                      self.demo("--find", DATA / "coffee.webm", "cup.png", status=1))

    def test_find_a_large_photo_in_a_gray_one(self):
        self.launch(f"filesrc location={DATA / 'camera.png'} ! decodebin ! videoconvert "
                    "! videocrop left=128 top=40 right=128 bottom=216 ! videoscale "
                    "! video/x-raw,width=2048,height=2048 ! jpegenc ! filesink location=large.jpg")
        self.assertIn("in 1 frame", self.demo("--find", "large.jpg", DATA / "camera.png"))
        [frame] = self.read_frames("out/camera-keypoints.jsonl")
        middle = np.reshape(frame["motion"]["matrix"], (3, 3)) @ (1023.5, 1023.5, 1)
        np.testing.assert_allclose(middle[:2] / middle[2], (255.5, 167.5), atol=1.5)
        drawn = self.decode("out/camera-annotated.png", "RGB").reshape(512, 512, 3)
        self.assertIn([0, 255, 0], drawn[168, 122:134].tolist())

    def test_wide_pixels_stand_side_by_side(self):
        self.launch(BARS.format(120, 120, "I420") + ",pixel-aspect-ratio=4/3 ! x264enc ! mp4mux "
                    "! filesink location=wide.mp4")
        self.demo("--stabilize", "wide.mp4")
        self.assertEqual(self.decode("out/wide-stabilized.webm", "GRAY8").size, 3 * 2 * 160 * 120)

    def test_sideways_files_come_out_upright(self):
        bars = BARS.format(160, 120, "I420")
        self.launch(f"{bars} ! taginject tags=image-orientation=rotate-90 ! jpegenc snapshot=true "
                    "! jifmux ! filesink location=photo.jpg")
        self.launch(f"{bars} ! x264enc ! mp4mux ! filesink location=phone.mp4")
        movie = bytearray((self.folder / "phone.mp4").read_bytes())
        struct.pack_into(">5i", movie, movie.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)
        (self.folder / "phone.mp4").write_bytes(movie)

        for name in "photo.jpg", "phone.mp4":
            with self.subTest(name):
                self.demo(name)
                first = self.read_frames(f"out/{name[:-4]}-keypoints.jsonl")[0]
                self.assertEqual((first["width"], first["height"]), (120, 160))

    def test_videos(self):
        for stem, pipeline in {
            "it's a \"clip\" ! 100% #1": BARS.format(160, 120, "I420")
            + f" ! x264enc ! mux. {SOUND} ! mux. qtmux name=mux",
            "deep": BARS.format(160, 120, "I420_10LE") + " ! x264enc ! qtmux",
            "odd": BARS.format(161, 121, "Y444") + " ! x264enc ! qtmux",
            "prores": BARS.format(160, 120, "I422_10LE") + " ! avenc_prores ! qtmux",
        }.items():
            with self.subTest(stem):
                self.launch(pipeline + " ! filesink location=made")
                (self.folder / "made").rename(self.folder / f"{stem}.mov")
                self.demo(f"{stem}.mov")
                frames = self.read_frames(f"out/{stem}-keypoints.jsonl")
                self.assertEqual([bool(frame["keypoints"]) for frame in frames], [True] * 3)

    def test_deep_photo(self):
        pixels = np.zeros((41, 61, 3), np.uint16)
        pixels[10:30, 20:40] = np.array([200, 100, 50]) * 257
        (self.folder / "deep.png").write_bytes(deep_png(pixels))
        self.demo("deep.png")

        [frame] = self.read_frames("out/deep-keypoints.jsonl")
        self.assertEqual({(point["x"], point["y"]) for point in frame["keypoints"]},
                         {(20, 10), (39, 10), (20, 29), (39, 29)})
        drawn = self.decode("out/deep-annotated.png", "RGBA").reshape(41, 61, 4)
        self.assertEqual(drawn[20, 30].tolist(), [200, 100, 50, 255])
        self.assertEqual(drawn[10, 17].tolist(), [0, 255, 0, 255])

    def test_unfit_files(self):
        (self.folder / "empty.mp4").touch()
        (self.folder / "junk.mp4").write_bytes(bytes(range(7, 250)) * 20)
        self.launch(SOUND + " ! qtmux ! filesink location=sound.mov")
        for name, reason in {"missing.mp4": "No such file", "empty.mp4": "is empty", ".": "folder",
                             "junk.mp4": "cannot be read", "sound.mov": "has no video"}.items():
            self.assertIn(reason, self.demo(name, status=1))
        self.assertFalse((self.folder / "out").exists())


main()
