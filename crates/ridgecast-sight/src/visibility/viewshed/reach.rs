//! The samples that observers can reach, and the grid of their result.

use crate::error::Error;
use crate::ground::{Ground, Index, region_of, with_samples};
use crate::visibility::line::{Eye, SightOptions};
use ridgecast::Region;
use ridgecast::internals::support::RegionMath;
use ridgecast_io::Observer;

/// An observer that has been checked.
pub(super) struct Reach<'a> {
    pub eye: Eye<'a>,
    pub options: SightOptions,
    /// The first and last index of the samples to sweep.
    pub window: [Index; 2],
}

impl<'a> Reach<'a> {
    pub fn new(
        ground: &'a Ground<'_>,
        observer: &Observer,
        options: &SightOptions,
    ) -> Result<Self, Error> {
        let options = options.for_observer(observer);
        options.validate()?;
        if ground.is_endless() && options.radius.is_none() {
            return Err(Error::InvalidOption(
                "a viewshed on endless terrain needs a radius".into(),
            ));
        }
        let eye = with_samples!(ground, samples => Eye::new(ground, samples, observer.position, &options))?;
        Ok(Self { eye, options, window: window_of(ground, &eye, &options)? })
    }

    /// The square around the radius. On a globe, where the circle is no circle on the map, it is the window.
    fn square(&self) -> Region {
        let (Self { eye, .. }, radius) =
            (self, self.options.radius.filter(|_| !self.eye.is_on_globe()));
        let Some(radius) = radius else { return region_of(self.window) };
        let [first, last] = [-1.0, 1.0]
            .map(|sign| [0, 1].map(|axis| eye.grid_point[axis] + sign * radius / eye.cell[axis]));
        let square = Region::spanning(
            first.map(|at| at.floor().max(-1e15) as i64),
            last.map(|at| at.ceil().min(1e15) as i64),
        );
        square
            .and_then(|it| it.shared_with(&region_of(self.window)))
            .unwrap_or(region_of(self.window))
    }
}

pub(super) fn reaches_of<'a>(
    ground: &'a Ground<'_>,
    observers: &[Observer],
    options: &SightOptions,
) -> Result<Vec<Reach<'a>>, Error> {
    options.validate()?;
    observers.iter().map(|observer| Reach::new(ground, observer, options)).collect()
}

/// The samples that a result has: a map's own, or those around the observers if it is cropped or endless.
pub(super) fn result_region(
    ground: &Ground<'_>,
    reaches: &[Reach<'_>],
    options: &SightOptions,
) -> Result<Region, Error> {
    if reaches.is_empty() {
        return Err(Error::InvalidOption("there is no observer".into()));
    }
    let own = ground.source.region();
    let part = |reach: &Reach<'_>| match options.is_cropped {
        true => reach.square().shared_with(&own),
        false => Some(if ground.is_endless() { region_of(reach.window) } else { own }),
    };
    let region = reaches.iter().filter_map(part).reduce(|all, part| all.joined_with(&part));
    let region =
        region.ok_or_else(|| Error::NoGround("no observer's radius reaches the map".into()))?;
    let [width, height] = region.size();
    match region.sample_count() {
        Ok(_) => Ok(region),
        Err(_) => Err(Error::TooFar(format!(
            "the result would have {width}x{height} samples, and the limit is 2^31; {}",
            if options.is_cropped || ground.is_endless() {
                "give a smaller radius, or observers that lie closer together"
            } else {
                "give a radius and crop to it, or read a window"
            }
        ))),
    }
}

/// The first and last index of the samples that a line from the eye to the map can cross.
fn extent_from(ground: &Ground<'_>, eye: &Eye<'_>) -> [Index; 2] {
    let own = ground.source.region();
    if ground.cover.sea_level.is_none() {
        return [own.origin(), own.end()];
    }
    let spanned = own.joined_with(&Region::new(eye.grid_point.map(|at| at.floor() as i64), [2; 2]));
    // On a globe, a line bows toward the pole by at most a sixteenth of its span of longitude, squared.
    let bow = ground.globe.as_ref().zip(ground.planet_radius).filter(|_| eye.is_on_globe()).map_or(
        0.0,
        |(globe, radius)| {
            (globe.step * spanned.size()[0] as f64).min(1.0).powi(2) / 16.0 * radius / eye.cell[1]
        },
    );
    let region = ground.around(spanned, 1 + (1.1 * bow).ceil() as i64);
    [region.origin(), region.end()]
}

/// The first and last index of a window that holds every sample within the radius, with a border
/// around them.
fn window_of(
    ground: &Ground<'_>,
    eye: &Eye<'_>,
    options: &SightOptions,
) -> Result<[Index; 2], Error> {
    let (radius, [first, last]) =
        (options.radius.unwrap_or(f64::INFINITY), extent_from(ground, eye));
    let mut metres = radius;
    loop {
        let window @ [[west, south], [east, north]] = [-1.0, 1.0].map(|sign| {
            [0, 1].map(|axis| {
                let index = eye.grid_point[axis] + sign * (metres / eye.cell[axis] + 1.5);
                (index.round() as i64).clamp(first[axis], last[axis])
            })
        });
        let reaches = [[west, south], [east, north]].map(|corner| corner.map(|at| at as f64));
        let sides =
            reaches.into_iter().flat_map(|[x, y]| [[x, eye.grid_point[1]], [eye.grid_point[0], y]]);
        let corners = [[west, south], [west, north], [east, south], [east, north]]
            .map(|corner| corner.map(|at| at as f64));
        let mut farthest = sides.chain(corners.into_iter().filter(|_| options.radius.is_none()));
        farthest.try_for_each(|grid_point| {
            eye.check_reach(ground, grid_point, "give a smaller radius")
        })?;

        // On a globe, cells shrink toward the pole, so the circle may span more of them than those
        // at the eye suggest. Grow the window until its border is out of range.
        let rows = [south, north].into_iter().filter(|y| ![first[1], last[1]].contains(y));
        let columns = [west, east].into_iter().filter(|x| ![first[0], last[0]].contains(x));
        let mut border = rows
            .flat_map(|y| (west..=east).map(move |x| [x, y]))
            .chain(columns.flat_map(|x| (south..=north).map(move |y| [x, y])));
        if !eye.is_on_globe()
            || border.all(|index| eye.distance_squared(eye.project(index)) > radius * radius)
        {
            return Ok(window);
        }
        metres *= 1.03;
    }
}
