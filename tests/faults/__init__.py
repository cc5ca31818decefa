"""Faults between a module and the network. docs/safety.md describes the method."""
