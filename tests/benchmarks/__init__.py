"""Whole commands of ours beside their peers, against a real API server on loopback."""
