// Takes a ray into an instance's frame. `layout/record.rs` lays out the record.

// The origin is in fixed point, so that its offset from an instance is exact, however wide the scene.
struct Ray {
    origin: vec3i,
    limit: f32,
    direction: vec3f,
    // The error that it has already, from f64 and from the fixed point.
    slack: f32,
}

const FIXED_STEP = 1.0 / 1073741824.0;

var<private> ray: Ray;

fn is_hidden(roles: vec4u) -> bool {
    let is_excluded = (roles.w & job.flags & 1u) != 0u && roles.z == job.excluded_group;
    let environments = vec2u(roles.w, job.flags) >> vec2u(1u);
    let is_elsewhere = all(environments != vec2u(0u)) && environments.x != environments.y;
    return all((roles.xy & job.layers) == vec2u(0u)) || is_excluded || is_elsewhere;
}

fn visit_instance(_whole: Probe, record: u32) {
    if IS_SCENE && is_hidden(load(record + 4u)) {
        return;
    }
    let x = bitcast<vec4f>(load(record));
    let y = bitcast<vec4f>(load(record + 1u));
    let z = bitcast<vec4f>(load(record + 2u));
    let centre = load(record + 3u);
    let axes = mat3x3f(x.xyz, y.xyz, z.xyz);
    let origin = (vec3f(ray.origin - bitcast<vec3i>(centre.xyz)) * FIXED_STEP) * axes;
    var probe = probe_of(origin, ray.direction * axes, z.w, y.w * (largest(origin) + x.w) + ray.slack);
    let kind = centre.w;
    owner = (record - job.root) >> 3u;
    if HAS_FIELDS && kind == FIELD {
        walk_field(probe, field_of(record));
    } else if HAS_TREES && kind == TREE {
        let tree = load(record + 5u);
        probe.scale = bitcast<vec3f>(tree.xyz);
        walk_triangles(probe, tree.w);
    } else if HAS_SHAPES && kind == TRIANGLE {
        test_triangles(probe, record + 5u);
    } else if HAS_SHAPES && kind >= CAPSULE {
        test_shape(probe, kind, bitcast<vec3f>(load(record + 5u).xyz));
    }
}
