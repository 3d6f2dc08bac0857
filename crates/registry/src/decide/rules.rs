//! What makes a rule set valid. The registry stores rules; clients run them.

use std::collections::HashSet;
use std::fmt::Display;

use tenon_schema::registry::{ErrorCode, Rule, RuleMode, RuleSet};

use crate::refusal::{Refusal, Result};

const MAX_NAME_CHARS: usize = 256;

pub(super) fn validate(rules: &RuleSet) -> Result<()> {
    let mut names = HashSet::new();
    for (index, rule) in rules.iter().enumerate() {
        let is_migration = index < rules.migration_rules.len();
        let fault = if names.insert(&rule.name) { fault(rule, is_migration) } else { Some("is defined twice") };
        if let Some(fault) = fault {
            return Err(invalid(format_args!("the rule '{}' {fault}", rule.name)));
        }
    }
    Ok(())
}

pub(crate) fn invalid(reason: impl Display) -> Refusal {
    Refusal::new(ErrorCode::INVALID_RULE_SET, format_args!("Invalid rule set: {reason}"))
}

fn fault(rule: &Rule, is_migration: bool) -> Option<&'static str> {
    let has_valid_name = rule.name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && rule.name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
        && rule.name.chars().count() <= MAX_NAME_CHARS;
    let migrates = matches!(rule.mode, RuleMode::Upgrade | RuleMode::Downgrade | RuleMode::UpDown);
    let has_two_actions = [&rule.on_success, &rule.on_failure].into_iter().flatten().any(|action| action.contains(','));
    if !has_valid_name {
        Some("needs a name of up to 256 letters, digits, '_' and '-', starting with a letter or '_'")
    } else if rule.rule_type.is_empty() {
        Some("needs a `type`")
    } else if is_migration && !migrates {
        Some("is a migration rule, so its mode must be UPGRADE, DOWNGRADE or UPDOWN")
    } else if !is_migration && migrates {
        Some("is not a migration rule, so its mode must be WRITE, READ or WRITEREAD")
    } else if has_two_actions && !matches!(rule.mode, RuleMode::WriteRead | RuleMode::UpDown) {
        Some("has two actions, which needs the mode WRITEREAD or UPDOWN")
    } else {
        None
    }
}
