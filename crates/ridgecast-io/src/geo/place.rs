//! Georeferencing: a map's position, cell size, coordinate system and unit of height.

use super::longitudes::Longitudes;
use super::{Crs, Frame, HeightUnit};
use ridgecast::internals::support::RegionMath;
use ridgecast::{Lattice, Region};
use serde::{Deserialize, Serialize};

/// Where a map stands, in its file's own units. What the file does not say is `None`.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The distance between samples east and north.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell_size: Option<[f64; 2]>,
    /// The position of the south-west sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub south_west: Option<[f64; 2]>,
    /// The coordinate system. Without one, positions are metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crs: Option<Crs>,
    /// The unit of the heights. Without one, they are metres.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height_unit: Option<HeightUnit>,
    /// The outer north-west corner as the file gave it. Recomputing it from `south_west` could
    /// change its last digit.
    #[serde(skip)]
    stated_corner: Option<[f64; 2]>,
    /// The map that this one is a window of.
    #[serde(skip)]
    parent: Option<Box<Parent>>,
}

#[derive(Clone, Copy, Debug)]
struct Parent {
    lattice: Lattice,
    size: [usize; 2],
    corner: [f64; 2],
    /// The window in that map, and the lattice that it was given. If that is changed, the link no longer holds.
    region: Region,
    own: Lattice,
}

/// A map that may have windows.
pub struct WholeMap {
    /// Where it stands.
    pub place: Place,
    /// Its width and height, in samples.
    pub size: [usize; 2],
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        (self.cell_size, self.south_west, &self.crs, self.height_unit)
            == (other.cell_size, other.south_west, &other.crs, other.height_unit)
    }
}

impl From<Lattice> for Place {
    fn from(lattice: Lattice) -> Self {
        Self {
            cell_size: Some(lattice.cell_size()),
            south_west: Some(lattice.origin()),
            ..Self::default()
        }
    }
}

impl Place {
    /// The place of a map of `rows` rows whose north-west cell has this outer corner.
    pub(crate) fn from_corner([west, north]: [f64; 2], [dx, dy]: [f64; 2], rows: usize) -> Self {
        let south_west = [west + dx / 2.0, north - (rows as f64 - 0.5) * dy];
        Self { stated_corner: Some([west, north]), ..Lattice::new(south_west, [dx, dy]).into() }
    }

    /// The outer corner of the north-west cell.
    pub(crate) fn corner(&self, rows: usize) -> [f64; 2] {
        let ([west, south], [dx, dy]) = (self.lattice().origin(), self.lattice().cell_size());
        let still_holds = |&corner: &[f64; 2]| {
            Self::from_corner(corner, [dx, dy], rows).south_west == self.south_west
        };
        self.stated_corner
            .filter(still_holds)
            .unwrap_or([west - dx / 2.0, south + (rows as f64 - 0.5) * dy])
    }

    /// The position of the north-west sample in a map of so many rows.
    pub fn north_west(&self, rows: usize) -> Option<[f64; 2]> {
        let (lattice, corner) = (self.lattice(), self.corner(rows));
        let [west, north] = lattice.position([0, rows as i64 - 1]);
        let is_stated = self.stated_corner == Some(corner);
        self.south_west.map(|_| {
            [west, if is_stated { corner[1] - lattice.cell_size()[1] / 2.0 } else { north }]
        })
    }

    /// Where the samples stand: with cells of 1 and the south-west sample at zero, unless known.
    pub fn lattice(&self) -> Lattice {
        Lattice::new(self.south_west.unwrap_or([0.0; 2]), self.cell_size.unwrap_or([1.0; 2]))
    }

    /// The map that this one is a window of, or else this one, and the samples that this one has of it.
    ///
    /// Queries count positions from that map's origin, so their results have the same bits on any window.
    pub(crate) fn within_whole(&self, size: [usize; 2]) -> (WholeMap, Region) {
        match self
            .parent
            .as_deref()
            .copied()
            .filter(|it| it.own == self.lattice() && it.region.size() == size)
        {
            Some(Parent { lattice, size, corner, region, .. }) => {
                let place = Self { stated_corner: Some(corner), ..self.on(lattice) };
                (WholeMap { place, size }, region)
            }
            None => (WholeMap { place: self.clone(), size }, size.into()),
        }
    }

    /// The place of a region of a map of this size.
    pub(crate) fn window(&self, size: [usize; 2], region: Region) -> Self {
        if region == size.into() {
            return self.clone();
        }
        let (WholeMap { place: whole, size }, outer) = self.within_whole(size);
        let (region, lattice) =
            (region.counted_from(outer.origin().map(|at| -at)), whole.lattice());
        let (corner, cell @ [dx, dy]) = (whole.corner(size[1]), lattice.cell_size());
        let (left, top) = (region.origin()[0], size[1] as i64 - 1 - region.end()[1]);
        let own_corner = [corner[0] + left as f64 * dx, corner[1] - top as f64 * dy];
        let own = Self::from_corner(own_corner, cell, region.size()[1]);
        let parent = Some(Box::new(Parent { lattice, size, corner, region, own: own.lattice() }));
        Self {
            cell_size: self.cell_size,
            crs: self.crs.clone(),
            height_unit: self.height_unit,
            parent,
            ..own
        }
    }

    /// The same place for a map in its own right, which takes its scale at its own centre.
    pub(crate) fn detached(&self) -> Self {
        Self { parent: None, ..self.clone() }
    }

    /// The same coordinate system and unit, on another lattice.
    pub(crate) fn on(&self, lattice: Lattice) -> Self {
        Self { crs: self.crs.clone(), height_unit: self.height_unit, ..lattice.into() }
    }

    /// This place for values that are not heights, which no unit of height must scale.
    pub(crate) fn without_heights(&self) -> Self {
        self.with_unit(self.height_unit.map(|_| HeightUnit::Metre))
    }

    /// This place for heights that count upward in `unit`, with a vertical system that agrees.
    pub(crate) fn with_unit(&self, unit: Option<HeightUnit>) -> Self {
        let crs = self.crs.as_ref().map(|crs| crs.for_heights(unit));
        Self { crs, height_unit: unit, ..self.clone() }
    }

    pub(crate) fn in_metres(&self, frame: &Frame) -> Self {
        match frame.scale() {
            [1.0, 1.0, _] => self.with_unit(None),
            _ => frame.lattice_in_metres(self.lattice()).into(),
        }
    }

    pub(crate) fn metres_per_height(&self) -> f64 {
        self.height_unit.map_or(1.0, HeightUnit::metres)
    }

    /// The frame of a map of this size. Degrees and Mercator units take their length at its centre. A
    /// window that was read from a larger map has the frame of that map.
    pub fn frame(&self, size: [usize; 2]) -> Frame {
        let (WholeMap { place, size }, _) = self.within_whole(size);
        place.own_frame(size)
    }

    fn own_frame(&self, size: [usize; 2]) -> Frame {
        let centre = self.at_share(size, [0.5; 2]);
        let [east, north] =
            self.crs.as_ref().map_or([1.0; 2], |crs| crs.horizontal().scale(centre));
        let longitudes = self.crs.as_ref().and_then(Crs::turn).map(|turn| {
            let [west, east] = [0.0, 1.0].map(|share| self.at_share(size, [share; 2])[0]);
            Longitudes { west, east, turn }
        });
        Frame::new([east, north, self.metres_per_height()], self.lattice(), longitudes)
    }

    /// The largest relative error of a cell's side in [`frame`](Self::frame), against its true
    /// length on the Earth. `None` if the coordinate system is missing or its projection is
    /// unknown.
    pub fn scale_error(&self, size: [usize; 2]) -> Option<f64> {
        self.scale_error_in(&self.frame(size), size)
    }

    fn scale_error_in(&self, frame: &Frame, size: [usize; 2]) -> Option<f64> {
        const STEPS: u32 = 8;
        let (crs, used) = (self.crs.as_ref()?, frame.scale());
        let shares = || (0..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        let positions = shares().flat_map(|y| shares().map(move |x| self.at_share(size, [x, y])));
        let scales = positions.filter_map(|position| crs.horizontal().ground_scale(position));
        scales
            .flat_map(|real| [0, 1].map(|axis| (real[axis] / used[axis] - 1.0).abs()))
            .reduce(f64::max)
    }

    pub(crate) fn scale_warning(&self, frame: &Frame, size: [usize; 2]) -> Option<String> {
        const TOLERATED: f64 = 0.01;
        let error = self.scale_error_in(frame, size).filter(|&error| error > TOLERATED)?;
        Some(format!(
            "all cells are taken as equally large, so distances are off by up to {:.1}%; for better ones, use a smaller map or a local projection",
            error * 100.0
        ))
    }

    /// The position at a fraction of the map's width and height, from its south-west sample.
    pub(crate) fn at_share(&self, size: [usize; 2], share: [f64; 2]) -> [f64; 2] {
        let (origin, cell) = (self.lattice().origin(), self.lattice().cell_size());
        [0, 1].map(|axis| origin[axis] + share[axis] * (size[axis] as f64 - 1.0) * cell[axis])
    }
}
