// What one dispatch is asked. `lane.rs` has the same struct.

struct Job {
    count: u32,
    // The address of the records. In a scene the root of their tree stands there.
    root: u32,
    layers: vec2u,
    excluded_group: u32,
    // 1 if there is such a group, plus twice one more than the environment if there is one.
    flags: u32,
    two: u32,
    // The rest is for lighting.
    first: u32,
    light: vec3f,
    weight: f32,
    stride: f32,
}

@group(1) @binding(0) var<uniform> job: Job;
