use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use threadkeep_markdown::parse;

/// The tree as the window gets it, written as `tag:attribute(children)`.
fn outline(markdown: &str) -> String {
    fn write(node: &Value) -> String {
        match node {
            Value::Array(nodes) => nodes.iter().map(write).collect(),
            Value::Object(element) => {
                let names = element.iter().filter(|(key, value)| *key != "children" && !value.is_null());
                let names: Vec<_> = names.map(|(_, value)| write(value)).collect();
                format!("{}({})", names.join(":"), write(&element["children"]))
            }
            Value::String(text) => text.clone(),
            other => other.to_string(),
        }
    }
    write(&serde_json::to_value(parse(markdown)).unwrap())
}

fn check(cases: &[(&str, &str)]) {
    for (markdown, expected) in cases {
        assert_eq!(outline(markdown), *expected, "{markdown}");
    }
}

#[test]
fn the_dialect_is_githubs() {
    check(&[
        ("## A *b* **c** ~~d~~ `e`", "heading:2(A em(b) strong(c) del(d) code(e))"),
        ("a\r\nb  \r\nc\r\n\r\n---", "p(a\nbbr()c)hr()"),
        ("3. a\n   - [x] b\n   - [ ] c", "ol:3(li(aul(li(task:true()b)li(task:false()c))))"),
        ("|a|b|\n|-|-:|\n|c|d|", "table(tr(th(a)th:right(b))tr(td(c)td:right(d)))"),
        ("```rust,ignore\r\na\r\n\r\nb\r\n```\n\n    c", "pre:rust(a\n\nb)pre(c)"),
        ("> a[^n]\n\n[^n]: b", "blockquote(p(asup(n)))footnote:n(p(b))"),
        ("[a](/b) ![c](/d)", "p(a:/b(a) img:/d(c))"),
    ]);
}

#[test]
fn html_stays_text() {
    check(&[
        ("<script>\nalert(1)\n</script>\n", "p(<script>\nalert(1)\n</script>)"),
        ("a <img src=x onerror=alert(1)> &lt;b&gt;", "p(a <img src=x onerror=alert(1)> <b>)"),
    ]);
}

#[test]
fn maths_is_found_between_each_kind_of_delimiter() {
    check(&[
        ("$a_1 * b_2 * c$, \\(d\\) and $$e$$", "p(formula:false(a_1 * b_2 * c), formula:false(d) and formula:true(e))"),
        ("$$\na\n=\n\n- b\n$$\n\nc", "p(formula:true(a\n=\n\n- b))p(c)"),
        ("> \\[\n> f\n> g\n> \\]", "blockquote(p(formula:true(f\ng)))"),
        ("- **$面$**：\\[x^2\\]", "ul(li(strong(formula:false(面))：formula:true(x^2)))"),
        ("```math\na\n```", "formula:true(a\n)"),
    ]);
}

#[test]
fn prices_variables_escapes_and_code_are_no_maths() {
    for text in ["$5 and $6", "$5-$6", "US$ 5 or 6 $", "$HOME/$USER", "$(a)$(b)", "$a\nb$"] {
        check(&[(text, &format!("p({text})"))]);
    }
    check(&[
        ("costs $5, see `$x$`", "p(costs $5, see code($x$))"),
        ("$5 **and** $6", "p($5 strong(and) $6)"),
        ("\\[1\\] \\$a$ \\\\(b\\\\)", "p([1] $a$ \\(b\\))"),
        ("[a]($b c$)", "p([a]($b c$))"),
        ("\\(a\n\nb\\)", "p((a)p(b))"),
        ("|5$|6$|\n|-|-|", "table(tr(th(5$)th(6$)))"),
        ("```\n$a$\n```\n[b](/$c$/)", "pre($a$)p(a:/$c$/(b))"),
    ]);
}

#[test]
fn a_bare_address_is_a_link_without_the_punctuation_around_it() {
    check(&[
        ("(see https://a.test/b_(c)).", "p((see a:https://a.test/b_(c)(https://a.test/b_(c))).)"),
        ("**https://a.test/__init__.py**", "p(strong(a:https://a.test/__init__.py(https://a.test/__init__.py)))"),
        ("见https://a.test/b。然后", "p(见a:https://a.test/b(https://a.test/b)。然后)"),
        ("www.a.test, not awww.b.test", "p(a:http://www.a.test(www.a.test), not awww.b.test)"),
        ("http://localhost:8/a", "p(a:http://localhost:8/a(http://localhost:8/a))"),
        ("[https://a.test](/b) `https://c.test`", "p(a:/b(https://a.test) code(https://c.test))"),
    ]);
}

#[test]
fn a_tree_that_is_too_deep_or_too_large_is_refused() {
    let table = format!("{}\n{}\n{}", "a|".repeat(300), "-|".repeat(300), "a\n".repeat(1000));
    for text in [format!("{} a", ">".repeat(50_000)), format!("{}a", "- ".repeat(5000)), "*a* ".repeat(30_000), table] {
        assert_eq!(parse(&text), None);
    }
    assert!(parse(&format!("{} {}", ">".repeat(40), "*a* ".repeat(10_000))).is_some());
}

#[test]
fn no_mixture_of_syntax_shows_a_mask_or_loses_a_letter() {
    let pieces = [
        "$",
        "$$",
        "\\(",
        "\\)",
        "\\[",
        "\\]",
        "\\",
        "`",
        "*",
        "_",
        "[",
        "]",
        "(",
        ")",
        "<",
        ">",
        "|",
        "-",
        "=",
        "# ",
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "    ",
        "\t",
        "&",
        ";",
        "!",
        "^",
        ":",
        "https://a.b/",
        "www.a.b",
        "面",
        "a",
        "\"",
    ];
    let mut random = StdRng::seed_from_u64(1);
    for _ in 0..50_000 {
        let length = random.random_range(1..16);
        let markdown: String = (0..length).map(|_| *pieces.choose(&mut random).unwrap()).collect();
        let shown = outline(&markdown);
        assert!(!shown.contains('x'), "{markdown:?} gave {shown:?}");
        // A link's title, a definition and a cell past the last column are not shown.
        if !markdown.contains([']', '|']) {
            assert!(
                shown.matches('面').count() >= markdown.matches('面').count() || markdown.contains("```"),
                "{markdown:?}"
            );
        }
    }
}
