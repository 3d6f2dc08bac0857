//! The checks that need every name to be known: undefined types, repeated definitions and defaults.

use foldhash::HashMap;

use super::Fault;
use super::types::Builder;
use crate::defaults::DefaultReader;
use crate::json::Json;
use crate::print::{Form, Scope, print};
use crate::schema::Graph;
use crate::{Field, Kind, Location, Name, NodeId, Primitive};

/// Checking defaults may take this many steps, and four more for each byte of text.
const DEFAULTS_BUDGET: usize = 100_000;

enum Verdict {
    LaterBranch,
    Misfit(String),
}

impl Builder {
    pub(super) fn link(mut self, roots: &mut [NodeId]) -> Result<Graph, Fault> {
        self.resolve_awaited(roots)?;
        self.compare_repeated()?;
        self.check_defaults()?;
        Ok(self.graph)
    }

    /// A name that is still awaited can only be a type with no namespace, mentioned from inside one.
    fn resolve_awaited(&mut self, roots: &mut [NodeId]) -> Result<(), Fault> {
        let mut awaited: Vec<_> = self.awaited.drain().collect();
        awaited.sort_by_key(|(_, id)| id.index());
        let mut targets = HashMap::default();
        for (name, id) in awaited {
            let target = self.graph.names.get(name.short());
            let target =
                target.ok_or_else(|| Fault::undefined(self.graph[id].location, self.undefined(&name), name.full()))?;
            targets.insert(id, *target);
        }
        if targets.is_empty() {
            return Ok(());
        }
        let redirect = |id: &mut NodeId| *id = *targets.get(id).unwrap_or(id);
        roots.iter_mut().for_each(redirect);
        for node in &mut self.graph.nodes {
            match &mut node.kind {
                Kind::Array(inner) | Kind::Map(inner) => redirect(inner),
                Kind::Union(branches) => branches.iter_mut().for_each(redirect),
                Kind::Record(record) => record.fields.iter_mut().for_each(|field| redirect(&mut field.node)),
                _ => {}
            }
        }
        Ok(())
    }

    fn undefined(&self, name: &Name) -> String {
        let word = name.short().to_ascii_lowercase();
        let elsewhere = self.graph.names.keys().filter(|full| Name::new(full, "").short().eq_ignore_ascii_case(&word));
        let help = match (elsewhere.min(), word.as_str()) {
            (Some(full), _) => format!("did you mean `{full}`?"),
            (_, "integer" | "int32" | "short") => "did you mean \"int\"?".into(),
            (_, "bool") => "did you mean \"boolean\"?".into(),
            (_, "bigint" | "int64") => "did you mean \"long\"?".into(),
            (_, "number" | "float64") => "did you mean \"double\"?".into(),
            (_, "array" | "map" | "record" | "enum" | "fixed") if word == name.short() => {
                format!("it needs an object of its own: \"type\": {{\"type\": \"{word}\", ...}}")
            }
            _ if Kind::primitive(&word).is_some() => format!("did you mean \"{word}\"?"),
            _ => "define it, or supply the schema that does as a reference".into(),
        };
        format!("the type `{name}` is not defined; {help}")
    }

    fn compare_repeated(&self) -> Result<(), Fault> {
        for &(first, again) in &self.repeated {
            let location = self.graph[again].location;
            let form =
                if self.strict_documents.contains(&location.document) { Form::Normalized } else { Form::Undocumented };
            if print(&self.graph, first, form, Scope::RootOnly) != print(&self.graph, again, form, Scope::RootOnly) {
                let name = self.graph[first].kind.branch_name();
                let message =
                    format!("`{name}` is defined differently in another schema; make them agree, or rename one");
                return Err(Fault::new(location, message));
            }
        }
        Ok(())
    }

    fn check_defaults(&mut self) -> Result<(), Fault> {
        let mut reader = DefaultReader::new(&self.graph, DEFAULTS_BUDGET + 4 * self.total_length);
        let mut verdicts = Vec::new();
        for (owner, node) in self.graph.nodes.iter().enumerate() {
            let Kind::Record(record) = &node.kind else { continue };
            for (position, field) in record.fields.iter().enumerate() {
                let Some(default) = &field.default else { continue };
                let location = Location { span: default.span, ..field.location };
                let fits = reader.fits(field.node, default);
                if reader.is_exhausted() {
                    return Err(Fault::new(location, "the defaults expand beyond any real use; make them smaller"));
                } else if !fits {
                    verdicts.push((owner, position, location, Verdict::Misfit(misfit(&self.graph, field, default))));
                } else if matches!(self.graph[field.node].kind, Kind::Union(_))
                    && reader.pieces[0] != Primitive::Long(0)
                {
                    verdicts.push((owner, position, location, Verdict::LaterBranch));
                }
            }
        }
        for (owner, position, location, verdict) in verdicts {
            let Kind::Record(record) = &mut self.graph.nodes[owner].kind else { continue };
            let field = &mut record.fields[position];
            match verdict {
                Verdict::Misfit(message) if self.strict_documents.contains(&location.document) => {
                    return Err(Fault::new(location, message));
                }
                Verdict::Misfit(message) => {
                    field.default_fits = false;
                    self.lint("invalid-default", location, message, "the field counts as having no default");
                }
                Verdict::LaterBranch => {
                    let message = format!(
                        "Avro before 1.12 refuses the default of `{}`, as it is not of the first branch",
                        field.name
                    );
                    self.lint(
                        "union-default-not-first",
                        location,
                        message,
                        "put the default's branch first in the union",
                    );
                }
            }
        }
        Ok(())
    }
}

fn misfit(graph: &Graph, field: &Field, default: &Json) -> String {
    let shown = match default.to_string() {
        text if text.len() <= 40 => text,
        text => format!("{}...", &text[..text.floor_char_boundary(40)]),
    };
    let help = match (shown.as_str(), &graph[field.node].kind) {
        ("null", _) => "to allow null, make the type a union with \"null\"",
        ("\"null\"", _) => "write null without quotes",
        (_, Kind::Bytes | Kind::Fixed(_)) => "write a string with one character from \\u0000 to \\u00ff for each byte",
        (_, Kind::Enum(_)) => "use one of its symbols",
        _ => "give a value of that type",
    };
    let wanted = graph.describe(field.node);
    format!("the default {shown} does not fit the field `{}`, whose type is {wanted}; {help}", field.name)
}
