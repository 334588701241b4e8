// How the kernels reach memory through wgpu. For CUDA, `prelude.cu` replaces each of these functions.

@group(1) @binding(0) var<uniform> job: Job;
// The rig's own memory: its robots, its beams and the instances that it sees.
@group(1) @binding(1) var<storage, read_write> own_quads: array<vec4u>;
// The caller's arrays on their way up and down. The first word reports a fault.
@group(1) @binding(2) var<storage, read_write> exchange: array<u32>;

fn own(address: u32) -> vec4u {
    return own_quads[address];
}

fn set_own(address: u32, quad: vec4u) {
    own_quads[address] = quad;
}

// One word of the heap.
fn word(address: u32, index: u32) -> u32 {
    return load(address + (index >> 2u))[index & 3u];
}

fn offset_of(rows: Rows, place: vec2u) -> u32 {
    return rows.place.x + place.x * rows.place.z + place.y * rows.place.w;
}

fn read_byte(rows: Rows, place: vec2u) -> u32 {
    let offset = offset_of(rows, place);
    return (exchange[offset >> 2u] >> (8u * (offset & 3u))) & 0xffu;
}

fn read_word(rows: Rows, place: vec2u, index: u32) -> u32 {
    return exchange[(offset_of(rows, place) >> 2u) + index];
}

fn write_word(rows: Rows, place: vec2u, index: u32, bits: u32) {
    exchange[(offset_of(rows, place) >> 2u) + index] = bits;
}

// The same number, but a compiler that reorders sums cannot see through it.
fn opaque(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3u(job.two - 2u));
}

// The same address, but what is read there is not kept in registers since the last time.
fn anew(address: u32) -> u32 {
    return address + (job.two - 2u);
}

// The high word of a product.
fn high_product(one: u32, other: u32) -> u32 {
    let parts = vec4u(one & 0xffffu, one >> 16u, other & 0xffffu, other >> 16u);
    let middle = parts.y * parts.z + ((parts.x * parts.z) >> 16u);
    return parts.y * parts.w + (middle >> 16u) + ((parts.x * parts.w + (middle & 0xffffu)) >> 16u);
}

fn report_ended_loops() {
    if !loops_still_run(job.two) {
        exchange[0] = 1u;
    }
}
