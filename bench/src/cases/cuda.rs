//! `cuda.*`: rays and rigs on an NVIDIA card, against Warp. `python/cards.py` runs the race.

use super::rig::printed_by;
use crate::Failure;
use crate::report::{Report, Unit};

pub fn run(report: &mut Report) -> Result<(), Failure> {
    let all = ["cuda.rays", "cuda.sensors", "cuda.robots", "cuda.memory"];
    let cases: Vec<_> = all.into_iter().filter(|id| report.wants(id)).collect();
    if cases.is_empty() {
        return Ok(());
    } else if std::env::var_os("BENCH_HAS_CARD").is_none() {
        eprintln!("cuda.* is left out: it needs an NVIDIA card that nvidia-smi lists");
        return Ok(());
    }
    for line in printed_by("cards.py", &cases)?.lines() {
        let (id, scene, unit, ours, peer_name, peer): (String, String, String, f64, String, f64) =
            serde_json::from_str(line)?;
        let unit = if unit == "B/sample" { Unit::Cost("B/sample") } else { Unit::Rate("M rays/s") };
        report.record(&id, &scene, unit, ours, (&peer_name, peer));
    }
    Ok(())
}
