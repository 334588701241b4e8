//! Environments: each has trees of its own, beside those of the shared instances. A query in one
//! environment therefore never touches the memory of another, however many stand on the same spot.

use crate::dynamic::{DynamicTree, Filter, Proxy};
use crate::error::Error;
use crate::memory::held;
use crate::query::QueryOptions;
use crate::revision::Revision;
use crate::volume::Aabb;
use arrayvec::ArrayVec;

/// A dynamic tree whose boxes stand for numbered things.
#[derive(Clone)]
pub(super) struct NumberedTree {
    pub tree: DynamicTree,
    /// The number of each proxy.
    owners: Vec<u32>,
}

impl NumberedTree {
    #[inline(always)]
    pub fn owner(&self, proxy: Proxy) -> u32 {
        self.owner_at(proxy.index())
    }

    /// The same from the proxy's index.
    #[inline(always)]
    pub fn owner_at(&self, index: usize) -> u32 {
        self.owners[index]
    }

    pub fn stage_insert(&mut self, owner: u32, bounds: Aabb, filter: Filter) -> Proxy {
        let proxy = self.tree.stage_insert(bounds, filter);
        self.owners.resize(self.owners.len().max(proxy.index() + 1), 0);
        self.owners[proxy.index()] = owner;
        proxy
    }

    fn bytes(&self) -> usize {
        self.tree.bytes() + held(&self.owners)
    }
}

/// Which tree holds an instance.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// A static height field. The solid below it makes its box so deep that it would spoil the tree of the others.
    Ground,
    Fixed,
    Moving,
}

/// The instances of one environment, or the shared ones.
#[derive(Clone)]
pub(super) struct InstanceSet {
    /// By [`Role`].
    pub trees: [NumberedTree; 3],
    /// The instances of endless terrains, in order. Their boxes would spoil a tree.
    pub endless: Vec<u32>,
    /// The static fields and meshes that fill much of their tree's box. Nearly every ray reaches them,
    /// so a batch goes to them whole.
    pub backdrop: ArrayVec<u32, 4>,
    /// Whether each tree has instances besides those.
    pub has_others: [bool; 3],
    /// When a static instance last changed.
    pub fixed_revision: Revision,
    /// Whether an edit has left changes for the trees to commit.
    pub is_staged: bool,
    /// Its box in [`Environments::index`], unless it is empty or shared.
    pub proxy: Option<Proxy>,
}

impl InstanceSet {
    fn new(blank: &NumberedTree, fixed_revision: Revision) -> Self {
        Self {
            trees: [blank.clone(), blank.clone(), blank.clone()],
            endless: Vec::new(),
            backdrop: ArrayVec::new(),
            has_others: [false; 3],
            fixed_revision,
            is_staged: false,
            proxy: None,
        }
    }

    pub fn fixed(&self) -> &[NumberedTree] {
        &self.trees[..Role::Moving as usize]
    }

    pub fn moving(&self) -> &NumberedTree {
        &self.trees[Role::Moving as usize]
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + held(&self.endless)
            + self.trees.iter().map(NumberedTree::bytes).sum::<usize>()
    }
}

/// Whose instances a query or a collision meets, besides the shared ones.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Shared,
    Environment(u32),
    All,
}

impl Scope {
    pub fn of(options: &QueryOptions<'_>) -> Self {
        options.environment.map_or(Self::All, Self::Environment)
    }
}

#[derive(Clone)]
pub(super) struct Environments {
    pub shared: InstanceSet,
    /// By number.
    own: Vec<Option<Box<InstanceSet>>>,
    /// The box of each environment, for queries that see them all.
    pub index: NumberedTree,
    /// New trees are copies of this, so that they all use one instruction set.
    blank: NumberedTree,
}

impl Environments {
    pub fn new(revision: Revision) -> Result<Self, Error> {
        let blank = NumberedTree { tree: DynamicTree::new()?, owners: Vec::new() };
        Ok(Self {
            shared: InstanceSet::new(&blank, revision),
            own: Vec::new(),
            index: blank.clone(),
            blank,
        })
    }

    /// `None` if that environment has never had an instance.
    #[inline]
    pub fn get(&self, environment: u32) -> Option<&InstanceSet> {
        self.own.get(environment as usize)?.as_deref()
    }

    /// The set that holds the instances of an environment, or of none. It is made if need be.
    #[inline]
    pub fn set_mut(&mut self, environment: Option<u32>) -> &mut InstanceSet {
        let Some(number) = environment.map(|number| number as usize) else {
            return &mut self.shared;
        };
        if number >= self.own.len() {
            self.own.resize_with(number + 1, || None);
        }
        self.own[number].get_or_insert_with(|| {
            Box::new(InstanceSet::new(&self.blank, self.shared.fixed_revision))
        })
    }

    /// The shared set, and that of the scope's environment if it is a single one.
    #[inline]
    pub fn named_by(&self, scope: Scope) -> impl Iterator<Item = &InstanceSet> + Clone {
        let own = if let Scope::Environment(number) = scope { self.get(number) } else { None };
        [&self.shared].into_iter().chain(own)
    }

    /// The tree in which the scope's other sets are to be found, if it has any.
    #[inline]
    pub fn index_for(&self, scope: Scope) -> Option<&DynamicTree> {
        (scope == Scope::All && !self.index.tree.is_empty()).then_some(&self.index.tree)
    }

    /// The set that a proxy of that tree stands for, by the proxy's index.
    pub fn indexed(&self, proxy: usize) -> &InstanceSet {
        self.get(self.index.owner_at(proxy)).expect("an environment is never dropped")
    }

    /// The sets of all environments, without the shared one.
    pub fn iter(&self) -> impl Iterator<Item = &InstanceSet> {
        self.own.iter().filter_map(Option::as_deref)
    }

    /// The same after the shared one.
    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut InstanceSet> {
        [&mut self.shared].into_iter().chain(self.own.iter_mut().filter_map(Option::as_deref_mut))
    }

    pub fn bytes(&self) -> usize {
        let own: usize = self.iter().map(InstanceSet::bytes).sum();
        self.shared.bytes() + own + held(&self.own) + self.index.bytes() + self.blank.bytes()
    }
}
