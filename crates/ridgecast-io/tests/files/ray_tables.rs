//! Ray tables as people and spreadsheets save them.

use ridgecast::Ray;
use ridgecast_io::RayTable;

const CLEAN: &str = "x,y,z,dx,dy,dz,max\n1.5,2,1000.25,0,0.5,-1,\n-3,4,5,1,0,0,12.5\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<RayTable, String> {
    RayTable::from_reader(bytes.as_ref(), "rays.csv").map_err(|error| error.to_string())
}

#[test]
fn every_common_form_gives_the_same_rays() {
    let expected = [
        Ray::new([1.5, 2.0, 1000.25], [0.0, 0.5, -1.0]).unwrap(),
        Ray::new([-3.0, 4.0, 5.0], [1.0, 0.0, 0.0]).unwrap().with_max_distance(12.5).unwrap(),
    ];
    let forms = [
        CLEAN.to_owned(),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace(',', "   "),
        CLEAN.replace(',', " , ").to_uppercase(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\n\n,,,\n"),
        format!("Survey of 3 May, north slope\n\n{CLEAN}"),
        format!("# {CLEAN}#0,0,9,0,0,1\n#NOTE check\n"),
        CLEAN.split_once('\n').unwrap().1.to_owned(),
        "Max,DZ,dy,dx,Z (m),y,x\n,-1,0.5,0,\"1,000.25\",2,1.5\n12.5,0,0,1,5,4,-3".to_owned(),
    ];
    for form in forms {
        assert_eq!(read(&form).unwrap().rays, expected, "{form:?}");
    }
    let utf16 =
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(read(utf16).unwrap().rays, expected);
}

#[test]
fn an_unused_column_is_reported() {
    let table = read("id,x,y,z,dx,dy,dz\nA,0,0,9,0,0,-1\n").unwrap();
    assert_eq!(table.rays.len(), 1);
    assert_eq!(table.warnings, ["the column \"id\" is not used"]);
}

#[test]
fn faults_name_the_file_the_line_and_the_cause() {
    let faults = [
        ("x,y,z,dx,dy,dz\n\n0,0,9,0,0,0\n", "line 3: the ray's direction is [0.0, 0.0, 0.0]"),
        ("x,y,z,dx,dy,dz\n0,nan,9,0,0,1\n", "line 2: the ray's origin is [0.0, NaN"),
        ("x,y,z,dx,dy,dz\n0,0,high,0,0,1\n", "line 2: z is \"high\""),
        ("x,y,z,dx,dy,dz\n0,0,9,0,0\n", "line 2: dz is missing"),
        ("x,y,z,dx,dy,dz\n0,5,0,9,0,0,1\n", "line 2: the row has 7 values"),
        ("x,y,z,dx,dy,dz,max\n0,0,9,0,0,1,-2\n", "line 2: the ray's maximum distance is -2"),
        ("x,y,z,dx,dy\n0,0,9,0,0\n", "line 1: the header has no column dz"),
        ("x,y,z,dx,dy,dz,X\n", "line 1: there are two columns for x"),
        ("x\ty\tz\tdx\tdy\tdz\n1,234\t0\t9\t0\t0\t1\n", "fraction or thousands"),
        ("x,y,z,dx,dy,dz\n#DIV/0!,0,9,0,0,1\n", "line 2: x is \"#DIV/0!\""),
        ("#N/A,0,9,0,0,1\n0,0,9,0,0,1\n", "line 1"),
        ("", "no table found"),
    ];
    for (text, expected) in faults {
        let message = read(text).unwrap_err();
        assert!(message.starts_with("rays.csv") && message.contains(expected), "{message}");
    }
}
