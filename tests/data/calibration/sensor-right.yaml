%YAML:1.0
sensor_type: camera
comment: The camera to the right of that in sensor.yaml

# From the camera to the body.
T_BS:
  cols: 4
  rows: 4
  data: [0.0, -1.0, 0.0, 0.1,
         1.0, 0.0, 0.0, 0.32,
         0.0, 0.0, 1.0, 0.3,
         0.0, 0.0, 0.0, 1.0]

rate_hz: 30
resolution: [320, 240]
camera_model: pinhole
intrinsics: [245, 246, 157, 122] # In pixels.
distortion_model: radial-tangential
distortion_coefficients: [-0.25, 0.0625, 0.001, 1e-05]
