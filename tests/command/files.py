"""Names, folders, bad input and interruptions. The user's files are never harmed."""
import functools
import http.server
import os
import pty
import resource
import shutil
import signal
import struct
import subprocess
import threading
import time
import zlib
from pathlib import Path

import numpy as np

from support import COMMAND, H264, HEIGHT, PATTERN, ROOT, TIMEOUT, TONE, WIDTH, CommandTest, main

FRAME = (HEIGHT, WIDTH, 3)


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_png(name, pixels):
    """Takes RGB of one or two bytes."""
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8 * pixels.itemsize, 2, 0, 0, 0)
    rows = b"".join(b"\0" + row.tobytes() for row in pixels)
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", header)
                           + png_chunk(b"IDAT", zlib.compress(rows)) + png_chunk(b"IEND", b""))


def write_grays(*names):
    for i, name in enumerate(names):
        write_png(name, np.full(FRAME, 40 * (i + 1), np.uint8))


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


class Names(CommandTest):
    def test_odd_names(self):
        self.ffmpeg(f"{PATTERN} {H264} in.mp4")
        for stem in ("-it's a \"clip\" ! 100%done #1?", "a:b\\\n%41",
                     os.fsdecode(b"caf\xe9 \xc3\xa9")):
            with self.subTest(ascii(stem)):
                shutil.copy("in.mp4", f"{stem}.mp4")
                self.copy("--", f"{stem}.mp4", f"{stem}.MKV")
                os.rename(f"{stem}.MKV", "out.mkv")
                self.assertEqual(len(self.decode("out.mkv", FRAME)), 10)
        write_grays("100%done #1.png")
        self.copy("100%done #1.png", "50%d%s.png")
        self.assertTrue(Path("50%d%s.png").exists())

    def test_uris(self):
        self.ffmpeg(f"{PATTERN} {H264} in.mkv")
        handler = functools.partial(QuietHandler, directory=os.getcwd())
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever).start()
            self.addCleanup(server.shutdown)
            address = f"http://127.0.0.1:{server.server_port}"
            direct = {**os.environ, "http_proxy": "", "no_proxy": "127.0.0.1"}
            self.copy(f"{address}/in.mkv", "a.mp4", env=direct)
            self.copy(f"{address}/none.mkv", "b.mp4", env=direct, status=1, says="404")
        self.copy(Path("in.mkv").resolve().as_uri(), "b.mp4")
        for name in "a.mp4", "b.mp4":
            self.assertEqual(len(self.decode(name, FRAME)), 10)

    def test_nothing_is_replaced_unasked(self):
        write_grays("in.png")
        for name, old in ("out.mp4",) * 2, ("out.png",) * 2, ("%02d.png", "07.png"):
            Path(old).write_text("mine")
            self.copy("in.png", name, status=1, says="exists. Add --force")
            self.assertEqual(Path(old).read_text(), "mine")
        self.copy("--force", "in.png", "%02d.png", says="from number 1 on are older")
        self.copy("--force", "in.png", "out.mp4")
        self.assertEqual(len(self.decode("out.mp4", FRAME)), 1)
        Path("folder.mp4").mkdir()
        self.copy("--force", "in.png", "folder.mp4", status=1, says="not an ordinary file")
        self.copy("in.png", "none/out.mp4", status=1, says="none/out.mp4: No such file")

    def test_standard_output_goes_on_where_it_was(self):
        write_grays("in.png")
        with open("log", "w") as log:
            print("mine", file=log, flush=True)
            self.gst_cl("track", "in.png", "-", stdout=log)
        self.assertRegex(Path("log").read_text(), r'^mine\n{"frame":0,')

    def test_an_input_is_never_replaced(self):
        self.ffmpeg(f"{PATTERN} {H264} in.mp4")
        write_grays("in/0.png", "in/1.png")
        os.symlink("in.mp4", "soft.mp4")
        os.link("in.mp4", "hard.mp4")
        os.link("camera.json", "camera.mkv")
        before = {path: path.read_bytes() for path in Path().rglob("*.*")}
        for name, result in [("in.mp4", "./in.mp4"), ("soft.mp4", "in.mp4"), ("in.mp4", "hard.mp4"),
                             (Path("in.mp4").resolve().as_uri(), "in.mp4"), ("in", "in/%d.png"),
                             ("in.mp4", "camera.mkv")]:
            self.copy("--force", name, result, status=1, says="is an input")
        self.assertEqual({path: path.read_bytes() for path in Path().rglob("*.*")}, before)


class Folders(CommandTest):
    def test_natural_order_and_mixed_types(self):
        write_grays("in/a2.png", "in/A09.png", "in/a10.png", "in/a100.png", "in/b1.png")
        self.ffmpeg("-i in/A09.png in/A09.JPG")
        self.ffmpeg("-i in/a10.png -pix_fmt gray in/a10.pgm")
        self.ffmpeg("-i in/a100.png in/a100.bmp")
        for name in "A09", "a10", "a100":
            os.remove(f"in/{name}.png")
        for name in "in/._a2.png", "in/notes.txt":
            Path(name).write_text("not a picture")

        self.copy("--fps", "10", "in", "out.mp4")
        np.testing.assert_allclose(self.decode("out.mp4", (HEIGHT * WIDTH * 3,)).mean(axis=1),
                                   [40, 80, 120, 160, 200], atol=2)
        self.assertEqual(self.probe("out.mp4")["streams"][0]["avg_frame_rate"], "10/1")
        self.copy("in", "new/out.png")
        self.assertEqual(sorted(os.listdir("new")), [f"out-00000{i}.png" for i in range(5)])
        self.assertTrue((self.decode("new/out-000004.png", FRAME) == 200).all())

    def test_capture_times(self):
        write_grays("euroc/1403636579763555584.png", "euroc/1403636579813555456.png")
        write_grays("tum/1305031102.175304.png", "tum/1305031102.211214.png")
        write_grays("python/1700000000.0312501.png", "python/1700000000.5.png")
        Path("times.txt").write_bytes(b"\xef\xbb\xbf# seconds\r\n0.000000e+00\r\n1.036e-01\r\n\r\n")
        for arguments, expected in [
            (["euroc"], [1403636579763555584, 1403636579813555456]),
            (["tum"], [1305031102175304000, 1305031102211214000]),
            (["python"], [1700000000031250000, 1700000000500000000]),
            (["--times", "times.txt", "tum"], [0, 103600000]),
        ]:
            frames = self.read_lines("track", *arguments)
            self.assertEqual([frame["capture_time"] for frame in frames], expected)

        for text, says in ("1\n", "2 pictures, but times.txt has 1"), ("2\n1\n", "Line 2"):
            Path("times.txt").write_text(text)
            self.gst_cl("track", "--times", "times.txt", "tum", "-", status=1, says=says)
        write_grays("tum/preview.png")
        self.gst_cl("track", "tum", "-", status=1, says="preview.png has no time")

    def test_a_damaged_picture_is_named(self):
        write_grays("in/0.png", "in/1.png", "in/2.png")
        os.truncate("in/1.png", 60)
        self.copy("in", "out.mp4", status=1, says="in/1.png: ")
        self.assertFalse(Path("out.mp4").exists())

    def test_a_sideways_photo(self):
        self.ffmpeg(f"{PATTERN} -frames:v 1 -q:v 2 -pix_fmt yuvj420p plain.jpg")
        exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
        Path("in.jpg").write_bytes(b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif
                                   + Path("plain.jpg").read_bytes()[2:])
        self.copy("in.jpg", "out.jpg")
        self.assert_looks_like(self.decode("out.jpg", (WIDTH, HEIGHT), "gray"),
                               np.rot90(self.decode("plain.jpg", FRAME[:2], "gray"), -1, (1, 2)))

    def test_a_photo_of_16_bits(self):
        write_png("in.png", np.full(FRAME, np.array([200, 100, 50]) * 257, ">u2"))
        self.copy("in.png", "out.png", says="8 bits")
        self.assertTrue((self.decode("out.png", FRAME) == [200, 100, 50]).all())


class Failures(CommandTest):
    def test_wrong_usage(self):
        write_grays("in.png")
        for arguments, says in {
            "steady in.png out.mp4": "no command",
            "track in.png": "Usage: gst-cl track .* IN OUT",
            "track --fast in.png -": "Unknown option --fast",
            "track in.png out.doc": r"must end in .*\.csv",
            "track --fps nan in.png -": "--fps must be",
            "stabilize in.png -": r"must end in .*\.mp4",
            "undistort in.png out.png": "needs --calibration FILE",
            "undistort --calibration camera.json --fit tight in.png out.png": "one of .*crop",
            "track --max-tracks many in.png -": "--max-tracks must be a whole number",
        }.items():
            with self.subTest(arguments):
                self.gst_cl(*arguments.split(), status=2, says=says)

    def test_unfit_input(self):
        Path("empty.mp4").touch()
        Path("junk.mp4").write_bytes(bytes(range(7, 250)) * 20)
        Path("text.mp4").write_text("Some words.\n" * 20)
        Path("folder").mkdir()
        os.mkfifo("pipe")
        self.ffmpeg(f"{TONE} sound.mp4")
        self.ffmpeg(f"{PATTERN} moving.gif")
        self.ffmpeg(f"{PATTERN} {H264} cut.mp4")
        os.truncate("cut.mp4", os.path.getsize("cut.mp4") // 2)
        for name, says in {
            "missing.mp4": "No such file", "empty.mp4": "is empty", "junk.mp4": "cannot be read",
            "text.mp4": "cannot be read", "folder": "has no PNG", "pipe": "A pipe",
            "sound.mp4": "has no video", "cut.mp4": "cut short", "nothing://here": "is missing",
            "moving.gif": "Convert it",
        }.items():
            with self.subTest(name):
                self.copy(name, "out.mp4", status=1, says=f"{name}: .*{says}")
                self.assertFalse(Path("out.mp4").exists())

    def test_an_elements_error_leaves_the_old_file(self):
        self.ffmpeg(f"{PATTERN} {TONE} {H264} in.mp4")
        Path("out.mp4").write_text("mine")
        self.copy("--force", "--device", "none such", "in.mp4", "out.mp4", status=1,
                  says="No OpenCL device matches")
        os.remove("camera.json")
        self.copy("--force", "in.mp4", "out.mp4", status=1, says="camera.json")
        self.assertEqual(Path("out.mp4").read_text(), "mine")

    def test_a_recording_that_was_cut_short(self):
        for name, options in ("in.mkv", ""), ("in.mp4", "-movflags faststart"):
            with self.subTest(name):
                self.ffmpeg(f"{PATTERN.replace('d=0.4', 'd=2')} {H264} {options} {name}")
                os.truncate(name, os.path.getsize(name) // 2)
                self.copy("--force", name, "out.mp4", says="cut short .* of its 2.0 seconds")
                self.assertIn(len(self.decode("out.mp4", FRAME)), range(10, 30))

    def test_missing_plugins_are_named(self):
        self.ffmpeg(f"{PATTERN} {TONE} {H264} in.mp4")
        write_grays("in.png")
        facts = subprocess.check_output(["gst-inspect-1.0", "coreelements"], text=True)
        system = Path(facts.split("Filename")[1].split()[0]).parent
        Path("plugins").mkdir()
        for name in ("coreelements typefindfunctions playback app encoding videoconvertscale png "
                     "isomp4").split():
            os.symlink(system / f"libgst{name}.so", f"plugins/libgst{name}.so")
        env = {**os.environ, "GST_PLUGIN_SYSTEM_PATH": "plugins", "GST_PLUGIN_PATH": "",
               "GST_REGISTRY": "./registry.bin"}
        for name, result, says in [
            ("in.mp4", "out.png", "H.264.* decoder is missing. Install gstreamer1.0-libav"),
            ("in.png", "out.mp4", "x264enc is missing. Install gstreamer1.0-plugins-ugly"),
            ("in.png", "out.mkv", "matroskamux is missing. Install gstreamer1.0-plugins-good"),
        ]:
            self.copy(name, result, env=env, status=1, says=says)


class Interruptions(CommandTest):
    def start_long_job(self, name="long.mp4"):
        """Returns when the output has begun to grow."""
        self.ffmpeg(f"{PATTERN} {TONE} {H264} short.mp4")
        self.ffmpeg(f"-stream_loop 2000 -i short.mp4 -c copy {name}")
        process = subprocess.Popen(
            [COMMAND, "undistort", "--calibration", "camera.json", name, "out.mp4"],
            stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.kill)
        deadline = time.monotonic() + TIMEOUT
        while not any(path.stat().st_size > 5000 for path in Path().glob(".gst-cl*")):
            self.assertIsNone(process.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        self.assertFalse(Path("out.mp4").exists())
        return process

    def test_ctrl_c_finishes_the_file(self):
        for name, stop in ("long.mp4", signal.SIGINT), ("long.mkv", signal.SIGTERM):
            with self.subTest(name):
                process = self.start_long_job(name)
                process.send_signal(stop)
                self.assertEqual((process.communicate(timeout=TIMEOUT)[1], process.returncode),
                                 ("", 0))
                video, sound = self.probe("out.mp4")["streams"]
                # The edit list may end before the last frame of a stream that was cut off.
                stored = self.ffmpeg("-ignore_editlist 1 -i out.mp4 -map 0:v:0 -fps_mode "
                                     "passthrough -enc_time_base -1 -f rawvideo -pix_fmt gray -")
                self.assertEqual(len(stored), WIDTH * HEIGHT * int(video["nb_frames"]))
                self.assertLess(float(video["duration"]), 400)
                self.assertAlmostEqual(float(sound["duration"]), float(video["duration"]), delta=1)
                os.remove("out.mp4")

    def test_a_full_disk(self):
        process = self.start_long_job()
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (20000, 20000))
        self.assertEqual(process.communicate(timeout=TIMEOUT)[1],
                         "gst-cl: Cannot write out.mp4: File too large.\n")
        self.assertEqual(process.returncode, 1)
        self.assertEqual(sorted(os.listdir()), ["camera.json", "long.mp4", "short.mp4"])
        with open("/dev/full", "w") as full:
            self.gst_cl("track", "short.mp4", "-", stdout=full, status=1, says="No space left")


class Words(CommandTest):
    def test_a_terminal_shows_progress_and_the_result(self):
        self.ffmpeg(f"{PATTERN} {H264} short.mp4")
        self.ffmpeg("-stream_loop 5000 -i short.mp4 -c copy in.mp4")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        with subprocess.Popen([COMMAND, "undistort", "--calibration", "camera.json", "in.mp4",
                               "out.mp4"], stderr=terminal) as process:
            os.close(terminal)
            shown = b""
            while b"left" not in shown:
                shown += os.read(screen, 1000)
            process.send_signal(signal.SIGINT)
            while b"\n" not in shown:
                shown += os.read(screen, 1000)
        self.assertRegex(shown.decode(), r"\[[# ]+\] +\d+%, [\d.]+ frames/s, \d+:\d\d left")
        self.assertRegex(shown.decode(), r"Wrote out.mp4: \d+ frames in [\d.]+ s\.\r\n$")

    def test_the_manual_page_has_every_command_and_option(self):
        page = (ROOT / "gst" / "tools" / "gst-cl.1").read_text().replace("\\-", "-")
        listing = self.gst_cl("--help").split("Commands:\n")[1].split("\n\n")[0]
        for command in (line.split()[0] for line in listing.splitlines()):
            self.assertIn(f".SS {command}", page)
            words = self.gst_cl(command, "--help").replace("=", " ").split()
            for option in (word for word in words if word.startswith("--")):
                self.assertIn(option, page)


main()
