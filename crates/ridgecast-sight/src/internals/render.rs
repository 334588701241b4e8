//! Sets up a picture: converts the camera's coordinates, and chooses the subject and its defaults.

pub use crate::pictures::render::pixel_bytes;

use super::input::GeometryRef;
use crate::error::Error;
use crate::pictures::render::{Mode, Picture, RenderOptions, Subject, View, render};
use ridgecast::{HeightField, Region, Terrain};
use ridgecast_io::{Frame, HeightMap, Progress, RecipeFile};

/// A generated world, and what the user asked of it.
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    /// The recipe that the terrain was made from.
    pub file: &'a RecipeFile,
    /// The terrain, with its edits.
    pub terrain: &'a Terrain,
    /// The part that a view from outside shows.
    pub window: Region,
    /// Whether the user chose the window's size, and so wants to see that window.
    pub is_sized: bool,
    /// Whether the user asked for no water.
    pub is_dry: bool,
}

/// One picture, ready to draw. Its constructors take options whose camera is in the user's
/// coordinates.
pub struct RenderJob<'a> {
    subject: HeldSubject<'a>,
    options: RenderOptions,
}

enum HeldSubject<'a> {
    Borrowed(Subject<'a>),
    Field(Box<HeightField>),
}

impl<'a> RenderJob<'a> {
    /// A picture of a geometry as it is. `frame` converts the user's coordinates to its metres.
    ///
    /// # Errors
    /// If an option is out of range.
    pub fn of_geometry(
        geometry: GeometryRef<'a>,
        frame: &Frame,
        options: RenderOptions,
    ) -> Result<Self, Error> {
        let subject = match geometry {
            GeometryRef::Field(field) => Subject::Ground(field),
            GeometryRef::Terrain(terrain) => Subject::Terrain(terrain, RecipeFile::DEFAULT_WINDOW),
            GeometryRef::Scene(scene) => Subject::Scene(scene),
            GeometryRef::Model(model) => Subject::Model(model),
        };
        Ok(Self { subject: HeldSubject::Borrowed(subject), options: in_metres(options, frame)? })
    }

    /// A picture of a generated world. Where the options leave them open, the palette is that of its
    /// landscape, the water stands at zero, and a world that is not a map is seen from within.
    ///
    /// # Errors
    /// If an option is out of range, or the window cannot be generated.
    pub fn of_world(world: WorldView<'a>, mut options: RenderOptions) -> Result<Self, Error> {
        options.validate()?;
        let WorldView { file, terrain, window, is_sized, is_dry } = world;
        options.palette = options.palette.or(Some(file.landscape));
        let recipe = &file.recipe;
        let is_a_map = is_sized
            || recipe.corners.is_some()
            || recipe.guide.is_some()
            || recipe.period.is_some();
        if !is_a_map && options.mode != Mode::Hillshade {
            options.view = options.view.or(Some(View::Scenic));
        }
        // A map that lies wholly under water is shown dry.
        let has_land = !is_a_map
            || file.heights(terrain, window)?.summary()?.range.is_some_and(|[_, top]| top > 0.0);
        options.water = options.water.or(has_land.then_some(0.0)).filter(|_| !is_dry);
        Ok(Self { subject: HeldSubject::Borrowed(Subject::Terrain(terrain, window)), options })
    }

    /// A picture of a height map.
    ///
    /// A map without a cell size can look like a bed of needles on cells of 1 m. It then gets wider
    /// cells, and `on_widened` is told their size.
    ///
    /// # Errors
    /// If an option is out of range, or the map is not valid.
    pub fn of_map(
        mut map: HeightMap,
        options: RenderOptions,
        on_widened: &dyn Fn(f64),
    ) -> Result<Self, Error> {
        let options = in_metres(options, &map.frame())?;
        // Depths, normals and a placed camera refer to the map's own coordinates, which must stay.
        let is_measured = matches!(options.mode, Mode::Depth | Mode::Normal)
            || matches!(options.view, Some(View::From { .. }));
        if let Some(cell_size) = map.plausible_cell_size().filter(|_| !is_measured) {
            map.place.cell_size = Some([cell_size; 2]);
            on_widened(cell_size);
        }
        Ok(Self { subject: HeldSubject::Field(Box::new(map.into_field()?)), options })
    }

    /// Draws the picture. Its camera is in metres.
    ///
    /// # Errors
    /// As [`render`].
    pub fn run(&self, progress: Progress<'_>) -> Result<Picture, Error> {
        let subject = match &self.subject {
            HeldSubject::Borrowed(subject) => *subject,
            HeldSubject::Field(field) => Subject::Ground(field),
        };
        render(subject, &self.options, progress)
    }
}

/// Converts a placed camera to metres, and checks the options.
fn in_metres(mut options: RenderOptions, frame: &Frame) -> Result<RenderOptions, Error> {
    if let Some(View::From { camera, look_at }) = &mut options.view {
        (*camera, *look_at) =
            (frame.to_metres(*camera), look_at.map(|point| frame.to_metres(point)));
    }
    options.validate()?;
    Ok(options)
}
