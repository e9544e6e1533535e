"""A video keeps its frames, times, colours, sound and tags, whatever the container."""
import struct
from pathlib import Path

import numpy as np

from support import H264, HEIGHT, PATTERN, TONE, WIDTH, CommandTest, calibration, main

FRAME = (HEIGHT, WIDTH, 3)
CREATED = "2019-11-18T15:45:32.000000Z"
PLACE = "+33.1268-117.3273/"

# The frame at 0.4 s is white, and a beep starts with it.
FLASH = (f"-f lavfi -i color=black:s={WIDTH}x{HEIGHT}:r=25:d=0.8,negate=enable='not(n-10)' "
         "-f lavfi -i aevalsrc=floor(t/0.4)*sin(6000*t):s=48000:d=0.8")


class Videos(CommandTest):
    def list_times(self, name):
        packets = self.probe(name, "-select_streams", "v", "-show_packets")["packets"]
        return np.sort([float(packet["pts_time"]) for packet in packets])

    def list_codecs(self, name):
        return [stream["codec_name"] for stream in self.probe(name)["streams"]]

    def read_sound(self, name, track=0):
        return self.ffmpeg(f"-i {name} -map 0:a:{track} -c copy -f data -")

    def measure_lag(self, name):
        """The seconds from the flash to the beep."""
        frames = self.decode(name, (HEIGHT * WIDTH,), "gray")
        flash = self.list_times(name)[frames.mean(axis=1).argmax()]
        sound = self.ffmpeg(f"-copyts -i {name} -af aresample=48000:async=1:first_pts=0:"
                            "min_comp=0.001:min_hard_comp=0.001 -ac 1 -f f32le -")
        return np.argmax(np.abs(np.frombuffer(sound, np.float32)) > 0.3) / 48000 - flash

    def test_containers(self):
        for name, codecs in {
            "in.mp4": f"{H264} -c:a aac",
            "in.mov": f"{H264} -c:a pcm_s16be",
            "in.mkv": f"{H264} -c:a flac",
            "in.webm": "-c:v libvpx -b:v 1M -c:a libopus",
        }.items():
            with self.subTest(name):
                result = name.replace("in", "out")
                self.ffmpeg(f"{PATTERN} {TONE} {codecs} -metadata creation_time={CREATED} {name}")
                self.copy(name, result)
                self.assert_looks_like(self.decode(result, FRAME), self.decode(name, FRAME))
                np.testing.assert_allclose(np.diff(self.list_times(result)), 0.04, atol=0.001)
                self.assertEqual(self.probe(result)["format"]["tags"]["creation_time"], CREATED)
                self.assertEqual(self.list_codecs(result)[1:], self.list_codecs(name)[1:])
                # Packets that the file's edit list cuts may be missing.
                sound, original = self.read_sound(result), self.read_sound(name)
                self.assertTrue(sound in original)
                self.assertGreater(len(sound), 0.85 * len(original))

    def test_sound_stays_in_step(self):
        self.ffmpeg(f"{FLASH} {H264} in.mp4")
        self.ffmpeg("-ss 0.12 -i in.mp4 -c copy trimmed.mp4")
        self.ffmpeg("-i in.mp4 -itsoffset 0.2 -i in.mp4 -map 0:v -map 1:a -c copy late.mkv")
        self.ffmpeg("-i in.mp4 -c copy in.ts")
        self.ffmpeg("-i in.mp4 -c:v copy -c:a pcm_s16le pcm.mov")
        for name, result, lag, says in [
            ("in.mp4", "a.mp4", 0, None),
            ("in.mp4", "b.mkv", 0, None),
            ("trimmed.mp4", "c.mov", 0, None),
            ("late.mkv", "d.mp4", 0.2, None),
            ("in.ts", "e.mp4", 0, None),
            ("in.mp4", "f.webm", 0, "AAC.*becomes Opus"),
            ("pcm.mov", "g.mp4", 0, "becomes AAC"),
        ]:
            with self.subTest(f"{name} to {result}"):
                self.copy(name, result, says=says)
                self.assertAlmostEqual(self.measure_lag(result), lag, delta=0.01)

    def test_a_trimmed_clip_keeps_its_end(self):
        """It starts well after a keyframe, and has another one near its end."""
        self.ffmpeg(f"{PATTERN} {TONE} {H264} -g 34 in.mp4".replace("d=0.4", "d=1.6"))
        self.ffmpeg("-ss 0.6 -i in.mp4 -c copy trimmed.mp4")
        self.copy("trimmed.mp4", "out.mp4")
        self.assert_looks_like(self.decode("out.mp4", FRAME), self.decode("trimmed.mp4", FRAME))
        sound = self.probe("out.mp4")["streams"][1]
        self.assertAlmostEqual(float(sound["duration"]), 1, delta=0.05)

    def test_every_sound_is_kept_and_the_rest_is_named(self):
        Path("words.srt").write_text("1\n00:00:00,000 --> 00:00:00,300\nHello\n")
        self.ffmpeg(f"{PATTERN} {TONE} -i words.srt -map 0 -map 1 -map 1 -map 2 {H264} -c:a:0 alac "
                    "-c:a:1 pcm_s16le -c:s mov_text -timecode 01:00:00:00 in.mov")
        self.copy("in.mov", "out.mov", says="Left out of the video: timecode, subtitles")
        self.assertEqual(self.list_codecs("out.mov"), ["h264", "alac", "pcm_s16le"])
        self.assertEqual(self.read_sound("out.mov", 1), self.read_sound("in.mov", 1))

    def test_sound_that_ends_early_or_is_stored_apart(self):
        self.ffmpeg(f"-f lavfi -i color=s={WIDTH}x{HEIGHT}:r=25:d=12 {TONE} {H264} in.mkv")
        self.copy("in.mkv", "out.mp4", says="Vorbis")
        self.assertEqual(len(self.list_times("out.mp4")), 300)

    def test_action_camera(self):
        """Its video is of the full range, which its container's colour tag cannot say."""
        self.ffmpeg(f"{PATTERN} {TONE} -c:v libx264 -pix_fmt yuvj420p -colorspace bt709 "
                    f"-color_primaries bt709 -color_trc bt709 -metadata location={PLACE} "
                    f"-metadata creation_time={CREATED} -movflags write_colr in.mov")
        self.assertIn(b"nclc", Path("in.mov").read_bytes())
        for result, says in ("out.mp4", None), ("out.mkv", "location"):
            self.copy("in.mov", result, says=says)
            video = self.probe(result)["streams"][0]
            self.assertEqual((video["color_range"], video["color_space"]), ("pc", "bt709"))
            self.assert_looks_like(self.decode(result, FRAME), self.decode("in.mov", FRAME))
        facts = self.probe("out.mp4")
        self.assertEqual(facts["format"]["tags"]["location"], PLACE)
        self.assertEqual({stream["tags"]["creation_time"] for stream in facts["streams"]},
                         {CREATED})

    def test_other_ways_to_store_the_place(self):
        self.ffmpeg(f"{PATTERN} {H264} -metadata location={PLACE} in.mp4")
        self.ffmpeg("-i in.mp4 -c copy in.mkv")
        self.ffmpeg("-i in.mp4 -c copy -map_metadata -1 -movflags use_metadata_tags "
                    f"-metadata com.apple.quicktime.location.ISO6709={PLACE} iphone.mov")
        for name in "in.mp4", "in.mkv", "iphone.mov":
            with self.subTest(name):
                self.copy("--force", name, "out.mov")
                self.assertEqual(self.probe("out.mov")["format"]["tags"]["location"], PLACE)

    def test_sideways(self):
        self.ffmpeg(f"{PATTERN} {H264} in.mp4")
        movie = bytearray(Path("in.mp4").read_bytes())
        struct.pack_into(">5i", movie, movie.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)
        Path("in.mp4").write_bytes(movie)
        self.copy("in.mp4", "out.mp4")
        upright = (WIDTH, HEIGHT, 3)
        self.assertEqual(self.probe("out.mp4")["streams"][0]["width"], HEIGHT)
        self.assert_looks_like(self.decode("out.mp4", upright), self.decode("in.mp4", upright))

    def test_ten_bits_and_hdr(self):
        self.ffmpeg(f"{PATTERN} -c:v libx264 -pix_fmt yuv420p10le -colorspace bt2020nc "
                    "-color_primaries bt2020 -color_trc arib-std-b67 in.mov")
        expected = self.probe("in.mov")["streams"][0]
        keys = ["pix_fmt", "color_primaries", "color_transfer", "color_range"]
        # vp9enc names this matrix only in the container, where FFmpeg does not look for it.
        for result, more_keys in ("out.mp4", ["color_space"]), ("out.webm", []):
            with self.subTest(result):
                self.copy("in.mov", result)
                for key in keys + more_keys:
                    self.assertEqual(self.probe(result)["streams"][0][key], expected[key])
                planes = (HEIGHT * 3 // 2, WIDTH), "yuv420p"
                self.assert_looks_like(self.decode(result, *planes), self.decode("in.mov", *planes))

    def test_varying_frame_rate(self):
        self.ffmpeg(f"{PATTERN} -vf settb=1/1000,setpts=N*20+N*N*7 -fps_mode passthrough "
                    f"-enc_time_base 1/1000 {H264} in.mkv")
        self.ffmpeg("-i in.mkv -c copy in.mp4")
        for name, result in ("in.mkv", "a.mp4"), ("in.mp4", "b.mkv"), ("in.mp4", "c.webm"):
            with self.subTest(result):
                self.copy(name, result)
                np.testing.assert_allclose(self.list_times(result), self.list_times(name),
                                           atol=0.0011)

    def test_frames_of_the_same_time_are_all_written(self):
        self.ffmpeg(f"{PATTERN} -c:v mjpeg -bsf:v setts=ts=floor(N/2)*80 in.mkv")
        self.assertEqual(len(set(self.list_times("in.mkv"))), 5)
        self.copy("in.mkv", "out.webm")
        self.assertEqual(len(self.list_times("out.webm")), 10)

    def test_odd_sizes_and_wide_pixels(self):
        Path("camera.json").write_text(calibration(161, 121))
        self.ffmpeg(f"{PATTERN} -vf scale=161:121,setsar=2 -c:v libvpx -b:v 1M in.webm")
        self.copy("in.webm", "out.mp4")
        video = self.probe("out.mp4")["streams"][0]
        self.assertEqual((video["width"], video["height"], video["sample_aspect_ratio"]),
                         (161, 121, "2:1"))

    def test_interlaced(self):
        for top_first in 0, 1:
            with self.subTest(top_first):
                self.ffmpeg(f"{PATTERN} {H264} -flags +ildct -top {top_first} in.mp4")
                self.copy("--force", "in.mp4", "out.mp4")
                self.assertEqual(self.probe("out.mp4")["streams"][0]["field_order"], "progressive")
                np.testing.assert_allclose(self.list_times("out.mp4"), self.list_times("in.mp4"),
                                           atol=0.001)

    def test_quality_does_not_depend_on_the_bit_rate(self):
        """Noise needs several times the bit rate that the encoders give by default."""
        Path("camera.json").write_text(calibration(320, 240))
        noise = np.random.default_rng(1).integers(60, 200, (30, 240, 320))
        self.save("in.mkv", noise, f"{H264} -qp 0")
        for result in "out.mp4", "out.webm":
            self.copy("in.mkv", result)
            self.assert_looks_like(self.decode(result, (240, 320), "gray"), noise, levels=8)


main()
