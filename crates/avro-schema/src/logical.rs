//! Logical types: what a base type's values mean.

use std::fmt;

use crate::Kind;
use crate::json::{self, Json, Member};

/// What the values of a type mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Logical {
    /// An integer in two's complement, divided by ten to the power of `scale`.
    Decimal {
        /// The most digits that a value has.
        precision: u32,
        /// How many of them follow the decimal point.
        scale: u32,
    },
    /// A decimal that carries its own scale.
    BigDecimal,
    /// A UUID, as text or as sixteen bytes.
    Uuid,
    /// Days since 1970-01-01.
    Date,
    /// The time since midnight.
    Time(TimeUnit),
    /// An instant, counted from the start of 1970 in UTC.
    Timestamp(TimeUnit),
    /// A date and time in no zone, counted from the start of 1970.
    LocalTimestamp(TimeUnit),
    /// Months, days and milliseconds.
    Duration,
}

/// What a time or timestamp counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimeUnit {
    /// Milliseconds.
    Millis,
    /// Microseconds.
    Micros,
    /// Nanoseconds.
    Nanos,
}

impl TimeUnit {
    /// The digits after the point in a number of seconds: 3, 6 or 9.
    #[inline]
    pub const fn digits(self) -> u32 {
        match self {
            Self::Millis => 3,
            Self::Micros => 6,
            Self::Nanos => 9,
        }
    }
}

impl Logical {
    /// Reads the `logicalType` attribute. The error says why it has no effect.
    pub(crate) fn declared(kind: &Kind, attributes: &[Member]) -> Result<Option<Self>, String> {
        use TimeUnit::{Micros, Millis, Nanos};
        let Some(name) = json::find(attributes, "logicalType") else { return Ok(None) };
        let logical = match name.as_str().unwrap_or_default() {
            "decimal" => Self::decimal(kind, attributes)?,
            "big-decimal" => Self::BigDecimal,
            "uuid" => Self::Uuid,
            "date" => Self::Date,
            "time-millis" => Self::Time(Millis),
            "time-micros" => Self::Time(Micros),
            "timestamp-millis" => Self::Timestamp(Millis),
            "timestamp-micros" => Self::Timestamp(Micros),
            "timestamp-nanos" => Self::Timestamp(Nanos),
            "local-timestamp-millis" => Self::LocalTimestamp(Millis),
            "local-timestamp-micros" => Self::LocalTimestamp(Micros),
            "local-timestamp-nanos" => Self::LocalTimestamp(Nanos),
            "duration" => Self::Duration,
            _ => return Err("Avro does not define it".into()),
        };
        if logical.suits(kind) { Ok(Some(logical)) } else { Err(format!("it cannot annotate this {}", kind.keyword())) }
    }

    /// Reads the `connect.name` attribute, with which Debezium and Kafka Connect mark their own types.
    pub(crate) fn from_connect(kind: &Kind, attributes: &[Member]) -> Option<Self> {
        use TimeUnit::{Micros, Millis, Nanos};
        let logical = match json::find(attributes, "connect.name")?.as_str()? {
            "io.debezium.time.Date" | "org.apache.kafka.connect.data.Date" => Self::Date,
            "io.debezium.time.Time" | "org.apache.kafka.connect.data.Time" => Self::Time(Millis),
            "io.debezium.time.MicroTime" => Self::Time(Micros),
            "io.debezium.time.NanoTime" => Self::Time(Nanos),
            "io.debezium.time.Timestamp" => Self::LocalTimestamp(Millis),
            "io.debezium.time.MicroTimestamp" => Self::LocalTimestamp(Micros),
            "io.debezium.time.NanoTimestamp" => Self::LocalTimestamp(Nanos),
            "org.apache.kafka.connect.data.Timestamp" => Self::Timestamp(Millis),
            "org.apache.kafka.connect.data.Decimal" => {
                let parameter = |key| json::find(attributes, "connect.parameters")?.get(key)?.as_str()?.parse().ok();
                // 64 is what Connect's Avro converter declares for a column that states no precision.
                let precision = parameter("connect.decimal.precision").unwrap_or(64);
                Self::Decimal { precision, scale: parameter("scale").filter(|&scale| scale <= precision)? }
            }
            _ => return None,
        };
        logical.suits(kind).then_some(logical)
    }

    fn decimal(kind: &Kind, attributes: &[Member]) -> Result<Self, String> {
        let number =
            |json: &Json| json.as_i64().and_then(|n| i32::try_from(n).ok()).and_then(|n| u32::try_from(n).ok());
        let precision = json::find(attributes, "precision").and_then(number).filter(|&precision| precision > 0);
        let precision = precision.ok_or("it needs a \"precision\" of at least 1")?;
        let scale = json::find(attributes, "scale").map_or(Some(0), number).filter(|&scale| scale <= precision);
        let scale = scale.ok_or("its \"scale\" must be a number from 0 to its precision")?;
        if let Kind::Fixed(fixed) = kind
            && f64::from(precision) > (8.0 * fixed.size as f64 - 1.0) * std::f64::consts::LOG10_2
        {
            return Err(format!("{} bytes cannot hold {precision} digits", fixed.size));
        }
        Ok(Self::Decimal { precision, scale })
    }

    fn suits(self, kind: &Kind) -> bool {
        match (self, kind) {
            (Self::Uuid, Kind::Fixed(fixed)) => fixed.size == 16,
            (Self::Duration, Kind::Fixed(fixed)) => fixed.size == 12,
            (Self::Decimal { .. }, Kind::Bytes | Kind::Fixed(_))
            | (Self::BigDecimal, Kind::Bytes)
            | (Self::Uuid, Kind::String)
            | (Self::Date | Self::Time(TimeUnit::Millis), Kind::Int)
            | (Self::Time(TimeUnit::Micros | TimeUnit::Nanos), Kind::Long)
            | (Self::Timestamp(_) | Self::LocalTimestamp(_), Kind::Long) => true,
            _ => false,
        }
    }
}

/// Prints the name that `logicalType` uses, and for a decimal its precision and scale: `decimal(6,2)`.
impl fmt::Display for Logical {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            Self::BigDecimal => f.write_str("big-decimal"),
            Self::Uuid => f.write_str("uuid"),
            Self::Date => f.write_str("date"),
            Self::Time(unit) => write!(f, "time-{unit}"),
            Self::Timestamp(unit) => write!(f, "timestamp-{unit}"),
            Self::LocalTimestamp(unit) => write!(f, "local-timestamp-{unit}"),
            Self::Duration => f.write_str("duration"),
        }
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Millis => "millis",
            Self::Micros => "micros",
            Self::Nanos => "nanos",
        })
    }
}
