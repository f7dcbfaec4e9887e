//! The stored results of a large class, made by repeating those of one student.

use std::fs::{self, File};
use std::io::{BufWriter, Write};

use serde_json::{Value, json};

use crate::measure::Workload;

/// A workload whose `stored/results.json` has so many students, on 50 cases. Each fails the first
/// `failures` of them, with outputs and diffs that nobody shares.
pub fn class(students: usize, failures: usize) -> Workload {
    let work = Workload::new();
    work.sums(50);
    let script =
        format!("#!/bin/sh\nread a b\n[ $a -lt {failures} ] && echo WHO $a || echo $((a + b))\n");
    work.write("class/WHO.sh", script);
    work.judge("--submissions class", 1);
    let mut one: Value =
        serde_json::from_slice(&fs::read(work.path("out1/results.json")).unwrap()).unwrap();
    one.as_object_mut().unwrap().remove("before_you_publish");

    // The file is written as a stream, since a child's peak memory starts from its parent's.
    let row = one["problems"][0]["submissions"][0].to_string();
    let key = regex::Regex::new(r#""([0-9a-f]{24})[0-9a-f]{8}""#).unwrap();
    let mut parts = vec![("@row", row), ("@student", one["students"][0].to_string())];
    (one["problems"][0]["submissions"], one["students"]) = (json!(["@row"]), json!(["@student"]));
    for (name, slot) in [("texts", "@texts"), ("diffs", "@diffs")] {
        let entries = one[name].as_object_mut().unwrap();
        let own = entries.iter().filter(|(_, value)| value.to_string().contains("WHO"));
        parts.push((
            slot,
            Vec::from_iter(own.map(|(key, value)| format!("\"{key}\":{value}"))).join(","),
        ));
        entries.insert(slot.into(), Value::Null);
    }
    let frame = one
        .to_string()
        .replace(r#"@texts":null"#, "@texts\"")
        .replace(r#"@diffs":null"#, "@diffs\"");
    parts.sort_by_key(|(slot, _)| frame.find(slot));
    let mut out = BufWriter::new(File::create(work.path("stored/results.json")).unwrap());
    let mut rest = frame.as_str();
    for (slot, part) in parts {
        let (before, after) = rest.split_once(&format!("\"{slot}\"")).unwrap();
        write!(out, "{before}").unwrap();
        for n in 0..students {
            let own = key
                .replace_all(&part, format!("\"${{1}}{n:08x}\""))
                .replace("WHO", &format!("s{n}"));
            write!(out, "{}{own}", if n == 0 { "" } else { "," }).unwrap();
        }
        rest = after;
    }
    write!(out, "{rest}").and_then(|()| out.flush()).unwrap();
    work
}
