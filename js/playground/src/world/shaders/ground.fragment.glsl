in vec3 offset;
in vec2 slope;
in vec3 albedo;
// Stone, forest and river bed.
in vec3 weights;
// Of the water, and negative on land.
in float depth;

vec3 land(vec4 light) {
  vec2 place = eye.xy + offset.xy;
  float range = length(offset);
  // Far chunks are coarser than the light map, so its normals take over.
  vec2 tilt = mix(slope, light.xy, lightMapShare(offset) * smoothstep(3000.0, 7000.0, range));
  vec3 normal = vec3(tilt, sqrt(max(1.0 - dot(tilt, tilt), 0.02)));

  // The texture is sheared by the height, so that it does not smear down cliffs.
  vec2 sheared = place + (eye.z + offset.z) * vec2(0.6, 0.45);
  vec3 fine = grainAt(sheared, 16.0) + 0.8 * grainAt(sheared.yx, 2.0);
  vec3 middling = grainAt(sheared, 256.0);
  vec3 broad = grainAt(sheared, 4096.0);
  // Beyond the last trees, the forest is a texture.
  float canopy = weights.y * smoothstep(0.5 * TREE_REACH, TREE_REACH, range);
  vec2 bumps = 0.6 * fine.xy + 0.7 * middling.xy + broad.xy * smoothstep(300.0, 2500.0, range);
  normal = normalize(normal + vec3(bumps * (0.25 + 0.9 * weights.x + 0.9 * canopy), 0.0));

  float mottle = 0.35 * fine.z + 0.5 * fine.x + 0.4 * middling.z + 0.25 * broad.z;
  float isPale = smoothstep(0.3, 0.6, albedo.b);
  vec3 colour = albedo * (1.0 + mottle * (1.0 - 0.85 * isPale));
  return lit(colour, normal, light);
}

// Water is not a mesh of its own. Ground that lies under it is shaded as if seen through its surface.
vec3 water(vec3 surface, vec3 bed, float deep, vec4 light) {
  vec2 place = eye.xy + surface.xy;
  vec2 ripples = grainAt(place + vec2(0.7, 0.4) * time, 32.0).xy + grainAt(place.yx - vec2(1.5, 2.0) * time, 512.0).xy;
  vec3 normal = normalize(vec3(0.13 * ripples, 1.0));
  vec3 incoming = normalize(surface);
  vec3 mirrored = reflect(incoming, normal);
  mirrored.z = abs(mirrored.z);
  float fresnel = 0.04 + 0.7 * pow(1.0 - abs(dot(incoming, normal)), 5.0);
  vec3 body = lit(vec3(0.004, 0.035, 0.06), normal, light);
  vec3 below = mix(body, bed * vec3(0.55, 0.9, 0.95), exp(-deep / 6.0));
  vec3 glint = SUNLIGHT * light.z * 6.0 * pow(max(dot(mirrored, sun), 0.0), 250.0);
  return mix(below, clearSky(mirrored) + glint, fresnel);
}

void main() {
  float deep = max(depth, 0.0);
  vec3 surface = offset * (1.0 - min(deep / max(-offset.z, 0.01), 0.99));
  vec4 light = lightAt(surface);
  vec3 colour = land(light);
  // A river that is narrower than a cell shows only in the weights.
  float wetness = max(smoothstep(-0.05, 0.15, depth), smoothstep(0.3, 0.7, weights.z) * smoothstep(500.0, 1500.0, length(offset)));
  colour = mix(colour, water(surface, colour, deep + 2.0 * weights.z, light), wetness);
  gl_FragColor = onScreen(throughHaze(withSight(colour, surface), surface));
}
