//! Line of sight (intervisibility) between two points, with its clearance and first obstruction.

use super::clearance::{Chord, LocalMinima};
use super::eye::Eye;
use super::options::SightOptions;
use super::triangle_walk::Profile;
use crate::error::Error;
use crate::ground::{Ground, Samples, with_samples};
use crate::parallel::try_for_each_chunk;
use crate::progress::ProgressCounter;
use ridgecast::Vec3;
use ridgecast_io::{Observer, Progress};
use std::ops::ControlFlow;

/// What lies between an observer and a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightLine {
    /// `None` if nothing is known to block the line, but it crosses or ends in a hole. Touching is visible.
    pub is_visible: Option<bool>,
    /// The horizontal distance between the two, in metres.
    pub distance: f64,
    /// The lowest local minimum of the line's height above the ground between its ends, in metres.
    /// It is negative if the target is hidden.
    pub clearance: Option<f64>,
    /// Where the line first goes into the ground, in the map's own coordinates.
    pub blocker: Option<Vec3>,
    /// With a frequency: the least clearance as a fraction of the first Fresnel zone's radius. It
    /// is 1 or more if the whole zone is clear, 0 if the line touches the ground, and negative if
    /// the line is blocked.
    pub fresnel: Option<f64>,
}

impl SightLine {
    const UNKNOWN: Self =
        Self { is_visible: None, distance: 0.0, clearance: None, blocker: None, fresnel: None };
}

/// Tests the line of sight from one position to another, against every triangle under it.
///
/// ```
/// use ridgecast::{Recipe, Terrain};
/// use ridgecast_sight::{Ground, SightOptions, sight_line};
///
/// let terrain = Terrain::new(Recipe::new(7))?;
/// let line = sight_line(&Ground::of_terrain(&terrain), [0.0, 0.0], [9000.0, 4000.0], &SightOptions::default())?;
/// assert_eq!(line.blocker.is_some(), line.is_visible == Some(false));
/// # Ok::<(), ridgecast_sight::Error>(())
/// ```
///
/// # Errors
/// If an option is out of range, the observer is not on the ground, the target is off the map, or the two are too far apart.
pub fn sight_line(
    ground: &Ground<'_>,
    from: [f64; 2],
    to: [f64; 2],
    options: &SightOptions,
) -> Result<SightLine, Error> {
    with_samples!(ground, samples => with_profile(ground, samples, [from, to], options, |eye, profile, chord| {
        evaluate_line(ground, eye, profile, chord, options)
    }))
}

/// [`sight_line`] for many pairs, on all threads.
///
/// # Errors
/// The error of the first pair that fails.
pub fn sight_lines(
    ground: &Ground<'_>,
    pairs: &[[Observer; 2]],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<Vec<SightLine>, Error> {
    const PAIRS_PER_TASK: usize = 16;
    let (counter, mut lines) =
        (ProgressCounter::new(pairs.len(), progress), vec![SightLine::UNKNOWN; pairs.len()]);
    try_for_each_chunk(&mut lines, PAIRS_PER_TASK, &|first, lines| {
        for (line, pair @ [from, to]) in lines.iter_mut().zip(&pairs[first..]) {
            *line = sight_line(ground, from.position, to.position, &options.for_pair(pair))?;
        }
        counter.add(lines.len());
        Ok(())
    })?;
    Ok(lines)
}

/// Checks the arguments of [`sight_line`] without following the line, so that a table's reader can
/// name the row that is at fault.
///
/// # Errors
/// As `sight_line`.
pub fn check_sight_line(
    ground: &Ground<'_>,
    from: [f64; 2],
    to: [f64; 2],
    options: &SightOptions,
) -> Result<(), Error> {
    with_samples!(ground, samples => with_profile(ground, samples, [from, to], options, |_, _, _| {}))
}

/// Checks a pair of positions, and calls `work` with the observer, the ground's profile and the
/// line above it. The line's `rise` is NaN if the target is in a hole.
pub(crate) fn with_profile<S: Samples, T>(
    ground: &Ground<'_>,
    samples: &S,
    [from, to]: [[f64; 2]; 2],
    options: &SightOptions,
    work: impl FnOnce(&Eye<'_>, &Profile<'_, S>, Chord) -> T,
) -> Result<T, Error> {
    options.validate()?;
    let eye = Eye::new(ground, ground.stand(samples, "observer", from)?, options);
    let target = ground.locate("target", to)?;
    eye.check_reach(ground, target, "choose a nearer target")?;
    let (profile, floor) =
        (Profile::new(samples, &eye, target), samples.height_at(target).unwrap_or(f64::NAN));
    Ok(work(
        &eye,
        &profile,
        Chord { rise: floor - eye.height + options.target_height, drop: profile.drop },
    ))
}

/// Walks the whole profile, and gathers all that a [`SightLine`] reports.
pub(crate) fn evaluate_line<S: Samples>(
    ground: &Ground<'_>,
    eye: &Eye<'_>,
    profile: &Profile<'_, S>,
    chord: Chord,
    options: &SightOptions,
) -> SightLine {
    if chord.rise.is_nan() {
        return SightLine { distance: profile.length, ..SightLine::UNKNOWN };
    }
    let mut minima = LocalMinima::new(chord, profile.tolerance(), profile.sliver);
    let (mut nearest_dip, mut deepest) = (None, 0.0f64);
    let (mut crosses_hole, mut tightest) = (false, f64::INFINITY);
    profile.walk(|segment| {
        minima.add(segment);
        crosses_hole |= segment.is_none();
        if let Some(segment) = segment {
            if let Some(lowest) = chord.deepest_in(&segment, profile) {
                (nearest_dip, deepest) =
                    (Some((segment, lowest)), deepest.min(chord.clearance(lowest)));
            }
            if options.frequency.is_some() {
                tightest = tightest.min(chord.least_fresnel_ratio(&segment));
            }
        }
        ControlFlow::Continue(())
    });
    let entry = nearest_dip.map(|(segment, lowest)| chord.entry(&segment, lowest));
    let is_grounded = options.observer_height.min(options.target_height) == 0.0;
    let fresnel = options.frequency.map(|hertz| tightest / fresnel_width(hertz, profile.length));
    SightLine {
        is_visible: if entry.is_some() { Some(false) } else { (!crosses_hole).then_some(true) },
        distance: profile.length,
        clearance: if entry.is_some() {
            Some(deepest)
        } else {
            minima.lowest.map(|metres| metres.max(0.0))
        },
        blocker: entry.map(|at| {
            ground.to_map_coordinates(
                eye.unproject(profile.toward.map(|whole| whole * at.fraction)),
                eye.height + at.rise,
            )
        }),
        fresnel: fresnel.filter(|fraction| fraction.is_finite()).map(|fraction| match entry {
            Some(_) => fraction,
            None if is_grounded => 0.0,
            None => fraction.max(0.0),
        }),
    }
}

/// The first Fresnel zone's radius is this times √(fraction·(1 − fraction)).
pub(crate) fn fresnel_width(hertz: f64, length: f64) -> f64 {
    const SPEED_OF_LIGHT: f64 = 299_792_458.0;
    (SPEED_OF_LIGHT / hertz * length).sqrt()
}
