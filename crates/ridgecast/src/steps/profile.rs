//! A road's vertical alignment: its height at each distance along it, within a greatest grade.
//!
//! Stated heights cut the road into *runs*. A run that follows the ground is fitted to it at evenly spaced
//! *stations*. The fit is the mean of the highest profile under the ground and the lowest one over it that keep
//! the grade, which makes the deepest cutting or highest embankment as small as it can be.
//!
//! A long run is fitted a *section* at a time, when that is first needed. The heights of the *pins* between sections
//! are chosen by bisection, each within the grade of two that are already known. So a section needs only a
//! logarithmic number of other places, and the result does not depend on the order of the requests.

use super::alignment::Alignment;
use crate::authoring::Road;
use crate::math::{greater, lesser};
use std::sync::OnceLock;

const MOST_STATIONS_PER_SECTION: f64 = 256.0;
/// A pin is fitted to this many samples on each side, over half a section.
const SAMPLES_BESIDE_A_PIN: usize = 4;
/// Passes of a binomial filter, which round the crests and sags. They cannot steepen a profile.
const ROUNDING_PASSES: usize = 3;

/// The index of a run, and that of a section in it.
pub(super) type Section = [usize; 2];

/// Gives the heights to follow at these chainages, or `None` if it cannot yet.
pub(super) type Survey<'a> = dyn FnMut(&[f64]) -> Option<Vec<f64>> + 'a;

pub(super) struct Profile {
    runs: Vec<Run>,
}

struct Run {
    start: f64,
    length: f64,
    stated: [Option<f64>; 2],
    grade: f64,
    /// Station intervals in each section.
    intervals: usize,
    pins: Box<[OnceLock<f64>]>,
    /// The heights at the stations. A run that climbs evenly has one section of one interval.
    sections: Box<[OnceLock<Box<[f64]>>]>,
}

impl Profile {
    pub fn new(road: &Road, alignment: &Alignment, spacing: f64) -> Self {
        let (last, mut runs, mut first) = (road.points.len() - 1, Vec::new(), 0);
        for next in (1..=last).filter(|&at| at == last || road.points[at].height.is_some()) {
            let (start, stated) =
                (alignment.chainage_of(first), [first, next].map(|at| road.points[at].height));
            let length = greater(alignment.chainage_of(next) - start, f64::MIN_POSITIVE);
            let stations = (length / spacing).ceil().max(1.0);
            let sections = (stations / MOST_STATIONS_PER_SECTION).ceil();
            let mut run = Run {
                start,
                length,
                stated,
                grade: road.grade,
                intervals: (stations / sections).ceil() as usize,
                pins: Box::default(),
                sections: Box::default(),
            };
            match stated {
                [Some(from), Some(to)] if next == first + 1 => {
                    (run.intervals, run.sections) =
                        (1, [OnceLock::from(Box::from([from, to]))].into());
                }
                _ => {
                    if let [Some(from), Some(to)] = stated {
                        run.grade = greater(run.grade, (to - from).abs() / length);
                    }
                    run.pins = vec![OnceLock::new(); sections as usize + 1].into();
                    run.sections = vec![OnceLock::new(); sections as usize].into();
                }
            }
            runs.push(run);
            first = next;
        }
        Self { runs }
    }

    /// The section that holds a chainage, and the place in it, counted in stations.
    #[inline]
    fn locate(&self, chainage: f64) -> (Section, f64) {
        let index = self.runs.partition_point(|run| run.start <= chainage).max(1) - 1;
        let run = &self.runs[index];
        let place = (chainage - run.start) / run.length * run.sections.len() as f64;
        let section = (place as usize).min(run.sections.len() - 1);
        ([index, section], (place - section as f64) * run.intervals as f64)
    }

    /// The sections from one chainage to another.
    fn sections_within(&self, stretch: [f64; 2]) -> impl Iterator<Item = Section> {
        let [first, last] = stretch.map(|chainage| self.locate(chainage).0);
        (first[0]..=last[0]).flat_map(move |run| {
            let from = if run == first[0] { first[1] } else { 0 };
            let to = if run == last[0] { last[1] + 1 } else { self.runs[run].sections.len() };
            (from..to).map(move |section| [run, section])
        })
    }

    /// Those of them that are not fitted yet.
    pub fn missing_within(&self, stretch: [f64; 2]) -> impl Iterator<Item = Section> {
        self.sections_within(stretch)
            .filter(|&[run, section]| self.runs[run].sections[section].get().is_none())
    }

    #[inline]
    fn stations(&self, [run, section]: Section) -> &[f64] {
        self.runs[run].sections[section].get().expect("a section is fitted before it is read")
    }

    /// Past the road's ends it carries on at its last grade, up to 1. Triangles across an end then hold its height.
    #[inline]
    pub fn height_at(&self, chainage: f64) -> f64 {
        let (section, place) = self.locate(chainage);
        let (stations, run) = (self.stations(section), &self.runs[section[0]]);
        let station = (place as usize).min(run.intervals - 1);
        let (share, rise) = (place - station as f64, stations[station + 1] - stations[station]);
        let within = lesser(greater(share, 0.0), 1.0);
        let spacing = run.spacing();
        stations[station]
            + rise * within
            + lesser(greater(rise, -spacing), spacing) * (share - within)
    }

    /// The least and the greatest height from one chainage to another.
    pub fn range_within(&self, stretch: [f64; 2]) -> [f64; 2] {
        let ([first, last], [one, other]) =
            (stretch.map(|at| self.locate(at)), stretch.map(|at| self.height_at(at)));
        let mut range = [lesser(one, other), greater(one, other)];
        for section in self.sections_within(stretch) {
            let from = if section == first.0 { first.1.ceil() as usize } else { 0 };
            let to =
                if section == last.0 { (last.1 as usize).saturating_add(1) } else { usize::MAX };
            for &height in self.stations(section).iter().take(to).skip(from) {
                range = [lesser(range[0], height), greater(range[1], height)];
            }
        }
        range
    }

    /// Fits a section, or as many of the pins that it needs as the survey allows.
    pub fn fit(&self, [run, section]: Section, survey: &mut Survey<'_>) -> Option<()> {
        let run = &self.runs[run];
        if run.sections[section].get().is_some() {
            return Some(());
        }
        let (mut first, mut last) = (0, run.sections.len());
        let mut ends = run.ends(survey)?;
        while last - first > 1 {
            let middle = first.midpoint(last);
            let height = run.pin(middle, [(first, ends[0]), (last, ends[1])], survey)?;
            match section < middle {
                true => (last, ends[1]) = (middle, height),
                false => (first, ends[0]) = (middle, height),
            }
        }
        let (count, step) = (run.intervals, run.grade * run.spacing());
        let chainage =
            |station: usize| run.chainage_at(section as f64 + station as f64 / count as f64);
        let mut heights = survey(&(0..=count).map(chainage).collect::<Vec<_>>())?;
        keep_grade(&mut heights, step);
        for (station, height) in heights.iter_mut().enumerate() {
            *height = within_reach(
                *height,
                [(ends[0], station as f64 * step), (ends[1], (count - station) as f64 * step)],
            );
        }
        (heights[0], heights[count]) = (ends[0], ends[1]);
        for _ in 0..ROUNDING_PASSES {
            let mut before = heights[0];
            for station in 1..count {
                let rounded = 0.25 * (before + heights[station + 1]) + 0.5 * heights[station];
                before = std::mem::replace(&mut heights[station], rounded);
            }
        }
        // Another thread may have been first, with the same heights.
        let _ = run.sections[section].set(heights.into());
        Some(())
    }
}

impl Run {
    #[inline]
    fn spacing(&self) -> f64 {
        self.length / (self.sections.len() * self.intervals) as f64
    }

    /// `place` counts sections.
    fn chainage_at(&self, place: f64) -> f64 {
        self.start + self.length * (place / self.sections.len() as f64)
    }

    /// An end without a stated height meets the ground, if the grade allows. If it allows only one of two, that is
    /// the start.
    fn ends(&self, survey: &mut Survey<'_>) -> Option<[f64; 2]> {
        let pins = [&self.pins[0], &self.pins[self.sections.len()]];
        if let [Some(&from), Some(&to)] = pins.map(OnceLock::get) {
            return Some([from, to]);
        }
        let climb = self.grade * self.length;
        let ends = match self.stated {
            [Some(from), Some(to)] => [from, to],
            [Some(from), None] => {
                [from, survey(&[self.start + self.length])?[0].clamp(from - climb, from + climb)]
            }
            [None, Some(to)] => [survey(&[self.start])?[0].clamp(to - climb, to + climb), to],
            [None, None] => {
                let ground = survey(&[self.start, self.start + self.length])?;
                [ground[0], ground[1].clamp(ground[0] - climb, ground[0] + climb)]
            }
        };
        Some([0, 1].map(|end| *pins[end].get_or_init(|| ends[end])))
    }

    fn pin(&self, pin: usize, known: [(usize, f64); 2], survey: &mut Survey<'_>) -> Option<f64> {
        if let Some(&height) = self.pins[pin].get() {
            return Some(height);
        }
        let (apart, climb) = (
            0.5 / SAMPLES_BESIDE_A_PIN as f64,
            self.grade * self.length / self.sections.len() as f64,
        );
        let chainage = |sample: usize| self.chainage_at(pin as f64 - 0.5 + sample as f64 * apart);
        let mut ground = survey(&(0..=2 * SAMPLES_BESIDE_A_PIN).map(chainage).collect::<Vec<_>>())?;
        keep_grade(&mut ground, climb * apart);
        let limits = known.map(|(other, height)| (height, other.abs_diff(pin) as f64 * climb));
        Some(*self.pins[pin].get_or_init(|| within_reach(ground[SAMPLES_BESIDE_A_PIN], limits)))
    }
}

/// The nearest height that lies within the given distance of each of two others.
fn within_reach(height: f64, others: [(f64, f64); 2]) -> f64 {
    others.into_iter().fold(height, |height, (other, reach)| {
        lesser(greater(height, other - reach), other + reach)
    })
}

/// Replaces heights by the nearest ones, in the maximum norm, whose neighbours differ by at most `step`.
fn keep_grade(heights: &mut [f64], step: f64) {
    let (mut under, mut over, count) = (heights.to_vec(), heights.to_vec(), heights.len());
    for (own, other) in
        (1..count).map(|at| (at, at - 1)).chain((1..count).rev().map(|at| (at - 1, at)))
    {
        under[own] = lesser(under[own], under[other] + step);
        over[own] = greater(over[own], over[other] - step);
    }
    heights
        .iter_mut()
        .zip(under.iter().zip(over))
        .for_each(|(height, (under, over))| *height = 0.5 * (under + over));
}
