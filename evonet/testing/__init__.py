"""The conformance kit: `assert_conforms("selection", "mine")` in a plugin's own tests."""

from evonet.testing.checking import Finding, assert_conforms, check

__all__ = ["Finding", "assert_conforms", "check"]
