//! Rewrites a file so that different spellings of it print alike. Messages keep their order, on which the indexes in
//! Kafka messages depend.

use foldhash::HashMap;

use super::ast::{
    Enum, Extend, Extensions, Field, File, Kind, Label, Message, Numbers, Reserved, Setting, Syntax, Types, camel_case,
    qualify,
};
use super::options;
use super::symbols::{Item, Symbols};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// The text that `normalize=true` stores.
    Normalized,
    /// A text that a file and its descriptor have in common. Fields and enum values stay in order.
    Identity,
}

pub(super) fn normalize(file: &File, symbols: &Symbols<'_>, goal: Goal) -> File {
    let normalizer = Normalizer { symbols, goal };
    let mut copy = file.clone();
    copy.syntax.take_if(|syntax| *syntax == Syntax::Proto2);
    copy.imports.sort_by(|a, b| (a.public, &a.path).cmp(&(b.public, &b.path)));
    copy.imports.dedup_by(|a, b| (a.public, &a.path) == (b.public, &b.path));
    normalizer.options(&file.package, &mut copy.options);
    normalizer.types(&file.package, &mut copy.types);
    for service in &mut copy.services {
        normalizer.options(&file.package, &mut service.options);
        for method in &mut service.methods {
            normalizer.type_name(&file.package, &mut method.request.message);
            normalizer.type_name(&file.package, &mut method.response.message);
            normalizer.options(&file.package, &mut method.options);
        }
    }
    copy
}

/// The file without extension ranges, `extend` blocks and custom options other than Confluent's.
pub(super) fn without_extensions(file: &File) -> File {
    let mut copy = file.clone();
    strip_options(&mut copy.options);
    strip_types(&mut copy.types);
    for service in &mut copy.services {
        strip_options(&mut service.options);
        service.methods.iter_mut().for_each(|method| strip_options(&mut method.options));
    }
    copy
}

struct Normalizer<'a> {
    symbols: &'a Symbols<'a>,
    goal: Goal,
}

impl Normalizer<'_> {
    fn types(&self, scope: &str, types: &mut Types) {
        types.messages.iter_mut().for_each(|message| self.message(scope, message));
        types.enums.iter_mut().for_each(|enumeration| self.enumeration(scope, enumeration));
        let mut places = HashMap::default();
        for mut extend in std::mem::take(&mut types.extends).into_iter().filter(|extend| !extend.fields.is_empty()) {
            self.type_name(scope, &mut extend.target);
            let place = *places.entry(extend.target.clone()).or_insert(types.extends.len());
            match types.extends.get_mut(place) {
                Some(Extend { fields, .. }) => fields.append(&mut extend.fields),
                None => types.extends.push(extend),
            }
        }
        types.extends.iter_mut().for_each(|extend| self.fields(scope, &mut extend.fields));
    }

    fn message(&self, outer: &str, message: &mut Message) {
        let scope = &qualify(outer, &message.name);
        split_reserved(&mut message.reserved);
        self.options(scope, &mut message.options);
        self.fields(scope, &mut message.fields);
        message.oneofs.retain(|oneof| !oneof.fields.is_empty());
        for oneof in &mut message.oneofs {
            self.options(scope, &mut oneof.options);
            self.fields(scope, &mut oneof.fields);
        }
        if self.goal == Goal::Normalized {
            message.oneofs.sort_by_cached_key(|oneof| oneof.fields.iter().map(|field| field.number).min());
        }
        for mut statement in std::mem::take(&mut message.extensions) {
            self.options(scope, &mut statement.options);
            // Splitting a statement with options would copy them once for each of its ranges.
            if statement.options.is_empty() {
                let alone = |range: &Numbers| Extensions { ranges: vec![shortest(*range)], options: Vec::new() };
                message.extensions.extend(statement.ranges.iter().map(alone));
            } else {
                message.extensions.push(statement);
            }
        }
        message.extensions.sort_by_key(|statement| statement.ranges.first().copied());
        message.types.messages.retain(|nested| nested.map_entry().is_none());
        self.types(scope, &mut message.types);
    }

    fn fields(&self, scope: &str, fields: &mut [Field]) {
        for field in &mut *fields {
            if let Some(map) = self.as_map(scope, field) {
                (field.label, field.kind) = (None, map);
            } else {
                self.kind(scope, &mut field.kind);
            }
            if self.goal == Goal::Identity {
                let implied = camel_case(&field.name, false);
                field.options.retain(|option| !option.is_plain("json_name") || option.value.as_str() != Some(&implied));
            }
            self.options(scope, &mut field.options);
        }
        if self.goal == Goal::Normalized {
            fields.sort_by_key(|field| (field.group().is_some(), field.number));
        }
    }

    /// The `map<,>` that a repeated field of entry messages stands for.
    fn as_map(&self, scope: &str, field: &Field) -> Option<Kind> {
        let (Some(Label::Repeated), Kind::Named(name)) = (field.label, &field.kind) else { return None };
        let entry = self.symbols.find_type(scope, name)?;
        let (key, value) = entry.message()?.map_entry()?;
        let mut value = value.clone();
        self.kind(entry.full_name, &mut value);
        Some(Kind::Map(key, Box::new(value)))
    }

    fn kind(&self, scope: &str, kind: &mut Kind) {
        match kind {
            Kind::Scalar(_) => {}
            Kind::Named(name) => self.type_name(scope, name),
            Kind::Map(_, value) => self.kind(scope, value),
            Kind::Group(body) => self.message(scope, body),
        }
    }

    fn enumeration(&self, outer: &str, enumeration: &mut Enum) {
        let scope = &qualify(outer, &enumeration.name);
        split_reserved(&mut enumeration.reserved);
        self.options(scope, &mut enumeration.options);
        enumeration.constants.iter_mut().for_each(|constant| self.options(scope, &mut constant.options));
        if self.goal == Goal::Normalized {
            enumeration.constants.sort_by(|a, b| (a.number, &a.name).cmp(&(b.number, &b.name)));
        }
    }

    fn type_name(&self, scope: &str, name: &mut String) {
        if let Some(symbol) = self.symbols.find_type(scope, name) {
            *name = format!(".{}", symbol.full_name);
        }
    }

    /// Names custom options in full, joins the settings of each that is not repeated, and sorts.
    fn options(&self, scope: &str, settings: &mut Vec<Setting>) {
        let mut singular: HashMap<&str, Vec<Setting>> = HashMap::default();
        for mut setting in std::mem::take(settings) {
            match setting.custom.then(|| self.symbols.find_extension(scope, &setting.name)).flatten() {
                Some(symbol) if matches!(symbol.item, Item::Extension(field) if field.label != Some(Label::Repeated)) =>
                {
                    singular.entry(symbol.full_name).or_default().push(setting);
                }
                Some(symbol) => {
                    symbol.full_name.clone_into(&mut setting.name);
                    settings.push(setting);
                }
                None => settings.push(setting),
            }
        }
        settings.extend(singular.iter().map(|(name, parts)| Setting::custom(name, options::merge(parts))));
        settings.iter_mut().for_each(|setting| options::normalize(&mut setting.value));
        settings.sort_by(|a, b| a.name.cmp(&b.name));
    }
}

fn shortest(range: Numbers) -> Numbers {
    Numbers::new(range.first, range.last())
}

fn split_reserved(statements: &mut Vec<Vec<Reserved>>) {
    let alone =
        |item| vec![if let Reserved::Numbers(range) = item { Reserved::Numbers(shortest(range)) } else { item }];
    *statements = statements.drain(..).flatten().map(alone).collect();
    statements.sort();
}

fn strip_types(types: &mut Types) {
    types.extends.clear();
    types.messages.iter_mut().for_each(strip_message);
    for enumeration in &mut types.enums {
        strip_options(&mut enumeration.options);
        enumeration.constants.iter_mut().for_each(|constant| strip_options(&mut constant.options));
    }
}

fn strip_message(message: &mut Message) {
    message.extensions.clear();
    strip_options(&mut message.options);
    message.oneofs.iter_mut().for_each(|oneof| strip_options(&mut oneof.options));
    for field in message.all_fields_mut() {
        strip_options(&mut field.options);
        if let Kind::Group(body) = &mut field.kind {
            strip_message(body);
        }
    }
    strip_types(&mut message.types);
}

fn strip_options(settings: &mut Vec<Setting>) {
    settings.retain(|setting| !setting.custom || setting.name.trim_start_matches('.').starts_with("confluent."));
}
