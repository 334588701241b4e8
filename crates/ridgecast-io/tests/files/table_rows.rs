//! No row of a table vanishes: it is read, or the table is refused with its line.

use ridgecast_io::{SiteOptions, SiteTable};

/// Each row's x, and the warnings.
fn read(text: &str) -> Result<(Vec<f64>, Vec<String>), String> {
    let table = SiteTable::<1>::from_reader(text.as_bytes(), "t.csv", &SiteOptions::default());
    let table = table.map_err(|error| error.to_string())?;
    Ok((table.sites.iter().map(|[site]| site.position[0]).collect(), table.warnings))
}

#[test]
fn names_may_start_with_a_hash_and_notes_may_hold_quotes() {
    for text in [
        "name,x,y\n#1,1,0\n\"#2\",2,0\n# 3,3,0\n",
        "name;x;y\n#1;1,0;0\n# a remark; with a semicolon\n#;2;0\n#a remark;;\n#N/A;3;0\n",
        "name x y\n#1 1 0\n# seen 3 times on 4 May\n#2 2 0\nmast 3 0\n",
        "#,x,y\n#1,1,0\n#,x,y\n#2,2,0\n3,3,0\n",
        "#name,x,y\n#1,1,0\n#name,x,y\n#2,2,0\n3,3,0\n",
        "x,y,note\n1,0,12\" pipe\n2,0,\"two\nlines, \"\"quoted\"\"\"\n3,0,\"last\n",
        "note,x,y\n\"two\nlines\",1,0\n\"b\"c,2,0\n,3,0\n",
    ] {
        assert_eq!(read(text).unwrap().0, [1.0, 2.0, 3.0], "{text}");
    }
}

#[test]
fn a_row_that_is_commented_out_is_reported() {
    let (found, warnings) = read("x,y\n# a remark\n1,0\n#2,0\n# 3,0\n").unwrap();
    assert_eq!(found, [1.0]);
    assert_eq!(warnings, ["rows that start with # are skipped as comments: 2, from line 4 on"]);
}

#[test]
fn what_would_hide_a_row_is_refused_with_its_line() {
    for (text, expected) in [
        ("x,y,note\n1,0,a\n\n2,0,\"big\n3,0,c\n", "line 4: a quote"),
        ("x,y,note\n1,0,\"big\n2,0,b\n3,0,12\"\n4,0,d\n", "line 2: a quote"),
        ("x,y,note\n1,0,\"big\n2,oops,b\n", "line 2: a quote"),
        ("name,x,y\n\"a,1,0\nb\",2,0\n", "line 2: a quote"),
        ("name,x,y\n\"a,1,0\n\"b\",2,0\n", "line 2: a quote"),
        ("x,y\n# so,\"to speak\n1,0\n# a\"\n2,0\n", "line 2: a quote"),
        ("\"1,0\n2,0\n", "line 1"),
        ("1,\n2,0\n", "line 1"),
        ("a,1,0\nname,x,y\nb,2,0\n", "line 1: \"a,1,0\" is a row above the header"),
        ("name,x,y\n#1,east,north\n", "line 2: x is \"east\""),
        ("name,x,y\n#1,5\n", "line 2: y is missing"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.contains(expected), "{text}: {message}");
    }
}
