//! Joins the WGSL files into the shader for one kind of job.

use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Nearest,
    Any,
    Lighting,
}

/// What a geometry holds. Code for the rest is left out, which saves registers.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Contents {
    pub is_scene: bool,
    pub has_fields: bool,
    pub has_trees: bool,
    pub has_shapes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub question: Question,
    pub contents: Contents,
    pub pages: usize,
}

impl Variant {
    /// A page holds 2 to the power `page_bits` quads.
    pub fn source(&self, page_bits: u32) -> String {
        let is_lighting = self.question == Question::Lighting;
        let switches = [("ANY_HIT", self.question != Question::Nearest), ("LIGHTING", is_lighting)];
        [
            constants(switches).as_str(),
            &shared_source(self.contents, self.pages, page_bits),
            include_str!("shaders/job.wgsl"),
            include_str!("shaders/candidates.wgsl"),
            include_str!("shaders/triangle.wgsl"),
            include_str!("shaders/field.wgsl"),
            include_str!("shaders/instance.wgsl"),
            &tree_walk("walk_instances", "visit_instance", "load"),
            if is_lighting {
                include_str!("shaders/light.wgsl")
            } else {
                include_str!("shaders/cast.wgsl")
            },
        ]
        .concat()
    }
}

fn constants<const COUNT: usize>(switches: [(&str, bool); COUNT]) -> String {
    switches.map(|(name, value)| format!("const {name} = {value};\n")).concat()
}

/// A function `name` that reads nodes with `fetch`, and calls `visit` for each leaf that the ray may meet.
pub(crate) fn tree_walk(name: &str, visit: &str, fetch: &str) -> String {
    let text = include_str!("shaders/tree.wgsl");
    text.replace("WALK", name).replace("VISIT", visit).replace("FETCH", fetch)
}

/// The heap, the walk through meshes, and shapes. Whoever uses them supplies `test_triangle`, `take_step` and `FAR`.
pub(crate) fn shared_source(contents: Contents, pages: usize, page_bits: u32) -> String {
    let switches = [
        ("IS_SCENE", contents.is_scene),
        ("HAS_FIELDS", contents.has_fields),
        ("HAS_TREES", contents.has_trees),
        ("HAS_SHAPES", contents.has_shapes),
    ];
    [
        constants(switches).as_str(),
        &heap_source(pages, page_bits),
        include_str!("shaders/probe.wgsl"),
        include_str!("shaders/convex.wgsl"),
        include_str!("shaders/leaf.wgsl"),
        &tree_walk("walk_triangles", "test_triangles", "load"),
    ]
    .concat()
}

/// One address space over as many bindings as the device's limit makes necessary.
fn heap_source(pages: usize, page_bits: u32) -> String {
    let (mut bindings, mut choices) = (String::new(), String::new());
    for page in 0..pages {
        let _ = writeln!(
            bindings,
            "@group(0) @binding({page}) var<storage, read> page{page}: array<vec4u>;"
        );
        let (first, load) = (page << page_bits, format!("return page{page}"));
        let _ = match page + 1 < pages {
            true => writeln!(
                choices,
                "if address < {}u {{ {load}[address - {first}u]; }}",
                (page + 1) << page_bits
            ),
            false => writeln!(choices, "{load}[address - {first}u];"),
        };
    }
    format!("{bindings}fn load(address: u32) -> vec4u {{\n{choices}}}\n")
}
