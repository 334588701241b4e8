// The triangles in a leaf of a mesh's tree.

// Stored as three quads. The first's w is the triangle's index, and the second's marks the last of a leaf.
fn test_triangles(probe: Probe, first: u32) {
    for (var address = first; take_step(); address += 3u) {
        let a = load(address);
        let b = load(address + 1u);
        let c = load(address + 2u);
        test_triangle(probe, relative(probe, a), relative(probe, b), relative(probe, c), a.w);
        if b.w != 0u {
            break;
        }
    }
}

fn relative(probe: Probe, quad: vec4u) -> vec3f {
    return vector_of(quad) * probe.scale - probe.origin;
}
