"""The dashboard of agreement between observers."""
