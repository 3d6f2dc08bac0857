use tenon_avro_schema::{RegistryForm, Schema};

const UNTIDY: &str = r#"{
    "z": {"b": 1.50, "a": 2}, "fields": [
        {"x-tag": 1, "aliases": ["q", "p"], "order": "ascending", "default": 1e3, "type": {"type": "double"}, "name": "a"},
        {"name": "b", "type": {"scale": 0, "type": "bytes", "doc": "money", "a": 1, "precision": 4, "logicalType": "decimal"}},
        {"name": "c", "type": {"default": "A", "type": "enum", "name": "E", "namespace": "", "symbols": ["A"]}},
        {"name": "d", "type": ["n.R", "E"]}
    ], "aliases": ["n.Old", "m.Older"], "doc": "", "name": "n.R", "type": "record", "connect.name": "n.R"}"#;

#[test]
fn display_keeps_every_attribute() {
    let expected = concat!(
        r#"{"type":"record","name":"R","namespace":"n","doc":"","fields":["#,
        r#"{"name":"a","type":"double","default":1e3,"order":"ascending","aliases":["q","p"],"x-tag":1},"#,
        r#"{"name":"b","type":{"type":"bytes","scale":0,"doc":"money","a":1,"precision":4,"logicalType":"decimal"}},"#,
        r#"{"name":"c","type":{"type":"enum","name":"E","namespace":"","symbols":["A"],"default":"A"}},"#,
        r#"{"name":"d","type":["R","E"]}],"z":{"b":1.50,"a":2},"connect.name":"n.R","aliases":["Old","m.Older"]}"#
    );
    assert_eq!(Schema::parse(UNTIDY).unwrap().to_string(), expected);
}

#[test]
fn the_registry_forms() {
    let text = |normalized| Schema::parse(UNTIDY).unwrap().registry_text(RegistryForm { normalized, inlined: false });
    let stored = concat!(
        r#"{"type":"record","name":"R","namespace":"n","doc":"","fields":["#,
        r#"{"name":"a","type":"double","default":1000.0,"aliases":["q","p"],"x-tag":1},"#,
        r#"{"name":"b","type":{"type":"bytes","scale":0,"a":1,"precision":4,"logicalType":"decimal"}},"#,
        r#"{"name":"c","type":{"type":"enum","name":"E","namespace":"","symbols":["A"],"default":"A"}},"#,
        r#"{"name":"d","type":["R","E"]}],"z":{"b":1.5,"a":2},"connect.name":"n.R","aliases":["Old","m.Older"]}"#
    );
    let normalized = concat!(
        r#"{"type":"record","name":"R","namespace":"n","fields":["#,
        r#"{"name":"a","type":"double","default":1000.0,"aliases":["p","q"],"x-tag":1},"#,
        r#"{"name":"b","type":{"type":"bytes","logicalType":"decimal","precision":4,"a":1}},"#,
        r#"{"name":"c","type":{"type":"enum","name":"E","namespace":"","symbols":["A"],"default":"A"}},"#,
        r#"{"name":"d","type":["R","E"]}],"connect.name":"n.R","z":{"a":2,"b":1.5},"aliases":["Old","m.Older"]}"#
    );
    assert_eq!(text(false), stored);
    assert_eq!(text(true), normalized);
    assert_eq!(Schema::parse(stored).unwrap(), Schema::parse(normalized).unwrap());
}

#[test]
fn a_shadowed_name_is_printed_so_that_it_reads_back() {
    let text = concat!(
        r#"[{"type":"fixed","name":"F","size":1},{"type":"record","name":"R","namespace":"n","fields":["#,
        r#"{"name":"a","type":{"type":"fixed","name":"F","size":2}},{"name":"b","type":".F"}]}]"#
    );
    assert_eq!(Schema::parse(text).unwrap().to_string(), text);
}

/// The expected digests are those of `md5sum` and `sha256sum` over the text `"int"`.
#[test]
fn digests() {
    let schema = Schema::parse(r#"{"type": "int", "logicalType": "date"}"#).unwrap();
    assert_eq!(hex::encode(schema.md5()), "ef524ea1b91e73173d938ade36c1db32");
    assert_eq!(hex::encode(schema.sha256()), "3f2b87a9fe7cc9b13835598c3981cd45e3e355309e5090aa0933d7becb6fba45");
}

#[test]
fn apache_canonical_forms_and_fingerprints() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/avro-test-data/schema-tests.txt");
    let Ok(text) = std::fs::read_to_string(path) else { return eprintln!("skipped: {path} is absent") };
    let mut checked = 0;
    for case in text.split("\n<<INPUT").skip(1) {
        let (input, expected) = case.split_once("<<canonical ").unwrap();
        let schema = Schema::parse(input.trim_end().trim_end_matches("INPUT")).unwrap();
        assert_eq!(schema.canonical_form(), expected.lines().next().unwrap());
        if let Some((_, fingerprint)) = expected.split_once("<<fingerprint ") {
            assert_eq!(schema.crc64().cast_signed().to_string(), fingerprint.lines().next().unwrap());
        }
        checked += 1;
    }
    assert!(checked > 30);
}
