/* The groups of rows. Each prints those of its rows that bench_wants(). */
#pragma once

#include "tests/bench/scene.h"

/* What the device can do at best, through plain OpenCL. */
void bench_latencies (void);
void bench_bandwidths (const BenchScene *scene);

/* Operations on frames that are on the device already. */
void bench_pixels (const BenchScene *scene);
void bench_networks (const BenchScene *scene);
void bench_warps (const BenchScene *scene);
void bench_maps (const BenchScene *scene);
void bench_flow (const BenchScene *scene);
void bench_features (const BenchScene *scene);
void bench_matching (const BenchScene *scene);
/* Also writes its pictures to @export_folder, unless that is NULL. */
void bench_tags (const BenchScene *scene, const char *export_folder);

/* From frames in the host's memory, through elements, to the application. */
void bench_pipelines (const BenchScene *scene);
/* From a video file, through the decoder that GStreamer picks. */
void bench_decoder (const char *path);
/* This must be the process's first use of OpenCL. @init_us is the time that gst_init() took. */
void bench_first_frame (const BenchScene *scene, gint64 init_us);
