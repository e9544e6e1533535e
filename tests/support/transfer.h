/* Takes reference images to the device and back.
 *
 * Images get a random layout: tight, so that Oclgrind sees any step outside, or a crop of a larger
 * picture with padded rows, aligned or not, in one buffer or one a plane. All other bytes are
 * poison. Release them with ocl_image_clear(). */
#pragma once

#include "tests/support/images.h"

OclImage support_upload (const RefImage *image, const OclFormat *format);
/* Sets the bits of each sample that are no part of its value. */
void support_set_unused_bits (const OclImage *image);

/* An image that is all poison, with no phase. */
OclImage support_new_output (const OclFormat *format, int width, int height);

/* The samples of any image. */
RefImage *support_download (const OclImage *image);
/* The samples of an image from support_new_output(). Fails the test if a byte outside the picture
 * was written, an unused bit is set, or a padding sample does not have all its bits set. */
RefImage *support_download_output (const OclImage *image);
