//! Query filters: layers, groups, environments and predicates.

use super::part::{InstanceId, ObjectId, Part};
use std::fmt;

/// Makes a query pass over some of a geometry. The default sees everything.
///
/// Layers, groups and environments belong to the instances of a [`Scene`](crate::Scene), and mean nothing elsewhere.
///
/// ```
/// use ridgecast::{Part, QueryOptions};
///
/// let is_not_glass = |part: Part| part.triangle() != Some(7);
/// let options = QueryOptions::default().on_layers(0b101).excluding_group(1).only(&is_not_glass);
/// ```
#[derive(Clone, Copy)]
pub struct QueryOptions<'a> {
    pub(crate) layers: u64,
    pub(crate) excluded_group: Option<u32>,
    pub(crate) environment: Option<u32>,
    pub(crate) predicate: Option<&'a (dyn Fn(Part) -> bool + Sync)>,
}

impl<'a> QueryOptions<'a> {
    pub(crate) const EVERYTHING: Self =
        Self { layers: u64::MAX, excluded_group: None, environment: None, predicate: None };

    /// Sees only instances that are on one of these layers, a bit each.
    #[must_use]
    pub fn on_layers(self, layers: u64) -> Self {
        Self { layers, ..self }
    }

    /// Passes over the instances of this group, such as the asker's own body.
    #[must_use]
    pub fn excluding_group(self, group: u32) -> Self {
        Self { excluded_group: Some(group), ..self }
    }

    /// Sees only the instances of this [environment](crate::Instance::environment), and the shared ones.
    /// Without one, a query sees those of all environments.
    #[must_use]
    pub fn in_environment(self, environment: u32) -> Self {
        Self { environment: Some(environment), ..self }
    }

    /// Sees only the parts for which `predicate` holds. It may be asked about parts that turn out not
    /// to matter, and more than once. The inside test of a mesh asks about a part with no triangle.
    #[must_use]
    pub fn only(self, predicate: &'a (dyn Fn(Part) -> bool + Sync)) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    #[inline(always)]
    pub(crate) fn accepts(&self, part: Part) -> bool {
        self.predicate.is_none_or(|predicate| predicate(part))
    }

    pub(crate) fn masks(&self) -> Masks {
        Masks {
            layers: self.layers,
            excluded_group: self.excluded_group,
            environment: self.environment,
        }
    }

    /// Calls `query` with the options for one instance's geometry, whose parts do not name the instance.
    #[inline(always)]
    pub(crate) fn within<T>(
        &self,
        instance: Option<InstanceId>,
        query: impl FnOnce(&QueryOptions<'_>) -> T,
    ) -> T {
        let accepts = |part: Part| self.accepts(part.of_instance(part.instance().or(instance)));
        let everything = QueryOptions::EVERYTHING;
        query(&self.predicate.map_or(everything, |_| everything.only(&accepts)))
    }

    /// The same for the model of one scattered object.
    pub(crate) fn on_object<T>(
        &self,
        id: ObjectId,
        query: impl FnOnce(&QueryOptions<'_>) -> T,
    ) -> T {
        let (accepts, everything) =
            (|part: Part| self.accepts(part.of_object(id)), QueryOptions::EVERYTHING);
        query(&self.predicate.map_or(everything, |_| everything.only(&accepts)))
    }
}

/// The options that a device can apply.
#[derive(Clone, Copy, Debug)]
pub struct Masks {
    /// The layers that are seen.
    pub layers: u64,
    /// The group that is not.
    pub excluded_group: Option<u32>,
    /// The only environment that is seen.
    pub environment: Option<u32>,
}

impl Masks {
    /// Those that hide nothing.
    pub const NONE: Self = Self { layers: u64::MAX, excluded_group: None, environment: None };

    /// The same for the CPU.
    pub fn options(self) -> QueryOptions<'static> {
        let Self { layers, excluded_group, environment } = self;
        QueryOptions { layers, excluded_group, environment, predicate: None }
    }
}

impl Default for QueryOptions<'_> {
    fn default() -> Self {
        Self::EVERYTHING
    }
}

impl fmt::Debug for QueryOptions<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("QueryOptions")
            .field("layers", &self.layers)
            .field("excluded_group", &self.excluded_group)
            .field("environment", &self.environment)
            .field("has_predicate", &self.predicate.is_some())
            .finish()
    }
}
