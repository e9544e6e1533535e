/* Makes the pixels of RGBA video transparent where they are close to a colour.
 *
 *   clkernel location=chroma_key.cl parameters="p,key=<0.0,255.0,0.0>,tolerance=120.0" */
float4
process (Input in, Parameters p, int x, int y)
{
  const float4 color = pixel (in, x, y);
  const float3 difference = fabs (color.xyz - p.key);
  const bool is_key = difference.x + difference.y + difference.z < p.tolerance;

  return (float4) (color.xyz, is_key ? 0 : color.w);
}
