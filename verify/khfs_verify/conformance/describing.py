"""The former place of these names."""

from khfs_verify.conformance.diagnosis.describing import script_to_text as script_to_text
