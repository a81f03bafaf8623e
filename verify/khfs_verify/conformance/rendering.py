"""The former place of these names."""

from khfs_verify.conformance.reports.text import failure_text as failure_text
from khfs_verify.conformance.reports.text import summary_text as summary_text
