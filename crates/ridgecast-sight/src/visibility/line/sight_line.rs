//! Line of sight (intervisibility) between two points, with its clearance and first obstruction.

use super::clearance::{Chord, LocalMinima};
use super::eye::{Eye, lift};
use super::options::SightOptions;
use super::triangle_walk::{Profile, ProfilePoint};
use crate::error::Error;
use crate::ground::{Ground, Samples, Source, with_samples};
use crate::parallel::for_each_chunk;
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
    /// Of the target, in degrees clockwise from the map's north.
    pub bearing: f64,
    /// Whether the target lies within the observer's radius, sector and vertical limits. No other field depends on those.
    pub is_in_view: bool,
}

impl SightLine {
    const UNKNOWN: Self = Self {
        is_visible: None,
        distance: 0.0,
        clearance: None,
        blocker: None,
        fresnel: None,
        bearing: 0.0,
        is_in_view: true,
    };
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
    let mut lines: Vec<_> =
        (0..pairs.len()).map(|number| (number, Ok(SightLine::UNKNOWN))).collect();
    if matches!(ground.source, Source::File(_)) {
        // Lines that lie together share the blocks that are read for them.
        lines.sort_by_cached_key(|&(number, _)| z_order(ground, &pairs[number]));
    }
    let counter = ProgressCounter::new(pairs.len(), progress);
    for_each_chunk(&mut lines, PAIRS_PER_TASK, &|_, lines| {
        for (number, line) in lines.iter_mut() {
            let pair @ [from, to] = &pairs[*number];
            *line = sight_line(ground, from.position, to.position, &options.for_pair(pair));
        }
        counter.add(lines.len());
    });
    lines.sort_unstable_by_key(|&(number, _)| number);
    lines.into_iter().map(|(_, line)| line).collect()
}

/// The place of a line's middle along a Morton curve.
fn z_order(ground: &Ground<'_>, [from, to]: &[Observer; 2]) -> u64 {
    let middle =
        ground.grid_point([0, 1].map(|axis| from.position[axis].midpoint(to.position[axis])));
    let spread =
        |at: f64| (0..32).fold(0, |bits, bit| bits | u64::from(at as u32 >> bit & 1) << (2 * bit));
    spread(middle[0]) | spread(middle[1]) << 1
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
    let eye = Eye::new(ground, samples, from, options)?;
    let target = ground.locate(samples, "target", to)?;
    eye.check_reach(ground, target.grid_point, "choose a nearer target")?;
    let profile = Profile::new(samples, &eye, target.grid_point);
    let base =
        if options.is_target_above_sea && !target.floor.is_nan() { 0.0 } else { target.floor };
    let over_target = (lift(options.target_height, base, target.surface) < 0.0)
        .then_some(ProfilePoint { fraction: 1.0, rise: target.surface - eye.height });
    let buried = eye.depth.map(|rise| ProfilePoint { fraction: 0.0, rise }).or(over_target);
    Ok(work(
        &eye,
        &profile,
        Chord { rise: base - eye.height + options.target_height, drop: profile.drop, buried },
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
    let is_in_range =
        options.radius.is_none_or(|metres| eye.distance_squared(profile.toward) <= metres * metres);
    let unknown = SightLine {
        distance: profile.length,
        bearing: eye.bearing(profile.toward),
        is_in_view: is_in_range && eye.faces(profile.toward, chord.rise, options),
        ..SightLine::UNKNOWN
    };
    if chord.rise.is_nan() {
        return unknown;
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
    let entry = chord.buried.filter(|_| eye.depth.is_some()).or(entry).or(chord.buried);
    let deepest = chord.buried.map_or(deepest, |top| deepest.min(chord.clearance(top)));
    let is_grounded = options.observer_height == 0.0 && !options.is_observer_above_sea
        || options.target_height == 0.0 && !options.is_target_above_sea;
    let fresnel = options.frequency.map(|hertz| tightest / fresnel_width(hertz, profile.length));
    SightLine {
        is_visible: if entry.is_some() { Some(false) } else { (!crosses_hole).then_some(true) },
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
            Some(_) if chord.buried.is_some() => fraction.min(0.0),
            Some(_) => fraction,
            None if is_grounded => 0.0,
            None => fraction.max(0.0),
        }),
        ..unknown
    }
}

/// The first Fresnel zone's radius is this times √(fraction·(1 − fraction)).
pub(crate) fn fresnel_width(hertz: f64, length: f64) -> f64 {
    const SPEED_OF_LIGHT: f64 = 299_792_458.0;
    (SPEED_OF_LIGHT / hertz * length).sqrt()
}
