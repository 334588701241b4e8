//! Import settings for each engine: the size and position of written heights, as numbers to enter
//! or as XML.

use super::preset::Preset;
use super::terrain3d::Import;
use quick_xml::escape::escape;

/// A written tile, in metres east, north and up.
pub(super) struct Piece {
    pub file_name: String,
    pub size: [usize; 2],
    pub cell_size: [f64; 2],
    pub south_west: [f64; 2],
    /// The heights of its lowest and highest level.
    pub range: [f64; 2],
}

impl Piece {
    fn extent(&self) -> [f64; 2] {
        [0, 1].map(|axis| (self.size[axis] - 1) as f64 * self.cell_size[axis])
    }

    fn centre(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.south_west[axis] + self.extent()[axis] / 2.0)
    }

    /// The height of its range. A flat tile gets 1 m, because engines refuse zero.
    fn rise(&self) -> f64 {
        Some(self.range[1] - self.range[0]).filter(|&rise| rise > 0.0).unwrap_or(1.0)
    }

    /// The coordinate of its first row, on an axis that points south.
    fn top(&self) -> f64 {
        0.0 - (self.south_west[1] + self.extent()[1])
    }
}

/// The fields to fill in, with their values. Tiles for Unity, Unreal and Godot share all but their
/// positions, so the shared fields come from the first.
/// `size` is that of all the pieces together, the first of which is the south-west one.
pub(super) fn settings(
    preset: Preset,
    pieces: &[Piece],
    size: [usize; 2],
    warnings: &mut Vec<String>,
) -> Vec<(String, String)> {
    debug_assert!(!pieces.is_empty());
    let first = &pieces[0];
    let ([width, length], [dx, dy], rise) = (first.extent(), first.cell_size, first.rise());
    // Terrain3D counts samples, east and south, to the north-west one.
    let [west, top] = [first.south_west[0], first.top() - (size[1] - first.size[1]) as f64 * dy];
    let import = Import::nearest([west / dx, top / dy], size);
    let shared = match preset {
        Preset::Unity => vec![
            ("Depth", "Bit 16".to_owned()),
            ("Resolution", first.size[0].to_string()),
            ("Byte Order", "Windows".to_owned()),
            ("Flip Vertically", "off".to_owned()),
            ("Terrain Size", to_type([width, rise, length])),
        ],
        Preset::Unreal => vec![
            ("Resolution", format!("{0} x {0}", first.size[0])),
            // At a scale of 100, a level is 1/128 m.
            ("Scale", to_type([dx * 100.0, dy * 100.0, rise / 65535.0 * 12800.0])),
        ],
        Preset::Godot | Preset::Terrain3d => {
            warnings.extend(import.warnings(size, pieces.len() > 1, dx));
            let mut fields = vec![
                ("Region Size", import.region_size.to_string()),
                ("Vertex Spacing", dx.to_string()),
                ("Import Scale", "1".to_owned()),
                ("Height Offset", "0".to_owned()),
            ];
            let [x, z] = import.position.map(|samples| samples as f64);
            let shift = [x * dx - west, 0.0, z * dy - top];
            if shift.iter().any(|metres| metres.abs() > 1e-6 * dx) {
                fields.push(("Moved onto the grid of regions by", to_type(shift)));
            }
            fields
        }
        Preset::Gazebo | Preset::Mujoco => Vec::new(),
    };
    let own = |piece: &Piece| {
        let ([left, south], [x, y], low) = (piece.south_west, piece.centre(), piece.range[0]);
        let fields = match preset {
            Preset::Unity => vec![("Position", to_type([left, low, south]))],
            Preset::Unreal => {
                let middle = low + rise * 32768.0 / 65535.0;
                let at = |x, y| to_type([x, y, middle].map(|metres| metres * 100.0));
                // The import panel takes the centre, and puts the new actor at the corner.
                vec![("Location", at(x, 0.0 - y)), ("Corner", at(left, piece.top()))]
            }
            Preset::Godot | Preset::Terrain3d => {
                let steps = [(left - west) / dx, (piece.top() - top) / dy];
                let [x, z] = [0, 1].map(|axis| import.position[axis] + steps[axis].round() as i64);
                vec![("Import Position", format!("X {x}, Z {z}"))]
            }
            Preset::Gazebo | Preset::Mujoco => {
                vec![("size", size_of(preset, piece)), ("pos", format!("{x} {y} {low}"))]
            }
        };
        let suffix =
            if pieces.len() > 1 { format!(" of {}", piece.file_name) } else { String::new() };
        fields.into_iter().map(move |(name, value)| (format!("{name}{suffix}"), value))
    };
    shared
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value))
        .chain(pieces.iter().flat_map(own))
        .collect()
}

/// Formats a vector for the user to type. Twelve digits are more than an engine keeps, and hide
/// rounding noise.
fn to_type(numbers: [f64; 3]) -> String {
    let [x, y, z] = numbers.map(|number| format!("{number:.11e}").parse().unwrap_or(number));
    format!("X {x}, Y {y}, Z {z}")
}

fn size_of(preset: Preset, piece: &Piece) -> String {
    let ([width, length], rise) = (piece.extent(), piece.rise());
    match preset {
        // The last is the thickness of the box below the lowest point.
        Preset::Mujoco => format!(
            "{} {} {rise} {}",
            width / 2.0,
            length / 2.0,
            piece.cell_size[0].max(rise / 10.0)
        ),
        _ => format!("{width} {length} {rise}"),
    }
}

pub(super) fn model(preset: Preset, pieces: &[Piece]) -> String {
    let each = |template: &dyn Fn(&str, &str, &str, &str) -> String| -> String {
        let fill = |(number, piece): (usize, &Piece)| {
            let name =
                if pieces.len() > 1 { format!("terrain_{number}") } else { "terrain".to_owned() };
            let [x, y] = piece.centre();
            template(
                &name,
                &escape(&piece.file_name),
                &size_of(preset, piece),
                &format!("{x} {y} {}", piece.range[0]),
            )
        };
        pieces.iter().enumerate().map(fill).collect()
    };
    if preset == Preset::Mujoco {
        let assets = each(&|name, file, size, _| {
            format!("    <hfield name=\"{name}\" file=\"{file}\" size=\"{size}\"/>\n")
        });
        let geoms = each(&|name, _, _, position| {
            format!(
                "    <geom name=\"{name}\" type=\"hfield\" hfield=\"{name}\" pos=\"{position}\"/>\n"
            )
        });
        return format!(
            "<mujoco model=\"terrain\">\n  <asset>\n{assets}  </asset>\n  <worldbody>\n{MUJOCO_LIGHT}{geoms}  </worldbody>\n</mujoco>\n"
        );
    }
    let models = each(&gazebo_model);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<sdf version=\"1.6\">\n  <world name=\"terrain\">\n{GAZEBO_LIGHT}{models}  </world>\n</sdf>\n"
    )
}

const MUJOCO_LIGHT: &str = "    <light directional=\"true\" dir=\"0.5 0.3 -0.8\"/>\n";
const GAZEBO_LIGHT: &str = r#"    <light type="directional" name="sun">
      <direction>0.5 0.3 -0.8</direction>
    </light>
"#;

/// The position is given twice, because Gazebo's physics reads only `pose`, and its renderer only
/// `pos`.
fn gazebo_model(name: &str, file: &str, size: &str, position: &str) -> String {
    format!(
        r#"    <model name="{name}">
      <static>true</static>
      <link name="ground">
        <collision name="collision">
          <pose>{position} 0 0 0</pose>
          <geometry>
            <heightmap>
              <uri>{file}</uri>
              <size>{size}</size>
            </heightmap>
          </geometry>
        </collision>
        <visual name="visual">
          <geometry>
            <heightmap>
              <uri>{file}</uri>
              <size>{size}</size>
              <pos>{position}</pos>
            </heightmap>
          </geometry>
        </visual>
      </link>
    </model>
"#
    )
}
