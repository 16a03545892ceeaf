"""Builds the manual as a site: `make site`. The reference is generated, and is not committed."""
