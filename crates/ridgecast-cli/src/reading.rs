//! The flags that supply what an input file does not say, such as its cell size.

use crate::values;
use clap::{Args, ValueEnum};
use ridgecast::UpAxis;
use ridgecast_io::{Crs, Encoding, HeightUnit, ReadOptions};

#[derive(Args, Default)]
#[command(next_help_heading = "Reading")]
pub struct InputFlags {
    /// Metres between samples [default: the input's own, or 1 if it has none]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    pub cell_size: Option<f64>,
    /// Read only this part of a height map, in its own coordinates
    #[arg(long, value_name = "WEST,SOUTH,EAST,NORTH", value_parser = values::numbers::<4>, allow_hyphen_values = true)]
    pub window: Option<[f64; 4]>,
    #[command(flatten)]
    pub map: MapFlags,
    /// The axis that points up in a mesh file [default: y for glTF, else z]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    up: Option<Up>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Reading")]
pub struct MapFlags {
    /// A height that marks a hole, or the stored value before a GeoTIFF's scale
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    nodata: Option<f64>,
    /// How an image's colours stand for heights: terrain-rgb or terrarium
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// The samples in a raw file [default: a square]
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    raw_size: Option<[usize; 2]>,
    /// A raw file has the high byte first
    #[arg(long)]
    big_endian: bool,
    /// The map's coordinate system, as in EPSG:32611 or EPSG:26910+6360; it names the system, and moves nothing
    #[arg(long)]
    crs: Option<Crs>,
    /// What the map's heights count: m, dm, cm, mm, km, ft or us-ft [default: its own, or m]
    #[arg(long, value_name = "UNIT")]
    height_unit: Option<HeightUnit>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Up {
    Y,
    Z,
}

impl InputFlags {
    pub fn options(&self) -> ReadOptions {
        let mut options = self.map.options();
        (options.cell_size, options.window) = (self.cell_size, self.window);
        options.up = self.up.map(|up| if up == Up::Y { UpAxis::Y } else { UpAxis::Z });
        options
    }
}

impl MapFlags {
    pub fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.nodata, options.encoding) = (self.nodata, self.encoding);
        (options.raw_size, options.big_endian) = (self.raw_size, self.big_endian);
        (options.crs, options.height_unit) = (self.crs.clone(), self.height_unit);
        options
    }

    pub fn are_given(&self) -> bool {
        *self != Self::default()
    }
}
