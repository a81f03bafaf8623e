"""The former place of these names."""

from khfs_verify.conformance.transport.connection import InProcess as InProcess
