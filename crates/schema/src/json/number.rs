//! JSON numbers as exact decimals.

use std::cmp::Ordering;
use std::fmt;

/// `digits` × 10^`exponent`. `Display` spells it as Java's `BigDecimal` does, which keeps trailing zeros.
#[derive(Clone, Debug)]
pub(super) struct Decimal {
    negative: bool,
    /// Without leading zeros, so empty for zero.
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// Reads a JSON number, unless its exponent is beyond 32 bits.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole.trim_start_matches('-'), fraction].concat().trim_start_matches('0').to_owned();
        let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
        Some(Self { negative: whole.starts_with('-') && !digits.is_empty(), digits, exponent })
    }

    pub(super) fn is_zero(&self) -> bool {
        self.digits.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.digits.len()
    }

    /// The same value without trailing zeros, which equal values therefore share.
    pub(super) fn reduced(mut self) -> Self {
        let kept = self.digits.trim_end_matches('0').len();
        self.exponent = if kept == 0 { 0 } else { self.exponent + (self.digits.len() - kept) as i64 };
        self.digits.truncate(kept);
        self
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        fn magnitude(of: &Decimal) -> Option<(i64, &str)> {
            (!of.is_zero()).then(|| (of.exponent + of.digits.len() as i64, of.digits.trim_end_matches('0')))
        }
        match (self.negative, other.negative) {
            (false, false) => magnitude(self).cmp(&magnitude(other)),
            (true, true) => magnitude(other).cmp(&magnitude(self)),
            (own, theirs) => theirs.cmp(&own),
        }
    }

    /// Whether this is a whole multiple of `unit`. A unit of more than 37 digits divides only itself.
    pub(super) fn is_multiple_of(&self, unit: &Self) -> bool {
        let (value, unit) = (self.clone().reduced(), unit.clone().reduced());
        let Some(divisor) = unit.digits.parse::<u128>().ok().filter(|_| unit.len() <= 37) else {
            return value.compare(&unit).is_eq();
        };
        let Ok(shift) = usize::try_from(value.exponent - unit.exponent) else { return value.is_zero() };
        // Zeros bring only twos and fives, and the divisor has fewer than 128 of either.
        let digits = value.digits.bytes().map(|digit| digit - b'0').chain(std::iter::repeat_n(0, shift.min(128)));
        digits.fold(0, |rest, digit| (rest * 10 + u128::from(digit)) % divisor) == 0
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = if self.negative { "-" } else { "" };
        let digits = if self.is_zero() { "0" } else { &self.digits };
        let leading = self.exponent + digits.len() as i64 - 1;
        if self.exponent > 0 || leading < -6 {
            let (first, rest) = digits.split_at(1);
            write!(f, "{sign}{first}{}{rest}E{leading:+}", if rest.is_empty() { "" } else { "." })
        } else if let Ok(last_whole) = usize::try_from(leading) {
            let (whole, fraction) = digits.split_at(last_whole + 1);
            write!(f, "{sign}{whole}{}{fraction}", if fraction.is_empty() { "" } else { "." })
        } else {
            write!(f, "{sign}0.{}{digits}", "0".repeat(leading.unsigned_abs() as usize - 1))
        }
    }
}
