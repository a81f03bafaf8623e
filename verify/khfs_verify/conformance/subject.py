"""The former place of these names."""

from khfs_verify.conformance.transport.program import Program

Subject = Program
