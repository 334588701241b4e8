// One ray for each invocation. It answers with four primitives, and in a scene with their instances too.

@group(1) @binding(1) var<storage, read> rays: array<Ray>;
@group(1) @binding(2) var<storage, read_write> answers: array<vec4u>;

const NOTHING = 0xffffffffu;
const RETRACE = 0xfffffffeu;
const BLOCKED = 0xfffffffdu;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= job.count {
        return;
    }
    ray = rays[id.x];
    begin(ray.limit);
    if ray.limit >= 0.0 {
        // 2^-18 covers coordinates of up to 2.
        let whole = probe_of(vec3f(ray.origin) * FIXED_STEP, ray.direction, 1.0, 4e-6 + ray.slack);
        if IS_SCENE {
            walk_instances(whole, job.root);
        } else {
            visit_instance(whole, job.root);
        }
    }
    var answer = select(vec4u(NOTHING), primitives, lows <= vec4f(reach));
    if is_blocked {
        answer.x = BLOCKED;
    } else if overflow <= reach || steps > MOST_STEPS || !loops_still_run(job.two) {
        answer.x = RETRACE;
    }
    if IS_SCENE {
        answers[2u * id.x] = answer;
        answers[2u * id.x + 1u] = owners;
    } else {
        answers[id.x] = answer;
    }
}
