//! The flags that describe a course, and how they override a saved one.

use crate::failure::Failure;
use crate::values;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ridgecast::{Course, CourseSettings, TileKind};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Course")]
pub struct CourseFlags {
    /// Make a grid of training tiles for robots, with a lane of each of these kinds from south to north
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = tile_kind(), ignore_case = true)]
    course: Vec<TileKind>,
    /// The tiles in a lane, which get harder toward the east [default: 10]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    levels: Option<u32>,
    /// The lanes of each kind [default: 1]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    lane_count: Option<u32>,
    /// The side of a tile in metres [default: 8]
    #[arg(long, value_name = "M", value_parser = values::positive, allow_hyphen_values = true)]
    course_tile_size: Option<f64>,
    /// The side of the level square in a tile's middle [default: 2]
    #[arg(long, value_name = "M", value_parser = values::finite, allow_hyphen_values = true)]
    platform: Option<f64>,
    /// Lay fractal roughness of this height over every tile [default: 0]
    #[arg(long, value_name = "M", value_parser = values::finite, allow_hyphen_values = true)]
    bumps: Option<f64>,
    /// Level ground around all the tiles [default: 0]
    #[arg(long, value_name = "M", value_parser = values::finite, allow_hyphen_values = true)]
    border: Option<f64>,
    /// The difficulties of the first and the last level [default: 0,1]
    #[arg(long, value_name = "FIRST,LAST", value_parser = values::numbers::<2>, allow_hyphen_values = true)]
    difficulty: Option<[f64; 2]>,
    /// Draw each tile's difficulty at random within its level
    #[arg(long)]
    jitter: bool,
    /// Put the tiles in random places
    #[arg(long)]
    shuffle: bool,
}

fn tile_kind() -> impl TypedValueParser<Value = TileKind> {
    PossibleValuesParser::new(TileKind::ALL.iter().map(|kind| kind.name()))
        .try_map(|name| name.parse())
}

impl CourseFlags {
    pub fn are_given(&self) -> bool {
        *self != Self::default()
    }

    /// The saved course, if there is one, once the flags have overridden it.
    pub fn resolve(
        &self,
        saved: Option<Course>,
        seed: Option<u64>,
        cell_size: Option<f64>,
    ) -> Result<Course, Failure> {
        let named = CourseSettings::new(self.course.iter().copied());
        let mut settings = saved.map_or_else(|| named.clone(), |saved| saved.settings().clone());
        if !self.course.is_empty() {
            settings.lanes = named.lanes;
        } else if settings.lanes.is_empty() {
            return Err(Failure::wrong_call(
                "flags such as --levels shape a course; name its kinds of tile, as with --course rough,stairs",
            ));
        }
        for lane in &mut settings.lanes {
            lane.count = self.lane_count.unwrap_or(lane.count);
            lane.platform = self.platform.unwrap_or(lane.platform);
            lane.bumps = self.bumps.unwrap_or(lane.bumps);
        }
        settings.levels = self.levels.unwrap_or(settings.levels);
        settings.seed = seed.unwrap_or(settings.seed);
        settings.tile_size = self.course_tile_size.unwrap_or(settings.tile_size);
        settings.cell_size = cell_size.unwrap_or(settings.cell_size);
        settings.border = self.border.unwrap_or(settings.border);
        settings.difficulty = self.difficulty.unwrap_or(settings.difficulty);
        (settings.jitter, settings.shuffle) =
            (settings.jitter || self.jitter, settings.shuffle || self.shuffle);
        Ok(Course::new(settings)?)
    }
}
