//! CRS identification: finds the EPSG code of a definition that gives none, as ESRI's never do.

use super::catalogue;
use super::wkt::{GEOGRAPHIC, Node};

pub(super) fn epsg_of(system: &Node) -> Option<u32> {
    let own = Fingerprint::of(system).filter(|own| own.datum_names != ["unknown"; 2])?;
    let is_web_mercator = system.child(&["PROJECTION"]).is_some_and(|method| {
        method.name().eq_ignore_ascii_case("Mercator_Auxiliary_Sphere") && own.parameters.is_empty()
    });
    if is_web_mercator {
        return Some(catalogue::WEB_MERCATOR);
    }
    catalogue::tables().into_iter().find_map(|table| {
        let matches: Vec<_> = table
            .filter(|(_, wkt)| wkt.starts_with(&system.keyword[..4]) && own.may_match(wkt))
            .filter_map(|(code, wkt)| {
                let known = catalogue::horizontal_in(wkt).filter(|known| known.epsg().is_some())?;
                let is_namesake = plain(known.name()) == plain(system.name());
                own.matches(&Fingerprint::of(&known)?).then_some((code, is_namesake))
            })
            .collect();
        // Codes that differ only in their axis order or their area of use are told apart by name.
        let only = matches.first().filter(|_| matches.len() == 1);
        only.or(matches.iter().find(|(_, is_namesake)| *is_namesake)).map(|&(code, _)| code)
    })
}

/// Whether two definitions differ only in their spelling.
pub(super) fn are_alike(one: &Node, other: &Node) -> bool {
    let prints = Fingerprint::of(one).zip(Fingerprint::of(other));
    one.shift().zip(other.shift()).is_none_or(|(one, other)| one == other)
        && prints.is_some_and(|(one, other)| one.matches(&other))
}

/// The parts of a definition that are the same in the OGC and ESRI dialects.
struct Fingerprint {
    datum_names: [String; 2],
    method: String,
    /// The ellipsoid, the prime meridian, the unit and the false origin.
    measures: [f64; 6],
    /// The projection's parameters, sorted and without names, repeats or the usual defaults,
    /// because the dialects differ in all of those.
    parameters: Vec<f64>,
}

impl Fingerprint {
    fn of(system: &Node) -> Option<Self> {
        let (base, [equatorial, polar]) = (system.find(&GEOGRAPHIC)?, system.ellipsoid()?);
        let listed = || system.children(&["PARAMETER"]);
        let named = |name: &str| listed().find(|each| plain(each.name()) == name)?.number(1);
        let mut parameters: Vec<f64> = listed().filter_map(|each| each.number(1)).collect();
        parameters.retain(|value| ![0.0, 1.0, 90.0].contains(value));
        parameters.sort_by(f64::total_cmp);
        parameters.dedup();
        let method = system.child(&["PROJECTION"]).map_or("", Node::name);
        let method = match plain(method).as_str() {
            "gausskruger" => "transverse",
            "doublestereographic" => "oblique",
            "stereographicnorthpole" | "stereographicsouthpole" => "polarstereographic",
            common => common,
        }
        .to_owned();
        Some(Self {
            datum_names: [plain(base.name()), plain(base.child(&["DATUM"])?.name())],
            method: method.chars().take(6).collect(),
            measures: [
                equatorial,
                polar,
                base.child(&["PRIMEM"]).and_then(|meridian| meridian.number(1)).unwrap_or(0.0),
                system.unit()?,
                named("falseeasting").unwrap_or(0.0),
                named("falsenorthing").unwrap_or(0.0),
            ],
            parameters,
        })
        .filter(|_| system.is(&["GEOGCS", "PROJCS"]))
    }

    /// A quick test of the datum's name alone, which avoids parsing most of the catalogue.
    fn may_match(&self, wkt: &str) -> bool {
        let name_of = |start: &str| Some(plain(wkt.split_once(start)?.1.split_once('"')?.0));
        ["GEOGCS[\"", "GEOGCRS[\"", "DATUM[\""]
            .into_iter()
            .filter_map(name_of)
            .any(|name| self.datum_names.contains(&name))
    }

    fn matches(&self, other: &Self) -> bool {
        let agree = |one: &[f64], other: &[f64]| {
            one.len() == other.len()
                && one.iter().zip(other).all(|(a, b)| (a - b).abs() <= 1e-8 * a.abs())
        };
        self.datum_names.iter().any(|name| other.datum_names.contains(name))
            && self.method == other.method
            && agree(&self.measures, &other.measures)
            && agree(&self.parameters, &other.parameters)
    }
}

/// Normalises a name, so that `GCS_WGS_1984` and `WGS 84` compare equal.
fn plain(name: &str) -> String {
    let name = name.strip_prefix("GCS_").or(name.strip_prefix("D_")).unwrap_or(name);
    let is_noise = |character: char| !character.is_alphanumeric() && character != '+';
    name.to_lowercase()
        .replace("_19", "")
        .replace(" 19", "")
        .replace("datum", "")
        .replace(is_noise, "")
}
