//! The glTF scene graph: flattens the tree of nodes to a transform for each instance of a mesh.

use super::accessor::Accessors;
use super::document::{Attributes, Document, Node, item};
use crate::error::Fault;
use ridgecast::Vec3;

/// Any affine map: three axes and a translation.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Transform([Vec3; 4]);

impl Transform {
    pub const IDENTITY: Self = Self([Vec3::X, Vec3::Y, Vec3::Z, Vec3::ZERO]);

    fn of_node(node: &Node) -> Self {
        match &node.matrix {
            Some(matrix) => Self(
                [0, 4, 8, 12]
                    .map(|first| Vec3::new(matrix[first], matrix[first + 1], matrix[first + 2])),
            ),
            None => Self::of_parts(node.translation, node.rotation, node.scale),
        }
    }

    fn of_parts(
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
    ) -> Self {
        let [x, y, z, w] = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        // Dividing by the squared length makes a rounded quaternion a true rotation.
        let (imaginary, twice) =
            (Vec3::new(x, y, z), 2.0 / (x * x + y * y + z * z + w * w).max(f64::MIN_POSITIVE));
        let turned = |axis: Vec3| axis + imaginary.cross(imaginary.cross(axis) + axis * w) * twice;
        let [sx, sy, sz] = scale.unwrap_or([1.0; 3]);
        Self([
            turned(Vec3::X) * sx,
            turned(Vec3::Y) * sy,
            turned(Vec3::Z) * sz,
            translation.unwrap_or_default().into(),
        ])
    }

    fn vector(&self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    pub fn point(&self, point: Vec3) -> Vec3 {
        self.vector(point) + self.0[3]
    }

    fn after(&self, Self([x, y, z, origin]): Self) -> Self {
        Self([self.vector(x), self.vector(y), self.vector(z), self.point(origin)])
    }

    pub fn is_mirroring(&self) -> bool {
        self.0[0].cross(self.0[1]).dot(self.0[2]) < 0.0
    }
}

pub(super) struct Placement<'a> {
    pub mesh: usize,
    pub node: Option<&'a Node>,
    transform: Transform,
}

impl Placement<'_> {
    fn instancing(&self) -> Option<&Attributes> {
        Some(&self.node?.extensions.instancing.as_ref()?.attributes)
    }

    pub fn copies(&self, accessors: &Accessors<'_>) -> Result<u64, Fault> {
        let Some(&Attributes { translation, rotation, scale, .. }) = self.instancing() else {
            return Ok(1);
        };
        let vectors =
            [translation, scale].into_iter().flatten().map(|index| accessors.count::<3>(index));
        let counts: Vec<_> = vectors
            .chain(rotation.map(|index| accessors.count::<4>(index)))
            .collect::<Result<_, _>>()?;
        match counts.windows(2).all(|pair| pair[0] == pair[1]) {
            true => Ok(counts.first().copied().unwrap_or(1)),
            false => Err(Fault::new(format!(
                "the instances of mesh {} have attributes of different counts",
                self.mesh
            ))),
        }
    }

    pub fn transforms(&self, accessors: &Accessors<'_>) -> Result<Vec<Transform>, Fault> {
        let Some(&Attributes { translation, rotation, scale, .. }) = self.instancing() else {
            return Ok(vec![self.transform]);
        };
        let [translations, scales] = [translation, scale]
            .map(|index| index.map(|index| accessors.collect::<3>(index)).transpose());
        let (translations, scales) = (translations?, scales?);
        let rotations = rotation.map(|index| accessors.collect::<4>(index)).transpose()?;
        let own = |copy: usize| {
            let [translation, scale] =
                [&translations, &scales].map(|all| all.as_ref().map(|all| all[copy]));
            Transform::of_parts(translation, rotations.as_ref().map(|all| all[copy]), scale)
        };
        Ok((0..self.copies(accessors)? as usize)
            .map(|copy| self.transform.after(own(copy)))
            .collect())
    }
}

/// The default scene's meshes, depth first. A document without scenes gives all its root nodes, and
/// one without nodes gives each mesh once.
pub(super) fn placements(document: &Document) -> Result<Vec<Placement<'_>>, Fault> {
    let Document { nodes, scenes, meshes, .. } = document;
    if nodes.is_empty() {
        return Ok((0..meshes.len())
            .map(|mesh| Placement { mesh, node: None, transform: Transform::IDENTITY })
            .collect());
    }
    let roots = match scenes.is_empty() {
        false => item(scenes, "scene", document.scene)?.nodes.clone(),
        true => {
            let children: std::collections::HashSet<_> =
                nodes.iter().flat_map(|node| &node.children).collect();
            (0..nodes.len()).filter(|index| !children.contains(index)).collect()
        }
    };
    let mut open: Vec<_> =
        roots.into_iter().rev().map(|root| (root, Transform::IDENTITY)).collect();
    let (mut is_placed, mut found) = (vec![false; nodes.len()], Vec::new());
    while let Some((index, parent)) = open.pop() {
        let node = item(nodes, "node", index)?;
        if std::mem::replace(&mut is_placed[index], true) {
            return Err(Fault::new(format!(
                "node {index} has two parents, or is its own ancestor; nodes must form a tree"
            )));
        }
        let own = parent.after(Transform::of_node(node));
        // Joints place a skinned mesh, and its node does not.
        let transform = if node.skin.is_some() { Transform::IDENTITY } else { own };
        found.extend(node.mesh.map(|mesh| Placement { mesh, node: Some(node), transform }));
        open.extend(node.children.iter().rev().map(|&child| (child, own)));
    }
    Ok(found)
}
