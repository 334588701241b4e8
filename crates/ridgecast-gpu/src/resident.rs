//! A geometry's copy on the device, brought up to date with as little upload as possible.

use crate::blocks::{self, Blocks, form_of};
use crate::context::Context;
use crate::heap::{Heap, Quad};
use crate::layout::frame::Frame;
use crate::layout::record::{Form, RECORD_QUADS, Record};
use crate::layout::{magnitudes, tree};
use crate::shader::{Contents, Question, Variant};
use ridgecast::internals::backend::{
    Kind, Revision, field_revision, mesh_revision, scene_revision,
};
use ridgecast::{Aabb, Bvh, BvhOptions, Error, Pose, Vec3};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub(crate) struct Resident {
    /// A convex shape has none, and is compared by its record.
    revision: Option<Revision>,
    pub heap: Arc<Heap>,
    blocks: Blocks,
    stage: Stage,
    pub contents: Contents,
}

/// The records and, in a scene, their tree. The host keeps a copy to tell what has changed.
#[derive(Clone, Default)]
struct Stage {
    address: usize,
    capacity: usize,
    quads: Vec<Quad>,
    frame: Option<Frame>,
    /// With the index of the instance that each of its primitives is.
    tree: Option<(Bvh<Aabb>, Vec<usize>)>,
}

struct Member<'a> {
    index: usize,
    geometry: Kind<'a>,
    pose: Pose,
    scale: Vec3,
    layers: u64,
    group: Option<u32>,
    environment: Option<u32>,
}

fn members_of(geometry: Kind<'_>) -> Result<Vec<Member<'_>>, Error> {
    let Kind::Scene(scene) = geometry else {
        return Ok(vec![Member {
            index: 0,
            geometry,
            pose: Pose::IDENTITY,
            scale: Vec3::new(1.0, 1.0, 1.0),
            layers: 1,
            group: None,
            environment: None,
        }]);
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

fn revision_of(geometry: Kind<'_>) -> Option<Revision> {
    match geometry {
        Kind::Field(field) => Some(field_revision(field)),
        Kind::Mesh(mesh) => Some(mesh_revision(mesh)),
        Kind::Scene(scene) => Some(scene_revision(scene)),
        Kind::Convex(_) | Kind::Endless(_) => None,
    }
}

/// In a scene, instance n's record is n + 1 records from the stage's start, where the root is.
pub(crate) const FIRST_SCENE_RECORD: u32 = 1;

impl Resident {
    pub fn is_copy_of(&self, geometry: Kind<'_>) -> bool {
        self.revision.is_some() && self.revision == revision_of(geometry)
    }

    /// `None` if there is nothing to hit.
    pub fn frame(&self) -> Option<&Frame> {
        self.stage.frame.as_ref()
    }

    pub fn root(&self) -> u32 {
        self.stage.address as u32
    }

    pub fn variant(&self, question: Question) -> Variant {
        Variant { question, contents: self.contents, pages: self.heap.pages.len() }
    }

    /// Changes `older` in place, unless another thread still casts on it.
    pub fn new(
        context: &Arc<Context>,
        geometry: Kind<'_>,
        older: Option<Arc<Self>>,
        uploaded: &Arc<AtomicU64>,
    ) -> Result<Self, Error> {
        let (older_heap, older_blocks, mut stage) = match older.map(Arc::try_unwrap) {
            Some(Ok(own)) => (Some(own.heap), own.blocks, own.stage),
            Some(Err(shared)) => {
                (Some(shared.heap.clone()), shared.blocks.clone(), shared.stage.clone())
            }
            None => Default::default(),
        };
        let (members, is_scene) = (members_of(geometry)?, matches!(geometry, Kind::Scene(_)));
        let mut plan =
            blocks::plan(context, members.iter().map(|member| member.geometry), older_blocks)?;

        let slots = members.last().map_or(0, |member| member.index + 1);
        let stage_quads =
            RECORD_QUADS + if is_scene { slots * (RECORD_QUADS + tree::NODE_QUADS) } else { 0 };
        let is_outgrown = stage_quads > stage.capacity;
        if is_outgrown {
            stage.capacity = if is_scene { stage_quads + stage_quads / 2 } else { stage_quads };
        }
        let all = stage.capacity + plan.iter().map(|(_, block, _)| block.quads).sum::<usize>();
        let fresh =
            plan.iter().filter(|(.., chore)| chore.needs_room()).map(|(_, block, _)| block.quads);
        let needed = fresh.sum::<usize>() + usize::from(is_outgrown) * stage.capacity;

        // A heap that is mostly dead space is replaced too.
        let suits =
            |heap: &Heap| needed <= heap.room() && heap.bytes() <= (32 * all as u64).max(1 << 16);
        let mut heap = match older_heap.map(Arc::try_unwrap) {
            Some(Ok(heap)) if suits(&heap) => heap,
            other => {
                let mut heap =
                    Heap::new(context, all, if is_scene { all / 8 } else { 0 }, uploaded)?;
                if let Some(older) = other.map(|heap| heap.map_or_else(|shared| shared, Arc::new)) {
                    for (_, block, _) in plan.iter_mut().filter(|(.., chore)| !chore.needs_room()) {
                        block.address = heap.adopt(&older, block.address, block.quads)?;
                    }
                    if !is_outgrown {
                        stage.address = heap.adopt(&older, stage.address, stage.capacity)?;
                    }
                }
                heap
            }
        };
        if is_outgrown {
            (stage.address, stage.quads) = (heap.take(stage.capacity), Vec::new());
        }
        let mut blocks = Blocks::new();
        for (revision, mut block, chore) in plan {
            if chore.needs_room() {
                block.address = heap.take(block.quads);
            }
            chore.carry_out(&mut block, &heap)?;
            blocks.insert(revision, block);
        }
        let contents = stage.update(&members, is_scene, &blocks, &heap)?;
        Ok(Self { revision: revision_of(geometry), heap: Arc::new(heap), blocks, stage, contents })
    }
}

impl Stage {
    fn update(
        &mut self,
        members: &[Member<'_>],
        is_scene: bool,
        blocks: &Blocks,
        heap: &Heap,
    ) -> Result<Contents, Error> {
        let (mut contents, mut records, mut indices) =
            (Contents { is_scene, ..Contents::default() }, Vec::new(), Vec::new());
        for &Member { index, geometry, pose, scale, layers, group, environment } in members {
            let ((form, centre), bounds) =
                (form_of(geometry, blocks)?, geometry.geometry().bounds());
            let Some(bounds) = bounds else { continue };
            *match form {
                Form::Nothing => continue,
                Form::Field { .. } => &mut contents.has_fields,
                Form::Tree { .. } => &mut contents.has_trees,
                Form::Shape(_) => &mut contents.has_shapes,
            } = true;
            let half_extents = bounds.size() * 0.5 + magnitudes(bounds.centre() - centre);
            records.push(Record {
                form,
                centre,
                half_extents,
                pose,
                scale,
                layers,
                group,
                environment,
            });
            indices.push(index);
        }
        let boxes = records.iter().map(Record::bounds).collect::<Result<Vec<_>, _>>()?;
        let tree = self.tree_over(&boxes, indices)?;
        let magnitude = records.iter().map(Record::magnitude).fold(0.0, f64::max);
        let frame =
            tree.0.bounds().map(|bounds| Frame::around(&bounds, magnitude, self.frame.as_ref()));
        if let Some(frame) = &frame {
            let first = if is_scene { FIRST_SCENE_RECORD as usize } else { 0 };
            let offset_of = |primitive: usize| (first + tree.1[primitive]) * RECORD_QUADS;
            let mut quads = vec![Quad::default(); offset_of(records.len() - 1) + RECORD_QUADS];
            for (primitive, record) in records.iter().enumerate() {
                quads[offset_of(primitive)..][..RECORD_QUADS].copy_from_slice(&record.quads(frame));
            }
            if is_scene {
                let place = |corner: Vec3| frame.in_units(corner);
                tree::lay_out(&tree.0, &mut quads, place, |leaf, _| offset_of(leaf[0] as usize));
            }
            self.upload_changes(quads, heap)?;
        }
        (self.frame, self.tree) = (frame, Some(tree));
        Ok(contents)
    }

    /// While the same instances only move, a refit keeps every node in its place.
    fn tree_over(
        &mut self,
        boxes: &[Aabb],
        indices: Vec<usize>,
    ) -> Result<(Bvh<Aabb>, Vec<usize>), Error> {
        let mut options = BvhOptions::default();
        options.max_leaf_size = 1;
        let tree = match self.tree.take() {
            Some((mut tree, older)) if older == indices => tree.update(boxes).map(|_| tree),
            _ => Bvh::with_options(boxes, options),
        };
        Ok((tree?, indices))
    }

    fn upload_changes(&mut self, quads: Vec<Quad>, heap: &Heap) -> Result<(), Error> {
        /// A write costs about as much as sending this many quads that have not changed.
        const LONGEST_GAP: usize = 32;
        let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
        for index in (0..quads.len()).filter(|&index| self.quads.get(index) != Some(&quads[index]))
        {
            match runs.last_mut() {
                Some(run) if index <= run.end + LONGEST_GAP => run.end = index + 1,
                _ => runs.push(index..index + 1),
            }
        }
        heap.write(
            runs.into_iter().map(|run| (4 * (self.address + run.start), quads[run].as_flattened())),
        )?;
        self.quads = quads;
        Ok(())
    }
}
