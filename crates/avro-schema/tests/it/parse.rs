use tenon_avro_schema::{Kind, Logical, Parser, Primitive, RegistryForm, Schema, TimeUnit};

fn record(fields: &str) -> String {
    format!(r#"{{"type":"record","name":"R","fields":[{fields}]}}"#)
}

fn error(text: &str) -> String {
    Schema::parse(text).unwrap_err().to_string()
}

fn rules(schema: &Schema) -> Vec<&str> {
    schema.lints().iter().map(|lint| lint.rule).collect()
}

#[test]
fn verdicts_of_the_vectors() {
    let cases = include_str!("../../../../testdata/vectors/avro-cases.jsonl").lines();
    let cases = cases.map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case["kind"] == "schema").collect();
    assert_eq!(cases.len(), 13);
    for case in cases {
        assert_eq!(Schema::parse(case["schema"].as_str().unwrap()).is_ok(), case["valid"], "{}", case["name"]);
    }
}

#[test]
fn errors_say_where_and_what_to_do() {
    assert_eq!(
        error(&record("\n{\"name\":\"a\",\"type\":\"integer\"}")),
        "line 2, column 20 (/fields/0/type): the type `integer` is not defined; did you mean \"int\"?"
    );
    assert_eq!(
        error(&record(r#"{"name":"a","type":"int"},"#)),
        "line 1, column 64: trailing comma: JSON allows none here, so remove it"
    );
    for (text, expected) in [
        (record(r#"{"name":"a","type":"array","items":"int"}"#), "needs an object of its own"),
        (record(r#"{"name":"a","type":"String"}"#), "did you mean \"string\""),
        (record(r#"{"name":"a","Type":"int"}"#), "in lower case"),
        (record(r#"{"name":"a","type":[null,"int"]}"#), "(/fields/0/type/0): expected a type, found null"),
        (record(r#"{"name":"a","type":"int"},{"name":"a","type":"int"}"#), "(/fields/1): `R` already has a field `a`"),
        (record(r#"{"name":"a","type":"string","default":null}"#), "make the type a union"),
        (record(r#"{"name":"a","type":"int","default":2147483648}"#), "does not fit"),
        (record(r#"{"name":"a","type":["R","null","R"]}"#), "(/fields/0/type/2): this union already has"),
        (r#"["null",["int"]]"#.into(), "(/1): a union may not directly hold another"),
        (r#"{"subject":"s","schema":"\"int\""}"#.into(), "registry's request or response"),
        (r#"{"type":"enum","name":"E","symbols":["A"],"default":"B"}"#.into(), "one of its symbols"),
        (r#"{"type":"fixed","name":"F","size":-1}"#.into(), "whole number"),
    ] {
        assert!(error(&text).contains(expected), "{}", error(&text));
    }
}

#[test]
fn lenient_parsing_keeps_what_strict_refuses() {
    let text = r#"{"type":"record","name":"R","namespace":"pg-main.shop","fields":[{"name":"a b","type":"string","default":null}]}"#;
    assert!(error(text).contains("`pg-main` is not a valid part of a namespace"));
    let schema = Parser::LENIENT.parse(text).unwrap();
    assert_eq!(schema.to_string(), text);
    assert_eq!(rules(&schema), ["invalid-default"]);
    let Kind::Record(record) = schema.kind() else { panic!() };
    assert_eq!(record.field("a b").unwrap().default(), None);
}

#[test]
fn lints() {
    let schema = Schema::parse(&record(
        r#"{"name":"a","type":{"type":"long","logicalType":"epoch-fortnights"}},
           {"name":"b","type":"int","logicalType":"date"},
           {"name":"c","type":{"type":"array","items":{"type":"R","doc":"x"}}},
           {"name":"d","type":["long","null"],"default":null}"#,
    ));
    let expected =
        ["ignored-logical-type", "misplaced-logical-type", "attributes-on-reference", "union-default-not-first"];
    assert_eq!(rules(&schema.unwrap()), expected);
}

#[test]
fn logical_types() {
    let logical = |text: &str| Schema::parse(text).map(|schema| schema[schema.root()].logical()).unwrap();
    let fixed = |precision| {
        format!(r#"{{"type":"fixed","name":"F","size":8,"logicalType":"decimal","precision":{precision}}}"#)
    };
    assert_eq!(logical(&fixed(18)), Some(Logical::Decimal { precision: 18, scale: 0 }));
    assert_eq!(logical(&fixed(19)), None);
    assert_eq!(logical(r#"{"type":"int","logicalType":"timestamp-millis"}"#), None);
    assert_eq!(
        logical(r#"{"type":"long","connect.name":"io.debezium.time.NanoTime"}"#),
        Some(Logical::Time(TimeUnit::Nanos))
    );
}

#[test]
fn a_shared_reference_is_loaded_once() {
    let address = r#"{"type":"record","name":"Address","fields":[]}"#;
    let party = |name| format!(r#"{{"type":"record","name":"x.{name}","fields":[{{"name":"at","type":"Address"}}]}}"#);
    let (buyer, seller) = (party("Buyer"), party("Seller"));
    let order = record(r#"{"name":"b","type":"x.Buyer"},{"name":"s","type":"x.Seller"}"#);
    let schema = Parser::STRICT.parse_with_references(&order, [&buyer, address, &seller, address]).unwrap();
    assert_eq!(schema.registry_text(RegistryForm::default()), order);
    assert_eq!(schema.to_string().matches(r#""name":"Address""#).count(), 1);
    assert_eq!(Schema::parse(&schema.to_string()).unwrap(), schema);

    let missing = Parser::STRICT.parse_with_references(&order, [buyer.as_str(), address]).unwrap_err();
    assert_eq!(missing.undefined_name(), Some("x.Seller"));
    let other = r#"{"type":"enum","name":"Address","symbols":[]}"#;
    let clash = Parser::STRICT.parse_all([address, other]).unwrap_err();
    assert!(clash.message().contains("defined differently") && clash.location().document == 1);
}

#[test]
fn a_name_may_be_used_before_its_definition() {
    let schema = Schema::parse(&record(
        r#"{"name":"a","type":["null","F"]},{"name":"b","type":{"type":"fixed","name":"F","size":1}}"#,
    ));
    let expected =
        record(r#"{"name":"a","type":["null",{"type":"fixed","name":"F","size":1}]},{"name":"b","type":"F"}"#);
    assert_eq!(schema.unwrap().to_string(), expected);
}

#[test]
fn defaults_choose_branches_and_fill_omitted_fields() {
    let inner = r#"{"type":"record","name":"I","fields":[{"name":"x","type":"bytes","default":"\u00e9"},{"name":"y","type":"double"}]}"#;
    let schema =
        Schema::parse(&record(&format!(r#"{{"name":"a","type":["null",{inner}],"default":{{"y":2}}}}"#))).unwrap();
    let Kind::Record(record) = schema.kind() else { panic!() };
    let expected = [Primitive::Long(1), Primitive::Long(1), Primitive::Bytes("é"), Primitive::Double(2.0)];
    assert_eq!(schema.default_pieces(&record.fields()[0]).unwrap(), expected);
}

#[test]
fn costly_schemas_are_refused() {
    let doubling = (0..60).map(|i| {
        let field = |name| format!(r#"{{"name":"{name}","type":"T{}","default":{{}}}}"#, i - 1);
        let fields = if i == 0 { String::new() } else { format!("{},{}", field("a"), field("b")) };
        format!(r#"{{"type":"record","name":"T{i}","fields":[{fields}]}}"#)
    });
    assert!(error(&format!("[{}]", doubling.collect::<Vec<_>>().join(","))).contains("defaults expand"));
    assert!(error(&record(r#"{"name":"a","type":"R","default":{}}"#)).contains("does not fit"));

    let chain = (0..20_000).map(|i| {
        format!(
            r#"{{"type":"record","name":"T{i}","fields":[{{"name":"a","type":["null","T{}"]}}]}}"#,
            (i + 1) % 20_000
        )
    });
    assert!(error(&format!("[{}]", chain.collect::<Vec<_>>().join(","))).contains("limit of 256"));
}

#[test]
fn the_deepest_schema_fits_a_small_stack() {
    let text = format!("{}\"int\"{}", r#"{"type":"array","items":"#.repeat(256), "}".repeat(256));
    let parse = move || assert_eq!(Schema::parse(&text).unwrap().to_string(), text);
    std::thread::Builder::new().stack_size(1 << 20).spawn(parse).unwrap().join().unwrap();
}
