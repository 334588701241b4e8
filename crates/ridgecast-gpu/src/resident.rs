//! A geometry's copy on the device, brought up to date with as little upload as possible.

use crate::blocks::{self, Blocks};
use crate::context::Context;
use crate::heap::{Heap, Quad, upload_changes};
use crate::layout::frame::Frame;
use crate::layout::record::{RECORD_QUADS, Record};
use crate::layout::tree::{self, InstanceTree};
use crate::members::{Member, members_of, revision_of};
use crate::shader::{Contents, Question, Variant};
use ridgecast::internals::backend::{Kind, Revision};
use ridgecast::{Error, Vec3};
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
    tree: Option<InstanceTree>,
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
        let check_room = |quads| Heap::check_room(context, quads);
        let mut plan =
            blocks::plan(&check_room, members.iter().map(|member| member.geometry), older_blocks)?;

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
        for member in members {
            let Some(record) = member.record(blocks)? else { continue };
            record.form.add_to(&mut contents);
            records.push(record);
            indices.push(member.index);
        }
        let boxes = records.iter().map(Record::bounds).collect::<Result<Vec<_>, _>>()?;
        let tree = tree::over_instances(self.tree.take(), &boxes, indices)?;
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
            upload_changes(heap, self.address, &self.quads, &quads)?;
            self.quads = quads;
        }
        (self.frame, self.tree) = (frame, Some(tree));
        Ok(contents)
    }
}
