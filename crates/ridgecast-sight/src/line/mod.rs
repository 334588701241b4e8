//! Single sight lines, and the horizon that they add up to.

mod clearance;
mod eye;
mod horizon;
mod options;
mod track;

pub(crate) use clearance::Chord;
pub(crate) use eye::{Eye, SLIVER, TOUCH};
pub use horizon::{HorizonPoint, horizon};
pub use options::SightOptions;
pub(crate) use track::{Skyline, Stretch, Track};

use crate::error::Error;
use crate::ground::{Ground, Samples, with_samples};
use crate::progress::Tally;
use clearance::Dips;
use rayon::prelude::*;
use ridgecast::Vec3;
use ridgecast_io::{Observer, Progress};
use std::ops::ControlFlow;

/// What lies between an observer and a target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightLine {
    /// `None` if nothing is known to block the line, but it crosses or ends in a hole. Touching is visible.
    pub is_visible: Option<bool>,
    /// The metres between the two, along the ground's datum.
    pub distance: f64,
    /// The lowest local minimum of the line's height above the ground between its ends, in metres.
    /// It is negative if the target is hidden.
    pub clearance: Option<f64>,
    /// Where the line first goes into the ground, in the map's own coordinates.
    pub blocker: Option<Vec3>,
    /// With a frequency: the least share of the first Fresnel zone's radius that is clear. It is 1 or
    /// more if all is, 0 if the line touches, and negative if it is blocked.
    pub fresnel: Option<f64>,
}

impl SightLine {
    const UNKNOWN: Self =
        Self { is_visible: None, distance: 0.0, clearance: None, blocker: None, fresnel: None };
}

/// Looks from one position to another.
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
    with_samples!(ground, samples => with_track(ground, samples, [from, to], options, |eye, track, chord| {
        judge(ground, eye, track, chord, options)
    }))
}

/// [`sight_line`] for many pairs, on all threads.
///
/// # Errors
/// That of the first pair that fails.
pub fn sight_lines(
    ground: &Ground<'_>,
    pairs: &[[Observer; 2]],
    options: &SightOptions,
    progress: Progress<'_>,
) -> Result<Vec<SightLine>, Error> {
    const PAIRS_PER_TASK: usize = 16;
    let (tally, mut lines) =
        (Tally::new(pairs.len(), progress), vec![SightLine::UNKNOWN; pairs.len()]);
    let tasks = pairs.par_chunks(PAIRS_PER_TASK).zip(lines.par_chunks_mut(PAIRS_PER_TASK)).map(
        |(pairs, lines)| {
            for (pair @ [from, to], line) in pairs.iter().zip(lines) {
                *line = sight_line(ground, from.position, to.position, &options.for_pair(pair))?;
            }
            tally.add(pairs.len());
            Ok(())
        },
    );
    tasks.find_first(Result::is_err).unwrap_or(Ok(())).map(|()| lines)
}

/// Tells whether [`sight_line`] would take these, without following the line.
///
/// # Errors
/// As `sight_line`.
pub fn check_sight_line(
    ground: &Ground<'_>,
    from: [f64; 2],
    to: [f64; 2],
    options: &SightOptions,
) -> Result<(), Error> {
    with_samples!(ground, samples => with_track(ground, samples, [from, to], options, |_, _, _| {}))
}

/// The chord's rise is NaN if the target is in a hole.
pub(crate) fn with_track<S: Samples, T>(
    ground: &Ground<'_>,
    samples: &S,
    [from, to]: [[f64; 2]; 2],
    options: &SightOptions,
    work: impl FnOnce(&Eye<'_>, &Track<'_, S>, Chord) -> T,
) -> Result<T, Error> {
    options.validate()?;
    let eye = Eye::new(ground, ground.stand(samples, "observer", from)?, options);
    let target = ground.locate("target", to)?;
    eye.check_reach(ground, target, "choose a nearer target")?;
    let (track, floor) =
        (Track::new(samples, &eye, target), samples.height_at(target).unwrap_or(f64::NAN));
    Ok(work(
        &eye,
        &track,
        Chord { rise: floor - eye.height + options.target_height, drop: track.drop },
    ))
}

pub(crate) fn judge<S: Samples>(
    ground: &Ground<'_>,
    eye: &Eye<'_>,
    track: &Track<'_, S>,
    chord: Chord,
    options: &SightOptions,
) -> SightLine {
    if chord.rise.is_nan() {
        return SightLine { distance: track.length, ..SightLine::UNKNOWN };
    }
    let mut dips = Dips::new(chord, track.tolerance(), track.sliver);
    let (mut nearest_dip, mut deepest) = (None, 0.0f64);
    let (mut crosses_hole, mut tightest) = (false, f64::INFINITY);
    track.walk(|stretch| {
        dips.add(stretch);
        crosses_hole |= stretch.is_none();
        if let Some(stretch) = stretch {
            if let Some(lowest) = chord.dip_into(&stretch, track) {
                (nearest_dip, deepest) =
                    (Some((stretch, lowest)), deepest.min(chord.above(lowest)));
            }
            if options.frequency.is_some() {
                tightest = tightest.min(chord.tightest_over(&stretch));
            }
        }
        ControlFlow::Continue(())
    });
    let entry = nearest_dip.map(|(stretch, lowest)| chord.entry(&stretch, lowest));
    let is_grounded = options.observer_height.min(options.target_height) == 0.0;
    let fresnel = options.frequency.map(|hertz| tightest / fresnel_width(hertz, track.length));
    SightLine {
        is_visible: if entry.is_some() { Some(false) } else { (!crosses_hole).then_some(true) },
        distance: track.length,
        clearance: if entry.is_some() {
            Some(deepest)
        } else {
            dips.lowest.map(|metres| metres.max(0.0))
        },
        blocker: entry.map(|at| {
            ground
                .own(eye.spot_of(track.toward.map(|whole| whole * at.share)), eye.height + at.rise)
        }),
        fresnel: fresnel.filter(|share| share.is_finite()).map(|share| match entry {
            Some(_) => share,
            None if is_grounded => 0.0,
            None => share.max(0.0),
        }),
    }
}

/// The first Fresnel zone's radius is this times √(share·(1 − share)).
pub(crate) fn fresnel_width(hertz: f64, length: f64) -> f64 {
    const SPEED_OF_LIGHT: f64 = 299_792_458.0;
    (SPEED_OF_LIGHT / hertz * length).sqrt()
}
