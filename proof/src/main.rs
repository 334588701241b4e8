//! `proof leaks [MILLIONS]` aims rays at seams, `proof drainage [SEEDS]` routes water over continents, and
//! `proof bits` prints a digest of every kind of result.

mod bits;
mod drainage;
mod leaks;

type Failure = Box<dyn std::error::Error + Send + Sync>;

fn main() -> Result<(), Failure> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("leaks") => leaks::run(arguments.get(1).map_or(Ok(100), |text| text.parse())?),
        Some("drainage") => drainage::run(arguments.get(1).map_or(Ok(100), |text| text.parse())?),
        Some("bits") => bits::run(),
        _ => Err("use leaks [MILLIONS], drainage [SEEDS] or bits".into()),
    }
}
