//! The instances that one rig sees, as its kernels read them.
//!
//! The shared instances are set 0, and those of environment k are set k + 1. A table has the roots of each set's two
//! trees. The host builds the first over what it places itself. The second holds what the device places at each step,
//! in the caller's order, and the device refits it. A tree's records follow its nodes.
//!
//! | A record's quad | Holds |
//! |---|---|
//! | 0 to 2 | The pose's axes, mirrored as the instance is; and the half extents |
//! | 3, 4 | The centre as a double-float; the kind, flags and label, and the group |
//! | 5 to 7 | What its kind needs, and last the instance's index |

use crate::blocks::Blocks;
use crate::heap::Quad;
use crate::layout::record::{Form, RECORD_QUADS, Record, product};
use crate::layout::tree::{self, InstanceTree, LEAF, NODE_QUADS};
use crate::layout::{largest, quad_of};
use crate::members::Member;
use crate::shader::Contents;
use ridgecast::internals::support::invalid_value;
use ridgecast::{Aabb, Error, Geometry, Pose, Vec3};
use ridgecast_sight::RigOptions;
use std::collections::{BTreeMap, HashMap, HashSet};

// As in `kernels/trace.wgsl`.
const HAS_GROUP: u32 = 0x100;
const IS_TURNED: u32 = 0x200;

/// Covers rounding a box to `f32` and the slab test, as a share of the box's own coordinates.
const BOX_PAD: f64 = 32.0 / (1 << 24) as f64;

/// Which instances are seen, what they are called, and which of them get their poses at each step.
#[derive(Clone, Debug)]
pub struct Sight {
    /// The layers that are seen.
    pub layers: u64,
    /// The indices of instances that are not.
    pub excluded_instances: Vec<usize>,
    /// By instance.
    pub labels: Vec<u16>,
    /// The indices of the instances that the device places, in the order of their poses.
    pub moving_instances: Vec<usize>,
}

impl Sight {
    /// That of a rig with these options.
    pub fn of(options: &RigOptions, moving_instances: &[usize]) -> Self {
        Self {
            layers: options.layers,
            excluded_instances: options.excluded_instances.clone(),
            labels: options.labels.clone(),
            moving_instances: moving_instances.to_vec(),
        }
    }
}

/// All of the stage that a launch is told. A CUDA graph stays valid while this stays the same.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Directory {
    pub contents: Contents,
    pub centre: [f32; 3],
    /// The address of the table. Outside a scene, the only record stands there.
    pub sets: usize,
    pub set_count: usize,
    /// The address of the list for `place`.
    pub moves: usize,
    /// The address and the length of each list for `refit`, from the leaves up.
    pub refits: Vec<[usize; 2]>,
}

/// Each part keeps its place while it fits, so that a change in one environment moves no other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Table,
    Lists,
    Tree { set: usize, is_moving: bool },
}

pub(super) struct Stage {
    /// Where its quads begin in the rig's own memory.
    pub base: usize,
    pub quads: Vec<Quad>,
    pub directory: Directory,
    /// Each part's offset among the quads, and its room.
    places: HashMap<Part, [usize; 2]>,
    trees: HashMap<usize, (InstanceTree, Vec<Aabb>)>,
}

/// An instance that is seen.
struct Actor<'a> {
    record: Record<'a>,
    index: usize,
    /// Its row among the poses of a step, if the device places it.
    row: Option<usize>,
}

/// What `place` and `refit` work through.
struct Lists {
    moves: Vec<Quad>,
    refits: Vec<Vec<Quad>>,
}

fn split(point: Vec3) -> [Vec3; 2] {
    let high = Vec3::from(point.to_array().map(|value| f64::from(value as f32)));
    [high, point - high]
}

impl Actor<'_> {
    fn quads(&self, sight: &Sight, is_in_scene: bool) -> [Quad; RECORD_QUADS] {
        let record = &self.record;
        let (kind, [first, mut second, mut third]) = record.details(1.0);
        let scale = record.scale.z.abs();
        second[3] = (scale as f32).to_bits();
        if let Form::Field { field, .. } = record.form {
            let [east, north] = field.lattice().cell_size();
            let [high, low] = split(Vec3::new(east, north, 0.0) * scale);
            second = [high.x, high.y, low.x, low.y].map(|metres| (metres as f32).to_bits());
            let bounds = field.bounds().map_or([0.0; 2], |own| [own.min().z, own.max().z]);
            third = quad_of(Vec3::new(scale, bounds[0], bounds[1]), 0);
        }
        third[3] = if is_in_scene { self.index as u32 } else { u32::MAX };
        let label = sight.labels.get(self.index).map_or(0, |&label| u32::from(label));
        let is_turned = self.row.is_some() || !record.is_exact();
        let flags =
            (u32::from(record.group.is_some()) * HAS_GROUP) | (u32::from(is_turned) * IS_TURNED);
        let (axes, half) = (record.axes(), record.scaled_half_extents().to_array());
        let [x, y, z] = [0, 1, 2].map(|axis| quad_of(axes[axis], (half[axis] as f32).to_bits()));
        let [high, low] = split(record.placed_centre());
        let group = record.group.unwrap_or(0);
        [
            x,
            y,
            z,
            quad_of(high, kind | flags | label << 16),
            quad_of(low, group),
            first,
            second,
            third,
        ]
    }
}

/// The instances that are seen, in the order of their indices.
fn actors_of<'a>(
    members: &[Member<'a>],
    blocks: &Blocks,
    sight: &Sight,
    is_scene: bool,
) -> Result<Vec<Actor<'a>>, Error> {
    let mut rows = HashMap::with_capacity(sight.moving_instances.len());
    for (row, &index) in sight.moving_instances.iter().enumerate() {
        let exists = is_scene && members.binary_search_by_key(&index, |own| own.index).is_ok();
        if !exists || rows.insert(index, row).is_some() {
            let remedy = "list only instances that the scene has, and each once";
            return Err(invalid_value("a moving instance", index, remedy));
        }
    }
    let excluded: HashSet<_> = sight.excluded_instances.iter().collect();
    let is_seen = |own: &&Member<'_>| {
        !is_scene || (own.layers & sight.layers != 0 && !excluded.contains(&own.index))
    };
    let mut actors = Vec::with_capacity(members.len());
    for member in members.iter().filter(is_seen) {
        let Some(mut record) = member.record(blocks)? else { continue };
        if let Form::Field { .. } = record.form {
            // Heights count from their own zero, so that the kernel subtracts them exactly.
            record.half_extents.z += std::mem::take(&mut record.centre.z).abs();
        }
        let row = rows.get(&member.index).copied();
        record.pose = if row.is_some() { Pose::IDENTITY } else { record.pose };
        actors.push(Actor { record, index: member.index, row });
    }
    Ok(actors)
}

fn node_quads(leaves: usize) -> usize {
    (leaves - 1).max(1) * NODE_QUADS
}

impl Stage {
    pub fn new(base: usize) -> Self {
        let (places, trees) = Default::default();
        Self { base, quads: Vec::new(), directory: Directory::default(), places, trees }
    }

    /// Lays the instances out anew. What has not changed keeps its bits and its place.
    pub fn update(
        &mut self,
        members: &[Member<'_>],
        blocks: &Blocks,
        sight: &Sight,
        is_scene: bool,
    ) -> Result<(), Error> {
        let actors = actors_of(members, blocks, sight, is_scene)?;
        // Starts over once more than half is dead space.
        let most = actors.len() * (RECORD_QUADS + NODE_QUADS + 3) + self.directory.set_count;
        if self.quads.len() > 2 * (most + 2 * sight.moving_instances.len()) + 1024 {
            *self = Self::new(self.base);
        }
        let mut contents = Contents { is_scene, ..Contents::default() };
        actors.iter().for_each(|actor| actor.record.form.add_to(&mut contents));
        if !is_scene {
            let record = actors.first().map(|actor| actor.quads(sight, false));
            let sets = self.put(Part::Table, &record.unwrap_or_default());
            self.directory = Directory { contents, sets, ..Directory::default() };
            return Ok(());
        }

        let centre = self.centre_among(&actors)?;
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for actor in &actors {
            let set = actor.record.environment.map_or(0, |number| number as usize + 1);
            groups.entry((set, actor.row.is_some())).or_default().push(actor);
        }
        let set_count = groups.last_key_value().map_or(0, |(&(set, _), _)| set) + 1;
        let (mut table, mut older) =
            (vec![Quad::default(); set_count], std::mem::take(&mut self.trees));
        let moves = vec![Quad::default(); 2 * sight.moving_instances.len()];
        let mut lists = Lists { moves, refits: Vec::new() };
        for ((set, is_moving), mut actors) in groups {
            actors.sort_by_key(|actor| actor.row);
            let (part, nodes) = (Part::Tree { set, is_moving }, node_quads(actors.len()));
            let root = self.reserve(part, nodes + RECORD_QUADS * actors.len());
            let mut quads = vec![Quad::default(); NODE_QUADS];
            if is_moving {
                lists.add_node(&actors, (root, nodes), 0, &mut quads);
            } else {
                let tree = fixed_tree(older.remove(&set), &actors, centre)?;
                let record_of =
                    |leaf: &[u32], _: &mut Vec<Quad>| nodes + RECORD_QUADS * leaf[0] as usize;
                tree::lay_out(&tree.0.0, &mut quads, |corner| corner, record_of);
                self.trees.insert(set, tree);
            }
            debug_assert_eq!(quads.len(), nodes);
            quads.extend(actors.iter().flat_map(|actor| actor.quads(sight, true)));
            table[set][usize::from(is_moving)] = self.put(part, &quads) as u32;
        }

        let sets = self.put(Part::Table, &table);
        let moves = self.put(Part::Lists, &[lists.moves.clone(), lists.refits.concat()].concat());
        let mut next = moves + lists.moves.len();
        let take = |list: &Vec<Quad>| {
            next += list.len();
            [next - list.len(), list.len()]
        };
        let (refits, centre) = (lists.refits.iter().map(take).collect(), centre.to_array());
        let centre = centre.map(|value| value as f32);
        self.directory = Directory { contents, centre, sets, set_count, moves, refits };
        Ok(())
    }

    /// The point from which boxes count. It stays while it is near the instances, since all trees depend on it.
    fn centre_among(&self, actors: &[Actor<'_>]) -> Result<Vec3, Error> {
        let fixed = actors.iter().filter(|actor| actor.row.is_none());
        let boxes = fixed.map(|actor| actor.record.bounds()).collect::<Result<Vec<_>, _>>()?;
        let older = Vec3::from(self.directory.centre.map(f64::from));
        let Some(middle) = boxes.first().map(Aabb::centre) else { return Ok(older) };
        let reach = |centre: Vec3| {
            let corners = boxes.iter().flat_map(|own| [own.min(), own.max()]);
            corners.map(|corner| largest(corner - centre)).fold(0.0, f64::max)
        };
        Ok(if reach(older) > 4.0 * reach(middle) { split(middle)[0] } else { older })
    }

    /// The address of room for this many quads. A part that has grown once gets room to grow again.
    fn reserve(&mut self, part: Part, quads: usize) -> usize {
        let [offset, _] = match self.places.get(&part) {
            Some(&place @ [_, room]) if quads <= room => place,
            older => {
                let place = [self.quads.len(), quads + older.map_or(0, |_| quads / 4)];
                self.quads.resize(place[0] + place[1], Quad::default());
                self.places.insert(part, place);
                place
            }
        };
        self.base + offset
    }

    fn put(&mut self, part: Part, quads: &[Quad]) -> usize {
        let address = self.reserve(part, quads.len());
        self.quads[address - self.base..][..quads.len()].copy_from_slice(quads);
        address
    }
}

fn fixed_tree(
    older: Option<(InstanceTree, Vec<Aabb>)>,
    actors: &[&Actor<'_>],
    centre: Vec3,
) -> Result<(InstanceTree, Vec<Aabb>), Error> {
    let padded = |actor: &&Actor<'_>| {
        let bounds = actor.record.bounds()?;
        let [low, high] = [bounds.min(), bounds.max()].map(|corner| corner - centre);
        let pad = Vec3::new(1.0, 1.0, 1.0) * (BOX_PAD * largest(low).max(largest(high)));
        Aabb::new(low - pad, high + pad)
    };
    let boxes = actors.iter().map(padded).collect::<Result<Vec<_>, _>>()?;
    let indices: Vec<_> = actors.iter().map(|actor| actor.index).collect();
    match older {
        Some((tree, own)) if own == boxes && tree.1 == indices => Ok((tree, boxes)),
        older => Ok((tree::over_instances(older.map(|(tree, _)| tree), &boxes, indices)?, boxes)),
    }
}

impl Lists {
    /// Halves the instances under the last node of `quads`, and gives that node's height above its leaves. `root` is
    /// the tree's address, and `records` the offset from there of these instances' records.
    fn add_node(
        &mut self,
        actors: &[&Actor<'_>],
        (root, records): (usize, usize),
        node: usize,
        quads: &mut Vec<Quad>,
    ) -> usize {
        let (left, right) = actors.split_at(actors.len().div_ceil(2));
        let mut height = 0;
        for (half, slot, records) in
            [(left, node, records), (right, node + 2, records + RECORD_QUADS * left.len())]
        {
            match half {
                [] => {}
                [Actor { record, row, .. }] => {
                    quads[slot][3] = LEAF | records as u32;
                    let signs = record.scale.to_array().map(f64::signum).into();
                    let entry = &mut self.moves[2 * row.expect("the device places it")..];
                    entry[0] =
                        quad_of(product(record.centre, record.scale), (root + records) as u32);
                    entry[1] = quad_of(signs, (root + slot) as u32);
                }
                _ => {
                    let child = quads.len();
                    quads.resize(child + NODE_QUADS, Quad::default());
                    quads[slot][3] = child as u32;
                    let below = self.add_node(half, (root, records), child, quads);
                    self.refits.resize(self.refits.len().max(below + 1), Vec::new());
                    self.refits[below].push([(root + slot) as u32, (root + child) as u32, 0, 0]);
                    height = height.max(below + 1);
                }
            }
        }
        height
    }
}
