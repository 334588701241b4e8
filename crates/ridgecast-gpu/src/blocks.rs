//! The fields and triangle trees on a device, each kept under its revision.

use crate::heap::{Quad, Upload};
use crate::layout::field::Pyramid;
use crate::layout::record::Form;
use crate::layout::tree;
use ridgecast::internals::backend::{
    Kind, Revision, device_error, edits_since, field_revision, mesh_revision,
};
use ridgecast::internals::state::{Dimensions, dimensions};
use ridgecast::{Error, HeightField, Region, Vec3};
use std::collections::HashMap;

#[derive(Clone)]
pub(crate) struct Block {
    pub address: usize,
    pub quads: usize,
    /// Its coordinates count from here.
    centre: Vec3,
    pyramid: Option<Pyramid>,
}

/// Refuses a number of quads that the device cannot hold, before they are built.
pub(crate) type RoomCheck<'a> = &'a dyn Fn(usize) -> Result<(), Error>;

pub(crate) type Blocks = HashMap<Revision, Block>;

/// What a block needs before it is current.
pub(crate) enum Chore<'a> {
    None,
    Patch(&'a HeightField, Vec<Region>),
    UploadField(&'a HeightField),
    UploadTree(Vec<Quad>),
}

/// `None` for a geometry that fits in its record, or has no surface.
fn block_revision(geometry: Kind<'_>) -> Result<Option<Revision>, Error> {
    Ok(match geometry {
        Kind::Field(field) => {
            Some(field_revision(field)).filter(|_| !field.region().size().contains(&1))
        }
        Kind::Mesh(mesh) => Some(mesh_revision(mesh)),
        Kind::Convex(shape) => match dimensions(shape) {
            Dimensions::Hull { revision, .. } => Some(revision),
            _ => None,
        },
        Kind::Scene(_) | Kind::Endless(_) => {
            return Err(device_error(
                "a GPU cannot hold an endless terrain; bake a region of it first, or use the CPU",
            ));
        }
    }
    .filter(|_| geometry.geometry().bounds().is_some()))
}

/// The blocks of these geometries. Those that `older` has, or nearly has, are taken from it.
pub(crate) fn plan<'a>(
    check_room: RoomCheck<'_>,
    geometries: impl Iterator<Item = Kind<'a>>,
    mut older: Blocks,
) -> Result<Vec<(Revision, Block, Chore<'a>)>, Error> {
    let mut wanted = HashMap::new();
    for geometry in geometries {
        wanted.extend(block_revision(geometry)?.map(|revision| (revision, geometry)));
    }
    let kept = older.extract_if(|revision, _| wanted.remove(revision).is_some());
    let mut plan: Vec<_> = kept.map(|(revision, block)| (revision, block, Chore::None)).collect();
    for (revision, geometry) in wanted {
        let (block, chore) = match geometry {
            Kind::Field(field) if let Some(edited) = take_earlier(field, &mut older) => edited,
            _ => new_block(check_room, geometry)?,
        };
        plan.push((revision, block, chore));
    }
    Ok(plan)
}

fn take_earlier<'a>(field: &'a HeightField, older: &mut Blocks) -> Option<(Block, Chore<'a>)> {
    let (revision, regions) =
        older.keys().find_map(|&revision| Some((revision, edits_since(field, revision)?)))?;
    let samples: usize = regions.iter().map(|region| region.size()[0] * region.size()[1]).sum();
    let block = older.remove(&revision).filter(|_| samples < field.heights().len())?;
    Some((block, Chore::Patch(field, regions)))
}

fn centre_of(geometry: Kind<'_>) -> Vec3 {
    geometry.geometry().bounds().map_or(Vec3::ZERO, |bounds| bounds.centre())
}

fn new_block<'a>(
    check_room: RoomCheck<'_>,
    geometry: Kind<'a>,
) -> Result<(Block, Chore<'a>), Error> {
    let mut centre = centre_of(geometry);
    let quads = match geometry {
        Kind::Field(field) => {
            check_room(field.heights().len() / 4)?;
            // The shader subtracts it from heights in `f32`.
            centre.z = f64::from(centre.z as f32);
            let pyramid = Pyramid::new(field)?;
            let block = Block { address: 0, quads: pyramid.quads, centre, pyramid: Some(pyramid) };
            return Ok((block, Chore::UploadField(field)));
        }
        Kind::Mesh(mesh) => {
            check_room(3 * mesh.indices().len())?;
            tree::of_triangles(&mesh.triangles().collect::<Vec<_>>(), centre)?
        }
        Kind::Convex(shape) if let Dimensions::Hull { triangles, .. } = dimensions(shape) => {
            tree::of_triangles(triangles, centre)?
        }
        _ => tree::of_triangles(&[], centre)?,
    };
    Ok((Block { address: 0, quads: quads.len(), centre, pyramid: None }, Chore::UploadTree(quads)))
}

impl Chore<'_> {
    pub fn needs_room(&self) -> bool {
        matches!(self, Self::UploadField(_) | Self::UploadTree(_))
    }

    pub fn carry_out(self, block: &mut Block, heap: &dyn Upload) -> Result<(), Error> {
        match (self, &mut block.pyramid) {
            (Self::Patch(field, regions), Some(pyramid)) => regions
                .into_iter()
                .try_for_each(|region| pyramid.patch(field, region, heap, block.address)),
            (Self::UploadField(field), Some(pyramid)) => pyramid.upload(field, heap, block.address),
            (Self::UploadTree(quads), _) => {
                heap.upload(&[(4 * block.address, quads.as_flattened())])
            }
            _ => Ok(()),
        }
    }
}

/// How a record finds the geometry, and the point that its coordinates count from.
pub(crate) fn form_of<'a>(geometry: Kind<'a>, blocks: &Blocks) -> Result<(Form<'a>, Vec3), Error> {
    Ok(match (geometry, block_revision(geometry)?.and_then(|revision| blocks.get(&revision))) {
        (Kind::Field(field), Some(&Block { address, centre, pyramid: Some(ref pyramid), .. })) => {
            (Form::Field { field, address, top_level: pyramid.top_level() }, centre)
        }
        (_, Some(block)) => (Form::Tree { address: block.address }, block.centre),
        (Kind::Convex(shape), None) => (Form::Shape(dimensions(shape)), centre_of(geometry)),
        _ => (Form::Nothing, Vec3::ZERO),
    })
}
