//! Enums whose values are spelled the same in every runtime.

use std::fmt;

/// A string that is not one of the names of an option.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownName {
    pub(crate) option: &'static str,
    pub(crate) choices: &'static [&'static str],
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} must be one of \"{}\"", self.option, self.choices.join("\", \""))
    }
}

impl std::error::Error for UnknownName {}

macro_rules! named {
    ($(#[$meta:meta])* $type:ident as $option:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $name:literal,)+
    }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        $(#[$meta])*
        pub enum $type {
            $($(#[$variant_meta])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            /// Every value, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The name that every runtime uses.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::text::named::UnknownName;

            fn from_str(name: &str) -> Result<Self, $crate::text::named::UnknownName> {
                let unknown = $crate::text::named::UnknownName { option: $option, choices: &[$($name),+] };
                Self::ALL.iter().copied().find(|value| value.as_str() == name).ok_or(unknown)
            }
        }
    };
}
pub(crate) use named;
