"""Fixtures that several test files use."""

from harness.generating import generate_fixture

__all__ = ["generate_fixture"]
