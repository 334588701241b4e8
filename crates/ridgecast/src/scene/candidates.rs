//! The broad phase of a scene: the pairs of instances whose boxes meet, and that may collide.

use super::environments::{InstanceSet, NumberedTree, Role};
use super::store::Scene;
use crate::dynamic::{Filter, Proxy};

/// Two instance indices in one number, the lower first, which sorts fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pair(u64);

impl Pair {
    #[inline(always)]
    fn new(one: u32, other: u32) -> Self {
        Self(u64::from(one.min(other)) << 32 | u64::from(one.max(other)))
    }

    #[inline(always)]
    pub fn indices(self) -> [u32; 2] {
        [(self.0 >> 32) as u32, self.0 as u32]
    }
}

impl Scene {
    /// Replaces `pairs` with them all, in order. `proxies` is scratch space.
    pub(super) fn list_candidates(&mut self, proxies: &mut Vec<[Proxy; 2]>, pairs: &mut Vec<Pair>) {
        pairs.clear();
        for InstanceSet { trees: [.., moving], .. } in self.environments.all_mut() {
            moving.tree.pairs(proxies);
            pairs.extend(
                proxies
                    .iter()
                    .map(|&[one, other]| Pair::new(moving.owner(one), moving.owner(other))),
            );
        }
        let shared = &self.environments.shared;
        shared.fixed().iter().for_each(|fixed| self.pair_trees(shared.moving(), fixed, pairs));
        self.pair_terrains(shared, shared, pairs);
        for own in self.environments.iter() {
            own.fixed()
                .iter()
                .chain(&shared.trees)
                .for_each(|other| self.pair_trees(own.moving(), other, pairs));
            own.fixed().iter().for_each(|fixed| self.pair_trees(fixed, shared.moving(), pairs));
            for [one, other] in [[own, own], [own, shared], [shared, own]] {
                self.pair_terrains(one, other, pairs);
            }
        }
        pairs.sort_unstable();
    }

    fn filter_of(&self, index: u32) -> Filter {
        self.records[index as usize].instance.filter()
    }

    /// Searches the second tree for each box of the first.
    fn pair_trees(&self, first: &NumberedTree, second: &NumberedTree, pairs: &mut Vec<Pair>) {
        if first.tree.is_empty() || second.tree.is_empty() {
            return;
        }
        for (proxy, bounds) in first.tree.iter() {
            let one = first.owner(proxy);
            second.tree.for_each_match(&bounds, Some(&self.filter_of(one)), &mut |other| {
                pairs.push(Pair::new(one, second.owner(other)))
            });
        }
    }

    /// Pairs the endless terrains of the first set with all that is in the trees of the second.
    fn pair_terrains(&self, first: &InstanceSet, second: &InstanceSet, pairs: &mut Vec<Pair>) {
        for &terrain in &first.endless {
            let meets_static = self.records[terrain as usize].instance.is_moving;
            for each in &second.trees[if meets_static { 0 } else { Role::Moving as usize }..] {
                let others = each.tree.iter().map(|(proxy, _)| each.owner(proxy));
                let matching =
                    others.filter(|&other| self.filter_of(other).matches(&self.filter_of(terrain)));
                pairs.extend(matching.map(|other| Pair::new(terrain, other)));
            }
        }
    }
}
