//! Intersection and distance of any two geometries.

use super::tree_pair::TreePair;
use crate::error::Error;
use crate::math::Pose;
use crate::query::sealed::{DONE, Form, Member};
use crate::query::{Geometry, Part, QueryOptions, Separation};
use std::ops::ControlFlow::{Break, Continue};

/// Whether two placed geometries touch or overlap. Ground and convex shapes are solid, and a mesh is
/// a sheet, so one wholly inside another mesh does not intersect it.
///
/// # Errors
/// None for today's geometries. A pair of endless ones has no answer.
pub fn intersects(
    first: &dyn Geometry,
    first_pose: &Pose,
    second: &dyn Geometry,
    second_pose: &Pose,
) -> Result<bool, Error> {
    let mut is_found = false;
    for_each_pair([first, second], [first_pose, second_pose], 0.0, |one, other, _| {
        is_found = members_intersect(one, other);
        if is_found { DONE } else { 0.0 }
    });
    Ok(is_found)
}

/// The least distance between two placed geometries, with its points; `None` if one is empty.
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
        |one, other, limit| match members_separation(one, other, limit)
            .filter(|found| best.is_none() || found.distance < limit)
        {
            Some(found) => {
                Some(best.insert(found).distance).filter(|&metres| metres > 0.0).unwrap_or(DONE)
            }
            None => limit,
        },
    );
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
    for_each_pair([first, second], [first_pose, second_pose], 0.0, |one, other, _| {
        if let (Form::Triangles(first), Form::Triangles(second)) = (one.form, other.form)
            && let Some(trees) =
                TreePair::new([first, second], &other.pose.seen_from(&one.pose), false)
        {
            trees.for_each_meeting(|[first, second], _| {
                pairs.push([first.of_instance(one.instance), second.of_instance(other.instance)]);
                Continue(())
            });
        }
        0.0
    });
    pairs.sort_unstable();
    Ok(())
}

/// Visits the pairs of members that may be within the limit, with their poses in the world. Each
/// visit is told the limit, and gives a new one.
fn for_each_pair(
    [first, second]: [&dyn Geometry; 2],
    poses: [&Pose; 2],
    mut limit: f64,
    mut visit: impl FnMut(&Member<'_>, &Member<'_>, f64) -> f64,
) {
    let Some(second_bounds) = second.solid_bounds() else { return };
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
                        limit = visit(&one, &Member { pose: placed(other, 1), ..*other }, limit);
                        limit
                    },
                );
            }
            limit
        },
    );
}

pub(crate) fn members_intersect(one: &Member<'_>, other: &Member<'_>) -> bool {
    let pose = other.pose.seen_from(&one.pose);
    match (one.form, other.form) {
        (_, Form::Convex(shape)) => one.queries.touches(&shape.at(pose), &QueryOptions::EVERYTHING),
        (Form::Convex(_), _) => members_intersect(other, one),
        (Form::Triangles(first), Form::Triangles(second)) => {
            let mut is_found = false;
            if let Some(trees) = TreePair::new([first, second], &pose, true) {
                trees.for_each_meeting(|_, _| {
                    is_found = true;
                    Break(())
                });
            }
            is_found
        }
    }
}

fn members_separation(one: &Member<'_>, other: &Member<'_>, limit: f64) -> Option<Separation> {
    let pose = other.pose.seen_from(&one.pose);
    let found = match (one.form, other.form) {
        (_, Form::Convex(shape)) => {
            one.queries.separation(&shape.at(pose), limit, &QueryOptions::EVERYTHING)
        }
        (Form::Convex(_), _) => {
            return members_separation(other, one, limit).map(Separation::flipped);
        }
        (Form::Triangles(first), Form::Triangles(second)) => {
            TreePair::new([first, second], &pose, true)?.separation(limit)
        }
    };
    Some(found?.placed(&one.pose, [one.instance, other.instance]))
}
