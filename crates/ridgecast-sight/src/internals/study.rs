//! Pairs of sites, and the tables and pictures in which a visibility study's results are written.

use super::visibility::{OBSERVERS_CAPTION, true_bearing};
use crate::error::Error;
use crate::ground::Ground;
use crate::pictures::plot::{Overlay, Plot, plot_overlay};
use crate::visibility::line::{PathPoint, SightLine};
use crate::visibility::viewshed::{Sheet, Viewsheds};
use ridgecast_io::internals::{Cell, ResultTable, Shape};
use ridgecast_io::{Observer, SiteTable};

/// The lines to look along, and the rows of the user's tables that each one comes from.
#[derive(Clone, Copy)]
pub enum Links<'a> {
    /// One for each row.
    Listed(&'a SiteTable<2>),
    /// From observers to targets, by the places of the two in their tables.
    Between([&'a SiteTable<1>; 2], &'a [[usize; 2]]),
}

/// The pairs of every observer with every target. Without targets, they are those among the observers: each
/// once, or both ways if any site looks only so far or in some directions.
///
/// # Errors
/// If there are more than 2^24.
pub fn pairs_of(
    observers: &SiteTable<1>,
    targets: Option<&SiteTable<1>>,
) -> Result<Vec<[usize; 2]>, Error> {
    const MOST: usize = 1 << 24;
    let (count, others) = (observers.sites.len(), targets.unwrap_or(observers).sites.len());
    let is_limited = |[site]: &[Observer; 1]| {
        site.radius.is_some() || site.sector.or(site.vertical_limits).is_some()
    };
    let is_mutual = targets.is_none() && !observers.sites.iter().any(is_limited);
    if count.saturating_mul(others) >> u32::from(is_mutual) > MOST {
        return Err(Error::TooFar(format!(
            "{count} by {others} sites make more than the limit of {MOST} pairs; split the table"
        )));
    }
    let all = (0..count)
        .flat_map(|from| (if is_mutual { from } else { 0 }..others).map(move |to| [from, to]));
    Ok(all.filter(|[from, to]| targets.is_some() || from != to).collect())
}

fn carried<const ENDS: usize>(
    table: &SiteTable<ENDS>,
    row: usize,
) -> impl Iterator<Item = Cell<'_>> {
    table.cells[row].iter().map(|text| Cell::Text(text.into()))
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

impl<'a> Links<'a> {
    /// The two ends of each.
    pub fn ends(self) -> Vec<[Observer; 2]> {
        match self {
            Self::Listed(table) => table.sites.clone(),
            Self::Between([from, to], pairs) => {
                pairs.iter().map(|&[one, other]| [from.sites[one][0], to.sites[other][0]]).collect()
            }
        }
    }

    /// The table of their sight lines. GeoJSON has `fresnel` in any case, and has `distance` earlier.
    pub fn table(
        self,
        ground: &'a Ground<'a>,
        ends: &'a [[Observer; 2]],
        lines: &'a [SightLine],
        [has_fresnel, is_geojson]: [bool; 2],
    ) -> ResultTable<'a> {
        let has_fresnel =
            has_fresnel || is_geojson || ends.iter().any(|[from, _]| from.frequency.is_some());
        let distance_at = if is_geojson { 2 } else { 6 + usize::from(has_fresnel) };
        let mut header = names(&["pair", "result", "clearance", "x", "y", "z"]);
        header.extend(has_fresnel.then(|| "fresnel".to_owned()));
        header.insert(distance_at, "distance".into());
        header.extend(names(&["bearing", "true_bearing"]));
        match self {
            Self::Listed(table) => header.extend(table.columns.clone()),
            Self::Between(tables, _) => {
                for (role, table) in ["observer", "target"].into_iter().zip(tables) {
                    header.push(role.into());
                    header.extend(table.columns.iter().map(|name| format!("{role}_{name}")));
                }
            }
        }
        let row = move |number: usize| {
            let (line, [from, to]) = (&lines[number], ends[number].map(|end| end.position));
            let result = match line.is_visible {
                _ if !line.is_in_view => "outside",
                Some(true) => "visible",
                Some(false) => "hidden",
                None => "unknown",
            };
            let pair = if let Self::Listed(table) = self { table.rows[number] } else { number };
            let [x, y, z] = line.blocker.map_or([None; 3], |point| point.to_array().map(Some));
            let mut cells = vec![Cell::Whole(pair), Cell::Text(result.into())];
            cells.extend(
                [line.clearance, x, y, z]
                    .into_iter()
                    .chain(has_fresnel.then_some(line.fresnel))
                    .map(Cell::Number),
            );
            cells.insert(distance_at, Cell::Number(Some(line.distance)));
            cells.extend(
                [Some(line.bearing), true_bearing(ground, from, line.bearing)].map(Cell::Number),
            );
            match self {
                Self::Listed(table) => cells.extend(carried(table, number)),
                Self::Between(tables, pairs) => {
                    for (table, row) in tables.into_iter().zip(pairs[number]) {
                        cells.push(Cell::Whole(table.rows[row]));
                        cells.extend(carried(table, row));
                    }
                }
            }
            (cells, Shape::Line([from, to]))
        };
        on_map(ground, ResultTable::new(header, lines.len(), row))
    }
}

fn on_map<'a>(ground: &Ground<'_>, mut table: ResultTable<'a>) -> ResultTable<'a> {
    table.crs = ground.whole.place.crs.clone();
    table
}

/// A row for each point of a path profile.
pub fn profile_table<'a>(ground: &Ground<'_>, points: &'a [PathPoint]) -> ResultTable<'a> {
    let row = |number: usize| {
        let PathPoint { distance, point } = points[number];
        let cells = [distance, point.x, point.y, point.z]
            .map(|it| Cell::Number(Some(it).filter(|it| !it.is_nan())));
        (cells.into(), Shape::Point([point.x, point.y]))
    };
    on_map(ground, ResultTable::new(names(&["distance", "x", "y", "z"]), points.len(), row))
}

/// A row for each observer, with the area that it sees. With `cover`, it also has the ranks of so many that
/// together see the most, the area that each adds, and the area of those up to it.
pub fn observer_table<'a>(
    ground: &Ground<'_>,
    observers: &'a SiteTable<1>,
    seen: &Viewsheds<'_>,
    cover: Option<usize>,
) -> ResultTable<'a> {
    let (areas, mut ranks, mut covered) = (seen.areas(), vec![None; observers.sites.len()], 0.0);
    for (rank, (observer, added)) in (1..).zip(seen.best(cover.unwrap_or(0))) {
        covered += added;
        ranks[observer] =
            Some([Cell::Whole(rank), Cell::Number(Some(added)), Cell::Number(Some(covered))]);
    }
    let mut header = names(&["observer", "x", "y", "area"]);
    header.extend(cover.map_or_else(Vec::new, |_| names(&["rank", "added_area", "covered_area"])));
    header.extend(observers.columns.clone());
    let row = move |number: usize| {
        let position @ [x, y] = observers.sites[number][0].position;
        let mut cells = vec![Cell::Whole(observers.rows[number])];
        cells.extend([x, y, areas[number]].map(Some).map(Cell::Number));
        let unranked = [const { Cell::Number(None) }; 3];
        cells
            .extend(cover.map(|_| ranks[number].clone().unwrap_or(unranked)).into_iter().flatten());
        cells.extend(carried(observers, number));
        (cells, Shape::Point(position))
    };
    on_map(ground, ResultTable::new(header, observers.sites.len(), row))
}

/// A row for each observer in each of [`Viewsheds::combinations`].
pub fn combination_table<'a>(observers: &'a SiteTable<1>, lists: &[Vec<usize>]) -> ResultTable<'a> {
    let rows: Vec<_> = lists
        .iter()
        .enumerate()
        .flat_map(|(value, list)| list.iter().map(move |&observer| (value, observer)))
        .collect();
    let header = names(&["value", "observer"]).into_iter().chain(observers.columns.clone());
    ResultTable::new(header, rows.len(), move |number| {
        let (value, observer) = rows[number];
        let own = [value, observers.rows[observer]].map(Cell::Whole);
        (own.into_iter().chain(carried(observers, observer)).collect(), Shape::None)
    })
}

/// Draws a result over its ground, with dots at `marks`.
///
/// # Errors
/// As [`plot_overlay`].
pub fn plot_sheet(sheet: &Sheet<'_>, marks: &[[f64; 2]]) -> Result<Plot, Error> {
    let plot = |overlay: Overlay<'_>| plot_overlay(sheet.ground, overlay, marks);
    match sheet.to_mask() {
        Some(mask) => plot(Overlay::Viewshed(&mask)),
        None if sheet.has_counts() => plot(Overlay::Counts(&sheet.to_map()?, OBSERVERS_CAPTION)),
        None => plot(Overlay::Values(&sheet.to_map()?, "least height in m:")),
    }
}
