//! Any geometry as a list of instances.

use crate::blocks::{Blocks, form_of};
use crate::layout::magnitudes;
use crate::layout::record::{Form, Record};
use ridgecast::internals::backend::{
    Kind, Revision, field_revision, mesh_revision, scene_revision,
};
use ridgecast::{Error, Pose, Vec3};

#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub index: usize,
    pub geometry: Kind<'a>,
    pub pose: Pose,
    pub scale: Vec3,
    pub layers: u64,
    pub group: Option<u32>,
    pub environment: Option<u32>,
}

pub(crate) fn members_of(geometry: Kind<'_>) -> Result<Vec<Member<'_>>, Error> {
    let Kind::Scene(scene) = geometry else {
        return Ok(vec![Member::alone(geometry)]);
    };
    let members = scene.instances().map(|(id, instance)| {
        let geometry = Kind::of(scene.geometry(instance.geometry)?.as_geometry());
        Ok(Member {
            index: id.index(),
            geometry,
            pose: instance.pose,
            layers: instance.layers,
            group: instance.group,
            scale: instance.scale,
            environment: instance.environment,
        })
    });
    members.collect()
}

pub(crate) fn revision_of(geometry: Kind<'_>) -> Option<Revision> {
    match geometry {
        Kind::Field(field) => Some(field_revision(field)),
        Kind::Mesh(mesh) => Some(mesh_revision(mesh)),
        Kind::Scene(scene) => Some(scene_revision(scene)),
        Kind::Convex(_) | Kind::Endless(_) => None,
    }
}

impl<'a> Member<'a> {
    /// A geometry that is no scene.
    pub fn alone(geometry: Kind<'a>) -> Self {
        let (pose, scale) = (Pose::IDENTITY, Vec3::new(1.0, 1.0, 1.0));
        Self { index: 0, geometry, pose, scale, layers: 1, group: None, environment: None }
    }

    /// `None` if it has no surface.
    pub fn record(&self, blocks: &Blocks) -> Result<Option<Record<'a>>, Error> {
        let &Self { geometry, pose, scale, layers, group, environment, .. } = self;
        let (form, centre) = form_of(geometry, blocks)?;
        let bounds = geometry.geometry().bounds().filter(|_| !matches!(form, Form::Nothing));
        Ok(bounds.map(|bounds| {
            let half_extents = bounds.size() * 0.5 + magnitudes(bounds.centre() - centre);
            Record { form, centre, half_extents, pose, scale, layers, group, environment }
        }))
    }
}
