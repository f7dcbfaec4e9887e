//! Class downloads: each platform's layout, and students' own archives.

use std::io::{Cursor, Write};
use std::process::Command;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;

use crate::support::{ADD, Project, Run, SUBTRACT};

pub const PDF: &str = "%PDF-1.4\n";
pub const POLICY: &str = "[policy]\ntimezone = 'America/New_York'\ndue = '2024-09-24 23:59'\n\
                      penalty = '25% per day'\n";

pub fn zipped<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        match content.as_ref().strip_prefix(b"-> ") {
            Some(target) => {
                let target = str::from_utf8(target).unwrap();
                zip.add_symlink(*name, target, SimpleFileOptions::default()).unwrap();
            }
            None => {
                zip.start_file(*name, SimpleFileOptions::default()).unwrap();
                zip.write_all(content.as_ref()).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

/// The names go in unchecked. As for [`zipped`], a content of `-> TARGET` makes a link.
fn tarred(files: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, content) in files {
        let (mut header, mut content) = (tar::Header::new_gnu(), *content);
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        if let Some(target) = content.strip_prefix("-> ") {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_link_name(target).unwrap();
            content = "";
        }
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        header.set_cksum();
        tar.append(&header, content.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

/// Grades a download both zipped and unpacked, which must come to the same.
pub fn download<T: AsRef<[u8]>>(project: &Project, files: &[(&str, T)]) -> Run {
    files.iter().for_each(|(name, content)| _ = project.student(name, content));
    let unpacked = project.grade();
    project.file("class.zip", zipped(files));
    let packed = project.judge("run p --submissions class.zip --out out");
    assert_eq!(packed.steady()["problems"], unpacked.steady()["problems"], "{}", packed.stdout);
    assert!(!packed.results.to_string().contains("judge-run-"), "{}", packed.stdout);
    packed
}

/// Each student's total, by id.
pub fn totals(run: &Run) -> Value {
    let students = run.results["students"].as_array().unwrap_or_else(|| panic!("{}", run.stderr));
    students.iter().map(|own| (own["id"].as_str().unwrap(), own["total"].clone())).collect()
}

fn sources(run: &Run, name: &str) -> Value {
    run.row(name)["sources"].as_array().unwrap().iter().map(|file| file["path"].clone()).collect()
}

/// Two problems, `a` and `b`, that [`ADD`] solves, for a point each.
pub fn assignment(settings: &str) -> Project {
    let project = Project::new();
    project.file("p/assignment.toml", settings);
    for name in ["a", "b"] {
        project.file(&format!("p/{name}/1.in"), "1 2\n").file(&format!("p/{name}/1.out"), "3\n");
    }
    project
}

#[test]
fn canvas_files_are_gathered_by_id_under_their_own_names() {
    let main = "#include <stdio.h>\n#include \"sum.h\"\n#include \"part-1.h\"\n\
                int main(void) { int a, b; scanf(\"%d %d\", &a, &b); printf(\"%d\", SUM); }";
    let run = download(
        &Project::adder(POLICY),
        &[
            ("liwei_11_901_main-1.c", main.as_bytes()),
            ("liwei_11_902_sum-2.h", b"#define SUM PART\n"),
            ("liwei_11_903_part-1.h", b"#define PART (a + b)\n"),
            ("liwei_12_904_lab_1_2_x.sh", SUBTRACT.as_bytes()),
            ("müllerzoë_LATE_13_905_lab.tar-1.gz", &tarred(&[("./lab/add.sh", ADD)])),
            ("王芳_14_906_report.pdf", PDF.as_bytes()),
            ("roe_15_text.html", b"<p>sorry"),
            ("by-email.sh", ADD.as_bytes()),
        ],
    )
    .exits(1)
    .says(&["class.zip is a Canvas download: 5 students", "nothing runnable in report.pdf"])
    .says(&["text, links or nothing): roe_15_text.html", "own names, unlike the rest"])
    .says(&["marked LATE with no time, so charged once"])
    .verdicts(&[("王芳_14_906_report.pdf", "missing"), ("roe_15", "missing")]);
    assert_eq!(totals(&run), json!({"11": 2, "12": 1, "13": 1.5, "14": 0, "15": 0, "by-email": 2}));
    assert_eq!(sources(&run, "liwei_11"), json!(["main.c", "part-1.h", "sum.h"]));
}

#[test]
fn anonymous_canvas_names_and_chance_resemblances() {
    let files = [("anon_aB3dE_7_a.sh", ADD), ("LATE_anon_12345_8_a.sh", ADD)];
    let run = download(&Project::adder(POLICY), &files);
    assert_eq!(totals(&run), json!({"aB3dE": 2, "12345": 1.5}));
    let files = [("ann_2024_09_lab.sh", ADD), ("bo_2024_09_lab.sh", SUBTRACT)];
    let run = download(&Project::adder(""), &files);
    assert_eq!(totals(&run), json!({"ann_2024_09_lab": 2, "bo_2024_09_lab": 1}));
    let files = [("lab_3_1001_sum.sh", ADD), ("lab_3_1002_sum.sh", SUBTRACT)];
    let run = download(&Project::adder(""), &files);
    assert_eq!(totals(&run), json!({"lab_3_1001_sum": 2, "lab_3_1002_sum": 1}));
}

#[test]
fn moodle_folders_and_flat_files_in_any_encoding() {
    let utf16: Vec<_> =
        format!("\u{feff}{ADD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let own = zipped(&[("lab/add.sh", ADD), ("__MACOSX/lab/._add.sh", "junk")]);
    let run = download(
        &Project::adder(POLICY),
        &[
            ("José Núñez_21_assignsubmission_file/add.sh", utf16.as_slice()),
            ("José Núñez_22_assignsubmission_file_/lab.zip", &own),
            ("José Núñez_22_assignsubmission_file_/report.pdf", PDF.as_bytes()),
            ("José Núñez_22_assignsubmission_onlinetext_/onlinetext.html", b"hello"),
            ("Ida Lo_23_assignsubmission_file_add.sh", b"#!/bin/sh\r\n# \xe9\r\necho 5\r\n"),
        ],
    )
    .says(&["is a Moodle download: 3 students", "not known to be late or on time, so not charged"]);
    assert_eq!(totals(&run), json!({"21": 2, "22": 2, "23": 1}));
    assert_eq!(run.student("22")["name"], "José Núñez");
}

#[test]
fn blackboard_takes_the_latest_attempt_and_reads_receipts() {
    let receipt = "Name: Jo Doe (j_doe)\nAssignment: Lab_3\n\nFiles:\n\tOriginal filename: a#1.sh\n\
                   \tFilename: Lab_3_j_doe_attempt_2024-09-25-00-00-01_a1.sh\n";
    let run = download(
        &Project::adder(POLICY),
        &[
            ("Lab_3_j_doe_attempt_2024-09-20-10-00-00_a.sh", ADD),
            ("Lab_3_j_doe_attempt_2024-09-25-00-00-01_a1.sh", SUBTRACT),
            ("Lab_3_j_doe_attempt_2024-09-25-00-00-01.txt", receipt),
            ("Lab_3_j_roe_attempt_2024-09-24-23-59-59_a.sh", ADD),
        ],
    )
    .says(&["Blackboard download: 2 students, 3 attempts", "are read as America/New_York"])
    .says(&["(a later attempt counts): Lab_3_j_doe_attempt_2024-09-20-10-00-00_a.sh"]);
    assert_eq!(totals(&run), json!({"j_doe": 0.5, "j_roe": 2}));
    assert_eq!(run.student("j_doe")["name"], "Jo Doe");
    assert_eq!(sources(&run, "Lab_3_j_doe_attempt_2024-09-25-00-00-01_a1.sh"), json!(["a#1.sh"]));
}

#[test]
fn brightspace_orders_attempts_by_time_and_never_guesses() {
    let run = download(
        &Project::adder(POLICY),
        &[
            ("31-9 - Ann Lee-Ray - Sep 24, 2024 926 PM/a.sh", SUBTRACT),
            ("31-9 - Ann Lee-Ray - Sep 24, 2024 1105 PM/a.sh", ADD),
            ("32-9 - Bo Li - Sep 25, 2024 1201 AM - a.sh", ADD),
            ("33-9 - Cy Roy - 23 août 2024 0926/a.sh", ADD),
            ("33-9 - Cy Roy - 24 août 2024 0926/a.sh", ADD),
            ("index.html", "<html>"),
        ],
    )
    .exits(3)
    .says(&["Brightspace download", "(not programs): index.html", "cannot read the dates"]);
    assert_eq!(totals(&run), json!({"31": 2, "32": 1.5, "33": null}));
}

#[test]
fn gradescope_groups_share_a_submission() {
    let metadata = "---
submission_1:
  :submitters:
  - :name: Ann Lee
    :sid: '007'
  - :name: Bo Li
    :sid:
    :email: bo@example.edu
  :created_at: &1 2024-09-25 03:59:30.123456000 Z
  :results:
    output: !binary |-
      /w==
  :history:
  - :created_at: *1
submission_2:
  :submitters:
  - :name: Cy Roy
    :sid: 12345
  :created_at: 2024-09-24 21:00:00.000000000 -07:00
submission_3:
  :submitters:
  - :name: Di Fox
    :sid: x9
";
    let project = Project::adder(POLICY);
    let run = download(
        &project,
        &[
            ("assignment_5_export/submission_metadata.yml", metadata),
            ("assignment_5_export/submission_1/a.sh", ADD),
            ("assignment_5_export/submission_2/a.sh", ADD),
        ],
    )
    .says(&["Gradescope download: 4 students"])
    .verdicts(&[("submission_1 (007)", "accepted"), ("submission_3", "missing")]);
    assert_eq!(totals(&run), json!({"007": 2, "bo@example.edu": 2, "12345": 1.5, "x9": 0}));
    project.student("assignment_5_export/submission_metadata.yml", "- [");
    project.grade().exits(2).says(&["submission_metadata.yml", "from Gradescope again"]);
}

#[test]
fn clones_go_by_login_and_by_the_time_of_their_commit() {
    let mut commit = ZlibEncoder::new(Vec::new(), Compression::fast());
    commit.write_all(b"commit 9\0tree 0\ncommitter A <a> 1727240400 +0200\n\nwork\n").unwrap();
    let (id, commit) = ("ab".repeat(20), commit.finish().unwrap());
    let run = download(
        &Project::adder(POLICY),
        &[
            ("lab-3-ann-lee/a.sh", ADD.as_bytes()),
            ("lab-3-ann-lee/.git/HEAD", b"ref: refs/heads/main\n"),
            ("lab-3-ann-lee/.git/packed-refs", format!("{id} refs/heads/main\n").as_bytes()),
            (&format!("lab-3-ann-lee/.git/objects/ab/{}", &id[2..]), &commit),
            ("lab-3-bo/a.sh", ADD.as_bytes()),
            ("lab-3-bo/.git/HEAD", b"ref: ../../lab-3-ann-lee/.git/HEAD\n"),
        ],
    )
    .says(&["holds git clones: 2 students", "not known to be late or on time"]);
    assert_eq!(totals(&run), json!({"ann-lee": 1.5, "bo": 2}));
    assert_eq!(run.row("lab-3-ann-lee")["arrival"]["time"], "2024-09-25T01:00:00");
}

#[test]
#[ignore = "needs git"]
fn packed_commits_are_read_without_running_the_clones_programs() {
    let project = Project::adder(POLICY);
    let script = r#"set -e
        export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
        git init -q --object-format=$1 . && git config user.name A && git config user.email a@b
        for day in 1 2 3 4 5 6; do
            GIT_COMMITTER_DATE="2024-09-2$day 12:00 -0400" git commit -q --allow-empty -m "$(seq 999)"
        done
        git -c repack.useDeltaBaseOffset=$2 repack -adfq && git pack-refs --all
        git checkout -q $(git verify-pack -v .git/objects/pack/*.idx | awk '$2 == "commit" && NF == 7 { print $1; exit }')
        TZ=America/New_York git log -1 --format=%cd --date=format-local:%FT%T
        for key in core.fsmonitor core.pager gpg.program; do git config $key "touch $PWD/ran"; done"#;
    for (name, hash, offsets) in [("ann", "sha1", "true"), ("bo", "sha256", "false")] {
        project.student(&format!("{name}/a.sh"), ADD);
        let dir = project.path(&format!("class/{name}"));
        let mut shell = Command::new("sh");
        let made = project.run(shell.args(["-c", script, "sh", hash, offsets]).current_dir(&dir));
        let time = made.exits(0).stdout;
        assert_ne!(time.trim(), "2024-09-26T12:00:00", "the commit is not a delta");
        assert_eq!(project.grade().row(name)["arrival"]["time"], time.trim());
        assert!(!dir.join("ran").exists());
    }
}

#[test]
fn a_bad_archive_costs_only_its_own_student() {
    let (whole, tar) = (zipped(&[("a.sh", ADD)]), tarred(&[("a.sh", ADD)]));
    let mut locked = whole.clone();
    let directory = locked.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    locked[directory + 8] |= 1;
    let project = Project::adder("");
    project
        .student("cut.zip", &whole[..whole.len() / 2])
        .student("short.tgz", &tar[..tar.len() - 6])
        .student("empty.zip", "")
        .student("locked.zip", locked)
        .student("nested.ZIP", zipped(&[("outer/inner.tar.gz", &tar)]))
        .student("renamed.tar.gz", &whole)
        .student("windows.zip", zipped(&[("lab\\a.sh", ADD)]))
        .student("data/a.sh", ADD)
        .student("data/old.zip", zipped(&[("b.sh", SUBTRACT)]))
        .student("rar.rar", "Rar!\x1a\x07\0");
    let run = project
        .grade()
        .exits(3)
        .says(&["cut.zip is damaged", "short.tgz is damaged", "locked.zip is locked"])
        .says(&["there is a program beside it): old.zip", "unpack it in its place"]);
    assert_eq!(
        totals(&run),
        json!({"cut": null, "short": null, "empty": null, "locked": 0, "nested": 2, "renamed": 2,
               "windows": 2, "data": 2, "rar": null})
    );
    project.judge("run p --solution class/windows.zip").exits(0);
    project.judge("run p --submissions class/cut.zip").exits(2).says(&["download it again"]);
}

#[test]
fn a_damaged_archive_does_not_spoil_a_program_in_another() {
    let (program, paper) = (zipped(&[("add.sh", ADD)]), zipped(&[("report.pdf", PDF)]));
    let run = download(
        &Project::adder(""),
        &[
            ("ann_1_11_work.zip", program.as_slice()),
            ("ann_1_12_pictures.zip", &paper[..40]),
            ("bo_2_13_work.zip", &program[..40]),
            ("bo_2_14_pictures.zip", &paper),
        ],
    )
    .says(&["left out of ann_1: pictures.zip"])
    .verdicts(&[("ann_1", "accepted"), ("bo_2", "judge_error")]);
    assert!(run.row("bo_2")["reason"].as_str().unwrap().starts_with("work.zip"));
}

#[test]
fn archives_neither_write_nor_read_outside_their_folder() {
    let project = Project::adder("");
    project.file("outside/secret.sh", ADD).file("tmp/.keep", "");
    let outside = project.path("outside").display().to_string();
    let (folder, file) = (format!("-> {outside}"), format!("-> {outside}/secret.sh"));
    let entries = [
        ("../../../../outside/up.txt", "x"),
        ("door", &folder),
        ("door/through.txt", "x"),
        ("secret.sh", &file),
        ("real.txt", SUBTRACT),
        ("main.sh", "-> real.txt"),
    ];
    let class = [
        ("zip.zip", zipped(&entries)),
        ("tar.tar.gz", tarred(&entries)),
        ("ann/a.sh", ADD.into()),
        ("copier/a.sh", "-> ../ann/a.sh".into()),
        ("copier/../ann/a.sh", SUBTRACT.into()),
    ];
    project.file("class.zip", zipped(&class));
    let mut command = project.command("run p --submissions class.zip --out out");
    let run = project.run(command.env("TMPDIR", project.path("tmp"))).says(&[
        "left out of class.zip/zip.zip",
        "up.txt, door, secret.sh",
        "copier/../ann/a.sh",
    ]);
    assert_eq!(totals(&run), json!({"zip": 1, "tar": 1, "ann": 2, "copier": 0}));
    for dir in ["outside", "tmp"] {
        assert_eq!(std::fs::read_dir(project.path(dir)).unwrap().count(), 1, "{dir}");
    }
}

#[test]
fn expansion_is_capped() {
    // Gzip members may follow each other, so one megabyte of zeros, packed once, makes many.
    let packed = |bytes: &[u8]| {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(bytes).unwrap();
        gzip.finish().unwrap()
    };
    let mut header = tar::Header::new_gnu();
    header.set_path("zeros").unwrap();
    header.set_size(300 << 20);
    header.set_cksum();
    let bomb = [packed(header.as_bytes()), packed(&vec![0; 1 << 20]).repeat(300)].concat();
    let project = Project::adder("");
    project.student("bomb.tgz", bomb).student("ann.sh", ADD);
    project
        .grade()
        .says(&["bomb.tgz unpacks to more than 256 MiB"])
        .verdicts(&[("bomb.tgz", "judge_error"), ("ann.sh", "accepted")]);
}

#[test]
fn a_zipped_plain_class_may_have_a_wrapper() {
    let project = Project::adder("");
    project.file("all.zip", zipped(&[("lab/ann.sh", ADD), ("lab/bo/a.sh", SUBTRACT)]));
    let run = project.judge("run p --submissions all.zip --out out");
    assert_eq!(totals(&run), json!({"ann": 2, "bo": 1}));
}

#[test]
fn one_download_holds_several_problems() {
    let run = download(
        &assignment("[problem.b]\nweight = 3"),
        &[
            ("ann_1_11_a-1.sh", ADD.as_bytes()),
            ("ann_1_12_b.zip", &zipped(&[("main.sh", ADD)])),
            ("bo_2_13_lab.zip", &zipped(&[("lab/a/x.sh", SUBTRACT), ("lab/b.sh", ADD)])),
            ("cy_3_14_a.sh", ADD.as_bytes()),
        ],
    );
    assert_eq!(totals(&run), json!({"1": 4, "2": 3, "3": 1}));
    let run = download(
        &assignment(""),
        &[
            ("1-9 - Ann - Sep 2, 2024 926 PM/a.sh", ADD),
            ("1-9 - Ann - Sep 3, 2024 926 PM/b.sh", ADD),
        ],
    );
    assert_eq!(totals(&run), json!({"1": 2}));
}

#[test]
fn each_problem_may_have_a_download_of_its_own() {
    let project = assignment("");
    project
        .student("a.zip", zipped(&[("ann_1_11_x.sh", ADD), ("bo_2_12_x.sh", ADD)]))
        .student("b/ann_1_13_y.sh", ADD);
    assert_eq!(totals(&project.grade()), json!({"1": 2, "2": 1}));
    let project = assignment("");
    project
        .student("a/Ann_1_assignsubmission_file/x.sh", ADD)
        .student("b/Ann_7_assignsubmission_file/x.sh", ADD);
    project.grade().exits(2).says(&["share no participant number"]);
}
