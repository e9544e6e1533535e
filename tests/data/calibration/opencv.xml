<?xml version="1.0"?>
<opencv_storage>
<note>"Ann&apos;s &lt;first&gt; try"</note>
<image_width>320</image_width>
<image_height>240</image_height>
<camera_matrix type_id="opencv-matrix">
  <rows>3</rows>
  <cols>3</cols>
  <dt>d</dt>
  <data>
    2.5050000000000000e+02 0. 1.6125000000000000e+02 0. 251.
    1.1850000000000000e+02 0. 0. 1.</data></camera_matrix>
<distortion_coefficients type_id="opencv-matrix">
  <rows>1</rows>
  <cols>5</cols>
  <dt>d</dt>
  <data>
    -2.5000000000000000e-01 6.2500000000000000e-02
    1.0000000000000000e-03 1.0000000000000001e-05 0.</data></distortion_coefficients>
</opencv_storage>
