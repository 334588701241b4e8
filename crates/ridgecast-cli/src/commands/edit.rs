//! `ridgecast edit`.

use crate::console::note;
use crate::failure::Failure;
use crate::files::read_map;
use crate::reading::MapFlags;
use crate::values;
use ridgecast::Region;
use ridgecast_io::RecipeFile;
use ridgecast_sight::internals::input::FileKind;
use std::path::PathBuf;

/// Dig into the endless terrain of a recipe, and save that beside it
#[derive(clap::Args)]
#[command(after_help = "Edits, in metres:
  raise:X,Y,R,HEIGHT  lower:X,Y,R,DEPTH  crater:X,Y,R,DEPTH  flatten:X,Y,R,HEIGHT,BLEND  hole:X,Y,R
  stamp:I,J,FILE puts a height map's south-west sample on lattice index I,J

Example:
  ridgecast edit world.toml crater:500,500,120,60 flatten:900,400,50,1200,80")]
pub struct Edit {
    /// A recipe (.toml). If it names no edits yet, it gets a line that names NAME.edits
    recipe: PathBuf,
    /// Applied in order; if one fails, none is saved
    #[arg(required = true, value_parser = Step::parse)]
    edits: Vec<Step>,
    /// Append them to the recipe's text as steps, which survive a change of its seed or erosion
    #[arg(long)]
    as_steps: bool,
    #[command(flatten)]
    reading: MapFlags,
}

#[derive(Clone)]
enum Step {
    Brush(ridgecast::Edit),
    Stamp([i64; 2], PathBuf),
}

impl Step {
    fn parse(text: &str) -> Result<Self, String> {
        use ridgecast::Edit;
        let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
        let round = |tool: fn([f64; 2], f64, f64) -> _| {
            values::numbers(rest).map(|[x, y, radius, metres]| tool([x, y], radius, metres))
        };
        let edit =
            match kind.trim().to_lowercase().as_str() {
                "raise" => round(Edit::raise)?,
                "lower" => round(Edit::lower)?,
                "crater" => round(Edit::crater)?,
                "flatten" => values::numbers(rest).map(|[x, y, radius, height, blend]| {
                    Edit::flatten([x, y], radius, height, blend)
                })?,
                "hole" => values::numbers(rest).map(|[x, y, radius]| Edit::hole([x, y], radius))?,
                "stamp" => {
                    let (comma, _) =
                        rest.match_indices(',').nth(1).ok_or("write it as stamp:I,J,FILE")?;
                    return Ok(Self::Stamp(
                        values::index_pair(&rest[..comma])?,
                        rest[comma + 1..].into(),
                    ));
                }
                _ => return Err(
                    "use raise, lower, crater, flatten, hole or stamp, as in crater:X,Y,R,DEPTH"
                        .to_owned(),
                ),
            };
        edit.map(Self::Brush).map_err(|error| error.to_string())
    }

    fn into_edit(self, reading: &MapFlags) -> Result<ridgecast::Edit, Failure> {
        match self {
            Self::Brush(edit) => Ok(edit),
            Self::Stamp(origin, path) => {
                let mut map = read_map(&[&path], &reading.options())?;
                let [_, _, metres] = map.frame().scale();
                map.heights
                    .iter_mut()
                    .for_each(|height| *height = (f64::from(*height) * metres) as f32);
                ridgecast::Edit::stamp(Region::new(origin, map.size), map.heights)
                    .map_err(|error| Failure::in_file(&path, error))
            }
        }
    }
}

impl Edit {
    pub fn run(self) -> Result<(), Failure> {
        if FileKind::of(&self.recipe) != FileKind::Recipe {
            return Err(Failure::wrong_call(format!(
                "{} is not a recipe; make one with generate -o world.toml",
                self.recipe.display()
            )));
        }
        let edits = self.edits.into_iter().map(|step| step.into_edit(&self.reading));
        let edits = edits.collect::<Result<Vec<_>, _>>()?;
        if self.as_steps {
            RecipeFile::add_steps(
                &self.recipe,
                &edits.into_iter().map(Into::into).collect::<Vec<_>>(),
            )?;
            note(format!("wrote {}", self.recipe.display()));
            return Ok(());
        }
        let edited = RecipeFile::edit(&self.recipe, &edits)?;
        for (region, number) in edited.regions.iter().zip(1..) {
            note(match region.map(|region| (region.size(), region.origin())) {
                Some(([width, height], [x, y])) => {
                    format!("edit {number} changes {width}x{height} samples from {x},{y}")
                }
                None => format!("edit {number} changes no sample"),
            });
        }
        note(format!("wrote {}", edited.file.display()));
        Ok(())
    }
}
