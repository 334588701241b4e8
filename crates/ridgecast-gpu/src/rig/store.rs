//! The fields and meshes on the device, which all rigs on one geometry share.

use super::baking::Baked;
use super::platform::{Buffer, Meter, Platform};
use crate::blocks::{self, Blocks};
use crate::heap::QUAD_BYTES;
use crate::members::Member;
use ridgecast::internals::backend::device_error;
use ridgecast::{Error, Region};
use std::sync::Arc;

/// Space is never used twice, so a rig that has not caught up yet still reads whole trees.
#[derive(Default)]
pub(super) struct Store {
    heap: Option<Arc<Buffer>>,
    used: usize,
    pub blocks: Blocks,
    pub baked: Baked,
}

/// `what` needs this many quads.
pub(super) fn check_room(
    platform: &dyn Platform,
    what: &str,
    [quads, most]: [usize; 2],
) -> Result<(), Error> {
    match quads <= most {
        true => Ok(()),
        false => Err(device_error(format!(
            "{what} needs {} bytes, and the GPU {} can bind {}; use less of it, or the CPU",
            quads * QUAD_BYTES,
            platform.name(),
            most * QUAD_BYTES
        ))),
    }
}

impl Store {
    /// Uploads what has changed, and gives the heap. After an error the store is of no more use.
    pub fn update(
        &mut self,
        members: &[Member<'_>],
        region: Option<Region>,
        (platform, meter): (&dyn Platform, &Arc<Meter>),
    ) -> Result<Arc<Buffer>, Error> {
        self.baked.update(members, region)?;
        let (members, [most, _]) = (self.baked.substituted(members), platform.most_quads());
        let check = |quads| check_room(platform, "the geometry", [quads, most]);
        let geometries = members.iter().map(|member| member.geometry);
        let mut plan = blocks::plan(&check, geometries, std::mem::take(&mut self.blocks))?;
        let all: usize = plan.iter().map(|(_, block, _)| block.quads).sum();
        let fresh = plan.iter().filter(|(.., chore)| chore.needs_room());
        let needed: usize = fresh.map(|(_, block, _)| block.quads).sum();
        check(all)?;

        // A heap that is mostly dead space is replaced too.
        let suits =
            |heap: &Buffer| self.used + needed <= heap.quads && heap.quads <= (2 * all).max(4096);
        let heap = match self.heap.take() {
            Some(heap) if suits(&heap) => heap,
            older => {
                // Only geometry that has changed once gets room to change again.
                let spare = if older.is_some() { all / 8 } else { 0 };
                let heap = Buffer::new(platform, (all + spare).min(most), meter)?;
                self.used = 0;
                for (_, block, _) in plan.iter_mut().filter(|(.., chore)| !chore.needs_room()) {
                    let older = older.as_ref().expect("a block that is kept has been uploaded");
                    let quads = block.address..block.address + block.quads;
                    heap.memory.copy_from(self.used, &*older.memory, quads)?;
                    (block.address, self.used) = (self.used, self.used + block.quads);
                }
                Arc::new(heap)
            }
        };
        for (revision, mut block, chore) in plan {
            if chore.needs_room() {
                (block.address, self.used) = (self.used, self.used + block.quads);
            }
            chore.carry_out(&mut block, &*heap)?;
            self.blocks.insert(revision, block);
        }
        Ok(self.heap.insert(heap).clone())
    }
}
