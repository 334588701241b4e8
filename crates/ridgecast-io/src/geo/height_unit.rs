//! Units of height.

use crate::error::UnknownName;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// The unit of a map's heights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "&str")]
#[non_exhaustive]
pub enum HeightUnit {
    /// `m`.
    Metre,
    /// `dm`.
    Decimetre,
    /// `cm`.
    Centimetre,
    /// `mm`.
    Millimetre,
    /// `ft`: 0.3048 m.
    Foot,
    /// `us-ft`: 1200/3937 m.
    UsSurveyFoot,
    /// `km`, as in maps of other planets.
    Kilometre,
}

impl HeightUnit {
    const ALL: [Self; 7] = [
        Self::Metre,
        Self::Decimetre,
        Self::Centimetre,
        Self::Millimetre,
        Self::Foot,
        Self::UsSurveyFoot,
        Self::Kilometre,
    ];

    /// Its length in metres.
    pub fn metres(self) -> f64 {
        match self {
            Self::Metre => 1.0,
            Self::Decimetre => 0.1,
            Self::Centimetre => 0.01,
            Self::Millimetre => 0.001,
            Self::Foot => 0.3048,
            Self::UsSurveyFoot => 1200.0 / 3937.0,
            Self::Kilometre => 1000.0,
        }
    }

    /// The short name, which also parses.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    pub(crate) fn long_name(self) -> &'static str {
        self.names()[1]
    }

    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Metre => ["m", "metre"],
            Self::Decimetre => ["dm", "decimetre"],
            Self::Centimetre => ["cm", "centimetre"],
            Self::Millimetre => ["mm", "millimetre"],
            Self::Foot => ["ft", "foot"],
            Self::UsSurveyFoot => ["us-ft", "US survey foot"],
            Self::Kilometre => ["km", "kilometre"],
        }
    }

    /// The unit that is this many metres long, to 20 parts in a million. That also matches the
    /// historic national feet, which differ by less than the precision of a height.
    pub(crate) fn of_length(metres: f64) -> Option<Self> {
        let error = |unit: &Self| (unit.metres() / metres - 1.0).abs();
        let nearest = Self::ALL.into_iter().min_by(|a, b| error(a).total_cmp(&error(b)));
        nearest.filter(|unit| error(unit) < 2e-5)
    }
}

impl FromStr for HeightUnit {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        length_of(text)
            .and_then(Self::of_length)
            .ok_or_else(|| UnknownName::new(text, "a unit of height", Self::ALL.map(Self::name)))
    }
}

/// The metres in a unit of length, as GDAL, ESRI, UDUNITS or people spell it: `Meters`, `ftUS`,
/// `US_survey_feet`, `0.3048 metre` or `m above sea level`.
pub fn length_of(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let (factor, name) = match text.split_once(' ').map(|(first, rest)| (first.parse(), rest)) {
        Some((Ok(factor), name)) => (factor, name),
        _ => (1.0, text.as_str()),
    };
    let named = |name: &str| {
        let plain = |name: &str| {
            let letters = name.to_lowercase().replace(|each: char| !each.is_alphanumeric(), "");
            letters.replace("meter", "metre").replace("metres", "metre").replace("feet", "foot")
        };
        let name = plain(name);
        let name = match name.as_str() {
            "ftus" | "footus" | "usfoot" | "surveyfoot" | "ussurveyft" | "footussurvey" => "usft",
            "internationalfoot" | "intlfoot" | "footintl" | "footinternational" | "ift" => "ft",
            "masl" | "mamsl" | "gpm" => "m",
            other => other,
        };
        HeightUnit::ALL.into_iter().find(|unit| unit.names().iter().any(|own| plain(own) == name))
    };
    // What follows the unit may name the surface that heights count from.
    let datum = ["above", "relative", "amsl", "asl", "a.s.l", "msl", "("];
    let end = datum.iter().filter_map(|word| name.find(word)).min();
    let metres: f64 = factor * named(name).or_else(|| named(&name[..end?]))?.metres();
    (metres > 0.0 && metres.is_finite()).then_some(metres)
}

crate::error::stored_by_name!(HeightUnit);
