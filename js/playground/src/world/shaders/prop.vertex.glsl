// Trees, rocks, balls and the mast.

// Each instance's place, and its yaw and scale. Trees also shrink away toward the end of their reach.
in vec3 place;
in vec2 stance;
in vec3 colour;

out vec3 albedo;
out vec3 facing;
out vec3 local;

void main() {
#ifdef IS_SCATTERED
  float range = length((modelViewMatrix * vec4(place, 1.0)).xyz);
  float scale = stance.y * (1.0 - smoothstep(0.7 * TREE_REACH, 0.97 * TREE_REACH, range));
  // The yaw is random, so it also serves to vary the leaves.
  float variety = fract(stance.x * 7.31);
  albedo = colour * mix(vec3(0.8, 0.95, 1.0), vec3(1.7, 1.35, 0.85), variety * variety);
#else
  float scale = stance.y;
  albedo = colour;
#endif
  mat3 turn = mat3(cos(stance.x), sin(stance.x), 0.0, -sin(stance.x), cos(stance.x), 0.0, 0.0, 0.0, 1.0);
  facing = turn * normal;
  local = position;
  project(place + turn * position * scale);
}
