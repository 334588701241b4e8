//! Intersection and distance of any two geometries.

use super::tree_pair::TreePair;
use crate::error::Error;
use crate::math::{Pose, Vec3};
use crate::query::sealed::{BOTTOMLESS, DONE, Member, MemberKind};
use crate::query::triangle_tree::TriangleTree;
use crate::query::{Geometry, ObjectId, Part, QueryOptions, Separation};
use std::ops::ControlFlow::{Break, Continue};

/// Whether two placed geometries touch or overlap, by simultaneous traversal of their trees. Ground
/// and convex shapes are solid. A mesh is a sheet, so one that lies wholly inside another does not
/// intersect it.
///
/// # Errors
/// If both are or hold an endless terrain, or something wider than
/// [`MAX_TERRAIN_FOOTPRINT`](crate::limits::MAX_TERRAIN_FOOTPRINT) comes near one.
pub fn intersects(
    first: &dyn Geometry,
    first_pose: &Pose,
    second: &dyn Geometry,
    second_pose: &Pose,
) -> Result<bool, Error> {
    let mut is_found = false;
    for_each_pair([first, second], [first_pose, second_pose], 0.0, &mut |one, other, _| {
        is_found = members_intersect(one, other);
        if is_found { DONE } else { 0.0 }
    })?;
    Ok(is_found)
}

/// The least distance between two placed geometries, with its points; `None` if one is empty, or
/// beyond an endless terrain's [reach](crate::limits::TERRAIN_REACH).
///
/// ```
/// use ridgecast::{Convex, HeightField, Pose, distance};
///
/// let (ground, ball) = (HeightField::new(vec![0.0; 9], [3, 3], 1.0)?, Convex::sphere(0.5)?);
/// let gap = distance(&ground, &Pose::IDENTITY, &ball, &Pose::at([1.0, 1.0, 2.0])?)?;
/// assert_eq!(gap.map(|gap| gap.distance), Some(1.5));
/// # Ok::<(), ridgecast::Error>(())
/// ```
///
/// # Errors
/// As [`intersects`].
pub fn distance(
    first: &dyn Geometry,
    first_pose: &Pose,
    second: &dyn Geometry,
    second_pose: &Pose,
) -> Result<Option<Separation>, Error> {
    let mut best = None;
    for_each_pair(
        [first, second],
        [first_pose, second_pose],
        f64::INFINITY,
        &mut |one, other, limit| match members_separation(one, other, limit)
            .filter(|found| best.is_none() || found.distance < limit)
        {
            Some(found) => {
                Some(best.insert(found).distance).filter(|&metres| metres > 0.0).unwrap_or(DONE)
            }
            None => limit,
        },
    )?;
    Ok(best)
}

/// Replaces `pairs` with the triangles of the first geometry and of the second that meet, in order.
/// Convex shapes have no triangles, and the solid below ground plays no part.
///
/// # Errors
/// As [`intersects`].
pub fn intersecting_triangles(
    first: &dyn Geometry,
    first_pose: &Pose,
    second: &dyn Geometry,
    second_pose: &Pose,
    pairs: &mut Vec<[Part; 2]>,
) -> Result<(), Error> {
    pairs.clear();
    for_each_pair([first, second], [first_pose, second_pose], 0.0, &mut |one, other, _| {
        let mut add = |members: [&Member<'_>; 2], rename: &Rename| {
            search_trees(members, false, 0.0, &mut |trees, _| {
                trees.for_each_meeting(&mut |[first, second], _| {
                    pairs.push(rename.parts([
                        first.of_instance(one.instance),
                        second.of_instance(other.instance),
                    ]));
                    Continue(())
                });
                None
            });
            0.0
        };
        add([one, other], &Rename::default());
        for_each_object_pair([one, other], 0.0, &mut add);
        0.0
    })?;
    pairs.sort_unstable();
    Ok(())
}

/// Visits the pairs of members that may be within the limit, with their poses in the world. Each
/// visit is told the limit, and gives a new one.
fn for_each_pair(
    [first, second]: [&dyn Geometry; 2],
    poses: [&Pose; 2],
    mut limit: f64,
    visit: &mut dyn FnMut(&Member<'_>, &Member<'_>, f64) -> f64,
) -> Result<(), Error> {
    if first.is_endless() && second.is_endless() {
        let remedy = "bake a window of one of them first";
        return Err(Error::invalid("the pair", format_args!("two endless terrains"), remedy));
    }
    let (Some(second_bounds), mut checked) = (second.solid_bounds(), Ok(())) else { return Ok(()) };
    let placed = |member: &Member<'_>, side: usize| match member.instance {
        Some(_) => *poses[side] * member.pose,
        None => *poses[side],
    };
    first.for_each_member(
        &second_bounds.placed(&poses[1].seen_from(poses[0])),
        limit,
        &mut |one| {
            let one = Member { pose: placed(one, 0), ..*one };
            if let Some(bounds) = one.queries.solid_bounds() {
                second.for_each_member(
                    &bounds.placed(&one.pose.seen_from(poses[1])),
                    limit,
                    &mut |other| {
                        let other = Member { pose: placed(other, 1), ..*other };
                        checked = check_widths([&one, &other]);
                        limit = if checked.is_ok() { visit(&one, &other, limit) } else { DONE };
                        limit
                    },
                );
            }
            limit
        },
    );
    checked
}

/// Whether two members intersect. Two endless terrains never do.
pub(crate) fn members_intersect(one: &Member<'_>, other: &Member<'_>) -> bool {
    match (one.kind, other.kind) {
        (_, MemberKind::Convex(shape)) => one
            .queries
            .touches(&shape.at(other.pose.seen_from(&one.pose)), &QueryOptions::EVERYTHING),
        (MemberKind::Convex(_), _) => members_intersect(other, one),
        _ => {
            let mut is_found = false;
            search_trees([one, other], true, 0.0, &mut |trees, _| {
                trees.for_each_meeting(&mut |_, _| {
                    is_found = true;
                    Break(())
                });
                None
            });
            for_each_object_pair(
                [one, other],
                if is_found { DONE } else { 0.0 },
                &mut |[one, other], _| {
                    is_found = members_intersect(one, other);
                    if is_found { DONE } else { 0.0 }
                },
            );
            is_found
        }
    }
}

fn members_separation(one: &Member<'_>, other: &Member<'_>, limit: f64) -> Option<Separation> {
    let found = match (one.kind, other.kind) {
        (_, MemberKind::Convex(shape)) => one.queries.separation(
            &shape.at(other.pose.seen_from(&one.pose)),
            limit,
            &QueryOptions::EVERYTHING,
        ),
        (MemberKind::Convex(_), _) => {
            return members_separation(other, one, limit).map(Separation::flipped);
        }
        _ => search_trees([one, other], true, limit, &mut |trees, limit| trees.separation(limit)),
    };
    let mut best = found.map(|found| found.placed(&one.pose, [one.instance, other.instance]));
    let reach = |best: &Option<Separation>| best.map_or(limit, |best| best.distance);
    for_each_object_pair([one, other], reach(&best), &mut |[one, other], rename| {
        if let Some(found) = members_separation(one, other, reach(&best))
            && best.is_none_or(|best| found.distance < best.distance)
        {
            best = Some(Separation { parts: rename.parts(found.parts), ..found });
        }
        reach(&best)
    });
    best
}

/// The object on each side of a pair, if any.
#[derive(Default)]
struct Rename([Option<ObjectId>; 2]);

impl Rename {
    fn parts(&self, parts: [Part; 2]) -> [Part; 2] {
        [0, 1].map(|side| self.0[side].map_or(parts[side], |id| parts[side].of_object(id)))
    }
}

/// Where endless ground meets triangles, puts each object that stands on it in its place. A convex shape needs none
/// of this, since the ground's own queries see the objects.
fn for_each_object_pair(
    members: [&Member<'_>; 2],
    limit: f64,
    visit: &mut dyn FnMut([&Member<'_>; 2], &Rename) -> f64,
) {
    for (side, [own, other]) in [members, [members[1], members[0]]].into_iter().enumerate() {
        if let (MemberKind::Endless(ground), MemberKind::Triangles(_), 0.0..) =
            (own.kind, other.kind, limit)
            && let Some(bounds) = other.queries.solid_bounds()
        {
            ground.for_each_object(
                &bounds.placed(&other.pose.seen_from(&own.pose)),
                limit,
                &mut |object, id| {
                    let object =
                        Member { pose: own.pose * object.pose, instance: own.instance, ..*object };
                    match side {
                        0 => visit([&object, other], &Rename([Some(id), None])),
                        _ => visit([other, &object], &Rename([None, Some(id)])),
                    }
                },
            );
        }
    }
}

/// Runs `search` on the trees of two members, if both have triangles. For an endless terrain it
/// runs on the ground near the other member, and then on more of it, until it finds something or
/// reaches the limit.
fn search_trees(
    members @ [one, other]: [&Member<'_>; 2],
    is_solid: bool,
    limit: f64,
    search: &mut dyn FnMut(&TreePair<'_>, f64) -> Option<Separation>,
) -> Option<Separation> {
    let pose = other.pose.seen_from(&one.pose);
    let mut search = |trees: [&dyn TriangleTree; 2], limit| {
        search(&TreePair::new(trees, &pose, is_solid)?, limit)
    };
    let (ground, tree, side) = match (one.kind, other.kind) {
        (MemberKind::Triangles(first), MemberKind::Triangles(second)) => {
            return search([first, second], limit);
        }
        (MemberKind::Endless(ground), MemberKind::Triangles(tree)) => (ground, tree, 0),
        (MemberKind::Triangles(tree), MemberKind::Endless(ground)) => (ground, tree, 1),
        _ => return None,
    };
    let placed = members[1 - side].pose.seen_from(&members[side].pose);
    let depth = if is_solid { tree.depth_of_solid().min(BOTTOMLESS) } else { 0.0 };
    let (bounds, below) =
        (tree.surface_bounds()?.placed(&placed), placed.transform_vector(Vec3::Z * -depth));
    ground.search_near(&bounds, below, limit, &mut |near, limit| {
        search(if side == 0 { [near, tree] } else { [tree, near] }, limit)
    })
}

/// Refuses what is too wide for an endless terrain, on either side.
fn check_widths(members: [&Member<'_>; 2]) -> Result<(), Error> {
    for (one, other) in [(members[0], members[1]), (members[1], members[0])] {
        let MemberKind::Endless(ground) = one.kind else { continue };
        let pose = other.pose.seen_from(&one.pose);
        let bounds = match other.kind {
            MemberKind::Convex(shape) => Some(shape.bounds_at(&pose)),
            MemberKind::Triangles(tree) => tree.surface_bounds().map(|bounds| bounds.placed(&pose)),
            MemberKind::Endless(_) => None,
        };
        bounds.iter().try_for_each(|bounds| ground.check_footprint(bounds))?;
    }
    Ok(())
}
