// What every vertex shader of the world starts with.

// The place from the eye, along the world's axes.
out vec3 offset;

void project(vec3 local) {
  vec4 viewed = modelViewMatrix * vec4(local, 1.0);
  offset = viewed.xyz * mat3(viewMatrix);
  gl_Position = projectionMatrix * viewed;
}
