//! Bakes one region of each endless terrain, and bakes its later edits in.

use crate::members::Member;
use ridgecast::internals::backend::{Kind, device_error, kinship, overlap, terrain_of};
use ridgecast::{Edit, Error, HeightField, Region, Terrain};
use std::collections::{HashMap, HashSet};

/// Each field, with a clone of the terrain as it was baked.
#[derive(Default)]
pub(super) struct Baked(Vec<(Terrain, HeightField)>);

fn terrain_in<'a>(member: &Member<'a>) -> Option<&'a Terrain> {
    match member.geometry {
        Kind::Endless(geometry) => terrain_of(geometry),
        _ => None,
    }
}

impl Baked {
    pub fn update(&mut self, members: &[Member<'_>], region: Option<Region>) -> Result<(), Error> {
        let mut older = std::mem::take(&mut self.0);
        for terrain in members.iter().filter_map(terrain_in) {
            if self.field_of(terrain).is_some() {
                continue;
            }
            let region = region.ok_or_else(|| {
                device_error("a GPU cannot hold an endless terrain; state the region to bake, or use the CPU")
            })?;
            let nearest = (0..older.len()).max_by_key(|&index| kinship(&older[index].0, terrain));
            let field = match nearest.filter(|&index| kinship(&older[index].0, terrain).is_some()) {
                Some(index) => caught_up(older.swap_remove(index), terrain)?,
                None => terrain.bake(region)?,
            };
            self.0.push((terrain.clone(), field));
        }
        Ok(())
    }

    fn field_of(&self, terrain: &Terrain) -> Option<&HeightField> {
        self.0.iter().find(|(own, _)| kinship(own, terrain) == Some(true)).map(|(_, field)| field)
    }

    /// The same members, with fields in the place of terrains.
    pub fn substituted<'a>(&'a self, members: &[Member<'a>]) -> Vec<Member<'a>> {
        let baked = |member| terrain_in(member).and_then(|terrain| self.field_of(terrain));
        let geometry = |member| baked(member).map_or(member.geometry, Kind::Field);
        members.iter().map(|member| Member { geometry: geometry(member), ..*member }).collect()
    }
}

/// Stamps the patches in which the two terrains differ on the field, so that only those are uploaded.
fn caught_up(
    (older, mut field): (Terrain, HeightField),
    terrain: &Terrain,
) -> Result<HeightField, Error> {
    if kinship(&older, terrain) == Some(true) {
        return Ok(field);
    }
    let [before, after] = [&older, terrain].map(|own| {
        // As bits, so that holes are equal.
        let patches =
            own.edited_patches().map(|(patch, heights)| (patch, bytemuck::cast_vec(heights)));
        patches.collect::<HashMap<Region, Vec<u32>>>()
    });
    let patches = before.keys().chain(after.keys());
    let changed: HashSet<_> =
        patches.filter(|patch| before.get(patch) != after.get(patch)).collect();
    for &patch in changed {
        if let Some(shared) = overlap(patch, field.region()) {
            field.edit(&Edit::stamp(shared, terrain.heights(shared)?)?)?;
        }
    }
    Ok(field)
}
