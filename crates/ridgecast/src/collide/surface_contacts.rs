//! The contacts of a shape on a whole surface: those of its triangles, completed by a way out where
//! they would leave the shape stuck.

use super::contacts::{ContactGenerator, Nearest};
use super::midphase::{Midphase, Surface};
use super::neighbours::Neighbours;
use super::surroundings::Surroundings;
use super::way_out::way_out;
use crate::convex::Placed;
use crate::math::Vec3;
use crate::query::sealed::BOTTOMLESS;
use crate::query::{Manifold, QueryOptions};
use std::cell::LazyCell;

/// Depths that differ by less than this share of the shape's size are equal.
const SAME_DEPTH: f64 = 1e-6;
/// The cosine of 60°. Pushes that rise at least this much soon lift any shape out of the ground.
const LIFTS: f64 = 0.5;
/// A shape that other pushes do not free in this many rounds is wedged.
const TRIAL_PUSHES: usize = 4;

pub(crate) fn gather_contacts(
    tree: &dyn Surface,
    shape: &Placed<'_>,
    options: &QueryOptions<'_>,
    neighbours: &Neighbours<'_>,
    list: &mut Vec<Manifold>,
) {
    let (first, around) = (list.len(), Surroundings::new(neighbours, options, shape));
    let mut midphase = Midphase::new(tree, shape, Vec3::ZERO, options);
    midphase.neighbours = neighbours;
    let stand_in = LazyCell::new(|| {
        around.has_stand_in(shape, &|point| tree.separation(point, f64::INFINITY, options))
    });
    let mut generator = ContactGenerator::new(&midphase, around, shape, list, first);
    generator.run();
    let has_only_fallback = generator.collector.kept().is_empty();
    generator.collector.finish(midphase.padding, || *stand_in);
    let Some(nearest) = generator.nearest else { return };

    // No move that is shorter than the depth in any one triangle can free the shape.
    let (least, rounding) = (
        midphase.body.radius - nearest.gap.distance,
        SAME_DEPTH * shape.shape.size() + midphase.padding,
    );
    let push = deepest_push(generator.collector.kept());
    let is_too_shallow =
        generator.collector.deepest < least - rounding || has_only_fallback && least > rounding;
    let may_be_wedged = midphase.underside.is_solid()
        && push.is_some_and(|(normal, depth)| depth > rounding && normal.z < LIFTS);
    if !is_too_shallow && !may_be_wedged {
        return;
    }
    let is_buried = generator.is_buried();
    if *stand_in || !is_too_shallow && is_freed(&midphase, around, shape, push, rounding, list) {
        return;
    }

    // An endless terrain shows only the ground within the shape's size of it.
    let reach = shape.bounds().size().sum_of_magnitudes();
    let aside =
        directions(&midphase, &nearest, push).filter(|_| !is_buried).map(|way| (way, reach));
    let upward = midphase.underside.is_solid().then_some((Vec3::Z, BOTTOMLESS));
    let guess = push.map_or(least, |(_, depth)| depth.max(least));
    let found = (guess > rounding)
        .then(|| way_out(&around.with(tree), shape, guess, &mut upward.into_iter().chain(aside)))
        .flatten();
    let (normal, depth, on_surface) = match found {
        Some(way) => (way.direction, way.distance, way.point),
        None if is_too_shallow => {
            (nearest.gap.normal, least, midphase.origin + nearest.gap.on_first)
        }
        None => return,
    };
    if has_only_fallback {
        list.truncate(first);
    }
    ContactGenerator::new(&midphase, around, shape, list, first).overrule(
        normal,
        depth,
        on_surface,
        nearest.part,
    );
}

fn deepest_push(manifolds: &[Manifold]) -> Option<(Vec3, f64)> {
    let pushes = manifolds.iter().map(|manifold| (manifold.normal, manifold.deepest().depth));
    pushes.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// Whether a few pushes, each by the deepest contact, free the shape. The end of `list` serves as
/// scratch space.
fn is_freed(
    start: &Midphase<'_>,
    around: Surroundings<'_>,
    shape: &Placed<'_>,
    mut push: Option<(Vec3, f64)>,
    rounding: f64,
    list: &mut Vec<Manifold>,
) -> bool {
    let (end, mut shape) = (list.len(), Placed { margin: 0.0, ..*shape });
    for _ in 0..TRIAL_PUSHES {
        let Some((normal, depth)) = push else { return false };
        shape = shape.moved(normal * (depth + rounding));
        let mut midphase = Midphase::new(start.tree, &shape, Vec3::ZERO, start.options);
        midphase.neighbours = start.neighbours;
        let mut generator = ContactGenerator::new(&midphase, around, &shape, list, end);
        generator.run();
        let is_free = generator
            .nearest
            .is_none_or(|nearest| midphase.body.radius - nearest.gap.distance <= rounding);
        push = deepest_push(generator.collector.kept());
        list.truncate(end);
        if is_free && push.is_none_or(|(_, depth)| depth <= rounding) {
            return true;
        }
    }
    false
}

/// The likely ways out, other than straight up.
fn directions(
    midphase: &Midphase<'_>,
    nearest: &Nearest,
    push: Option<(Vec3, f64)>,
) -> impl Iterator<Item = Vec3> {
    let (pushed, is_solid) = (push.map(|push| push.0), midphase.underside.is_solid());
    let of_contacts = [
        Some(nearest.side),
        Some(nearest.gap.normal),
        pushed,
        pushed.and_then(|pushed| (pushed + nearest.gap.normal).unit()),
        (midphase.body.core.centre() - nearest.gap.on_first).unit(),
    ];
    let of_walls =
        [Vec3::X, -Vec3::X, Vec3::Y, -Vec3::Y, -Vec3::Z].into_iter().filter(move |_| is_solid);
    of_walls.chain(of_contacts.into_iter().flatten())
}
