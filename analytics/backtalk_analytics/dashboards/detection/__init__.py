"""The dashboard of detection accuracy."""
