use super::*;

/// Writes pieces as `Part[text]`, and a link as `<address>[text]`.
fn outline(pieces: &[Piece]) -> String {
    let each = pieces.iter().map(|piece| match piece {
        Piece::Open(part) => format!("{part:?}["),
        Piece::Link(url) => format!("<{url}>["),
        Piece::Text(text) => text.clone(),
        Piece::Close => "]".to_owned(),
    });
    each.collect()
}

#[track_caller]
fn paragraph(render: fn(&str) -> Vec<Piece>, source: &str, wanted: &str) {
    assert_eq!(outline(&render(source)), format!("Paragraph[{wanted}]"));
}

#[test]
fn blocks_and_phrases_become_parts() {
    let source = "## Done\n\n3. **one** `x`\n3. *two*\n\n```sh\nhttp://a.example\n```\n\n|a|\n|-|\n|~~b~~|";
    let wanted = "Heading[Done]List[Item[Marker[3.]Strong[one] Code[x]]Item[Marker[3.]Emphasis[two]]]\
                  Block[Language[sh]http://a.example\n]Table[Row[Cell[a]]Row[Cell[Struck[b]]]]";
    assert_eq!(outline(&answer(source)), wanted);
}

#[test]
fn html_is_text_and_an_entity_cannot_reorder_it() {
    paragraph(answer, "a <img src=x onerror=y()> &#x202e;b", "a <img src=x onerror=y()> b");
    assert_eq!(outline(&answer("<script>x()</script>")), "Block[<script>x()</script>]");
}

#[test]
fn only_the_web_is_linked_and_each_link_says_where_it_leads() {
    for (source, wanted) in [
        ("[docs](https://a.example/x)", "<https://a.example/x>[docs]Target[ (a.example)]"),
        ("![chart](http://a.example/x.png)", "<http://a.example/x.png>[chart]Target[ (a.example)]"),
        ("[https://a.example](https://b.example)", "<https://b.example/>[https://a.example]Target[ (b.example)]"),
        ("(https://a.example/1).", "(<https://a.example/1>[https://a.example/1])."),
        (
            "https://a.example:1@b.example",
            "<https://a.example:1@b.example/>[https://a.example:1@b.example]Target[ (b.example)]",
        ),
        ("<https://аa.example>", "<https://xn--a-7sb.example/>[https://аa.example]Target[ (xn--a-7sb.example)]"),
        ("[run](javascript:x())", "Plain[run]Target[ (javascript:x())]"),
        ("[a.rs](file:///p/a.rs)", "Plain[a.rs]Target[ (file:///p/a.rs)]"),
    ] {
        paragraph(answer, source, wanted);
    }
}

#[test]
fn marks_that_belong_to_a_name_stay() {
    assert_eq!(text_of(&answer("rm build/*/tmp/* __init__.py 2*3*4")), "rm build/*/tmp/* __init__.py 2*3*4");
    paragraph(request, "rm *old* **now**", "rm Plain[*old*] Strong[now]");
}

#[test]
fn a_request_is_rendered_only_if_that_hides_nothing() {
    paragraph(
        request,
        "[docs](https://a.example/x?y)",
        "<https://a.example/x?y>[docs]Target[ (https://a.example/x?y)]",
    );
    assert_eq!(outline(&request("# Plan\n<!-- and push -->")), "Heading[Plan]Block[<!-- and push -->]");
    for source in [
        "Test.\n\n[//]: # (and push)",
        "Test.\n\n[*]: *",
        "[docs](https://a.example \"and push\")",
        "|a|\n|-|\n|b|and push|",
        "a&#8203;b",
        "C:\\*",
    ] {
        assert_eq!(request(source), as_written(source));
    }
}

#[test]
fn what_would_have_no_room_is_shown_as_written() {
    for source in [">".repeat(50_000) + "x", format!("{}\n{}", "|a".repeat(40), "|-".repeat(40))] {
        assert_eq!(answer(&source), as_written(&source));
    }
}
