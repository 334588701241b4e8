//! Writes meshes as glTF, with y up. A distant origin goes into the node's translation, which
//! keeps the 32-bit positions small.

use super::buffers::{BINARY_CHUNK, JSON_CHUNK, MAGIC};
use crate::mesh::data::MeshData;
use crate::mesh::formats::finish::Finish;
use crate::mesh::formats::single::{origin_for, singles};
use base64::engine::general_purpose::STANDARD;
use ridgecast::{Pose, Vec3};
use serde_json::{Value, json};
use std::io::{self, Write};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;
const CLAMP_TO_EDGE: u32 = 33071;

struct Model<'a> {
    mesh: &'a MeshData,
    origin: Vec3,
    finish: Finish<'a>,
}

/// One placement of a mesh, with z up.
pub(crate) struct GltfNode {
    pub name: String,
    pub mesh: usize,
    pub pose: Pose,
    pub scale: [f64; 3],
}

/// Writes one mesh, as a `.glb` or as a `.gltf`.
pub(in crate::mesh::formats) fn write_mesh(
    out: &mut impl Write,
    mesh: &MeshData,
    origin: [f64; 3],
    finish: Finish<'_>,
    is_binary: bool,
) -> io::Result<()> {
    let node = json!({ "mesh": 0, "translation": y_up(origin.into()).to_array() });
    write(out, &[Model { mesh, origin: origin.into(), finish }], &mut [node].into_iter(), is_binary)
}

/// Writes meshes that have no texture, and the nodes that place them.
pub(crate) fn write_gltf_scene(
    out: &mut impl Write,
    meshes: &[(MeshData, Finish<'_>)],
    nodes: &mut dyn Iterator<Item = GltfNode>,
    is_binary: bool,
) -> io::Result<()> {
    let models: Vec<_> = meshes
        .iter()
        .map(|(mesh, finish)| Model { mesh, origin: origin_for(mesh).into(), finish: *finish })
        .collect();
    let node = |GltfNode { name, mesh, pose, scale: [x, y, z] }| {
        let (origin, [i, j, k, w]) = (models[mesh].origin, pose.quaternion());
        let translation =
            y_up(pose.transform_point([origin.x * x, origin.y * y, origin.z * z])).to_array();
        let rotation = [i, k, 0.0 - j, w].map(|part| part.clamp(-1.0, 1.0));
        json!({ "name": name, "mesh": mesh, "translation": translation, "rotation": rotation, "scale": [x, z, y] })
    };
    write(out, &models, &mut nodes.map(node), is_binary)
}

fn write(
    out: &mut impl Write,
    models: &[Model<'_>],
    nodes: &mut dyn Iterator<Item = Value>,
    is_binary: bool,
) -> io::Result<()> {
    const URI_START: &str = "data:application/octet-stream;base64,";
    let (mut document, bytes) = (document(models), models.iter().map(Model::bytes).sum::<usize>());
    if !is_binary {
        document["buffers"][0]["uri"] = URI_START.into();
    }
    let mut json = with_nodes(&document, nodes);
    if !is_binary {
        let (before, after) = json.rsplit_once(URI_START).unwrap_or_default();
        write!(out, "{before}{URI_START}")?;
        let mut encoder = base64::write::EncoderWriter::new(out, &STANDARD);
        models.iter().try_for_each(|model| model.write_buffer(&mut encoder))?;
        return writeln!(encoder.finish()?, "{after}");
    }
    json.extend(std::iter::repeat_n(' ', json.len().next_multiple_of(4) - json.len()));
    let whole = binary_length((28 + json.len() + bytes) as u64)?;
    let number = |value: usize| (value as u32).to_le_bytes();
    out.write_all(
        [*MAGIC, number(2), whole.to_le_bytes(), number(json.len()), *JSON_CHUNK].as_flattened(),
    )?;
    out.write_all(json.as_bytes())?;
    out.write_all([number(bytes), *BINARY_CHUNK].as_flattened())?;
    models.iter().try_for_each(|model| model.write_buffer(out))
}

/// The text of a document, with its nodes and its scene. Each node is turned into text at once, since a forest of them
/// would take ten times the memory as values.
fn with_nodes(document: &Value, nodes: &mut dyn Iterator<Item = Value>) -> String {
    let (mut list, mut numbers) = (String::new(), Vec::new());
    for node in nodes {
        list += if numbers.is_empty() { "" } else { "," };
        list += &node.to_string();
        numbers.push(numbers.len());
    }
    let (rest, numbers) =
        (document.to_string(), serde_json::to_string(&numbers).unwrap_or_default());
    rest.replacen(
        r#""scenes":[],"nodes":[]"#,
        &format!(r#""scenes":[{{"nodes":{numbers}}}],"nodes":[{list}]"#),
        1,
    )
}

/// The models follow each other in one buffer. Only a lone one may have a texture.
fn document(models: &[Model<'_>]) -> Value {
    let (mut views, mut accessors, mut meshes, mut bytes) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for model in models {
        meshes.push(model.describe(bytes, &mut views, &mut accessors));
        bytes += model.bytes();
    }
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "Ridgecast" },
        "scene": 0,
        "scenes": [],
        "nodes": [],
        "meshes": meshes,
        // The default material is a metal, which viewers show nearly black.
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0.6, 0.6, 0.6, 1.0], "metallicFactor": 0.0 } }],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": bytes }],
    });
    if models.iter().all(|model| model.finish.colours.is_some()) {
        document["materials"][0]["pbrMetallicRoughness"] = json!({ "metallicFactor": 0.0 });
    }
    if models.iter().any(|model| model.finish.drape.is_some()) {
        document["materials"][0]["pbrMetallicRoughness"] =
            json!({ "baseColorTexture": { "index": 0 }, "metallicFactor": 0.0 });
        document["textures"] = json!([{ "source": 0, "sampler": 0 }]);
        document["samplers"] = json!([{ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }]);
        document["images"] = json!([{ "bufferView": views.len() - 1, "mimeType": "image/png" }]);
    }
    document
}

fn binary_length(bytes: u64) -> io::Result<u32> {
    u32::try_from(bytes).map_err(|_| {
        io::Error::other("a GLB holds at most 4 GiB; simplify the mesh, or write it in tiles")
    })
}

fn buffer_bytes(vertices: u64, triangles: u64, is_smooth: bool, has_uvs: bool) -> u64 {
    12 * (triangles + vertices * (1 + u64::from(is_smooth))) + 8 * vertices * u64::from(has_uvs)
}

/// Refuses a smooth mesh that a GLB cannot hold, before the mesh is made.
pub(crate) fn check_binary_room(vertices: u64, triangles: u64, has_uvs: bool) -> io::Result<()> {
    binary_length(buffer_bytes(vertices, triangles, true, has_uvs)).map(drop)
}

fn y_up(Vec3 { x, y, z }: Vec3) -> Vec3 {
    Vec3::new(x, z, 0.0 - y)
}

impl Model<'_> {
    fn positions(&self) -> impl Iterator<Item = [f32; 3]> {
        self.mesh.vertices.iter().map(|&vertex| singles(y_up(Vec3::from(vertex) - self.origin)))
    }

    /// The buffer holds the indices, the positions, any normals, colours and UVs, and then any image.
    fn bytes(&self) -> usize {
        let image = self.finish.drape.map_or(0, |drape| drape.png.len());
        self.bytes_before_image() + image.next_multiple_of(4)
    }

    fn bytes_before_image(&self) -> usize {
        let Finish { is_smooth, drape, colours } = self.finish;
        let MeshData { vertices, triangles, .. } = self.mesh;
        buffer_bytes(vertices.len() as u64, triangles.len() as u64, is_smooth, drape.is_some())
            as usize
            + colours.map_or(0, size_of_val)
    }

    /// Adds the views and accessors of its bytes, which begin at `start`, and returns its mesh.
    fn describe(
        &self,
        mut start: usize,
        views: &mut Vec<Value>,
        accessors: &mut Vec<Value>,
    ) -> Value {
        let (vertices, corners) = (self.mesh.vertices.len(), 3 * self.mesh.triangles.len());
        let mut add = |count: usize, width: usize| {
            let (kind, component, target) = match width {
                1 => ("SCALAR", UNSIGNED_INT, INDEX_BUFFER),
                2 => ("VEC2", FLOAT, VERTEX_BUFFER),
                _ => ("VEC3", FLOAT, VERTEX_BUFFER),
            };
            accessors.push(json!({ "bufferView": views.len(), "componentType": component, "count": count, "type": kind }));
            views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": 4 * width * count, "target": target }));
            start += 4 * width * count;
            accessors.len() - 1
        };
        let (indices, positions) = (add(corners, 1), add(vertices, 3));
        let mut attributes = json!({ "POSITION": positions });
        if self.finish.is_smooth {
            attributes["NORMAL"] = add(vertices, 3).into();
        }
        if self.finish.colours.is_some() {
            attributes["COLOR_0"] = add(vertices, 3).into();
        }
        if let Some(drape) = self.finish.drape {
            attributes["TEXCOORD_0"] = add(vertices, 2).into();
            views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": drape.png.len() }));
        }
        let bound = |pick: fn(f32, f32) -> f32| {
            self.positions()
                .reduce(|a, b| [0, 1, 2].map(|axis| pick(a[axis], b[axis])))
                .map(|corner| corner.map(f64::from))
        };
        (accessors[positions]["min"], accessors[positions]["max"]) =
            (json!(bound(f32::min)), json!(bound(f32::max)));
        json!({ "primitives": [{ "attributes": attributes, "indices": indices, "material": 0 }] })
    }

    fn write_buffer(&self, out: &mut impl Write) -> io::Result<()> {
        self.mesh
            .triangles
            .iter()
            .try_for_each(|corners| out.write_all(corners.map(u32::to_le_bytes).as_flattened()))?;
        self.write_vectors(out)?;
        for colour in self.finish.colours.unwrap_or_default() {
            out.write_all(colour.map(f32::to_le_bytes).as_flattened())?;
        }
        let Some(drape) = self.finish.drape else { return Ok(()) };
        for &vertex in &self.mesh.vertices {
            out.write_all(drape.uv(vertex).map(f32::to_le_bytes).as_flattened())?;
        }
        out.write_all(&drape.png)?;
        out.write_all(&[0; 3][..drape.png.len().next_multiple_of(4) - drape.png.len()])
    }

    /// The positions, and then any normals.
    fn write_vectors(&self, out: &mut impl Write) -> io::Result<()> {
        let mut put = |vector: [f32; 3]| out.write_all(vector.map(f32::to_le_bytes).as_flattened());
        self.positions().try_for_each(&mut put)?;
        let mut sums =
            vec![
                Vec3::ZERO;
                if self.finish.is_smooth { self.mesh.vertices.len() } else { return Ok(()) }
            ];
        for (indices, [a, b, c]) in self.mesh.triangles.iter().zip(self.mesh.corners()) {
            indices.iter().for_each(|&index| {
                sums[index as usize] = sums[index as usize] + (b - a).cross(c - a)
            });
        }
        sums.into_iter().try_for_each(|sum| {
            put(singles(y_up(if sum.length() > 0.0 { sum.normalize() } else { Vec3::Z })))
        })
    }
}
