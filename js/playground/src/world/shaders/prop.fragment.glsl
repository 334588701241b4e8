in vec3 offset;
in vec3 albedo;
in vec3 facing;
in vec3 local;

void main() {
  vec3 normal = normalize(facing);
  vec4 light = lightAt(offset);
#ifdef IS_SCATTERED
  vec3 leaves = grainAt(local.xy + local.z * vec2(0.7, -0.6), 24.0);
  normal = normalize(normal + vec3(1.3 * leaves.xy, 0.25));
  // Low branches stand in the shade of their neighbours.
  float openness = 0.55 + 0.6 * smoothstep(0.0, 16.0, local.z);
  vec3 colour = withSight(lit(albedo * (openness + 0.4 * leaves.z), normal, light), offset);
#else
  vec3 incoming = normalize(offset);
  vec3 mirrored = reflect(incoming, normal);
  vec3 gloss = clearSky(mirrored) * step(0.0, mirrored.z) * (0.06 + 0.5 * pow(1.0 + dot(incoming, normal), 4.0));
  vec3 glint = SUNLIGHT * light.z * pow(max(dot(mirrored, sun), 0.0), 60.0);
  vec3 colour = lit(albedo, normal, vec4(light.xyz, 1.0)) + gloss + glint;
#endif
  gl_FragColor = onScreen(throughHaze(colour, offset));
}
