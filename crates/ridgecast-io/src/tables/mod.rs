//! Tables of rays, sites, poses, hits and other results.

mod columns;
pub(crate) mod hits;
pub(crate) mod output;
pub(crate) mod poses;
mod rays;
pub(crate) mod results;
pub(crate) mod sites;

pub use rays::RayTable;
pub use sites::{SiteOptions, SiteTable};
