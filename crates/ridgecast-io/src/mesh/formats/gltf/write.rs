//! Writes one mesh as glTF, with y up. A distant origin goes into the node's translation, which
//! keeps the 32-bit positions small.

use super::buffers::{BINARY_CHUNK, JSON_CHUNK, MAGIC};
use crate::mesh::data::MeshData;
use crate::mesh::formats::finish::Finish;
use crate::mesh::formats::single::singles;
use base64::engine::general_purpose::STANDARD;
use ridgecast::Vec3;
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

pub(in crate::mesh::formats) fn write_binary(
    out: &mut impl Write,
    mesh: &MeshData,
    origin: [f64; 3],
    finish: Finish<'_>,
) -> io::Result<()> {
    let model = Model { mesh, origin: origin.into(), finish };
    let mut json = model.document().to_string();
    json.extend(std::iter::repeat_n(' ', json.len().next_multiple_of(4) - json.len()));
    let whole = binary_length((28 + json.len() + model.bytes()) as u64)?;
    let number = |value: usize| (value as u32).to_le_bytes();
    out.write_all(
        [*MAGIC, number(2), whole.to_le_bytes(), number(json.len()), *JSON_CHUNK].as_flattened(),
    )?;
    out.write_all(json.as_bytes())?;
    out.write_all([number(model.bytes()), *BINARY_CHUNK].as_flattened())?;
    model.write_buffer(out)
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

/// Writes a `.gltf` with its buffer embedded as base64.
pub(in crate::mesh::formats) fn write_text(
    out: &mut impl Write,
    mesh: &MeshData,
    origin: [f64; 3],
    finish: Finish<'_>,
) -> io::Result<()> {
    const URI_START: &str = "data:application/octet-stream;base64,";
    let model = Model { mesh, origin: origin.into(), finish };
    let mut document = model.document();
    document["buffers"][0]["uri"] = URI_START.into();
    let json = document.to_string();
    let (before, after) = json.split_once(URI_START).unwrap_or_default();
    write!(out, "{before}{URI_START}")?;
    let mut encoder = base64::write::EncoderWriter::new(out, &STANDARD);
    model.write_buffer(&mut encoder)?;
    writeln!(encoder.finish()?, "{after}")
}

fn y_up(Vec3 { x, y, z }: Vec3) -> Vec3 {
    Vec3::new(x, z, 0.0 - y)
}

impl Model<'_> {
    fn positions(&self) -> impl Iterator<Item = [f32; 3]> {
        self.mesh.vertices.iter().map(|&vertex| singles(y_up(Vec3::from(vertex) - self.origin)))
    }

    /// The buffer holds the indices, the positions, any normals and UVs, and then any image.
    fn bytes(&self) -> usize {
        let image = self.finish.drape.map_or(0, |drape| drape.png.len());
        self.bytes_before_image() + image.next_multiple_of(4)
    }

    fn bytes_before_image(&self) -> usize {
        let Finish { is_smooth, drape } = self.finish;
        let MeshData { vertices, triangles, .. } = self.mesh;
        buffer_bytes(vertices.len() as u64, triangles.len() as u64, is_smooth, drape.is_some())
            as usize
    }

    fn document(&self) -> Value {
        let bound = |pick: fn(f32, f32) -> f32| {
            self.positions()
                .reduce(|a, b| [0, 1, 2].map(|axis| pick(a[axis], b[axis])))
                .map(|corner| corner.map(f64::from))
        };
        let (vertices, corners) = (self.mesh.vertices.len(), 3 * self.mesh.triangles.len());
        let vectors = |view: usize| json!({ "bufferView": view, "componentType": FLOAT, "count": vertices, "type": "VEC3" });
        let vertex_view = |number: usize| json!({ "buffer": 0, "byteOffset": 4 * corners + 12 * vertices * number, "byteLength": 12 * vertices, "target": VERTEX_BUFFER });
        let mut views = vec![
            json!({ "buffer": 0, "byteLength": 4 * corners, "target": INDEX_BUFFER }),
            vertex_view(0),
        ];
        let mut accessors = vec![
            json!({ "bufferView": 0, "componentType": UNSIGNED_INT, "count": corners, "type": "SCALAR" }),
            vectors(1),
        ];
        (accessors[1]["min"], accessors[1]["max"]) =
            (json!(bound(f32::min)), json!(bound(f32::max)));
        let mut attributes = json!({ "POSITION": 1 });
        if self.finish.is_smooth {
            views.push(vertex_view(1));
            accessors.push(vectors(2));
            attributes["NORMAL"] = 2.into();
        }
        if let Some(drape) = self.finish.drape {
            let end = self.bytes_before_image();
            attributes["TEXCOORD_0"] = accessors.len().into();
            accessors.push(json!({ "bufferView": views.len(), "componentType": FLOAT, "count": vertices, "type": "VEC2" }));
            views.push(json!({ "buffer": 0, "byteOffset": end - 8 * vertices, "byteLength": 8 * vertices, "target": VERTEX_BUFFER }));
            views.push(json!({ "buffer": 0, "byteOffset": end, "byteLength": drape.png.len() }));
        }
        let mut document = json!({
            "asset": { "version": "2.0", "generator": "Ridgecast" },
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0, "translation": y_up(self.origin).to_array() }],
            "meshes": [{ "primitives": [{ "attributes": attributes, "indices": 0, "material": 0 }] }],
            // The default material is a metal, which viewers show nearly black.
            "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0.6, 0.6, 0.6, 1.0], "metallicFactor": 0.0 } }],
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{ "byteLength": self.bytes() }],
        });
        if self.finish.drape.is_some() {
            document["materials"][0]["pbrMetallicRoughness"] =
                json!({ "baseColorTexture": { "index": 0 }, "metallicFactor": 0.0 });
            document["textures"] = json!([{ "source": 0, "sampler": 0 }]);
            document["samplers"] = json!([{ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }]);
            document["images"] =
                json!([{ "bufferView": views.len() - 1, "mimeType": "image/png" }]);
        }
        document
    }

    fn write_buffer(&self, out: &mut impl Write) -> io::Result<()> {
        self.mesh
            .triangles
            .iter()
            .try_for_each(|corners| out.write_all(corners.map(u32::to_le_bytes).as_flattened()))?;
        self.write_vectors(out)?;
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
