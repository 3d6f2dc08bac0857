//! What a file must get right beyond its grammar.
//!
//! Errors are the faults that no Protobuf runtime loads. What only protoc refuses is a warning, as registries accept it.

use foldhash::{HashMap, HashSet};

use super::ast::{
    Enum, Field, File, Kind, Label, MAX_FIELD_NUMBER, Message, Numbers, Reserved, Setting, Span, Types, is_set, qualify,
};
use super::symbols::{Item, Symbol, Symbols, declarations, lookup_cost, parent};
use crate::limits::{Budget, MAX_FINDINGS};
use crate::{Error, Finding};

/// The faults of `file`. Fails only past a limit, which later lookups of the same names can therefore ignore.
pub(super) fn validate(file: &File, symbols: &Symbols<'_>) -> Result<Vec<Finding>, Error> {
    let mut validator = Validator {
        file,
        symbols,
        visible: symbols.visible_from(file),
        budget: Budget::new(),
        constants: HashSet::default(),
        findings: Vec::new(),
    };
    validator.file()?;
    Ok(validator.findings)
}

/// The numbers and names that a message or enum reserves.
pub(super) struct Reservations<'a> {
    /// Each range's first number, and the highest number that it or an earlier range reaches.
    ranges: Vec<(i32, i32)>,
    names: HashSet<&'a str>,
}

impl<'a> Reservations<'a> {
    pub(super) fn new(statements: &'a [Vec<Reserved>]) -> Self {
        let (mut ranges, mut names) = (Vec::<Numbers>::new(), HashSet::default());
        for item in statements.iter().flatten() {
            match item {
                Reserved::Numbers(numbers) => ranges.push(*numbers),
                Reserved::Name(name) => _ = names.insert(name.as_str()),
            }
        }
        ranges.sort_unstable();
        let mut reach = i32::MIN;
        let extend = |range: Numbers| {
            reach = reach.max(range.last());
            (range.first, reach)
        };
        Self { ranges: ranges.into_iter().map(extend).collect(), names }
    }

    pub(super) fn has_number(&self, number: i32) -> bool {
        let before = &self.ranges[..self.ranges.partition_point(|&(first, _)| first <= number)];
        before.last().is_some_and(|&(_, reach)| number <= reach)
    }
}

struct Validator<'a> {
    file: &'a File,
    symbols: &'a Symbols<'a>,
    visible: HashSet<&'a str>,
    budget: Budget,
    /// Enum constants by full name. They share the scope around their enum.
    constants: HashSet<String>,
    findings: Vec<Finding>,
}

impl<'a> Validator<'a> {
    fn file(&mut self) -> Result<(), Error> {
        let file = self.file;
        for import in file.imports.iter().filter(|import| self.symbols.file(&import.path).is_none()) {
            let message = format!("the import `{}` is neither a reference nor built in", import.path);
            let help = "register that file and list it among the references, or clients cannot load this schema";
            self.add(Finding::warning("missing-reference", "", message, help), &import.span);
        }
        self.options(&file.package, &file.options)?;
        self.extends(&file.package, &file.types)?;
        let declared = declarations(file, &self.budget)?;
        let mut seen = HashSet::default();
        for (name, item) in &declared {
            self.name(name, !seen.insert(name), &item.span());
            match item {
                Item::Message(message) => self.message(name, message)?,
                Item::Enum(enumeration) => self.enumeration(name, enumeration)?,
                Item::Extension(_) => {}
            }
        }
        for service in &file.services {
            self.options(&file.package, &service.options)?;
            for method in &service.methods {
                self.options(&file.package, &method.options)?;
                for payload in [&method.request, &method.response] {
                    self.message_name(&file.package, &payload.message, &method.span)?;
                }
            }
        }
        Ok(())
    }

    fn message(&mut self, scope: &str, message: &Message) -> Result<(), Error> {
        self.options(scope, &message.options)?;
        self.extends(scope, &message.types)?;
        message.extensions.iter().try_for_each(|extensions| self.options(scope, &extensions.options))?;
        let nested = message.types.messages.iter().map(|nested| &nested.name);
        let mut names: HashSet<_> = nested.chain(message.types.enums.iter().map(|nested| &nested.name)).collect();
        for oneof in &message.oneofs {
            self.options(scope, &oneof.options)?;
            self.name(&qualify(scope, &oneof.name), !names.insert(&oneof.name), &oneof.span);
        }
        let reserved = Reservations::new(&message.reserved);
        let mut numbers = HashMap::default();
        for (field, oneof) in message.members() {
            let path = qualify(scope, &field.name);
            self.field(scope, field)?;
            self.name(&path, !names.insert(&field.name), &field.span);
            if let Some(other) = numbers.insert(field.number, &field.name) {
                let message = format!("`{other}` and `{}` both have the number {}", field.name, field.number);
                self.add(Finding::error("duplicate-number", &path, message, "give each its own"), &field.span);
            }
            if oneof.is_some() && matches!(field.kind, Kind::Map(..)) {
                let (message, help) = ("a oneof cannot hold a map", "wrap the map in a message");
                self.add(Finding::error("invalid-type", &path, message, help), &field.span);
            }
            self.unreserved(&reserved, &path, &field.name, field.number, &field.span);
        }
        Ok(())
    }

    fn field(&mut self, scope: &str, field: &Field) -> Result<(), Error> {
        self.budget.spend(Budget::steps_for(scope.len()))?;
        self.options(scope, &field.options)?;
        let path = || qualify(scope, &field.name);
        let help = format_args!("use a number from 1 to {MAX_FIELD_NUMBER}, outside 19000 to 19999");
        if !(1..=MAX_FIELD_NUMBER).contains(&field.number) {
            let message = format!("{} cannot be a field's number", field.number);
            self.add(Finding::error("invalid-number", path(), message, help.to_string()), &field.span);
        } else if (19_000..20_000).contains(&field.number) {
            let message = format!("Protobuf keeps the number {} for itself", field.number);
            self.add(Finding::warning("reserved-in-use", path(), message, help.to_string()), &field.span);
        }
        let kind = if let Kind::Map(_, value) = &field.kind { value } else { &field.kind };
        if let Kind::Named(name) = kind
            && let Some(symbol) = self.type_name(scope, name, &field.span)?
            && symbol.message().and_then(Message::map_entry).is_some()
            && field.label != Some(Label::Repeated)
        {
            let message = format!("`{name}` is a map's entry, so only a repeated field can hold it");
            self.add(Finding::error("invalid-type", path(), message, "declare the field as a `map`"), &field.span);
        }
        Ok(())
    }

    fn enumeration(&mut self, name: &str, enumeration: &Enum) -> Result<(), Error> {
        self.options(name, &enumeration.options)?;
        match enumeration.constants.first() {
            None => {
                let finding = Finding::error("empty-enum", name, "an enum needs a value", "add one numbered 0");
                self.add(finding, &enumeration.span);
            }
            Some(first) if first.number != 0 && self.file.is_proto3() => {
                let (message, help) = ("a proto3 enum must start with 0", "put a value numbered 0 first");
                self.add(Finding::warning("enum-without-zero", name, message, help), &first.span);
            }
            Some(_) => {}
        }
        let reserved = Reservations::new(&enumeration.reserved);
        let allows_alias = is_set(&enumeration.options, "allow_alias");
        let mut numbers = HashSet::default();
        for constant in &enumeration.constants {
            let path = qualify(name, &constant.name);
            self.budget.spend(Budget::steps_for(path.len()))?;
            self.options(name, &constant.options)?;
            self.unreserved(&reserved, &path, &constant.name, constant.number, &constant.span);
            if !numbers.insert(constant.number) && !allows_alias {
                let message = format!("`{}` repeats the number {}", constant.name, constant.number);
                let help = "give it its own, or add `option allow_alias = true;`";
                self.add(Finding::warning("duplicate-enum-value", &path, message, help), &constant.span);
            }
            if !self.constants.insert(qualify(parent(name), &constant.name)) {
                let message = format!("`{}` is already a value of an enum in this scope", constant.name);
                let help = "start each value's name with that of its enum";
                self.add(Finding::warning("duplicate-enum-value", path, message, help), &constant.span);
            }
        }
        Ok(())
    }

    fn extends(&mut self, scope: &str, types: &Types) -> Result<(), Error> {
        types.extends.iter().try_for_each(|extend| {
            self.message_name(scope, &extend.target, &extend.span)?;
            // A descriptor repeats the target's name in each field.
            self.budget.spend(extend.fields.len() * Budget::steps_for(scope.len() + extend.target.len()))?;
            extend.fields.iter().try_for_each(|field| self.field(scope, field))
        })
    }

    /// Custom options need not resolve, but normalizing will look them up.
    fn options(&self, scope: &str, options: &[Setting]) -> Result<(), Error> {
        options.iter().try_for_each(|option| self.budget.spend(lookup_cost(scope, &option.name)))
    }

    fn name(&mut self, full_name: &str, repeated: bool, span: &Span) {
        if repeated {
            let message = format!("`{full_name}` is declared twice");
            self.add(Finding::error("duplicate-name", full_name, message, "rename one of them"), span);
        } else if full_name.contains('-') {
            let message = format!("`{full_name}` has a hyphen in its name");
            self.add(Finding::error("invalid-name", full_name, message, "use letters, digits and `_`"), span);
        }
    }

    fn unreserved(&mut self, reserved: &Reservations<'_>, path: &str, name: &str, number: i32, span: &Span) {
        if reserved.has_number(number) || reserved.names.contains(name) {
            let message = format!("`{name} = {number}` uses a name or number that is reserved");
            self.add(Finding::warning("reserved-in-use", path, message, "choose another"), span);
        }
    }

    fn message_name(&mut self, scope: &str, name: &str, span: &Span) -> Result<(), Error> {
        if self.type_name(scope, name, span)?.is_some_and(|symbol| symbol.message().is_none()) {
            self.add(Finding::error("invalid-type", scope, format!("`{name}` is an enum"), "name a message"), span);
        }
        Ok(())
    }

    fn type_name(&mut self, scope: &str, name: &str, span: &Span) -> Result<Option<Symbol<'a>>, Error> {
        self.budget.spend(lookup_cost(scope, name))?;
        let symbol = self.symbols.find_type(scope, name);
        match symbol.map(|symbol| symbol.source.path) {
            None => {
                let help = "declare it, or import its file and list that among the references";
                self.add(
                    Finding::error("unknown-type", scope, format!("the type `{name}` is not defined"), help),
                    span,
                );
            }
            Some(path) if !path.is_empty() && self.visible.insert(path) => {
                let message = format!("`{name}` comes from a file that is not imported");
                self.add(Finding::warning("missing-import", scope, message, format!("add `import {path:?};`")), span);
            }
            Some(_) => {}
        }
        Ok(symbol)
    }

    fn add(&mut self, finding: Finding, span: &Span) {
        // Leave room for an error, however many warnings come first.
        if self.findings.len() < MAX_FINDINGS + usize::from(finding.is_error()) {
            self.findings.push(finding.at(span.clone()));
        }
    }
}
