use kinelet_model::{Error, Scene};

const PENDULUM: &str = r#"format = 1
duration = 2

[[body]]
name = "rod"
shape = { kind = "box", size = [0.4, 0.02, 0.02] }
density = 2700
position = [0.2, 0, 1]

[[joint]]
name = "pivot"
kind = "hinge"
b = "rod"
anchor = [0, 0, 1]
axis = [0, 1, 0]
"#;

fn mistake(right: &str, wrong: &str) -> Error {
    assert!(PENDULUM.contains(right));
    Scene::parse(&PENDULUM.replacen(right, wrong, 1), "pendulum.toml").unwrap_err()
}

#[test]
fn a_mistake_gets_its_file_line_key_and_fix() {
    let expected = "pendulum.toml:7: body \"rod\": densty: unknown key\n     7 | densty = 2700\n  \
                    help: did you mean `density`?";
    assert_eq!(mistake("density", "densty").to_string(), expected);
}

#[test]
fn each_kind_of_mistake_is_placed_and_explained() {
    let axis = "axis = [0, 1, 0]";
    let after_axis = |line: &str| format!("{axis}\n{line}");
    for (right, wrong, line, key, says) in [
        ("format = 1", "format = 2", 1, "format", "only format"),
        ("duration = 2", "", 1, "", "`duration = 2.0`"),
        ("duration = 2", "duration = 1e8", 2, "duration", "the limit is"),
        ("duration = 2", "duration = 2,5", 2, "duration", "with a point"),
        ("duration = 2", "duration = 1e-5", 2, "duration", "at least one step"),
        ("[[body]]", "[body]", 4, "body", "double brackets"),
        ("[[joint]]", "[[joints]]", 10, "joints", "`joint`"),
        ("\"rod\"", "“rod”", 5, "name", "straight quotes"),
        ("\"rod\"", "\"world\"", 5, "name", "fixed ground"),
        ("size", "sise", 6, "shape.sise", "`size`"),
        ("0.4, 0.02, 0.02", "0.4, -0.02, 0.02", 6, "shape.size", "is -0.02; it must be positive"),
        ("density = 2700", "", 4, "rod", "`mass` or `density`"),
        ("2700", "2700\nmass = 1", 7, "density", "remove one"),
        ("2700", "\"2700\"", 7, "density", "no quotes"),
        ("2700", "1e-60", 7, "density", "at least"),
        ("format = 1", "```toml", 1, "", "Markdown"),
        ("2700", "nan", 7, "density", "a number"),
        ("2700", "1e39", 7, "density", "finite"),
        ("2700", "2700\nrestitution = 1.5", 8, "restitution", "from 0 to 1"),
        ("2700", "2700\nfriction = { static = 0.2, dynamic = 0.3 }", 8, "dynamic", "`static`"),
        ("[0.2, 0, 1]", "[0,2, 0, 1]", 8, "position", "3 numbers"),
        ("\"hinge\"", "\"revolute\"", 12, "kind", "`hinge`"),
        ("\"hinge\"", "\"ball\"", 15, "axis", "a ball joint has no"),
        ("b = \"rod\"", "b = \"Rod\"", 13, "b", "`rod`"),
        ("[0, 1, 0]", "[0, 0, 0]", 15, "axis", "a direction"),
        (axis, &after_axis("limits = [1, -1]"), 16, "limits", "lower first"),
        (axis, &after_axis("motor = { max_force = 1 }"), 16, "motor", "no target"),
        (axis, &after_axis("gravity = [0, 0, 0]"), 16, "gravity", "top of the file"),
        (axis, &after_axis("[[joint]]\nname = \"pivot\""), 17, "name", "line 10"),
    ] {
        let error = mistake(right, wrong);
        assert_eq!(error.line(), Some(line), "{error}");
        assert!(error.key().unwrap_or("").contains(key), "{error}");
        assert!(error.to_string().contains(says), "{error}");
    }
}

#[test]
fn deep_nesting_and_huge_files_are_refused() {
    let lists = format!("gravity = {}{}", "[".repeat(100_000), "]".repeat(100_000));
    let keys = format!("{}a = 1", "a.".repeat(100_000));
    let bodies = format!("duration = 1\n{}", "[[body]]\n".repeat(30_001));
    for text in [lists, keys, bodies, " ".repeat(33 << 20)] {
        assert!(Scene::parse(&text, "big.toml").unwrap_err().to_string().len() < 1000);
    }
}

#[test]
fn a_message_passes_no_control_character_to_the_terminal() {
    let error = mistake("density", "\"\\u001b[2J\"");
    assert!(!error.to_string().contains('\u{1b}'), "{error}");
}
