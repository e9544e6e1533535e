%YAML:1.0
---
calibration_time: "Mon Jan  5 10:00:00 2026"
image_width: 320
image_height: 240
# flags: +fix_k3
flags: 128
aspectRatio: 1.
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 2.5050000000000000e+02, 0., 1.6125000000000000e+02, 0.,
       251., 1.1850000000000000e+02, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -2.5000000000000000e-01, 6.2500000000000000e-02,
       1.0000000000000000e-03, 1e-05, 0. ]
