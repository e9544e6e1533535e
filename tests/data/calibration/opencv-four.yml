%YAML:1.0
---
image_width: 320
image_height: 240
K: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 250.5, 0., 161.25, 0., 251., 118.5, 0., 0., 1. ]
D: !!opencv-matrix
   rows: 4
   cols: 1
   dt: d
   data: [ -0.25, 0.0625, 0.001, 1e-05 ]
