//! Reads a glTF as one mesh, with every instance transformed into its place.

use super::accessor::Accessors;
use super::buffers;
use super::document::{Document, Mesh, Primitive, item};
use super::nodes::{Placement, Transform, placements};
use crate::Progress;
use crate::error::Fault;
use crate::mesh::data::{MeshData, check_counts, is_usable, reserve, why_unusable};
use crate::source::Files;
use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// The vertices and triangles of one copy of a mesh, and the number of its copies.
#[derive(Clone, Copy)]
struct Usage {
    vertices: u64,
    triangles: u64,
    copies: u64,
}

pub(in crate::mesh::formats) fn read(
    files: &Files<'_>,
    path: &Path,
    progress: Progress<'_>,
) -> Result<MeshData, Fault> {
    let (json, own_chunk) = buffers::open(files.open(path)?)?;
    let document = Document::parse(&json)?;
    drop(json);
    let (accessors, placements) =
        (Accessors::new(&document, files, path, own_chunk), placements(&document)?);
    let usages = measure(&document, &accessors, &placements)?;
    let total = |each: fn(&Usage) -> u64| {
        usages
            .values()
            .fold(0, |sum, usage| each(usage).saturating_mul(usage.copies).saturating_add(sum))
    };
    let (vertices, triangles) = (total(|usage| usage.vertices), total(|usage| usage.triangles));
    check_counts(vertices, triangles)?;
    let (mut whole, mut repeated) = (MeshData::default(), HashMap::new());
    reserve(&mut whole.vertices, vertices)?;
    reserve(&mut whole.triangles, triangles)?;

    for placement in placements.iter().filter(|placement| usages[&placement.mesh].vertices > 0) {
        let (index, in_mesh) =
            (placement.mesh, |fault: Fault| fault.within(format!("mesh {}", placement.mesh)));
        for transform in placement.transforms(&accessors)? {
            let firsts = [whole.vertices.len(), whole.triangles.len()];
            if usages[&index].copies == 1 {
                append(&document.meshes[index], &accessors, &mut whole).map_err(in_mesh)?;
            } else {
                let own: &mut MeshData = repeated.entry(index).or_default();
                if own.vertices.is_empty() {
                    append(&document.meshes[index], &accessors, own).map_err(in_mesh)?;
                }
                whole.vertices.extend(&own.vertices);
                whole.triangles.extend(
                    own.triangles
                        .iter()
                        .map(|corners| corners.map(|corner| corner + firsts[0] as u32)),
                );
            }
            place(&mut whole, firsts, &transform).map_err(in_mesh)?;
        }
        progress(whole.vertices.len() as f64 / vertices as f64);
    }
    whole.drop_unusable_vertices().expect("each mesh was checked in its place");
    let is_posed = |Placement { mesh, node, .. }: &Placement<'_>| {
        let mut weights =
            document.meshes[*mesh].weights.iter().chain(node.iter().flat_map(|node| &node.weights));
        node.is_some_and(|node| node.skin.is_some()) || weights.any(|&weight| weight != 0.0)
    };
    if placements.iter().any(is_posed) {
        whole.warnings.push(
            "skins and morph targets are not applied, so their meshes stand as they were modelled"
                .into(),
        );
    }
    Ok(whole)
}

fn measure(
    document: &Document,
    accessors: &Accessors<'_>,
    placements: &[Placement<'_>],
) -> Result<HashMap<usize, Usage>, Fault> {
    let mut usages = HashMap::new();
    for placement in placements {
        let usage = match usages.entry(placement.mesh) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                let usage = usage_of(item(&document.meshes, "mesh", placement.mesh)?, accessors);
                slot.insert(
                    usage.map_err(|fault| fault.within(format!("mesh {}", placement.mesh)))?,
                )
            }
        };
        usage.copies = usage.copies.saturating_add(placement.copies(accessors)?);
    }
    Ok(usages)
}

fn usage_of(mesh: &Mesh, accessors: &Accessors<'_>) -> Result<Usage, Fault> {
    let (mut usage, mut seen) = (Usage { vertices: 0, triangles: 0, copies: 0 }, HashSet::new());
    for (primitive, positions, mode) in surfaces(mesh) {
        let vertices = accessors.count::<3>(positions)?;
        let corners =
            primitive.indices.map_or(Ok(vertices), |indices| accessors.count::<1>(indices))?;
        if mode == TRIANGLES && corners % 3 != 0 {
            return Err(Fault::new(format!(
                "a primitive has {corners} corners, which are not whole triangles"
            )));
        }
        usage.vertices += if seen.insert(positions) { vertices } else { 0 };
        usage.triangles += if mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) };
    }
    Ok(usage)
}

/// The primitives that are neither points nor lines, with their positions and modes.
fn surfaces(mesh: &Mesh) -> impl Iterator<Item = (&Primitive, usize, u32)> {
    let all = mesh
        .primitives
        .iter()
        .filter_map(|each| Some((each, each.attributes.position?, each.mode.unwrap_or(TRIANGLES))));
    all.filter(|&(.., mode)| (TRIANGLES..=FAN).contains(&mode))
}

fn append(
    mesh: &Mesh,
    accessors: &Accessors<'_>,
    MeshData { vertices, triangles, .. }: &mut MeshData,
) -> Result<(), Fault> {
    // Primitives may share their positions.
    let mut firsts = HashMap::new();
    for (primitive, positions, mode) in surfaces(mesh) {
        if let Entry::Vacant(slot) = firsts.entry(positions) {
            slot.insert(vertices.len() as u32);
            accessors.append(positions, vertices)?;
        }
        let (first, count) = (firsts[&positions], accessors.count::<3>(positions)?);
        let (mut hub, mut last, mut taken) = (0, [0; 2], 0u64);
        let mut take = |[index]: [f64; 1]| {
            if f64::from(index as u32) != index || index as u64 >= count {
                return Err(Fault::new(format!(
                    "a corner is vertex {index}, but there are {count}, counted from 0"
                )));
            }
            let corner = first + index as u32;
            match (mode, taken) {
                (_, 0) => hub = corner,
                (_, 1) => {}
                (TRIANGLES, _) if taken % 3 != 2 => {}
                (FAN, _) => triangles.push([last[1], corner, hub]),
                (STRIP, _) if taken % 2 == 1 => triangles.push([last[0], corner, last[1]]),
                _ => triangles.push([last[0], last[1], corner]),
            }
            (last, taken) = ([last[1], corner], taken + 1);
            Ok(())
        };
        match primitive.indices {
            Some(indices) => accessors.for_each(indices, take)?,
            None => (0..count).try_for_each(|index| take([index as f64]))?,
        }
    }
    Ok(())
}

/// Transforms the vertices from index `firsts[0]` on. If that mirrors them, it also reverses the
/// winding of the triangles from `firsts[1]` on.
fn place(mesh: &mut MeshData, firsts: [usize; 2], transform: &Transform) -> Result<(), Fault> {
    let mut are_usable = true;
    for vertex in &mut mesh.vertices[firsts[0]..] {
        *vertex = transform.point((*vertex).into()).to_array();
        are_usable &= is_usable(vertex);
    }
    if !are_usable && let Some(index) = mesh.first_unusable_corner(firsts[1]) {
        let (number, cause) = (index - firsts[0], why_unusable(mesh.vertices[index]));
        return Err(Fault::new(format!("in its place, vertex {number} {cause}")));
    }
    if transform.is_mirroring() {
        mesh.triangles[firsts[1]..].iter_mut().for_each(|corners| corners.swap(1, 2));
    }
    Ok(())
}
