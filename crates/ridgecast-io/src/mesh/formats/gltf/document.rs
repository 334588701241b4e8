//! The JSON schema of glTF, reduced to the parts that shape the surface.

use crate::error::{Fault, quoted};
use serde::Deserialize;
use serde_json::Value;

/// Prefixes of the required extensions that are accepted. Each is either implemented here or
/// affects only appearance.
const HARMLESS: [&str; 8] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "KHR_animation_",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub extensions_used: Vec<String>,
    pub scene: usize,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
}

/// The version and the required extensions, which are checked before the rest is parsed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preface {
    asset: Asset,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
struct Asset {
    version: String,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub weights: Vec<f64>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Attributes {
    pub position: Option<usize>,
    pub translation: Option<usize>,
    pub rotation: Option<usize>,
    pub scale: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    #[serde(default)]
    pub weights: Vec<f64>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: u64,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: u64,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: u64,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub component_type: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    pub byte_stride: Option<u8>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Buffer {
    pub uri: Option<String>,
    pub byte_length: u64,
}

impl Document {
    pub fn parse(json: &str) -> Result<Self, Fault> {
        let damaged = |error| Fault::damaged("glTF", error);
        let Preface { asset, extensions_required } = serde_json::from_str(json).map_err(damaged)?;
        if !asset.version.starts_with("2.") {
            return Err(Fault::new(format!(
                "this is glTF {}; export it as glTF 2.0",
                quoted(&asset.version)
            )));
        }
        match extensions_required
            .iter()
            .find(|name| !HARMLESS.iter().any(|start| name.starts_with(start)))
        {
            Some(name) => Err(unsupported(name)),
            // The first error is the one to show, since only that has a line.
            None => serde_json::from_str(json).or_else(|error| {
                let tree = serde_json::from_str(json).map_err(damaged)?;
                serde_json::from_str(&with_integers(tree).to_string()).map_err(|_| damaged(error))
            }),
        }
    }
}

/// Turns whole numbers into integers. glTF allows an index to be written as `1.0` or `1e2`.
fn with_integers(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(with_integers).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, field)| (key, with_integers(field))).collect()
        }
        _ => match value.as_f64() {
            Some(number) if f64::from(number as u32) == number => (number as u32).into(),
            _ => value,
        },
    }
}

pub(super) fn unsupported(extension: &str) -> Fault {
    let remedy = match extension {
        "KHR_draco_mesh_compression" => "Draco compression",
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => "meshopt compression",
        _ => "that",
    };
    Fault::new(format!(
        "it needs the extension {}, which is not supported; export it without {remedy}",
        quoted(extension)
    ))
}

/// An item that the document refers to by its number.
pub(super) fn item<'a, T>(items: &'a [T], kind: &str, index: usize) -> Result<&'a T, Fault> {
    items.get(index).ok_or_else(|| {
        Fault::new(format!("there is no {kind} {index}; the file has {}", items.len()))
    })
}
