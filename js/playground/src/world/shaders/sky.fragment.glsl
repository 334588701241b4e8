in vec3 offset;

float cloudAt(vec2 place) {
  return grainAt(place, 65536.0).z + 0.3 * grainAt(place.yx, 16384.0).z;
}

void main() {
  vec3 direction = normalize(offset);
  float sunward = max(dot(direction, sun), 0.0);
  vec3 colour = clearSky(direction) + SUNLIGHT * (0.25 * pow(sunward, 90.0) + 4.0 * pow(sunward, 6000.0));

  // A slightly domed layer, which keeps the far clouds from crowding at the horizon.
  vec2 place = 3500.0 * direction.xy / (max(direction.z, 0.0) + 0.1) + vec2(12.0 * time, 0.0);
  vec3 cloud = mix(vec3(1.9, 1.7, 1.5), 0.9 * HORIZON, smoothstep(0.0, 0.75, cloudAt(place + 600.0 * sun.xy)));
  float cover = smoothstep(0.15, 0.6, cloudAt(place)) * smoothstep(0.01, 0.18, direction.z);
  gl_FragColor = onScreen(mix(colour, cloud, 0.9 * cover));
}
