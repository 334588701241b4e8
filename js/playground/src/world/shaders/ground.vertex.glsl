uniform float morph[9];

in vec4 normals;
in vec4 colours;
in vec4 cover;
in vec2 levels;

out vec2 slope;
out vec3 albedo;
out vec3 weights;
out float depth;

void main() {
  ivec2 at = ivec2(gl_VertexID % (CELLS + 1), gl_VertexID / (CELLS + 1));
  ivec2 part = ivec2(greaterThan(at, ivec2(0))) + ivec2(equal(at, ivec2(CELLS)));
  float weight = morph[3 * part.y + part.x];
  slope = mix(normals.xy, normals.zw, weight);
  albedo = pow(colours.rgb, vec3(2.2));
  weights = cover.xyz;
  depth = levels.y - position.z;
  project(vec3(position.xy, mix(position.z, levels.x, weight)));
}
