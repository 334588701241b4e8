//! A scene as MJCF. Shapes become geoms, ground an `hfield`, and a course a box or an `hfield` for each of its
//! terraces, since MuJoCo collides only with the convex hull of a mesh.

use super::Member;
use super::tessellation::tessellate;
use crate::mesh::MeshData;
use quick_xml::escape::escape;
use ridgecast::internals::state::{Block, Dimensions, blocks, dimensions};
use ridgecast::{Convex, HeightField, Pose, SceneGeometry, Vec3};
use std::collections::HashMap;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};

/// A mesh that is thinner than this share of its size has no hull that MuJoCo accepts.
const FLAT: f64 = 1e-6;

const HULLS: &str = "MuJoCo collides with the convex hull of each mesh, though its rays meet the triangles; split a hollow one into hulls";
const FLATS: &str =
    "MuJoCo cannot collide with what has no volume, so flat meshes and shapes are only seen";
const HOLES: &str =
    "MuJoCo's height fields have no holes, so these are filled at the lowest height";
const EMPTY: &str = "instances that have no surface are left out";

struct Model<'a> {
    /// The assets are written at once, since they may be large. The geoms wait for them to end.
    out: &'a mut dyn Write,
    geoms: String,
    /// By geometry and the bits of a scale, the attributes that place its mesh in a geom.
    meshes: HashMap<(usize, [u64; 3]), Option<String>>,
    warnings: &'a mut Vec<String>,
}

pub(super) fn write(
    out: &mut dyn Write,
    name: &str,
    members: &[Member<'_>],
    warnings: &mut Vec<String>,
) -> io::Result<()> {
    writeln!(out, "<mujoco model=\"{}\">\n  <asset>", escape(name))?;
    let mut model = Model { out, geoms: String::new(), meshes: HashMap::new(), warnings };
    members.iter().try_for_each(|member| model.add(member))?;
    writeln!(model.out, "  </asset>\n  <worldbody>\n{}  </worldbody>\n</mujoco>", model.geoms)
}

fn list(numbers: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = String::new();
    numbers.into_iter().for_each(|number| _ = write!(text, "{number} "));
    text.pop();
    text
}

fn placing(pose: &Pose) -> String {
    let ([x, y, z, w], position) =
        (pose.quaternion(), list((pose.translation() + Vec3::ZERO).to_array()));
    match [x, y, z] == [0.0; 3] {
        true => format!("pos=\"{position}\""),
        false => {
            format!("pos=\"{position}\" quat=\"{}\"", list([w, x, y, z].map(|part| part + 0.0)))
        }
    }
}

fn scaled(vector: Vec3, [x, y, z]: [f64; 3]) -> Vec3 {
    Vec3::new(vector.x * x, vector.y * y, vector.z * z)
}

impl Model<'_> {
    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|said| said == warning) {
            self.warnings.push(warning.into());
        }
    }

    fn geom(&mut self, name: &str, attributes: &str, pose: &Pose) {
        _ = writeln!(self.geoms, "    <geom name=\"{name}\" {attributes} {}/>", placing(pose));
    }

    /// A moving instance is a mocap body, which the user moves and physics does not.
    fn add(&mut self, member: &Member<'_>) -> io::Result<()> {
        let (name, mut pose) = (escape(&member.name), member.instance.pose);
        if member.instance.is_moving {
            _ = writeln!(
                self.geoms,
                "    <body name=\"{name}\" mocap=\"true\" {}>",
                placing(&pose)
            );
            pose = Pose::IDENTITY;
        }
        match member.geometry {
            SceneGeometry::Convex(shape) => match primitive(shape, member.scale) {
                Some(attributes) => self.geom(&name, &attributes, &pose),
                None => self.add_mesh(&name, member, &pose, &|| tessellate(shape))?,
            },
            SceneGeometry::Mesh(mesh) if let Some(course) = mesh.course() => {
                for (number, block) in blocks(course).iter().enumerate() {
                    self.add_block(&format!("{name}/{number}"), block, &pose, member.scale)?;
                }
            }
            SceneGeometry::Mesh(mesh) => {
                self.warn(HULLS);
                self.add_mesh(&name, member, &pose, &|| MeshData::of_mesh(mesh))?;
            }
            SceneGeometry::HeightField(field) => match self.block_of(field) {
                Some(block) => self.add_block(&name, &block, &pose, member.scale)?,
                None => self.warn(EMPTY),
            },
            _ => self.warn(EMPTY),
        }
        if member.instance.is_moving {
            self.geoms += "    </body>\n";
        }
        Ok(())
    }

    /// MuJoCo scales assets and not geoms, so each scale needs its own copy.
    fn add_mesh(
        &mut self,
        name: &str,
        member: &Member<'_>,
        pose: &Pose,
        mesh: &dyn Fn() -> MeshData,
    ) -> io::Result<()> {
        let key = (member.instance.geometry.index(), member.scale.map(f64::to_bits));
        if !self.meshes.contains_key(&key) {
            let attributes = self.write_mesh(name, mesh(), member.scale)?;
            self.meshes.insert(key, attributes);
        }
        match self.meshes[&key].clone() {
            Some(attributes) => self.geom(name, &attributes, pose),
            None => self.warn(EMPTY),
        }
        Ok(())
    }

    fn write_mesh(
        &mut self,
        name: &str,
        mut mesh: MeshData,
        scale: [f64; 3],
    ) -> io::Result<Option<String>> {
        mesh.vertices
            .iter_mut()
            .for_each(|vertex| *vertex = scaled((*vertex).into(), scale).into());
        if scale.iter().product::<f64>() < 0.0 {
            mesh.triangles.iter_mut().for_each(|corners| corners.reverse());
        }
        let corners =
            |triangle: &[u32; 3]| triangle.map(|index| Vec3::from(mesh.vertices[index as usize]));
        let areas = mesh.triangles.iter().map(corners).map(|[a, b, c]| (a, (b - a).cross(c - a)));
        let largest = areas
            .max_by(|one, other| one.1.length().total_cmp(&other.1.length()))
            .filter(|(_, area)| *area != Vec3::ZERO);
        let (Some((corner, area)), Some(bounds)) = (largest, mesh.bounds()) else {
            return Ok(None);
        };
        let is_in_plane = |vertex: &[f64; 3]| {
            (Vec3::from(*vertex) - corner).dot(area.normalize()).abs()
                <= FLAT * bounds.size().length()
        };
        let is_flat = mesh.vertices.iter().all(is_in_plane);
        // MuJoCo wants four vertices, even of one triangle.
        mesh.vertices.resize(mesh.vertices.len().max(4), corner.into());
        let (vertices, faces) = (
            list(mesh.vertices.as_flattened().iter().map(|&at| at as f32)),
            list(mesh.triangles.as_flattened()),
        );
        // Inertia from the surface also serves meshes that are open or flat.
        writeln!(
            self.out,
            "    <mesh name=\"{name}\" inertia=\"shell\" vertex=\"{vertices}\" face=\"{faces}\"/>"
        )?;
        if is_flat {
            self.warn(FLATS);
        }
        Ok(Some(format!(
            "type=\"mesh\" mesh=\"{name}\"{}",
            if is_flat { " contype=\"0\" conaffinity=\"0\"" } else { "" }
        )))
    }

    /// `None` if the field has no cell.
    fn block_of(&mut self, field: &HeightField) -> Option<Block> {
        let (bounds, size) = (ridgecast::Geometry::bounds(field)?, field.region().size());
        let (lowest, extent) = (bounds.min().z, bounds.size());
        if field.heights().iter().any(|height| height.is_nan()) {
            self.warn(HOLES);
        }
        let heights = field.heights().iter().map(|height| height.max(lowest as f32)).collect();
        let base = field.thickness().min(extent.length() / 20.0);
        let top = (extent.z > 0.0).then_some((size, heights));
        (size[0] > 1 && size[1] > 1).then(|| Block {
            low: bounds.min() - Vec3::Z * base,
            high: bounds.max(),
            top,
        })
    }

    fn add_block(
        &mut self,
        name: &str,
        Block { low, high, top }: &Block,
        pose: &Pose,
        scale: [f64; 3],
    ) -> io::Result<()> {
        let (mut half, mut centre) =
            (scaled((*high - *low) * 0.5, scale.map(f64::abs)), (*high + *low) * 0.5);
        let lowest = top
            .iter()
            .flat_map(|(_, heights)| heights)
            .fold(high.z, |lowest, &height| lowest.min(height.into()));
        let Some((mut size, heights)) =
            top.as_ref().filter(|_| lowest < high.z).map(|(size, heights)| (*size, heights))
        else {
            let at = Pose::at(scaled(centre, scale)).map_err(io::Error::other)?;
            self.geom(
                name,
                &format!("type=\"box\" size=\"{}\"", list(half.to_array())),
                &(*pose * at),
            );
            return Ok(());
        };
        centre.z = lowest;
        let mut axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| scaled(axis, scale.map(f64::signum)));
        let elevation = if scale.iter().product::<f64>() > 0.0 {
            list(heights)
        } else {
            // Of all mirror images, only the one that swaps x and y keeps the diagonals of the cells.
            axes.swap(0, 1);
            (half.x, half.y, size) = (half.y, half.x, [size[1], size[0]]);
            let [rows, columns] = size;
            list(
                (0..columns)
                    .rev()
                    .flat_map(|x| (0..rows).rev().map(move |row| heights[row * columns + x])),
            )
        };
        let sizes = list([
            half.x,
            half.y,
            (high.z - lowest) * scale[2].abs(),
            (lowest - low.z) * scale[2].abs(),
        ]);
        let [columns, rows] = size;
        writeln!(
            self.out,
            "    <hfield name=\"{name}\" nrow=\"{rows}\" ncol=\"{columns}\" size=\"{sizes}\" elevation=\"{elevation}\"/>"
        )?;
        let at = Pose::from_axes(axes, scaled(centre, scale)).map_err(io::Error::other)?;
        self.geom(name, &format!("type=\"hfield\" hfield=\"{name}\""), &(*pose * at));
        Ok(())
    }
}

/// The attributes of the geom that is this shape, if MuJoCo has one. Round shapes are scaled uniformly.
fn primitive(shape: &Convex, scale: [f64; 3]) -> Option<String> {
    let (scale, uniform) = (scale.map(f64::abs), scale[0].abs());
    let (kind, size) = match dimensions(shape) {
        Dimensions::Capsule { radius, half_height: 0.0 } => ("sphere", vec![radius * uniform]),
        Dimensions::Capsule { radius, half_height } => {
            ("capsule", vec![radius * uniform, half_height * uniform])
        }
        Dimensions::Cylinder { radius, half_height } => {
            ("cylinder", vec![radius * uniform, half_height * uniform])
        }
        Dimensions::Cuboid { half_extents } => {
            ("box", scaled(half_extents, scale).to_array().into())
        }
        _ => return None,
    };
    size.iter()
        .all(|&length| length > 0.0)
        .then(|| format!("type=\"{kind}\" size=\"{}\"", list(size)))
}
