//! The TOML schema of a scatter rule.

use super::assets::{Assets, Reader};
use super::lists::Exactly;
use crate::error::{Fault, one_of, quoted};
use crate::links;
use ridgecast::{Model, ScatterRule, UpAxis};
use serde::{Deserialize, Serialize};
use std::path::Path;

const GENERATED: [(&str, Model); 4] = [
    ("conifer", Model::Conifer),
    ("broadleaf", Model::Broadleaf),
    ("shrub", Model::Shrub),
    ("rock", Model::Rock),
];

/// The least and the most. An open end is `inf` or `-inf` in TOML, and `null` in JSON.
type Range = Exactly<Option<f64>, 2>;

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleTable {
    kind: String,
    density: f64,
    spacing: Option<f64>,
    materials: Option<Vec<String>>,
    slope: Option<Range>,
    height: Option<Range>,
    water: Option<Range>,
    submerged: Option<bool>,
    yaw: Option<Range>,
    scale: Option<Range>,
    lift: Option<f64>,
    #[serde(alias = "color")]
    colour: Option<Exactly<f32, 3>>,
    model: Option<String>,
    sphere: Option<f64>,
    #[serde(rename = "box")]
    cuboid: Option<Exactly<f64, 3>>,
    capsule: Option<Exactly<f64, 2>>,
    cylinder: Option<Exactly<f64, 2>>,
    hull: Option<Hull>,
    file: Option<String>,
    up: Option<String>,
    removed: Option<Vec<Exactly<i64, 2>>>,
    mesh: Option<MeshTable>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "a hull is a mesh file's name, or a list of [x, y, z] points")]
pub(crate) enum Hull {
    File(String),
    Points(Vec<Exactly<f64, 3>>),
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct MeshTable {
    vertices: Vec<Exactly<f64, 3>>,
    triangles: Vec<Exactly<u32, 3>>,
}

fn listed<T: Copy, const N: usize>(items: &[[T; N]]) -> Vec<Exactly<T, N>> {
    items.iter().copied().map(Exactly).collect()
}

fn unlisted<T, const N: usize, List: FromIterator<[T; N]>>(items: Vec<Exactly<T, N>>) -> List {
    items.into_iter().map(|item| item.0).collect()
}

/// The value of a key `up`.
pub(crate) fn up_axis(name: &str) -> Result<UpAxis, String> {
    match name {
        "y" | "Y" => Ok(UpAxis::Y),
        "z" | "Z" => Ok(UpAxis::Z),
        other => Err(format!("up is {}; use \"y\" or \"z\"", quoted(other))),
    }
}

impl RuleTable {
    /// Conditions that always hold are left out.
    pub fn of(rule: &ScatterRule, assets: &Assets, folder: &Path) -> Result<Self, Fault> {
        let usual = ScatterRule::new("", rule.density);
        let range =
            |own: [f64; 2], usual: [f64; 2]| (own != usual).then_some(Exactly(own.map(Some)));
        let mut table = Self {
            kind: rule.kind.clone(),
            density: rule.density,
            spacing: Some(rule.spacing),
            materials: (!rule.materials.is_empty())
                .then(|| rule.materials.iter().map(|each| each.name().to_owned()).collect()),
            slope: range(rule.slope, usual.slope),
            height: range(rule.height, usual.height),
            water: range(rule.water, usual.water),
            submerged: rule.is_submerged.then_some(true),
            yaw: range(rule.yaw, usual.yaw),
            scale: range(rule.scale, usual.scale),
            lift: (rule.lift != 0.0).then_some(rule.lift),
            colour: rule.colour.map(Exactly),
            removed: (!rule.removed.is_empty())
                .then(|| rule.removed.iter().copied().map(Exactly).collect()),
            ..Self::default()
        };
        let Some(model) = &rule.model else { return Ok(table) };
        let file = assets.file_of(model);
        table.up = file
            .and_then(|(_, up)| up)
            .map(|up| if up == UpAxis::Y { "y" } else { "z" }.to_owned());
        match (model, file.map(|(path, _)| links::name_from(folder, path)).transpose()?) {
            (&Model::Sphere(radius), _) => table.sphere = Some(radius),
            (&Model::Cuboid(half_extents), _) => table.cuboid = Some(Exactly(half_extents)),
            (&Model::Capsule(sizes), _) => table.capsule = Some(Exactly(sizes)),
            (&Model::Cylinder(sizes), _) => table.cylinder = Some(Exactly(sizes)),
            (Model::Hull(points), name) => {
                table.hull = Some(name.map_or_else(|| Hull::Points(listed(points)), Hull::File))
            }
            (Model::Mesh(..), name @ Some(_)) => table.file = name,
            (Model::Mesh(vertices, triangles), None) => {
                table.mesh =
                    Some(MeshTable { vertices: listed(vertices), triangles: listed(triangles) });
            }
            _ => {
                table.model = GENERATED
                    .into_iter()
                    .find(|(_, known)| known == model)
                    .map(|(name, _)| name.to_owned())
            }
        }
        Ok(table)
    }

    /// Errors start with the rule's number. The engine checks the ranges of the values.
    pub fn into_rules(
        tables: Vec<Self>,
        reader: &mut Reader<'_>,
    ) -> Result<Vec<ScatterRule>, Fault> {
        let rule = |(table, number): (Self, usize)| {
            table
                .into_rule(reader)
                .map_err(|fault| fault.within(format_args!("scatter rule {number}")))
        };
        tables.into_iter().zip(1..).map(rule).collect()
    }

    fn into_rule(mut self, reader: &mut Reader<'_>) -> Result<ScatterRule, Fault> {
        let model = self.take_model(reader)?;
        let mut rule = ScatterRule::new(self.kind, self.density);
        for (range, given) in [
            (&mut rule.slope, self.slope),
            (&mut rule.height, self.height),
            (&mut rule.water, self.water),
            (&mut rule.yaw, self.yaw),
            (&mut rule.scale, self.scale),
        ] {
            *range = [0, 1].map(|end| given.and_then(|given| given.0[end]).unwrap_or(range[end]));
        }
        rule.materials =
            self.materials.iter().flatten().map(|name| name.parse()).collect::<Result<_, _>>()?;
        (rule.spacing, rule.lift) =
            (self.spacing.unwrap_or(rule.spacing), self.lift.unwrap_or(0.0));
        (rule.is_submerged, rule.colour) =
            (self.submerged.unwrap_or(false), self.colour.map(|colour| colour.0));
        (rule.model, rule.removed) = (model, unlisted(self.removed.unwrap_or_default()));
        Ok(rule)
    }

    fn take_model(&mut self, reader: &mut Reader<'_>) -> Result<Option<Model>, Fault> {
        let up = self.up.as_deref().map(up_axis).transpose().map_err(Fault::new)?;
        if up.is_some() && self.file.is_none() && !matches!(self.hull, Some(Hull::File(_))) {
            return Err(Fault::new("up belongs to a mesh file; drop it"));
        }
        let generated = |name: String| {
            let known = GENERATED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(&name));
            let names = one_of(&GENERATED.map(|(name, _)| name));
            known.map(|(_, model)| model).ok_or_else(|| {
                Fault::new(format!(
                    "the model is {}; use {names}, or name a mesh with file",
                    quoted(&name)
                ))
            })
        };
        let models = [
            self.model.take().map(generated).transpose()?,
            self.sphere.map(Model::Sphere),
            self.cuboid.map(|sizes| Model::Cuboid(sizes.0)),
            self.capsule.map(|sizes| Model::Capsule(sizes.0)),
            self.cylinder.map(|sizes| Model::Cylinder(sizes.0)),
            match self.hull.take() {
                Some(Hull::File(name)) => Some(reader.model(&name, up, true)?),
                Some(Hull::Points(points)) => Some(Model::Hull(unlisted(points))),
                None => None,
            },
            self.file.as_ref().map(|name| reader.model(name, up, false)).transpose()?,
            self.mesh
                .take()
                .map(|mesh| Model::Mesh(unlisted(mesh.vertices), unlisted(mesh.triangles))),
        ];
        let mut models = models.into_iter().flatten();
        match (models.next(), models.next()) {
            (model, None) => Ok(model),
            _ => Err(Fault::new(
                "give only one of model, file, mesh, sphere, box, capsule, cylinder and hull",
            )),
        }
    }
}
