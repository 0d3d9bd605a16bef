use crate::{FOUR_BAR, Folder};

#[test]
fn the_command_writes_what_the_library_generates() {
    let folder = Folder::with_scene(FOUR_BAR);
    assert_eq!(folder.kinelet("generate scene.toml --out scene.rs").status, 0);
    let generated = kinelet_model::generate(folder.path().join("scene.toml")).unwrap();
    assert_eq!(folder.read("scene.rs"), generated.code());
    assert_eq!(folder.kinelet("generate scene.toml --out -").stdout, generated.code());
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::with_scene(FOUR_BAR);
    assert_eq!(folder.kinelet("generate scene.toml --out ./scene.toml").status, 1);
    assert_eq!(folder.kinelet("run scene.toml --csv scene.toml").status, 1);
    assert_eq!(folder.read("scene.toml"), FOUR_BAR);
}
