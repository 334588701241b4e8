//! Checks a tree's invariants.

use super::tree::Bvh;
use crate::error::Error;
use crate::limits::MAX_TREE_DEPTH;
use crate::memory::zeroed;
use crate::volume::{Primitive, Volume, balls_of};
use std::ops::Range;

const BROKEN: &str = "the tree is broken; build a new one";

impl<V: Volume> Bvh<V> {
    /// Checks that each primitive is in exactly one leaf and within every volume above it, and that
    /// links, leaf sizes and the depth are in range. It takes O(n log n).
    ///
    /// # Errors
    /// Names the first fault. The likely one is a primitive that moved without a refit.
    pub fn validate(&self, primitives: &[impl Primitive]) -> Result<(), Error> {
        self.check_same_count(primitives.len())?;
        let mut is_seen = zeroed(primitives.len())?;
        if !self.nodes.is_empty() {
            self.validate_subtree(0..self.nodes.len(), &mut Vec::new(), primitives, &mut is_seen)?;
        }
        match is_seen.iter().position(|&is_seen| !is_seen) {
            Some(index) => Err(Error::invalid("a primitive that no leaf holds", index, BROKEN)),
            None => Ok(()),
        }
    }

    fn validate_subtree(
        &self,
        subtree: Range<usize>,
        path: &mut Vec<usize>,
        primitives: &[impl Primitive],
        is_seen: &mut [bool],
    ) -> Result<(), Error> {
        let (own, node) = (subtree.start, &self.nodes[subtree.start]);
        let (link, count) = (node.link as usize, node.count as usize);
        let is_in_range = match node.is_leaf() {
            true => {
                subtree.len() == 1
                    && count <= self.options.max_leaf_size
                    && link + count <= self.order.len()
            }
            false => (2..subtree.len()).contains(&link) && path.len() < MAX_TREE_DEPTH,
        };
        if !is_in_range {
            return Err(Error::invalid(
                "a node with its link, size or depth out of range",
                own,
                BROKEN,
            ));
        }
        path.push(own);
        if node.is_leaf() {
            for index in node.primitives(&self.order).iter().map(|&index| index as usize) {
                if is_seen.get_mut(index).is_none_or(|is_seen| std::mem::replace(is_seen, true)) {
                    return Err(Error::invalid(
                        "a primitive that is unknown or held twice",
                        index,
                        BROKEN,
                    ));
                }
                let is_held = |ball| path.iter().all(|&above| self.nodes[above].volume.holds(ball));
                if !balls_of(&primitives[index]).all(is_held) {
                    let remedy = "refit the tree after moving primitives";
                    return Err(Error::invalid("a primitive outside its volumes", index, remedy));
                }
            }
        } else {
            self.validate_subtree(own + 1..own + link, path, primitives, is_seen)?;
            self.validate_subtree(own + link..subtree.end, path, primitives, is_seen)?;
        }
        path.pop();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Aabb, Bvh, Vec3};

    #[test]
    fn each_kind_of_damage_is_found() {
        let points: Vec<Vec3> = (0..20).map(|index| Vec3::splat(index.into())).collect();
        let fault = |damage: fn(&mut Bvh<Aabb>)| {
            let mut tree = Bvh::new(&points).unwrap();
            tree.validate(&points).unwrap();
            damage(&mut tree);
            tree.validate(&points).unwrap_err().to_string()
        };
        assert!(fault(|tree| tree.nodes[0].link = 999).contains("out of range is 0"));
        assert!(fault(|tree| tree.order[1] = tree.order[0]).contains("held twice"));
        assert!(fault(|tree| tree.nodes[0].volume = tree.nodes[1].volume).contains("outside"));
    }
}
