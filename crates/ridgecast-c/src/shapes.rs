//! Queries with points and shapes

use crate::geometry::RidgecastGeometry;
use crate::pointers::{Const, Mut, growable};
use crate::status::{Outcome, RidgecastStatus, guard};
use crate::values::{
    Bool, RidgecastContact, RidgecastPart, RidgecastPose, RidgecastQueryOptions, RidgecastVec3,
    contact_count, contacts_of,
};
use ridgecast::Placed;

/// The point of a geometry that is nearest to another point.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastClosestPoint {
    pub struct_size: usize,
    /// Metres between the two; 0 within a solid, and INFINITY if there is nothing.
    pub distance: f64,
    pub point: RidgecastVec3,
    pub part: RidgecastPart,
}
growable!(RidgecastClosestPoint, part);

/// The nearest point. Ground and convex shapes are solid, and a mesh is a sheet.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_closest_point(
    geometry: Const<RidgecastGeometry>,
    point: RidgecastVec3,
    options: Const<RidgecastQueryOptions>,
    closest: Mut<RidgecastClosestPoint>,
) -> RidgecastStatus {
    guard(|| {
        let geometry = geometry.get("geometry")?.queries();
        closest.record("closest")?.put(
            match geometry.closest_point_with(point.into(), &options.query()?)? {
                Some(found) => RidgecastClosestPoint {
                    struct_size: 0,
                    distance: found.distance,
                    point: found.point.into(),
                    part: found.part.into(),
                },
                None => RidgecastClosestPoint { distance: f64::INFINITY, ..Default::default() },
            },
        )
    })
}

/// How far a point is from a surface, and on which side.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastSignedDistance {
    pub struct_size: usize,
    /// Negative inside; INFINITY if there is nothing.
    pub distance: f64,
    /// The unit direction in which it grows.
    pub gradient: RidgecastVec3,
    /// The nearest point of the surface.
    pub point: RidgecastVec3,
    pub part: RidgecastPart,
}
growable!(RidgecastSignedDistance, part);

/// The distance to the surface, and its gradient.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_signed_distance(
    geometry: Const<RidgecastGeometry>,
    point: RidgecastVec3,
    options: Const<RidgecastQueryOptions>,
    distance: Mut<RidgecastSignedDistance>,
) -> RidgecastStatus {
    guard(|| {
        let geometry = geometry.get("geometry")?.queries();
        distance.record("distance")?.put(
            match geometry.signed_distance_with(point.into(), &options.query()?)? {
                Some(found) => RidgecastSignedDistance {
                    struct_size: 0,
                    distance: found.distance,
                    gradient: found.gradient.into(),
                    point: found.point.into(),
                    part: found.part.into(),
                },
                None => RidgecastSignedDistance { distance: f64::INFINITY, ..Default::default() },
            },
        )
    })
}

/// Whether a point is inside or on the surface. For a mesh, its winding number decides.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_contains(
    geometry: Const<RidgecastGeometry>,
    point: RidgecastVec3,
    options: Const<RidgecastQueryOptions>,
    is_inside: Mut<Bool>,
) -> RidgecastStatus {
    guard(|| {
        let geometry = geometry.get("geometry")?.queries();
        is_inside
            .slot("is_inside")?
            .put(geometry.contains_with(point.into(), &options.query()?)?.into())
    })
}

fn placed<'a>(
    shape: &'a Const<RidgecastGeometry>,
    pose: &Const<RidgecastPose>,
    margin: f64,
) -> Outcome<Placed<'a>> {
    Ok(shape.get("shape")?.convex()?.at(pose.get("pose")?.pose()?).with_margin(margin)?)
}

/// Whether a convex shape touches or overlaps the geometry, or is within `margin` of it.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_overlaps(
    geometry: Const<RidgecastGeometry>,
    shape: Const<RidgecastGeometry>,
    pose: Const<RidgecastPose>,
    margin: f64,
    options: Const<RidgecastQueryOptions>,
    overlaps: Mut<Bool>,
) -> RidgecastStatus {
    guard(|| {
        let (geometry, shape) =
            (geometry.get("geometry")?.queries(), placed(&shape, &pose, margin)?);
        overlaps.slot("overlaps")?.put(geometry.overlaps_with(&shape, &options.query()?).into())
    })
}

/// The contacts of a convex shape. The geometry is the first of each pair, so normals point the way to push the shape.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_contacts(
    geometry: Const<RidgecastGeometry>,
    shape: Const<RidgecastGeometry>,
    pose: Const<RidgecastPose>,
    margin: f64,
    options: Const<RidgecastQueryOptions>,
    contacts: Mut<RidgecastContact>,
    capacity: usize,
    count: Mut<usize>,
) -> RidgecastStatus {
    guard(|| {
        let (geometry, mut found) = (geometry.get("geometry")?.queries(), Vec::new());
        geometry.contacts_with(&placed(&shape, &pose, margin)?, &options.query()?, &mut found);
        let slots =
            contacts.records(capacity, count.announce(contact_count(&found))?, "contacts")?;
        slots.fill(contacts_of(0, &found))
    })
}

/// How a shape moves in a shape cast.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastSweep {
    pub struct_size: usize,
    /// Where it starts.
    pub pose: RidgecastPose,
    pub motion: RidgecastVec3,
    /// The axis that it turns about as it goes, with the degrees as its length. Zero for none.
    pub turn: RidgecastVec3,
    /// It stops this far short of what it meets.
    pub margin: f64,
}
growable!(RidgecastSweep, margin);

/// Where a moving shape first touches.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastImpact {
    pub struct_size: usize,
    pub is_hit: Bool,
    /// The share of the motion until then, from 0 to 1; 1 for a miss.
    pub fraction: f64,
    /// On what was touched.
    pub point: RidgecastVec3,
    /// From there toward the moving shape, of length 1.
    pub normal: RidgecastVec3,
    pub part: RidgecastPart,
}
growable!(RidgecastImpact, part);

/// The first touch of a moving convex shape, however fast.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_sweep(
    geometry: Const<RidgecastGeometry>,
    shape: Const<RidgecastGeometry>,
    sweep: Const<RidgecastSweep>,
    options: Const<RidgecastQueryOptions>,
    impact: Mut<RidgecastImpact>,
) -> RidgecastStatus {
    guard(|| {
        let given = sweep.read(RidgecastSweep::default(), "sweep")?;
        let start =
            shape.get("shape")?.convex()?.at(given.pose.pose()?).with_margin(given.margin)?;
        let sweep = start.moving(given.motion)?.turning(given.turn)?;
        let geometry = geometry.get("geometry")?.queries();
        impact.record("impact")?.put(match geometry.sweep_with(&sweep, &options.query()?) {
            Some(found) => RidgecastImpact {
                struct_size: 0,
                is_hit: true.into(),
                fraction: found.fraction,
                point: found.point.into(),
                normal: found.normal.into(),
                part: found.part.into(),
            },
            None => RidgecastImpact { fraction: 1.0, ..Default::default() },
        })
    })
}

/// Where two geometries are nearest to each other.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RidgecastSeparation {
    pub struct_size: usize,
    /// 0 if they touch or overlap; INFINITY if one is empty.
    pub distance: f64,
    /// The point on the first.
    pub first: RidgecastVec3,
    /// The point on the second.
    pub second: RidgecastVec3,
    pub first_part: RidgecastPart,
    pub second_part: RidgecastPart,
}
growable!(RidgecastSeparation, second_part);

/// The distance between any two geometries.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_distance(
    first: Const<RidgecastGeometry>,
    first_pose: Const<RidgecastPose>,
    second: Const<RidgecastGeometry>,
    second_pose: Const<RidgecastPose>,
    separation: Mut<RidgecastSeparation>,
) -> RidgecastStatus {
    guard(|| {
        let found = ridgecast::distance(
            first.get("first")?.queries(),
            &first_pose.get("first_pose")?.pose()?,
            second.get("second")?.queries(),
            &second_pose.get("second_pose")?.pose()?,
        )?;
        separation.record("separation")?.put(match found {
            Some(found) => RidgecastSeparation {
                struct_size: 0,
                distance: found.distance,
                first: found.points[0].into(),
                second: found.points[1].into(),
                first_part: found.parts[0].into(),
                second_part: found.parts[1].into(),
            },
            None => RidgecastSeparation { distance: f64::INFINITY, ..Default::default() },
        })
    })
}

/// Whether any two geometries touch or overlap.
#[unsafe(no_mangle)]
pub extern "C" fn ridgecast_intersects(
    first: Const<RidgecastGeometry>,
    first_pose: Const<RidgecastPose>,
    second: Const<RidgecastGeometry>,
    second_pose: Const<RidgecastPose>,
    intersects: Mut<Bool>,
) -> RidgecastStatus {
    guard(|| {
        let found = ridgecast::intersects(
            first.get("first")?.queries(),
            &first_pose.get("first_pose")?.pose()?,
            second.get("second")?.queries(),
            &second_pose.get("second_pose")?.pose()?,
        )?;
        intersects.slot("intersects")?.put(found.into())
    })
}
