/* Shows vertical edges: the horizontal gradient of each channel.
 *
 *   clkernel location=edges.cl parameters="p,gain=4.0" */
float4
process (Input in, Parameters p, int x, int y)
{
  return p.gain * fabs (pixel (in, x + 1, y) - pixel (in, x - 1, y));
}
