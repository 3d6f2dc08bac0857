use tenon_avro_schema::json::{Json, Lexer, Style};

fn error(text: &str) -> String {
    Json::parse(text).unwrap_err().to_string()
}

#[test]
fn errors_give_line_column_and_cause() {
    assert_eq!(error("[1,\r\n 2,\r\n]"), "line 2, column 3: trailing comma: JSON allows none here, so remove it");
    assert_eq!(error("\u{feff}{\"é\" 1}"), "line 1, column 6: expected `:` after the key, found `1`");
    assert_eq!(error("{\"a\": None}"), "line 1, column 7: expected a value, found `None`");
    assert_eq!(error(""), "line 1, column 1: expected a value, found the end of the text");
    assert!(error("{'a': 1}").contains("another kind of quote"));
    assert!(error("\"a\nb\"").contains("not closed"));
    assert!(error(r#""\ud800""#).contains("surrogate"));
    assert!(error(&"[".repeat(100_000)).contains("limit of 256"));
}

#[test]
fn comments_are_opt_in() {
    let text = "/* a */ [1, // b\n 2] // c";
    assert_eq!(Json::parse_with_comments(text).unwrap().to_string(), "[1,2]");
    assert!(Json::parse(text).is_err());
    assert!(Json::parse_with_comments("1 /*/").unwrap_err().message().contains("never closed"));
}

#[test]
fn the_last_repeated_key_wins_in_the_first_place() {
    assert_eq!(Json::parse(r#"{"a":1,"b":2,"a":3}"#).unwrap().to_string(), r#"{"a":3,"b":2}"#);
}

#[test]
fn styles() {
    let json = Json::parse(r#"{"b":[1.50,1e10,1e3,0.00012,-0,123456789012345678901234],"a":{}}"#).unwrap();
    let mut text = String::new();
    json.write(Style { sorted: true, java_numbers: true, indented: false }, &mut text);
    assert_eq!(text, r#"{"a":{},"b":[1.5,1.0E10,1000.0,1.2E-4,0,123456789012345678901234]}"#);
    assert_eq!(
        format!("{:#}", Json::parse(r#"{"a":[1.50],"b":[]}"#).unwrap()),
        "{\n  \"a\": [\n    1.50\n  ],\n  \"b\": []\n}"
    );
}

#[test]
fn agrees_with_serde_json_on_mutated_texts() {
    let seed = r#"{"a": [1, -2.5e+3, true, null, "x\u00e9\ud83d\ude00\n\"a long enough string to need two chunks"], "b": {"": 0.0}}"#;
    let alphabet: Vec<char> = "{}[]\",:\\u0123456789eE+-.dtn é\n\u{1}".chars().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut text: Vec<char> = seed.chars().collect();
        for _ in 0..rng.usize(1..3) {
            let at = rng.usize(..text.len());
            text.splice(at..at + rng.usize(..2), rng.choice(&alphabet).copied().filter(|_| rng.bool()));
        }
        let text: String = text.into_iter().collect();
        let theirs = serde_json::from_str::<serde_json::Value>(&text);
        if theirs.as_ref().is_err_and(|error| error.to_string().contains("out of range")) {
            continue;
        }
        let ours = Json::parse(&text).ok().map(|json| serde_json::from_str(&json.to_string()).unwrap());
        let mut lexer = Lexer::new(&text);
        assert_eq!(lexer.skip(9).and_then(|()| lexer.finish()).is_ok(), ours.is_some(), "{text}");
        accepted += usize::from(ours.is_some());
        assert_eq!(ours, theirs.ok(), "{text}");
    }
    assert!(accepted > 2_000);
}
