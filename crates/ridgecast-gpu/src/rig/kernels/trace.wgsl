// Follows a ray through the instances that it can see. `stage.rs` lays them out.

// The bits of a record's flags, above its kind and below its label.
const KIND_BITS = 0xffu;
const HAS_GROUP = 0x100u;
const IS_TURNED = 0x200u;
const IS_UNPLACED = 0x400u;

// The number of an environment's set of instances is one more than its own. This one stands for all.
const ALL_SETS = 0u;

var<private> origin: Point;
var<private> direction: vec3f;
// Whether the ray looks through a group, and which.
var<private> excluded: vec2u;
// The record of what it has hit, or 0, and the normal there, of any length.
var<private> struck: u32;
var<private> struck_normal: vec3f;

fn visit_instance(_whole: Probe, record: u32) {
    let high = own(record + 3u);
    let low = own(record + 4u);
    let flags = high.w;
    if (flags & IS_UNPLACED) != 0u || ((flags & HAS_GROUP) != 0u && all(excluded == vec2u(1u, low.w))) {
        return;
    }
    let x = own_floats(record);
    let y = own_floats(record + 1u);
    let z = own_floats(record + 2u);
    let axes = mat3x3f(x.xyz, y.xyz, z.xyz);
    let half = vec3f(x.w, y.w, z.w);
    let offset = offset_from(Point(bitcast<vec3f>(high.xyz), bitcast<vec3f>(low.xyz)), origin);
    let local = Point(offset.high * axes, offset.low * axes);
    let start = rounded(local);

    // A corner's place across the ray gathers 5 roundings, and 3 more cover the seams between instances. Turning
    // the origin and the direction adds 8. The last term of the slack is what a double-float loses.
    let is_turned = (flags & IS_TURNED) != 0u;
    doubt = select(8.0, 16.0, is_turned) * ROUNDING;
    slack = largest(start) + 2.0 * ROUNDING * largest(origin.high);
    var probe = probe_of(start, direction * axes, 1.0, 16.0 * ROUNDING * (slack + largest(half)));
    own_normal = vec3f(0.0);
    let kind = flags & KIND_BITS;
    if HAS_FIELDS && kind == FIELD {
        trace_field(record, local, probe.direction, select(0.0, max(slack, largest(half)), is_turned));
    } else if HAS_TREES && kind == TREE {
        let tree = own(record + 5u);
        probe.scale = bitcast<vec3f>(tree.xyz);
        walk_triangles(probe, tree.w);
    } else if HAS_SHAPES && kind == TRIANGLE {
        probe.scale = vec3f(own_floats(record + 6u).w);
        test_triangle(probe, relative(probe, own(record + 5u)), relative(probe, own(record + 6u)), relative(probe, own(record + 7u)), 0u);
    } else if HAS_SHAPES && kind >= CAPSULE {
        test_shape(probe, kind, own_floats(record + 5u).xyz);
    }
    if largest(own_normal) > 0.0 {
        struck = record;
        struck_normal = axes * (own_normal * (1.0 / largest(own_normal)));
    }
}

// Whether an instance of this environment has been given an invalid pose.
fn is_spoiled(own_set: u32) -> bool {
    if !IS_SCENE || own_set == ALL_SETS || own_set >= job.set_count {
        return false;
    }
    let root = own(job.sets + own_set).y;
    return root != 0u && (own(root + 1u).w | own(root + 3u).w) != 0u;
}

// Leaves the distance in `reach`, if anything is struck.
fn trace(own_set: u32, limit: f32) {
    reach = limit;
    if !IS_SCENE {
        visit_instance(Probe(), job.sets);
    } else {
        let start = opaque(origin.high - job.centre.xyz) + origin.low;
        let whole = probe_of(start, direction, 1.0, 8.0 * ROUNDING * (largest(start) + 2.0 * ROUNDING * largest(origin.high)));
        // Each set has two trees. The shared set comes last, since a robot's own things are nearer. One loop
        // takes them all, so that the walks are compiled once.
        let count = select(u32(own_set < job.set_count), job.set_count - 1u, own_set == ALL_SETS);
        for (var number = 0u; number < 2u * count + 2u; number += 1u) {
            let roots = own(job.sets + select(max(own_set, 1u) + (number >> 1u), 0u, number >= 2u * count));
            let root = select(roots.x, roots.y, (number & 1u) == 0u);
            if root != 0u {
                walk_instances(whole, root);
            }
        }
    }
    report_ended_loops();
}
