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
        let Contents { is_scene, has_fields, has_trees, has_shapes } = self.contents;
        let is_lighting = self.question == Question::Lighting;
        let switches = [
            ("ANY_HIT", self.question != Question::Nearest),
            ("LIGHTING", is_lighting),
            ("IS_SCENE", is_scene),
            ("HAS_FIELDS", has_fields),
            ("HAS_TREES", has_trees),
            ("HAS_SHAPES", has_shapes),
        ];
        let walk = |name, visit| {
            include_str!("shaders/tree.wgsl").replace("WALK", name).replace("VISIT", visit)
        };
        [
            switches.map(|(name, value)| format!("const {name} = {value};\n")).concat().as_str(),
            &self.heap_source(page_bits),
            include_str!("shaders/job.wgsl"),
            include_str!("shaders/probe.wgsl"),
            include_str!("shaders/triangle.wgsl"),
            include_str!("shaders/field.wgsl"),
            include_str!("shaders/convex.wgsl"),
            &walk("walk_triangles", "test_triangles"),
            include_str!("shaders/instance.wgsl"),
            &walk("walk_instances", "visit_instance"),
            if is_lighting {
                include_str!("shaders/light.wgsl")
            } else {
                include_str!("shaders/cast.wgsl")
            },
        ]
        .concat()
    }

    /// One address space over as many bindings as the device's limit makes necessary.
    fn heap_source(&self, page_bits: u32) -> String {
        let (mut bindings, mut choices) = (String::new(), String::new());
        for page in 0..self.pages {
            let _ = writeln!(
                bindings,
                "@group(0) @binding({page}) var<storage, read> page{page}: array<vec4u>;"
            );
            let (first, load) = (page << page_bits, format!("return page{page}"));
            let _ = match page + 1 < self.pages {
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
}
