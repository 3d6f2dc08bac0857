//! Fingerprints of the Parsing Canonical Form.

use md5::{Digest, Md5};
use sha2::Sha256;

use crate::Schema;

/// CRC-64-AVRO's polynomial, which is also its starting value.
const POLYNOMIAL: u64 = 0xc15d_213a_a4d7_a795;

static REMAINDERS: [u64; 256] = {
    let mut table = [0; 256];
    let mut step = 0;
    while step < 256 * 8 {
        let (byte, bit) = (step / 8, step % 8);
        let remainder = if bit == 0 { byte as u64 } else { table[byte] };
        table[byte] = (remainder >> 1) ^ if remainder & 1 == 1 { POLYNOMIAL } else { 0 };
        step += 1;
    }
    table
};

impl Schema {
    /// The CRC-64-AVRO fingerprint, which the single-object encoding carries in little-endian order.
    ///
    /// Like the canonical form, fingerprints ignore logical types and defaults.
    pub fn crc64(&self) -> u64 {
        let step = |crc: u64, byte: u8| (crc >> 8) ^ REMAINDERS[usize::from(crc as u8 ^ byte)];
        self.canonical_form().bytes().fold(POLYNOMIAL, step)
    }

    /// The MD5 fingerprint.
    pub fn md5(&self) -> [u8; 16] {
        Md5::digest(self.canonical_form()).into()
    }

    /// The SHA-256 fingerprint.
    pub fn sha256(&self) -> [u8; 32] {
        Sha256::digest(self.canonical_form()).into()
    }
}
