"""Subjective studies: what they show, each observer's trials, and their votes."""
