/* Filters each channel with 3x3 weights, given row by row. These ones sharpen:
 *
 *   clkernel location=convolve.cl parameters="p,weights=(float)<0,-1,0,-1,5,-1,0,-1,0>" */
float4
process (Input in, Parameters p, int x, int y)
{
  float4 sum = 0;

  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++)
      sum += p.weights[3 * row + column] * pixel (in, x + column - 1, y + row - 1);
  }
  return sum;
}
