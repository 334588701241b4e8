// Sunlight, sky and haze, which every fragment shader of the world starts with. Places count from the eye.

uniform vec3 sun;
// The eye, with x and y wrapped at a multiple of every texture's size, which keeps them precise far out.
uniform vec3 eye;
uniform float time;
uniform sampler2D grain;
uniform sampler2D lightMap;
uniform sampler2D sightMap;
// An overlay's middle from the eye, and its width. That is zero if there is none.
uniform vec3 lightPlace;
uniform vec3 sightPlace;

const vec3 SUNLIGHT = vec3(3.1, 2.6, 2.0);
const vec3 SKYLIGHT = vec3(0.3, 0.43, 0.68);
const vec3 ZENITH = vec3(0.05, 0.17, 0.52);
const vec3 HORIZON = vec3(0.52, 0.65, 0.85);

// A slope and a height, each from -1 to 1, that repeat after so many metres.
vec3 grainAt(vec2 place, float metres) {
  return 2.0 * texture(grain, place / metres).xyz - 1.0;
}

vec3 horizon(vec3 direction) {
  return HORIZON + vec3(0.9, 0.55, 0.2) * pow(0.5 + 0.5 * dot(direction, sun), 5.0);
}

vec3 clearSky(vec3 direction) {
  return mix(ZENITH, horizon(direction), pow(1.0 + 3.0 * max(direction.z, 0.0), -3.0));
}

vec2 overlayUv(vec3 place, vec3 offset) {
  return 0.5 + vec2(1.0, -1.0) * (offset.xy - place.xy) / max(place.z, 1.0);
}

// How much of the light map counts. It fades out toward its border.
float lightMapShare(vec3 offset) {
  vec2 fromMiddle = abs(overlayUv(lightPlace, offset) - 0.5);
  return step(1.0, lightPlace.z) * (1.0 - smoothstep(0.42, 0.5, max(fromMiddle.x, fromMiddle.y)));
}

// x and y of the ground's normal, and the shares of the sun and the sky that reach it.
vec4 lightAt(vec3 offset) {
  vec4 texel = texture(lightMap, overlayUv(lightPlace, offset));
  return vec4(2.0 * texel.xy - 1.0, mix(vec2(1.0, 0.86), texel.zw, lightMapShare(offset)));
}

vec3 lit(vec3 albedo, vec3 normal, vec4 light) {
  vec3 bounce = vec3(0.1, 0.09, 0.05) * (1.0 - normal.z);
  vec3 ambient = SKYLIGHT * (0.55 + 0.45 * normal.z) + bounce;
  return albedo * (SUNLIGHT * light.z * max(dot(normal, sun), 0.0) + ambient * (0.3 + light.w));
}

// Gold where the mast is seen, and dusk in the rest of its circle.
vec3 withSight(vec3 colour, vec3 offset) {
  vec2 uv = overlayUv(sightPlace, offset);
  float inside = step(1.0, sightPlace.z) * (1.0 - smoothstep(0.48, 0.5, length(uv - 0.5)));
  float brightness = dot(colour, vec3(0.3, 0.55, 0.15));
  vec3 seen = mix(colour, vec3(1.9, 0.85, 0.1) * (0.12 + brightness), 0.75);
  vec3 hidden = mix(colour, vec3(0.5, 0.6, 1.0) * brightness, 0.6) * 0.7;
  return mix(colour, mix(hidden, seen, smoothstep(0.3, 0.7, texture(sightMap, uv).r)), inside);
}

// Haze thins with height, scatters blue most, and closes before the ground ends.
vec3 throughHaze(vec3 colour, vec3 offset) {
  float range = length(offset);
  float height = max(eye.z + 0.5 * offset.z, 0.0);
  vec3 kept = exp(-vec3(0.6, 0.85, 1.3) * range * (3.0e-5 + 1.2e-9 * range) * exp(-height / 3000.0));
  kept *= 1.0 - smoothstep(0.6 * REACH, 0.98 * REACH, length(offset.xy));
  return mix(clearSky(offset / range), colour, kept);
}

// Tone mapping, and sRGB with a little dither against bands in the sky.
vec4 onScreen(vec3 colour) {
  vec3 mapped = pow(1.0 - exp(-1.4 * colour), vec3(1.22));
  float dither = fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698))) - 0.5;
  return vec4(sRGBTransferOETF(vec4(mapped, 1.0)).rgb + dither / 255.0, 1.0);
}
