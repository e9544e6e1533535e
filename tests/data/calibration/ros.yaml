image_width: 320
image_height: 240
camera_name: right
camera_matrix:
  rows: 3
  cols: 3
  data: [250.5, 0, 161.25, 0, 251, 118.5, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.25, 0.0625, 0.001, 1e-05, 0]
rectification_matrix:
  rows: 3
  cols: 3
  data: [0.999200958722, 0, 0.039968038349, 0, 1, 0, -0.039968038349, 0, 0.999200958722]
projection_matrix:
  rows: 3
  cols: 4
  data: [230, 0, 158, -27.6, 0, 230, 121, 0, 0, 0, 1, 0]
