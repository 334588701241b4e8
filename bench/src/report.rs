//! Collects measurements, and keeps the worst scene of each case.

use serde::Serialize;

#[derive(Clone, Copy)]
pub enum Unit {
    /// More is better.
    Rate(&'static str),
    /// Less is better.
    Cost(&'static str),
}

#[derive(Serialize)]
struct Row {
    id: String,
    ours: f64,
    peer: f64,
    peer_name: String,
    unit: &'static str,
    ratio: f64,
    scene: String,
}

pub struct Report {
    prefix: String,
    rows: Vec<Row>,
}

impl Report {
    pub fn new(prefix: String) -> Self {
        Self { prefix, rows: Vec::new() }
    }

    pub fn wants(&self, id: &str) -> bool {
        id.starts_with(&self.prefix)
    }

    /// Whether any id that starts with `group` may be wanted.
    pub fn wants_some(&self, group: &str) -> bool {
        self.wants(group) || self.prefix.starts_with(group)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Every scene is shown on standard error as it is measured.
    pub fn record(
        &mut self,
        id: &str,
        scene: &str,
        unit: Unit,
        ours: f64,
        (peer_name, peer): (&str, f64),
    ) {
        let (unit, ratio) = match unit {
            Unit::Rate(name) => (name, ours / peer),
            Unit::Cost(name) => (name, peer / ours),
        };
        let row = Row {
            id: id.to_owned(),
            ours,
            peer,
            peer_name: peer_name.to_owned(),
            unit,
            ratio,
            scene: scene.to_owned(),
        };
        eprintln!("{}", row.line());
        match self.rows.iter_mut().find(|earlier| earlier.id == id) {
            Some(earlier) if earlier.ratio > ratio => *earlier = row,
            Some(_) => {}
            None => self.rows.push(row),
        }
    }

    pub fn print(&self, json: bool) {
        if json {
            println!("{}", serde_json::to_string_pretty(&self.rows).expect("rows are plain data"));
            return;
        }
        println!(
            "\n{:<26} {:>7} {:>9} {:>9}  {:<12} {:<14} peer",
            "id", "ratio", "ours", "peer", "unit", "worst scene"
        );
        self.rows.iter().for_each(|row| println!("{}", row.line()));
    }
}

impl Row {
    fn line(&self) -> String {
        let Self { id, ours, peer, peer_name, unit, ratio, scene } = self;
        format!("{id:<26} {ratio:>7.2} {ours:>9.2} {peer:>9.2}  {unit:<12} {scene:<14} {peer_name}")
    }
}
