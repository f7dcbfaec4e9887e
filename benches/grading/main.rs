//! The whole `judge run` against its baselines, as ratios within one run of this benchmark.
//!
//! `cargo bench` runs every workload; `cargo bench -- tiny output` only those named.

mod made_up;
mod measure;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use measure::{Contender, JOBS, Workload, ask, memory_row, race, row};

const ADD: &str = "#include <stdio.h>\nint main(void) { int a, b; if (scanf(\"%d %d\", &a, &b) == 2) printf(\"%d\\n\", a + b); }\n";

fn main() {
    let workloads: [(&str, fn()); 6] = [
        ("tiny", tiny),
        ("python", python),
        ("output", output),
        ("cpp", cpp),
        ("class", class),
        ("report", report),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (_, run) in workloads
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        run();
    }
}

/// Races the judge on `solution` against three other ways to run `argv` on each case.
fn many_cases(
    work: &Workload,
    title: &str,
    (cases, target): (usize, f64),
    solution: &str,
    argv: &[&Path],
) {
    work.sums(cases);
    let program = argv.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let [judge, bare] = race(
        15,
        [&|| work.judge(&format!("--solution {solution}"), 0), &|| work.bare_loop(argv, cases)],
    );
    row(title, &judge, ("bare loop", &bare), Some(target));
    let others: [(&str, Contender); 2] = [
        ("  shell loop of timeout and diff", &|| work.shell_loop(&program)),
        ("  oj test", &|| work.oj(&program)),
    ];
    for (name, other) in others {
        if name.contains("oj") && ask("command -v oj").is_none() {
            println!("{name}: not installed (pip install online-judge-tools)");
        } else {
            let [other, bare] = race(3, [other, &|| work.bare_loop(argv, cases)]);
            row(name, &other, ("bare loop", &bare), None);
        }
    }
}

fn tiny() {
    let work = Workload::new();
    work.write("add.c", ADD);
    work.shell("cc -O2 add.c -o add", 0);
    many_cases(&work, "2,000 tiny cases, a C executable", (2000, 1.5), "add", &[&work.path("add")]);
}

fn python() {
    let Some(python) = ask("python3 -c 'import sys; print(sys.executable)'") else {
        return println!("python3 is not installed");
    };
    let work = Workload::new();
    work.write("add.py", "print(sum(map(int, input().split())))\n");
    many_cases(
        &work,
        "200 cases, Python",
        (200, 1.1),
        "add.py",
        &[Path::new(&python), &work.path("add.py")],
    );
}

fn output() {
    const LINES: u64 = 5_000_000;
    type Line<'a> = &'a dyn Fn(u64) -> String;
    let scatter = |n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20;
    let words = |n: u64, gap: &str| {
        format!(
            "{:06}{gap}{:06} {:05}\n",
            scatter(n) % 1_000_000,
            n % 1_000_000,
            scatter(n + 1) % 100_000
        )
    };
    let float = |n: u64, error: f64| {
        format!("{:.12}\n", 100_000.0 + (scatter(n) % 800_000_000) as f64 / 1000.0 + error)
    };
    let plain: Line = &|n| words(n, " ");
    let table: [(&str, &str, Line, Line, i32, f64); 4] = [
        ("100 MB of output, equal", "", plain, plain, 0, 2.5),
        (
            "  different only at the end",
            "",
            plain,
            &|n| words(n, if n == LINES - 1 { "," } else { " " }),
            1,
            2.5,
        ),
        (
            "  other spacing, as tokens",
            "mode = 'tokens'",
            plain,
            &|n| words(n, if n % 2 == 0 { "\t" } else { "  " }),
            0,
            4.0,
        ),
        (
            "  5 million floats in tolerance",
            "tolerance = 1e-6",
            &|n| float(n, 0.0),
            &|n| float(n, 1e-7),
            0,
            7.0,
        ),
    ];
    for (title, compare, expected, actual, code, target) in table {
        let work = Workload::new();
        for (path, line) in [("p/big.out", expected), ("data/actual", actual)] {
            let mut file = BufWriter::new(File::create(work.path(path)).unwrap());
            (0..LINES).for_each(|n| file.write_all(line(n).as_bytes()).unwrap());
            file.into_inner().unwrap().sync_all().unwrap();
        }
        work.write("p/big.in", "");
        work.write(
            "p/problem.toml",
            format!("expose = ['../data']\nlimits.output = '200MiB'\n[compare]\n{compare}"),
        );
        work.write(
            "cat.sh",
            format!("#!/bin/sh\nexec cat {}\n", work.path("data/actual").display()),
        );
        let baseline = || Some(work.shell("cat p/big.out | cmp - p/big.out", 0));
        let [judge, cmp] = race(15, [&|| work.judge("--solution cat.sh", code), &baseline]);
        row(title, &judge, ("cat | cmp", &cmp), Some(target));
    }
}

fn cpp() {
    if ask("command -v c++ && command -v make").is_none() {
        return println!("c++ or make is not installed");
    }
    let work = Workload::new();
    work.sums(1);
    for n in 0..30 {
        let body = format!(
            "std::vector<long> v{n}(2); std::cin >> v{n}[0] >> v{n}[1]; std::sort(v{n}.begin(), v{n}.end()); std::cout << v{n}[0] + v{n}[1] << '\\n';"
        );
        work.write(
            &format!("class/s{n}.cpp"),
            format!("#include <bits/stdc++.h>\nint main() {{ {body} }}\n"),
        );
    }
    work.write("Makefile", "all: $(patsubst class/%.cpp,%.bin,$(wildcard class/*.cpp))\n%.bin: class/%.cpp\n\tc++ -O2 -std=gnu++20 $< -o $@ -pthread\n");
    let make = || Some(work.shell(&format!("make -B -j{JOBS}"), 0));
    let [judge, make] = race(3, [&|| work.judge("--submissions class", 0), &make]);
    row("30 C++ submissions with <bits/stdc++.h>", &judge, ("make -j2", &make), Some(1.0 / 1.7));
}

/// Every fifth student gets every tenth case wrong, in a way of their own.
fn class() {
    let [small, large] = [300, 3000].map(|students| {
        let work = Workload::new();
        work.sums(50);
        for n in 0..students {
            let answer = if n % 5 == 0 {
                format!("a + b + (a % 10 ? 0 : {n} + 1)")
            } else {
                format!("a + {n} + b - {n}")
            };
            work.write(&format!("class/s{n}.c"), ADD.replace("a + b", &answer));
        }
        work
    });
    let args = "--submissions class";
    let [first, again, tenfold] = race(
        3,
        [&|| small.judge(args, 1), &|| small.judge_again(args, 1), &|| large.judge(args, 1)],
    );
    row("300 students × 50 cases, again", &again, ("first run", &first), Some(0.05));
    row("3,000 students × 50 cases", &tenfold, ("300 students", &first), Some(11.0));
}

/// `judge report` on made-up results, in which every student fails in ways of their own.
fn report() {
    for (what, failures) in [("5 failures each", 5), ("all failing", 50)] {
        let [small, large] = [300, 3000].map(|students| made_up::class(students, failures));
        let [tenth, whole] = race(3, [&|| small.report(), &|| large.report()]);
        row(&format!("report, 3,000 × 50, {what}"), &whole, ("300 students", &tenth), Some(11.0));
        memory_row(&whole, 200.0);
    }
}
