// A rig's step: choose the robots, aim each one's sensor, and trace each beam.
//
// | A robot's quad | Holds |
// |---|---|
// | 0 to 2 | The mount's axes, and in their fourth words its translation |
// | 3 | Whether it looks through a group and which, its set of instances, and whether it is chosen |
// | 4 | Its number of scans, and the key of this one's noise |
// | 5 to 7 | The sensor's axes; and its state, and the cosine and the sine of its pattern's twist |
// | 8, 9 | Its position |
// | 10, 11 | How far it travels in a period; the axis about which it turns, and half of those turns |
//
// A beam is two quads: its origin with its place in the readings, and its direction with what it reads for each
// metre. After all beams come the shares of a period at which they fire.

const ROBOT_QUADS = 12u;

// The states of a sensor in one step.
const RESTS = 0.0;
const IS_BLIND = 1.0;
const SEES = 2.0;

// How it follows the body.
const HEADING = 1u;
const POSITION_ALONE = 2u;

// Address 0 means "none", so the robots start at 1.
fn robot_address(robot: u32) -> u32 {
    return 1u + ROBOT_QUADS * robot;
}

// `first` has a flag for each robot, or indices. An index that names no robot chooses none.
@compute @workgroup_size(64)
fn choose(@builtin(global_invocation_id) id: vec3u) {
    if !take_item(id) {
        return;
    }
    var robot = vec2u(job.first_row + item.x, 0u);
    if job.first.kind.x != BOOLEAN {
        robot = read_whole(job.first);
    } else if read_byte(job.first, item) == 0u {
        return;
    }
    if robot.y == 0u && robot.x < job.robot_count {
        let address = robot_address(robot.x) + 3u;
        set_own(address, vec4u(own(address).xyz, 1u));
    }
}

fn mounted(body: Pose, robot: u32) -> Pose {
    var frame = body.axes;
    if job.follow == HEADING {
        // What points straight up or down takes its heading from its left axis.
        let ahead = select(vec2f(frame[1].y, -frame[1].x), frame[0].xy, length(frame[0].xy) > 1e-6);
        let heading = ahead / length(ahead);
        frame = mat3x3f(vec3f(heading, 0.0), vec3f(-heading.y, heading.x, 0.0), vec3f(0.0, 0.0, 1.0));
    } else if job.follow == POSITION_ALONE {
        frame = IDENTITY;
    }
    let x = own_floats(robot);
    let y = own_floats(robot + 1u);
    let z = own_floats(robot + 2u);
    return Pose(frame * mat3x3f(x.xyz, y.xyz, z.xyz), moved(body.position, frame * vec3f(x.w, y.w, z.w)));
}

// The shorter way round, as a unit axis in the sensor's frame and half of the turns about it.
fn rotation_between(start: mat3x3f, end: mat3x3f) -> vec4f {
    let quaternion = quaternion_of(mat3x3f(end[0] * start, end[1] * start, end[2] * start));
    let sine = length(quaternion.xyz);
    if sine < 1e-12 {
        return vec4f(0.0);
    }
    // The angle whose sine and cosine these are. Each round cubes the error.
    var turns = 0.0;
    for (var round = 0u; round < 5u; round += 1u) {
        turns += (sine * cosine_of_turns(turns) - quaternion.w * sine_of_turns(turns)) / TURN;
    }
    return vec4f(quaternion.xyz / sine, turns);
}

// `first` has the bodies' poses, and `second` may have those of one period later.
@compute @workgroup_size(64)
fn aim(@builtin(global_invocation_id) id: vec3u) {
    if !take_item(id) {
        return;
    }
    let robot = robot_address(job.first_row + item.x);
    let view = own(robot + 3u);
    let start = mounted(read_pose(job.first), robot);
    if has(IS_SKEWED) {
        let end = mounted(read_pose(job.second), robot);
        set_own_vector(robot + 10u, rounded(offset_from(start.position, end.position)));
        set_own_floats(robot + 11u, rotation_between(start.axes, end.axes));
    }
    let step = own(robot + 4u).xy;
    var state = RESTS;
    if view.w != 0u || !has(IS_PARTIAL) {
        state = select(SEES, IS_BLIND, is_invalid || is_spoiled(view.z));
        set_own(robot + 3u, vec4u(view.xyz, 0u));
        set_own(robot + 4u, vec4u(long_sum(step, vec2u(1u, 0u)), key_at_step(job.first_row + item.x, step)));
    }
    let turns = f32(bitcast<i32>(long_product(step, job.precession).y)) * (1.0 / 4294967296.0);
    let twist = select(vec2f(cosine_of_turns(turns), sine_of_turns(turns)), vec2f(1.0, 0.0), turns == 0.0);
    set_own_floats(robot + 5u, vec4f(start.axes[0], state));
    set_own_floats(robot + 6u, vec4f(start.axes[1], twist.x));
    set_own_floats(robot + 7u, vec4f(start.axes[2], twist.y));
    set_own_vector(robot + 8u, start.position.high);
    set_own_vector(robot + 9u, start.position.low);
}

fn twisted(vector: vec3f, cosine: f32, sine: f32) -> vec3f {
    return vec3f(vector.xy * cosine + vec2f(-vector.y, vector.x) * sine, vector.z);
}

// A beam in the sensor's frame, and that frame's axes as it fires.
struct Beam {
    origin: vec3f,
    direction: vec3f,
    axes: mat3x3f,
}

// Also sets the ray.
fn fire(robot: u32, address: u32) -> Beam {
    let y = own_floats(robot + 6u);
    let z = own_floats(robot + 7u);
    var axes = mat3x3f(own_floats(robot + 5u).xyz, y.xyz, z.xyz);
    var offset = vec3f(0.0);
    if has(IS_SKEWED) {
        let share = own_floats(job.beams + 2u * job.per_row + (item.y >> 2u))[item.y & 3u];
        let rotation = own_floats(robot + 11u);
        let turns = share * rotation.w;
        axes = axes * axes_of(vec4f(rotation.xyz * sine_of_turns(turns), cosine_of_turns(turns)));
        offset = share * own_floats(robot + 10u).xyz;
    }
    let beam = Beam(twisted(own_floats(address).xyz, y.w, z.w), twisted(own_floats(address + 1u).xyz, y.w, z.w), axes);
    origin = moved(Point(own_floats(robot + 8u).xyz, own_floats(robot + 9u).xyz), offset + axes * beam.origin);
    direction = axes * beam.direction;
    return beam;
}

// A row is a robot, and an item a beam. Beams come in tiles, so neighbouring invocations stay in step.
@compute @workgroup_size(64)
fn scan(@builtin(global_invocation_id) id: vec3u) {
    if !take_item(id) {
        return;
    }
    var robot = robot_address(job.first_row + item.x);
    var address = job.beams + 2u * item.y;
    let state = own_floats(robot + 5u).w;
    if state == RESTS {
        skipped = ~(job.flags >> FIRST_BLANKED);
        if skipped == 0xffffffffu {
            return;
        }
    } else if state == SEES && !is_dropped(own(robot + 4u).zw, item.y) {
        let view = own(robot + 3u);
        excluded = view.xy;
        _ = fire(robot, address);
        trace(view.z, job.farthest / own_floats(address + 1u).w);
    }

    // The beam is read again, which leaves the registers to the walks.
    robot = anew(robot);
    address = anew(address);
    let scale = own_floats(address + 1u).w;
    var reading = reach * scale;
    if reading < job.nearest {
        struck = 0u;
    }
    if job.noise > 0.0 {
        reading = max(reading + job.noise * gaussian(own(robot + 4u).zw, item.y), 0.0);
    }
    let place = vec2u(item.x, own(address).w);
    write_scalars(place, reading);
    if takes_vectors() {
        let beam = fire(robot, address);
        if has(IN_SENSOR_FRAME) {
            write_vectors(place, reading, scale, Point(beam.origin, vec3f(0.0)), beam.direction, beam.axes);
        } else {
            write_vectors(place, reading, scale, origin, direction, IDENTITY);
        }
    }
}
