//! The source of rows for writers: a map in memory, or a terrain's window that is generated in
//! bands. Such a window may hold a map of the surface in place of its heights.

use super::map::{HeightMap, Summary};
use super::nodata::nodata_test;
use crate::error::Fault;
use crate::geo::Place;
use ridgecast::internals::support::invalid_value;
use ridgecast::{Error, Lattice, Region, Surface, SurfaceMap, Terrain};
use std::io;

/// A terrain is generated this many samples at a time. These 32 MiB keep every thread busy.
const SAMPLES_PER_BAND: usize = 1 << 23;

/// Heights to write: a map in memory, or a window of a terrain that is never held whole.
#[derive(Clone)]
pub struct Heights<'a> {
    size: [usize; 2],
    place: Place,
    nodata: Option<f32>,
    sample_type: SampleType,
    rows: Rows<'a>,
}

#[derive(Clone, Copy)]
enum Rows<'a> {
    /// The heights from the north-west sample on, and the stride between rows.
    Stored(&'a [f32], usize),
    /// A terrain, and the lattice index of the window's south-west sample.
    Generated(&'a Terrain, [i64; 2]),
    /// The same for a map of a terrain's surface.
    Mapped(&'a Surface<'a>, SurfaceMap, [i64; 2]),
    /// The same for values that are made on demand.
    Filled(&'a dyn RowSource, [i64; 2]),
}

/// Values that are made band by band, so that a huge grid is never held whole.
pub trait RowSource: Sync {
    /// Fills a region's values, north row first, with NaN for what is unknown.
    ///
    /// # Errors
    /// The cause, if something that they need cannot be read.
    fn fill(&self, region: Region, values: &mut [f32]) -> Result<(), String>;

    /// How many samples to ask for at a time. By default they fit the processor's cache.
    fn samples_per_band(&self) -> usize {
        1 << 16
    }
}

/// How a GeoTIFF stores values. Other formats have no choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SampleType {
    /// 32 bits.
    Float,
    /// Whole numbers of 1, 2 or 4 bytes. The greatest marks a hole.
    Unsigned(usize),
}

impl SampleType {
    /// For whole numbers up to this one.
    pub fn of_counts(most: usize) -> Self {
        Self::Unsigned(if most < u16::MAX.into() { 2 } else { 4 })
    }
}

/// The values of a region of `source`, which stands in `place`.
pub fn heights_of_rows(
    source: &dyn RowSource,
    region: Region,
    place: Place,
    sample_type: SampleType,
) -> Heights<'_> {
    let rows = Rows::Filled(source, region.origin());
    Heights { size: region.size(), place, nodata: None, sample_type, rows }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RowOrder {
    NorthFirst,
    SouthFirst,
}

impl<'a> Heights<'a> {
    /// All of a map.
    ///
    /// # Errors
    /// If its size and its heights disagree, or its place is outside the limits.
    pub fn of_map(map: &'a HeightMap) -> Result<Self, Error> {
        let count = Region::from(map.size).sample_count()?;
        if count != map.heights.len() {
            return Err(invalid_value(
                "the number of heights",
                map.heights.len(),
                format!("the map's size needs {count}"),
            ));
        }
        map.place.lattice().validate()?;
        let is_usable = |&value: &f64| {
            let is_hole = nodata_test(Some(value), true);
            // Without a branch for each height, the compiler vectorises this.
            let has_match = || map.heights.iter().fold(false, |any, &it| any | is_hole(it.into()));
            value.is_nan() || f64::from(value as f32) == value && !has_match()
        };
        let nodata = map.nodata.filter(is_usable).map(|value| value as f32);
        Ok(Self {
            size: map.size,
            place: map.place.clone(),
            nodata,
            sample_type: SampleType::Float,
            rows: Rows::Stored(&map.heights, map.size[0]),
        })
    }

    /// All of a map of counts, which a GeoTIFF gets as integers of 16 bits, or of 32 if they need that.
    ///
    /// # Errors
    /// As [`of_map`](Self::of_map), or unless each value is NaN or a whole number from 0 to 2^24.
    pub fn of_counts(map: &'a HeightMap) -> Result<Self, Error> {
        let is_count = |value: f32| value.fract() == 0.0 && (0.0..=16_777_216.0).contains(&value);
        if let Some(value) = map.heights.iter().find(|&&it| !it.is_nan() && !is_count(it)) {
            return Err(invalid_value("a count", value, "use whole numbers from 0 to 2^24"));
        }
        let most = map.summary().range.map_or(0, |[_, most]| most as usize);
        Ok(Self { sample_type: SampleType::of_counts(most), ..Self::of_map(map)? })
    }

    /// A window of a terrain, in its place.
    ///
    /// # Errors
    /// If the region is outside the limits.
    pub fn of_window(terrain: &'a Terrain, region: Region) -> Result<Self, Error> {
        region.sample_count()?;
        let lattice = terrain.lattice();
        let place = Lattice::new(lattice.position(region.origin()), lattice.cell_size()).into();
        Ok(Self {
            size: region.size(),
            place,
            nodata: None,
            sample_type: SampleType::Float,
            rows: Rows::Generated(terrain, region.origin()),
        })
    }

    /// Fails for a stored map.
    pub(crate) fn surface(&self) -> Result<Surface<'a>, Fault> {
        let terrain = self.terrain().ok_or_else(|| {
            Fault::bad_argument(
                "only a generated terrain has materials; make this map its guide, with generate --guide FILE --refine 0",
            )
        })?;
        Ok(terrain.surface()?)
    }

    /// A map of the [`surface`](Self::surface) on the same samples.
    pub(crate) fn mapped(&self, surface: &'a Surface<'a>, map: SurfaceMap) -> Self {
        let origin = match self.rows {
            Rows::Generated(_, origin) | Rows::Mapped(.., origin) => origin,
            Rows::Stored(..) | Rows::Filled(..) => unreachable!("only a terrain has a surface"),
        };
        let (place, rows) = (self.place.without_heights(), Rows::Mapped(surface, map, origin));
        Self { place, rows, nodata: Some(f32::NAN), ..*self }
    }

    /// What the rows hold, if not heights.
    pub(crate) fn map(&self) -> Option<SurfaceMap> {
        match self.rows {
            Rows::Mapped(_, map, _) => Some(map),
            _ => None,
        }
    }

    /// The numbers that a row has for each sample.
    pub(crate) fn channels(&self) -> usize {
        self.map().map_or(1, SurfaceMap::channels)
    }

    pub(crate) fn placed(self, place: Place) -> Self {
        Self { place, ..self }
    }

    /// Width and height, in samples.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Where the samples stand.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The value to write for holes. No real height is near enough to be taken for it.
    pub(crate) fn nodata(&self) -> Option<f32> {
        self.nodata
    }

    pub(crate) fn sample_type(&self) -> SampleType {
        self.sample_type
    }

    pub(crate) fn terrain(&self) -> Option<&'a Terrain> {
        self.window().map(|(terrain, _)| terrain)
    }

    /// The terrain and the region, if these are its heights.
    pub(crate) fn window(&self) -> Option<(&'a Terrain, Region)> {
        match self.rows {
            Rows::Generated(terrain, origin) => Some((terrain, Region::new(origin, self.size))),
            _ => None,
        }
    }

    pub(crate) fn has_holes(&self) -> Result<bool, Error> {
        let is_unedited = self.terrain().is_some_and(|terrain| {
            terrain.edited_patches().next().is_none() && !has_edits_as_steps(terrain)
        });
        Ok(!is_unedited && self.summary()?.holes > 0)
    }

    /// The window of `size` whose south-west sample is `start`, counted from this one's south-west
    /// sample. It may reach past this one only on a terrain.
    pub(crate) fn part(&self, start: [usize; 2], size: [usize; 2]) -> Self {
        debug_assert!(
            self.terrain().is_some()
                || (0..2).all(|axis| start[axis] + size[axis] <= self.size[axis])
        );
        let (lattice, [east, north]) = (self.place.lattice(), start.map(|index| index as i64));
        let rows = match self.rows {
            Rows::Generated(terrain, [west, south]) => {
                Rows::Generated(terrain, [west + east, south + north])
            }
            Rows::Mapped(surface, map, [west, south]) => {
                Rows::Mapped(surface, map, [west + east, south + north])
            }
            Rows::Filled(source, [west, south]) => {
                Rows::Filled(source, [west + east, south + north])
            }
            Rows::Stored(heights, stride) => Rows::Stored(
                &heights[(self.size[1] - start[1] - size[1]) * stride + start[0]..],
                stride,
            ),
        };
        let place =
            self.place.on(Lattice::new(lattice.position([east, north]), lattice.cell_size()));
        Self { size, place, rows, ..*self }
    }

    /// The range of the heights and the number of holes.
    ///
    /// # Errors
    /// As [`Terrain::heights`].
    pub fn summary(&self) -> Result<Summary, Error> {
        let mut summary = Summary::default();
        self.visit_rows(
            RowOrder::NorthFirst,
            |error| error,
            |row| {
                summary = summary.including(row);
                Ok(())
            },
        )?;
        Ok(summary)
    }

    /// A copy in memory.
    ///
    /// # Errors
    /// As [`Terrain::heights`].
    pub fn to_map(&self) -> Result<HeightMap, Error> {
        let heights = match self.rows {
            Rows::Generated(terrain, origin) => terrain.heights(Region::new(origin, self.size))?,
            Rows::Mapped(surface, map, origin) => {
                surface.map(map, Region::new(origin, self.size))?
            }
            Rows::Filled(_, origin) => {
                let mut values = Vec::new();
                self.generate(Region::new(origin, self.size), &mut values)?;
                values
            }
            Rows::Stored(heights, stride) => {
                let rows =
                    heights.chunks(stride).take(self.size[1]).map(|row| &row[..self.size[0]]);
                rows.collect::<Vec<_>>().concat()
            }
        };
        Ok(HeightMap {
            place: self.place.clone(),
            nodata: self.nodata.map(f64::from),
            ..HeightMap::new(heights, self.size)
        })
    }

    pub(crate) fn for_each_row(
        &self,
        order: RowOrder,
        take: impl FnMut(&[f32]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.visit_rows(order, io::Error::other, take)
    }

    fn visit_rows<E>(
        &self,
        order: RowOrder,
        wrap: impl Fn(Error) -> E,
        mut take: impl FnMut(&[f32]) -> Result<(), E>,
    ) -> Result<(), E> {
        let [width, height] = self.size;
        let row_length = width * self.channels();
        let mut take_band = |band: &[f32], stride: usize, rows: usize| {
            let number =
                |step: usize| if order == RowOrder::NorthFirst { step } else { rows - 1 - step };
            (0..rows).try_for_each(|step| take(&band[number(step) * stride..][..row_length]))
        };
        let ([west, south], samples) = match self.rows {
            Rows::Stored(heights, stride) => return take_band(heights, stride, height),
            Rows::Generated(_, origin) | Rows::Mapped(.., origin) => (origin, SAMPLES_PER_BAND),
            Rows::Filled(source, origin) => (origin, source.samples_per_band()),
        };
        let (mut band, rows_per_band) = (Vec::new(), samples.div_ceil(row_length));
        for done in (0..height).step_by(rows_per_band) {
            let rows = rows_per_band.min(height - done);
            let first = if order == RowOrder::NorthFirst { height - done - rows } else { done };
            let region = Region::new([west, south + first as i64], [width, rows]);
            self.generate(region, &mut band).map_err(&wrap)?;
            take_band(&band, row_length, rows)?;
        }
        Ok(())
    }

    /// Makes the first band, which is the largest, or fills its start with a later one.
    fn generate(&self, region: Region, band: &mut Vec<f32>) -> Result<(), Error> {
        let length = region.size()[0] * region.size()[1] * self.channels();
        match (self.rows, band.is_empty()) {
            (Rows::Generated(terrain, _), true) => *band = terrain.heights(region)?,
            (Rows::Generated(terrain, _), _) => {
                terrain.fill_heights(region, &mut band[..length])?
            }
            (Rows::Mapped(surface, map, _), true) => *band = surface.map(map, region)?,
            (Rows::Mapped(surface, map, _), _) => {
                surface.fill_map(map, region, &mut band[..length])?
            }
            (Rows::Filled(source, _), _) => {
                band.resize(region.sample_count()?, 0.0);
                let unreadable =
                    |cause| invalid_value("the ground", format_args!("unreadable"), cause);
                source.fill(region, band).map_err(unreadable)?
            }
            (Rows::Stored(..), _) => {}
        }
        Ok(())
    }
}

/// Only such steps can cut holes.
pub(crate) fn has_edits_as_steps(terrain: &Terrain) -> bool {
    terrain.recipe().steps.iter().any(|step| matches!(step.action, ridgecast::Action::Edit(_)))
}
