//! Shape casts along a straight line.

use crate::convert::{refused, wide};
use crate::pair::{Gap, Pair};
use crate::pieces::{Piece, for_each_piece};
use rapier3d::math::{Real, Vector};
use rapier3d::parry::query::{ShapeCastHit, ShapeCastOptions, ShapeCastStatus, Unsupported};
use ridgecast::limits::MAX_TERRAIN_TRAVEL;
use ridgecast::{Geometry, Impact, Vec3};

/// How often a shape is moved out of ground that it starts in, before the cast gives up.
pub const ATTEMPTS: usize = 5;
/// A shape that is moved out of the ground clears it by this share of its size.
const CLEARANCE: f64 = 1e-5;

/// A piece's first touch.
pub struct Touch<'a> {
    pub time: f64,
    /// The pair as it stands then.
    pub pair: Pair<'a>,
    pub gap: Gap,
}

impl<'a> Touch<'a> {
    /// `skin` is the sweep's margin, without the piece's border.
    pub fn new(time: f64, pair: Pair<'a>, piece: &Piece, impact: &Impact, skin: f64) -> Self {
        let (on_ground, normal) = (impact.point, impact.normal);
        Self { time, pair, gap: Gap { on_ground, normal, distance: skin, piece: piece.index } }
    }
}

/// The earliest touch of any piece, in parry's terms.
pub fn earliest<'a>(
    pair: &Pair<'a>,
    skin: f64,
    cast: impl Fn(&Piece) -> Result<Option<Touch<'a>>, Unsupported>,
) -> Result<Option<ShapeCastHit>, Unsupported> {
    let mut first: Option<Touch<'a>> = None;
    for_each_piece(pair.other, &mut |piece| {
        first =
            first.take().into_iter().chain(cast(piece)?).min_by(|a, b| a.time.total_cmp(&b.time));
        Ok(())
    })?;
    Ok(first.map(|Touch { time, pair, gap }| {
        let contact = pair.contact(&gap);
        ShapeCastHit {
            time_of_impact: time as Real,
            witness1: contact.point1,
            witness2: contact.point2,
            normal1: contact.normal1,
            normal2: contact.normal2,
            status: match gap.distance < skin {
                true => ShapeCastStatus::PenetratingOrWithinTargetDist,
                false => ShapeCastStatus::Converged,
            },
            subshape1: contact.subshape1,
            subshape2: contact.subshape2,
        }
    }))
}

/// The time after which a shape of this speed is past the terrain's reach. parry says `Real::MAX` for no limit.
pub fn time_within_reach(pair: &Pair<'_>, speed: f64) -> f64 {
    (MAX_TERRAIN_TRAVEL as f64 * pair.ground.cell_size() / speed).min(Real::MAX.into())
}

/// `velocity` is that of the caller's second shape, in the frame of the first.
pub fn cast(
    pair: &Pair<'_>,
    velocity: Vector,
    options: ShapeCastOptions,
) -> Result<Option<ShapeCastHit>, Unsupported> {
    let velocity = match pair.is_flipped {
        true => -pair.pose.transform_vector(wide(velocity)),
        false => pair.ground.to_terrain.transform_vector(wide(velocity)),
    };
    let duration =
        time_within_reach(pair, velocity.length()).min(options.max_time_of_impact.into());
    if duration < 0.0 {
        return Ok(None);
    }
    let (motion, skin) = (velocity * duration, f64::from(options.target_distance));
    earliest(pair, skin, |piece| {
        if options.stop_at_penetration
            && let Some(gap) = pair.deepest(piece, skin)?
        {
            return Ok(Some(Touch { time: 0.0, pair: *pair, gap }));
        }
        let mut shift = Vec3::ZERO;
        for _ in 0..ATTEMPTS {
            let start = pair.shifted(shift)?;
            let placed = piece.at(start.pose, skin)?;
            let sweep = placed.moving(motion).map_err(refused)?;
            let Some(impact) = pair.ground.terrain().sweep(&sweep) else { return Ok(None) };
            if impact.fraction > 0.0 {
                let end = pair.shifted(motion * impact.fraction)?;
                return Ok(Some(Touch::new(impact.fraction * duration, end, piece, &impact, skin)));
            }
            // The shape starts in touch, and only ground that it moves into may stop it there.
            let clearance = CLEARANCE * placed.bounds().size().length();
            let (blocking, deepest) = start.with_manifolds(piece, skin + clearance, |all| {
                let ahead = all.iter().filter(|manifold| manifold.normal.dot(motion) < 0.0);
                (Gap::deepest(piece, ahead.copied()), Gap::deepest(piece, all.iter().copied()))
            })?;
            match (blocking, deepest) {
                (None, Some(gap)) => shift = shift + gap.normal * (skin + clearance - gap.distance),
                (Some(gap), _) => return Ok(Some(Touch { time: 0.0, pair: *pair, gap })),
                (None, None) => break,
            }
        }
        Ok(pair.deepest(piece, skin)?.map(|gap| Touch { time: 0.0, pair: *pair, gap }))
    })
}
