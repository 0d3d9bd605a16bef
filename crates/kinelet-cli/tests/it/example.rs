use crate::Folder;

#[test]
fn every_starter_runs_with_no_warning_by_the_command_that_is_suggested() {
    let folder = Folder::with_scene("");
    let list = folder.kinelet("example").stdout;
    let names = Vec::from_iter(list.lines().map(|line| line.split(' ').next().unwrap()));
    assert!(names.contains(&"four-bar") && names.contains(&"pendulum"), "{list}");
    for name in names {
        let wrote = folder.kinelet(&format!("example {name} --out new/{name}")).stdout;
        let outcome = folder.kinelet(wrote.split_once("next: kinelet").unwrap().1);
        assert!(outcome.status == 0 && outcome.stderr.is_empty(), "{name}: {outcome:?}");
        assert!(folder.read(&format!("{name}.html")).starts_with("<!doctype html>"));
    }
}

#[test]
fn a_file_that_is_there_is_left_alone() {
    let folder = Folder::with_scene("");
    std::fs::write(folder.path().join("pendulum.toml"), "mine").unwrap();
    let outcome = folder.kinelet("example pendulum");
    assert!(outcome.status == 1 && outcome.stderr.contains("pendulum.toml is already there"));
    assert_eq!((folder.read("pendulum.toml").as_str(), folder.file_count()), ("mine", 2));
}

#[test]
fn a_misspelt_name_gets_the_right_one() {
    let outcome = Folder::with_scene("").kinelet("example fourbar");
    assert!(outcome.status == 2 && outcome.stderr.contains("'four-bar'"), "{outcome:?}");
}
